import { performStep } from "../../run/perform-step.ts";
import { defineCommand } from "../command.ts";

export const step = defineCommand({
  usage: "RUN STEP",
  about: "A run's wrapper calls it. There is no reason to type it.",
  words: [2, 2],
  flags: {},
  examples: ["step --help"],
  run: ({ words: [stem = "", name = ""] }) => performStep(stem, name),
});
