import { Refusal } from "../../base/errors.ts";
import { performSteps } from "../../run/engine.ts";
import { readPlan } from "../../run/run-plan.ts";
import { defineCommand } from "../command.ts";

export const steps = defineCommand({
  usage: "RUN",
  about: "A run's wrapper calls it. There is no reason to type it.",
  words: [1, 1],
  flags: {},
  examples: ["steps --help"],
  async run({ words: [stem = ""] }) {
    const planned = readPlan(stem);
    if (!planned) throw new Refusal(`${stem} is not a run in flight. Only codex-loop itself calls this command.`);
    // This process outlives the step at work, so that the runner can find through it what SIGTERM has not ended.
    const stop = new AbortController();
    process.on("SIGTERM", () => stop.abort());
    await performSteps(planned, { env: process.env, signal: stop.signal });
    return Number(stop.signal.aborted);
  },
});
