// The words after `start` or `parse-loop`, with the flags that may stand in for either half of them.
import { UsageError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import {
  parseCadenceAlone,
  parseLoopSpec,
  parsePromptAlone,
  UnclearLoop,
  withoutSkillName,
} from "../../schedule/loop-spec.ts";
import { AT_ONCE } from "../../schedule/vague.ts";
import type { Surroundings } from "../../task/options.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import { doLine, scopeWords, startLine } from "./lines-to-copy.ts";
import type { GivenFlags } from "./task.ts";
import { CADENCE_FLAGS, readTiming, type Timing } from "./timing.ts";
import { promptGivenTwice } from "./values.ts";

/** The words after a verb that mean this tool's tasks, as in "stop all my loops". */
const THE_TASKS = "(?: (?:all|my|the|these|active|running))*(?: (?:loops?|tasks?|jobs?|everything|it|this))?";
/** What `$loop stop` and its like were meant to do. */
const COMMANDS_MEANT: [words: string, command: string][] = [
  [`(?:stop|cancel|kill|end|delete|remove|clear|off)${THE_TASKS}`, "cancel --all --here"],
  [`(?:list|ls|show)${THE_TASKS}`, "list"],
  [`(pause|resume)${THE_TASKS}`, "$1 --all --here"],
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
      throw promptGivenTwice();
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
