// The words after `start` or `parse-loop`, with the flags that may stand in for either half of them.
import { UsageError } from "../../base/errors.ts";
import { quoted, shellWord } from "../../base/text.ts";
import {
  parseCadenceAlone,
  parseLoopSpec,
  parsePromptAlone,
  type Rewording,
  UnclearLoop,
  withoutSkillName,
} from "../../schedule/loop-spec.ts";
import { AT_ONCE } from "../../schedule/vague.ts";
import type { Surroundings } from "../../task/options.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import type { GivenFlags } from "./task.ts";
import { CADENCE_FLAGS, readTiming, type Timing } from "./timing.ts";

const ONLY_FOR_START = new Set(["no-memory", "on-change", "only-new", "adaptive", "max-failures", "next-run-at"]);
const ONLY_FOR_DO = new Set(["each", "at", "follow", "dry-run"]);
const LONGEST_PROMPT_SHOWN = 1000;

const OURS = "(?: (?:all|my|the|these|active|running))*(?: (?:loops?|tasks?|jobs?|everything|it|this))?";
/** What `$loop stop` and its like were meant to do. */
const COMMANDS_MEANT: [words: string, command: string][] = [
  [`(?:stop|cancel|kill|end|delete|remove|clear|off)${OURS}`, "cancel --all --here"],
  [`(?:list|ls|show)${OURS}`, "list"],
  [`(pause|resume)${OURS}`, "$1 --all --here"],
  ["(status|inbox|doctor|runs|usage|apply|daemon stop)", "$1"],
  ["stop (?:the )?daemon", "daemon stop"],
  ["help|\\?", "start --help"],
  ["(logs|diff|accept|discard|run-now)", "$1 ID"],
  ["(?:stop|cancel) ([\\w.-]+)", "cancel $1"],
  ["(pause|resume|logs|run-now) ([\\w.-]+)", "$1 $2"],
];

/** `timing` is undefined when nothing says when to run. `prompt` is the one that a flag gave. */
export function readLoopWords(
  words: string[],
  prompt: string | undefined,
  flags: GivenFlags,
  around: Pick<Surroundings, "now" | "zone">,
): { timing?: Timing; prompt: string } {
  const text = withoutSkillName(words.join(" "));
  const byFlag = readTiming(flags, around);
  try {
    if (byFlag && text !== "") {
      const alone =
        byFlag.kind === "after" ? text : parsePromptAlone(text, `--${CADENCE_FLAGS.find((name) => name in flags)}`);
      if (prompt === undefined) return { timing: byFlag, prompt: requireValidPrompt(alone) };
      throw new UsageError("The prompt is given twice, as words and by a flag. Keep one.");
    }
    if (prompt !== undefined)
      return { timing: byFlag ?? parseCadenceAlone(text, prompt, around.zone, around.now), prompt };
    refuseCommand(text, flags);
    const said = parseLoopSpec(text, around.zone, around.now);
    return { timing: said.cadence, prompt: requireValidPrompt(said.prompt) };
  } catch (error) {
    if (!(error instanceof UnclearLoop)) throw error;
    const lines = error.rewordings.map(
      (rewording) =>
        `  ${rewording.cadence === AT_ONCE ? doLine(rewording.prompt, flags) : startLine(rewording, flags)}`,
    );
    throw new UsageError(
      [
        `${error.message} Nothing was added. Copy ${lines.length > 1 ? "the line that you mean" : "this, or adjust it"}:`,
        ...lines,
      ].join("\n"),
    );
  }
}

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
  const own = "prompt" in flags || "prompt-file" in flags ? [] : [shellWord(shownPrompt(prompt))];
  const enqueue = ["codex-loop workflow enqueue", ...own, ...flagWords(Object.fromEntries(forItem))];
  const work = ["codex-loop workflow work --detach", ...scopeWords(flags)];
  return new UsageError(
    `do cannot wait for another task, so nothing was added. A queue item can, and starts once you have accepted that task's change:\n  ${enqueue.join(" ")}\n  ${work.join(" ")}`,
  );
}

function scopeWords(flags: GivenFlags): string[] {
  return flagWords({ "state-root": flags["state-root"], config: flags.config });
}

function doLine(prompt: string, flags: GivenFlags): string {
  const own = "prompt" in flags || "prompt-file" in flags ? [] : [shellWord(shownPrompt(prompt))];
  const forDo = Object.fromEntries(Object.entries(flags).filter(([name]) => !ONLY_FOR_START.has(name)));
  return ["codex-loop do", ...own, ...flagWords(forDo)].join(" ");
}

function shownPrompt(prompt: string): string {
  return prompt.length > LONGEST_PROMPT_SHOWN || prompt === "" ? "PROMPT" : prompt;
}

function refuseCommand(text: string, flags: GivenFlags): void {
  if (text.length > 100) return;
  const plain = text.normalize("NFKC").replace(/\s+/g, " ").replace(/[.!]$/, "");
  for (const [words, command] of COMMANDS_MEANT) {
    const pattern = new RegExp(`^(?:${words})$`, "i");
    if (!pattern.test(plain)) continue;
    const scope = scopeWords(flags);
    throw new UsageError(
      `${quoted(text)} reads as a command, so nothing was added. Run the first line, or the second if it is the prompt:\n  ${["codex-loop", plain.replace(pattern, command), ...scope].join(" ")}\n  ${startLine({ cadence: "10m", prompt: text }, flags)}`,
    );
  }
}

/** The user's other flags are kept: a line without their `--read-only` would not be safe to copy. */
function startLine({ cadence, prompt, flags: needed }: Rewording, flags: GivenFlags): string {
  const shown = shownPrompt(prompt);
  const all = { ...needed, ...flags, ...(!("prompt" in flags || "prompt-file" in flags) && { prompt: shown }) };
  return ["codex-loop start", shellWord(cadence), ...flagWords(all)].join(" ");
}

function flagWords(flags: GivenFlags): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => (each === true ? `--${name}` : `--${name} ${shellWord(each)}`)),
  );
}
