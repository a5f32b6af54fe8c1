// Measuring, cutting and wrapping printable text by terminal columns.
import { DAY, formatDuration, formatRelative, MINUTE, SECOND } from "../../schedule/duration.ts";
import { formatAtOffset } from "../../schedule/instant.ts";
import { homeDirectory } from "../../system/paths.ts";
import { isTerminal, paint, type Style, terminalWidth } from "../terminal.ts";

export interface Span {
  text: string;
  style?: Style;
}

const ASCII = /^[ -~]*$/;
/** Most text has no other signs than these beyond ASCII, and so needs none of the patterns below. */
const OUR_SIGNS = "−·→…";
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;
/** Broken over two lines, a path or URL could be neither clicked nor copied. */
const PATH = /^(?=.*\/)[!-~]{1,200}$/;
const NARROWEST_TEXT = 10;
let patterns: { emoji: RegExp; invisible: RegExp; cluster: RegExp } | undefined;

/** Built on first use: compiling Unicode classes is too slow for every start. */
function unicode() {
  return (patterns ??= {
    emoji: new RegExp("\\p{Emoji_Presentation}", "u"),
    invisible: new RegExp("[\\p{Mn}\\p{Me}\\p{Cf}]", "u"),
    cluster: new RegExp("\\p{RI}{2}|.(?:[\\p{M}\\p{Emoji_Modifier}]|\\u200d.)*", "gsu"),
  });
}

function characterWidth(character: string): number {
  if (character < "\x7f" || OUR_SIGNS.includes(character)) return 1;
  if (unicode().invisible.test(character)) return character === "\ufe0f" ? 1 : 0;
  return WIDE.test(character) || unicode().emoji.test(character) ? 2 : 1;
}

/** Terminals disagree about joined emoji, so each part counts and a line may come out short but never long. */
export function widthOf(text: string): number {
  if (ASCII.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += characterWidth(character);
  return width;
}

/** Whether each character takes one column. */
export function isAscii(text: string): boolean {
  return ASCII.test(text);
}

/** The longest start of `text` that fits, with no accent or part of an emoji cut off. */
function headOf(text: string, columns: number): string {
  if (ASCII.test(text.slice(0, columns + 1))) return text.slice(0, columns);
  let width = 0;
  for (const cluster of text.matchAll(unicode().cluster))
    if ((width += widthOf(cluster[0])) > columns) return text.slice(0, cluster.index);
  return text;
}

/** Cuts a line to so many terminal columns. */
export function fit(text: string, columns: number): string {
  if (columns === Infinity || widthOf(text) <= columns) return text;
  return `${headOf(text, Math.max(0, columns - 1)).trimEnd()}…`;
}

function* wrapLine(line: string, columns: number): Generator<string> {
  for (let rest = line.replaceAll("\t", "    ").trimEnd(); ;) {
    const head = headOf(rest, columns);
    if (head === rest || head === "") return yield rest;
    const space = rest.lastIndexOf(" ", head.length);
    const word = rest.slice(space + 1, space + 256).split(" ", 1)[0]!;
    const movesWhole = PATH.test(word) || widthOf(word) <= columns;
    const startsLine = head.slice(0, space + 1).trim() === "";
    const end = !movesWhole ? head.length : startsLine ? space + 1 + word.length : space;
    yield rest.slice(0, end).trimEnd();
    if ((rest = rest.slice(end).trimStart()) === "") return;
  }
}

/** One line as lines of at most so many columns, but for a long path. */
export function wrap(line: string, columns: number): string[] {
  return columns === Infinity ? [line] : [...wrapLine(line, Math.max(NARROWEST_TEXT, columns))];
}

/** Text that starts at column `indent` and stays right of it. It is wrapped only on a terminal. */
export function hanging(indent: number, { text, style }: Span): string {
  const columns = terminalWidth();
  const lines = text.split("\n");
  return (columns ? lines.flatMap((line) => wrap(line, columns - indent)) : lines)
    .map((line, index) => line && " ".repeat(index === 0 ? 0 : indent) + paint(style, line))
    .join("\n");
}

/** A sentence and, whole on a line of its own when both do not fit, the command that it leads to. */
export function advice(indent: number, sentence: string, command: string): string {
  const joined = `${sentence} ${command}`;
  if (indent + widthOf(joined) <= (terminalWidth() ?? Infinity)) return `${sentence} ${paint("cyan", command)}`;
  return `${hanging(indent, { text: sentence })}\n${" ".repeat(indent + 2)}${paint("cyan", command)}`;
}

/** On a terminal, paths under the home directory start with `~`. */
export function withShortPaths(text: string): string {
  return isTerminal(1) ? ` ${text}`.replaceAll(` ${homeDirectory()}/`, " ~/").slice(1) : text;
}

/** The machine's wall clock, as `2026-03-08 09:30:00 +01:00`. It needs no `Intl`, which is slow to start. */
export function localTime(instant: number): string {
  return formatAtOffset(instant, -new Date(instant).getTimezoneOffset() * MINUTE);
}

/** For a column: the past is rounded down to its largest unit. */
export function briefly(instant: number, now: number): string {
  return now - instant < SECOND ? formatRelative(instant, now) : `${formatDuration(now - instant, 1)} ago`;
}

/** `Fri 18:40` within the week, and else with the date. */
export function dayAndTime(instant: number, now: number): string {
  const day = new Date(instant).toDateString().slice(0, 3);
  const stamp = localTime(instant);
  return Math.abs(now - instant) < 6 * DAY ? `${day} ${stamp.slice(11, 16)}` : stamp.slice(0, 16);
}
