// What the prompt says of a gate's output. Whatever it leaves out is in a file that it names.
import { counted, formatBytes, truncate, withoutEscapeCodes } from "../base/text.ts";
import { asData } from "../task/prompt.ts";
import { type ChangedLines, linesOf } from "./changed-lines.ts";

export const SHOWN_CHARACTERS = 16 * 1024;
const SHOWN_OF_GONE = 2 * 1024;
const SHORTEST_LINE = 150;

interface GateOutput {
  flag: string;
  exitCode: number;
  text: string;
  /** How much of its start was past the limit. */
  droppedBytes: number;
}

interface Changes extends ChangedLines {
  /** Saves the list of changed lines, and gives its path. */
  save: (list: string) => string;
}

/** `saveWhole` gives the path of a file with all of the output. `changed` is absent for `--if`, and the first time. */
export function gateSections(output: GateOutput, saveWhole: () => string, changed?: Changes): string[] {
  const { flag, exitCode, text, droppedBytes } = output;
  const whose = `the task's ${flag} command${exitCode === 0 ? "" : `, which exited with status ${exitCode}`}`;
  const fits = text.length <= SHOWN_CHARACTERS;
  const isEmpty = text.trim() === "";
  const lines = linesOf(text);
  const whereItIs = () =>
    droppedBytes === 0
      ? `All of it is in ${saveWhole()}.`
      : `Its first ${formatBytes(droppedBytes)} were too much to keep, which the user should be told. The rest is in ${saveWhole()}.`;

  if (!changed || changed.added.length + changed.gone.length === 0) {
    if (isEmpty) return [];
    if (fits) return [asData(`This is the output of ${whose}.`, text)];
    const title = `This is the output of ${whose}, cut at each […]. ${whereItIs()} Read or search that file before you reply.`;
    return [asData(title, shortened(lines, SHOWN_CHARACTERS))];
  }
  if (fits && !isEmpty && changed.added.length === lines.length)
    return [asData(`This is the output of ${whose}. Every line is new since the last run.`, text)];
  if (!fits) return [changesSection(`${whose}. That output is too long to show. ${whereItIs()}`, changed)];
  if (isEmpty) return [changesSection(`${whose}. It now prints nothing.`, changed)];
  return [changesSection(`${whose}.`, changed), asData("This is its whole output.", text)];
}

function changesSection(aboutOutput: string, changed: Changes): string {
  const all = marked(changed);
  const { added, gone } = marked(nearDifference(changed));
  const shownAdded = shortened(added, SHOWN_CHARACTERS);
  const shownGone = shortened(gone, added.length === 0 ? SHOWN_CHARACTERS : SHOWN_OF_GONE);
  const shown = [shownAdded, shownGone].filter(Boolean).join("\n");
  const uncut = [...all.added, ...all.gone].join("\n");
  const advice = shownAdded === all.added.join("\n") ? "" : " Read or search its new lines before you reply.";
  const rest =
    shown === uncut ? "" : ` The list below is cut at each […], and is whole in ${changed.save(`${uncut}\n`)}.`;
  const kinds = gone.length === 0 ? "new (+)" : "new (+) or gone (-)";
  return asData(`These lines are ${kinds} since the last run, in the output of ${aboutOutput}${rest}${advice}`, shown);
}

function marked({ added, gone }: ChangedLines): ChangedLines {
  return { added: added.map((line) => `+ ${line}`), gone: gone.map((line) => `- ${line}`) };
}

/** One long line, as of JSON, is shown from just before its first difference. */
function nearDifference(changed: ChangedLines): ChangedLines {
  const [[now = ""], [before = ""]] = [changed.added, changed.gone];
  if (changed.added.length !== 1 || changed.gone.length !== 1 || now.length <= SHOWN_CHARACTERS) return changed;
  let same = 0;
  while (same < now.length && now[same] === before[same]) same++;
  const near = (line: string, length: number) => [`[…]${line.slice(Math.max(0, same - 500), same + length)}[…]`];
  return { added: near(now, SHOWN_CHARACTERS / 2), gone: near(before, SHOWN_OF_GONE / 2) };
}

/** Long lines lose their middle before any line is left out, so that as many lines as possible show. */
function shortened(lines: readonly string[], limit: number): string {
  const whole = lines.join("\n");
  if (whole.length <= limit) return whole;
  const width = Math.max(SHORTEST_LINE, Math.floor(limit / lines.length) - 1);
  const narrowed = (line: string) => withoutMiddle(withoutEscapeCodes(line), width);
  let room = limit;
  const start: string[] = [];
  const end: string[] = [];
  while (start.length + end.length < lines.length) {
    const isStartsTurn = start.length <= end.length;
    const line = narrowed(isStartsTurn ? lines[start.length]! : lines.at(-1 - end.length)!);
    room -= line.length + 1;
    if (room < 0) break;
    (isStartsTurn ? start : end).push(line);
  }
  const leftOut = lines.length - start.length - end.length;
  return [...start, ...(leftOut > 0 ? [`[…] ${counted(leftOut, "line")}`] : []), ...end.reverse()].join("\n");
}

function withoutMiddle(line: string, width: number): string {
  if (line.length <= width) return line;
  const endLength = Math.floor(width / 3);
  const start = truncate(line, width - endLength - 2).slice(0, -1);
  return `${start}[…]${line.slice(-endLength).replace(/^[\udc00-\udfff]/, "")}`;
}
