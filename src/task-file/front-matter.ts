// A flat subset of YAML. What it accepts means the same to any YAML 1.2 parser, and the rest is refused.
import { Refusal } from "../base/errors.ts";
import { printable, quoted } from "../base/text.ts";

export interface Setting {
  key: string;
  /** A number is kept as it was written. */
  value: string | boolean;
  /** `FILE:LINE`. */
  place: string;
}

const LONGEST_FRONT_MATTER = 32 * 1024;
const FENCE = /^---[ \t]*$/;
const BLANK_OR_COMMENT = /^ *(#.*)?$|^[ \t]*$/;
const PAIR = /^( *)([A-Za-z][\w-]{0,63})[ \t]*:(?:[ \t]+(.*))?$/;
const QUOTED = /^(?:'((?:[^']|'')*)'|"((?:[^"\\]|\\.)*)")(?:[ \t]+#.*|[ \t]*)$/;
const BLOCK_HEADER = /^\|(-?)(?:[ \t]+#.*|[ \t]*)$/;
const YAML_SYNTAX = /^[,[\]{}&*!|>%@`]|^[-?]([ \t]|$)|:([ \t]|$)/;
const BOOLEAN = /^(true|True|TRUE|false|False|FALSE)$/;
const NULL = /^(~|null|Null|NULL)$/;
const NUMBER =
  /^([-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|0o[0-7]+|0x[\da-fA-F]+|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const ESCAPES: Record<string, string> = { "\\": "\\", '"': '"', "/": "/", n: "\n", t: "\t" };

export function refusalAt(place: string, problem: string): Refusal {
  return new Refusal(`${place}: ${problem}`);
}

export function parseFrontMatter(text: string, fileName: string): { settings: Setting[]; body: string } {
  const lines = text.split(/\r?\n/);
  const opening = Math.max(
    0,
    lines.findIndex((line) => line.trim() !== ""),
  );
  const placeOf = (index: number) => `${fileName}:${index + 1}`;
  if (lines[opening]!.includes("\r"))
    throw refusalAt(placeOf(opening), "Its lines end in CR alone. Save it with LF or CRLF line ends.");
  if (!FENCE.test(lines[opening]!.trimStart()))
    throw refusalAt(placeOf(opening), "A task file starts with a line of ---, its keys, and another line of ---.");
  const closing = lines.findIndex((line, index) => index > opening && FENCE.test(line));
  if (closing < 0) throw refusalAt(placeOf(opening), "The keys have no end. Put a line of --- before the prompt.");
  const head = lines.slice(0, closing);
  if (head.join("\n").length > LONGEST_FRONT_MATTER)
    throw refusalAt(placeOf(opening), "The keys are past the limit of 32 KiB. Move long commands into a script.");
  const hidden = head.findIndex((line) => printable(line) !== line || line.includes("\ufeff"));
  if (hidden >= 0) throw refusalAt(placeOf(hidden), "This line holds an invisible control character. Remove it.");

  const settings: Setting[] = [];
  let margin: number | undefined;
  for (let index = opening + 1; index < closing; index++) {
    const [line, place] = [head[index]!, placeOf(index)];
    if (BLANK_OR_COMMENT.test(line)) continue;
    const [, indent = "", key, rest = ""] = PAIR.exec(line) ?? [];
    if (key === undefined || NULL.test(key) || BOOLEAN.test(key)) throw refusalAt(place, whyNoPair(line));
    if (indent.length !== (margin ??= indent.length))
      throw refusalAt(place, `${key} is not in line with the first key. Start every key in the same column.`);
    if (settings.some((earlier) => earlier.key.toLowerCase() === key.toLowerCase()))
      throw refusalAt(place, `${key} is given twice. Keep one.`);
    const header = BLOCK_HEADER.exec(rest);
    const block = header && readBlock(head.slice(index + 1), margin, (offset) => placeOf(index + 1 + offset));
    const value = block ? block.text + (header[1] ? "" : "\n") : readScalar(rest, place);
    if (value === undefined && hasNestedLines(head.slice(index + 1), margin))
      throw refusalAt(
        place,
        `${key} has nested keys, a list or text below it, and a task file is flat. Give each key one value on its own line, or write ${key}: | above text.`,
      );
    if (value === undefined || (typeof value === "string" && value.trim() === ""))
      throw refusalAt(place, `${key} has no value. Give it one on this line, or remove the line.`);
    settings.push({ key, value, place });
    index += block?.length ?? 0;
  }
  const body = lines.slice(closing + 1).join("\n");
  return { settings, body: body.trim() };
}

function hasNestedLines(following: string[], margin: number): boolean {
  const next = following.find((line) => !BLANK_OR_COMMENT.test(line)) ?? "";
  return next.search(/\S/) > margin || /^ *-( |$)/.test(next);
}

function whyNoPair(line: string): string {
  if (/^ *\t/.test(line)) return "YAML does not indent with tabs. Remove the tab.";
  if (/^ *[\w-]+:\S/.test(line)) return `${quoted(line)} needs a plain space after its colon.`;
  if (/^ *--\w/.test(line)) return `${quoted(line)} is a flag. Write it without the dashes, as key: value.`;
  return `${quoted(line)} is not key: value. For a value of several lines, write key: | and indent them below it.`;
}

/** Undefined where YAML sees no value. */
function readScalar(text: string, place: string): string | boolean | undefined {
  if (/^['"]/.test(text)) return readQuoted(text, place);
  const plain = text.replace(/(^|[ \t])#.*/, "").replace(/(?<![ \t])[ \t]+$/, "");
  if (plain === "" || NULL.test(plain)) return undefined;
  if (BOOLEAN.test(plain)) return plain.toLowerCase() === "true";
  if (/^[|>][-+\d]*$/.test(plain)) throw refusalAt(place, "Start a value of several lines with | or |-.");
  if (YAML_SYNTAX.test(plain) || (NUMBER.test(plain) && String(Number(plain)) !== plain))
    throw refusalAt(place, `YAML does not read ${quoted(plain)} as that text. Put it in single quotes.`);
  return plain;
}

function readQuoted(text: string, place: string): string {
  const [, single, double] = QUOTED.exec(text) ?? [];
  if (single !== undefined) return single.replaceAll("''", "'");
  if (double === undefined) {
    const fix = "Put all of it in single quotes, and double each single quote inside.";
    throw refusalAt(place, `A value that starts with a quote must end with it, on the same line. ${fix}`);
  }
  return double.replace(/\\(.)/g, (escape, letter: string) => {
    if (Object.hasOwn(ESCAPES, letter)) return ESCAPES[letter]!;
    throw refusalAt(place, `${escape} cannot stand in double quotes. Use single quotes, which keep a backslash.`);
  });
}

/** The text under `key: |` without its last line break, and how many lines it takes. */
function readBlock(following: string[], margin: number, placeOf: (offset: number) => string) {
  const indentOf = (line: string) => line.search(/[^ ]|$/);
  const hasText = (line: string) => indentOf(line) < line.length;
  const indent = Math.max(margin + 1, indentOf(following.find(hasText) ?? ""));
  const end = following.findIndex((line) => hasText(line) && indentOf(line) < indent);
  const lines = end < 0 ? following : following.slice(0, end);
  const [first, last] = [lines.findIndex(hasText), lines.findLastIndex(hasText)];
  // Parsers disagree on whether white space at the edge of a block is part of it.
  const unclear = following
    .slice(0, lines.length + 1)
    .findIndex(
      (line, offset) =>
        /^ *\t\s*$/.test(line) || (!hasText(line) && line.length > indent && (offset < first || offset > last)),
    );
  if (first >= 0 && unclear >= 0) throw refusalAt(placeOf(unclear), "This line holds only white space. Remove it.");
  const text = lines.slice(0, last + 1).map((line) => line.slice(indent));
  return { text: text.join("\n"), length: lines.length };
}
