import { DEFAULT_INTERVAL } from "../../schedule/duration.ts";
import { requireFutureSlot } from "../../schedule/when.ts";
import { isSchedule } from "../../task/trigger.ts";
import { defineCommand } from "../command.ts";
import { readLoopWords } from "../flags/loop-words.ts";
import { printJson } from "../terminal.ts";

export const parseLoop = defineCommand({
  usage: "[WHEN] PROMPT…",
  about: "parse-loop reads its words as start does and prints the result as JSON. It adds no task.",
  words: [1, Infinity],
  flags: {},
  examples: ["parse-loop 1m say hi", "parse-loop check CI every 2 hours", "parse-loop at 5pm push the release"],
  run({ flags, words, session }) {
    const around = { now: Date.now(), zone: () => session.zone() };
    const { timing, prompt } = readLoopWords(words, undefined, flags, around);
    if (timing && isSchedule(timing)) {
      requireFutureSlot(timing, around.now);
      return printJson({ kind: timing.kind === "once" ? "once" : "schedule", schedule: timing.text, prompt });
    }
    printJson({ kind: "loop", intervalMs: timing?.kind === "interval" ? timing.everyMs : DEFAULT_INTERVAL, prompt });
  },
});
