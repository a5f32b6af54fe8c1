// The command lines that an error from `start` or `do` offers. Each keeps the flags that the user typed.
import { UsageError } from "../../base/errors.ts";
import { shellWord } from "../../base/text.ts";
import type { Rewording } from "../../schedule/loop-spec.ts";
import { type GivenFlags, hasPromptFlag } from "./task.ts";

const ONLY_FOR_START = new Set(["no-memory", "on-change", "only-new", "adaptive", "max-failures", "next-run-at"]);
const ONLY_FOR_DO = new Set(["each", "at", "follow", "dry-run"]);
const LONGEST_PROMPT_SHOWN = 1000;

/** `start` never guesses a cadence: a wish for one piece of work would otherwise run for a week. */
export function noCadence(said: string, flags: GivenFlags): UsageError {
  const prompt = said.replace(/^(?:now|once)\b[,:]?\s+|\s+(?:(?:right )?now|(?:just )?once)[.!]?$/gi, "");
  return new UsageError(
    `start needs a cadence, so nothing was added. Copy the first line to have it done once, or the second to repeat it:\n  ${doLine(prompt, flags)}\n  ${startLine({ cadence: "10m", prompt }, flags)}`,
  );
}

/** Work that is done once after another task is a queue item, so the error gives the lines for that. */
export function doCannotFollow(prompt: string, flags: GivenFlags): UsageError {
  const forItem = Object.entries(flags).filter(([name]) => !ONLY_FOR_DO.has(name));
  const enqueue = [
    "codex-loop workflow enqueue",
    ...promptWords(prompt, flags),
    ...flagWords(Object.fromEntries(forItem)),
  ];
  const work = ["codex-loop workflow work --detach", ...scopeWords(flags)];
  return new UsageError(
    `do cannot wait for another task, so nothing was added. A queue item can, and starts once you have accepted that task's change:\n  ${enqueue.join(" ")}\n  ${work.join(" ")}`,
  );
}

export function scopeWords(flags: GivenFlags): string[] {
  return flagWords({ "state-root": flags["state-root"], config: flags.config });
}

export function doLine(prompt: string, flags: GivenFlags): string {
  const forDo = Object.fromEntries(Object.entries(flags).filter(([name]) => !ONLY_FOR_START.has(name)));
  return ["codex-loop do", ...promptWords(prompt, flags), ...flagWords(forDo)].join(" ");
}

/** The user's other flags are kept: a line without their `--read-only` would not be safe to copy. */
export function startLine({ cadence, prompt, flags: needed }: Rewording, flags: GivenFlags): string {
  const shown = shownPrompt(prompt);
  const all = { ...needed, ...flags, ...(!hasPromptFlag(flags) && { prompt: shown }) };
  return ["codex-loop start", shellWord(cadence), ...flagWords(all)].join(" ");
}

function promptWords(prompt: string, flags: GivenFlags): string[] {
  return hasPromptFlag(flags) ? [] : [shellWord(shownPrompt(prompt))];
}

function shownPrompt(prompt: string): string {
  return prompt.length > LONGEST_PROMPT_SHOWN || prompt === "" ? "PROMPT" : prompt;
}

function flagWords(flags: GivenFlags): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => (each === true ? `--${name}` : `--${name} ${shellWord(each)}`)),
  );
}
