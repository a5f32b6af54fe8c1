// The items of a Markdown list, as people write to-do lists and plans.
import { withoutEscapeCodes } from "../base/text.ts";

export interface ListItem {
  /** The item without its bullet and box, followed by what is indented under it. */
  text: string;
  isOpen: boolean;
  hasBox: boolean;
  /** The line on which it starts, counted from 1. */
  line: number;
  /** The nearest heading above it. */
  heading?: string;
}

interface Entry extends Omit<ListItem, "text" | "isOpen" | "hasBox"> {
  /** What stands between the brackets, where the item has a box. */
  box?: string;
  lines: string[];
  indent: number;
}

const BULLET = /^ *(?:[-*+•]|\d{1,9}[.)])(?:\s+|$|(?=\[[ xX]?\]))/;
/** A bracket that a parenthesis follows opens a link. */
const BOX = /^\[(\s*[xX✓✔~/-]?\s*)\](?![([])\s*/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}#{1,6}\s+(.*?)[\s#]*$/;
const RULE = /^ {0,3}([-*_])(?:\s*\1){2,}\s*$/;
const FRONT_MATTER = /^---\s*\n(?=[\w-]+:)[^]*?\n---\s*$/m;
/** An item that is indented by less than this, against the one before it, is its sibling. */
const NESTING = 2;
const CODE_INDENT = 4;

/** An item is a top-level entry with a box, or any top-level entry in a file that has no such box. */
export function readListItems(markdown: string): ListItem[] {
  const entries = topLevelEntries(linesOf(markdown));
  const boxed = entries.filter(({ box }) => box !== undefined);
  return (boxed.length > 0 ? boxed : entries)
    .map((entry) => ({
      text: textOf(entry.lines),
      isOpen: isOpen(entry),
      hasBox: entry.box !== undefined,
      line: entry.line,
      heading: entry.heading,
    }))
    .filter(({ text }) => text !== "");
}

/** An item with no box of its own is done when it is struck out, or when it has boxes under it and all are ticked. */
function isOpen({ box, lines: [first = "", ...rest] }: Entry): boolean {
  if (box !== undefined) return box.trim() === "";
  const boxes = rest.flatMap((line) => (BULLET.test(line) ? (BOX.exec(line.replace(BULLET, ""))?.[1] ?? []) : []));
  return !/^~~.*~~$/.test(first) && (boxes.length === 0 || boxes.some((inner) => inner.trim() === ""));
}

/** Front matter is blanked and not removed, so that lines keep their numbers. */
function linesOf(markdown: string): string[] {
  return withoutEscapeCodes(markdown)
    .replace(/\r\n?/g, "\n")
    .replace(FRONT_MATTER, (block, offset: number) => (offset === 0 ? block.replace(/.+/g, "") : block))
    .split("\n")
    .map((line) => line.replace(/^\s+/, (indent) => indent.replaceAll("\t", "    ").replace(/\s/g, " ")).trimEnd());
}

function topLevelEntries(lines: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let current: Entry | undefined;
  let heading: string | undefined;
  for (const { text, isCode, line } of withoutComments(lines)) {
    const indent = text.search(/\S/);
    const bullet = isCode || RULE.test(text) ? undefined : BULLET.exec(text)?.[0];
    if (current && (indent < 0 || indent >= current.indent + NESTING)) current.lines.push(text);
    else if (bullet !== undefined && indent < CODE_INDENT) {
      const [boxText = "", box] = BOX.exec(text.slice(bullet.length)) ?? [];
      current = { box, lines: [text.slice(bullet.length + boxText.length)], indent, line, heading };
      entries.push(current);
    } else if (current?.lines.at(-1) && !isCode && !HEADING.test(text) && !RULE.test(text)) {
      // Markdown lets a wrapped sentence go on without its indent.
      current.lines.push(text);
    } else {
      current = undefined;
      if (!isCode) heading = HEADING.exec(text)?.[1] ?? heading;
    }
  }
  return entries;
}

/** Each line without its HTML comments. A comment in a code fence or between backticks is only text. */
function* withoutComments(lines: readonly string[]) {
  let fence: string | undefined;
  let isInComment = false;
  for (const [index, whole] of lines.entries()) {
    const mark: string | undefined = isInComment ? undefined : FENCE.exec(whole)?.[1];
    if (fence !== undefined || mark !== undefined) {
      if (fence === undefined) fence = mark;
      else if (mark?.startsWith(fence) && whole.trim() === mark) fence = undefined;
      yield { text: whole, isCode: true, line: index + 1 };
      continue;
    }
    const opened: string = isInComment ? `<!--${whole}` : whole;
    isInComment = false;
    const text = opened.replace(/(`[^`]*`)|<!--.*?(-->|$)/g, (_, code?: string, end?: string) => {
      isInComment = end === "";
      return code ?? "";
    });
    yield { text: text.trimEnd(), isCode: false, line: index + 1 };
  }
}

function textOf([first = "", ...rest]: readonly string[]): string {
  const indent = rest.reduce((least, line) => (line === "" ? least : Math.min(least, line.search(/\S/))), Infinity);
  return [first, ...rest.map((line) => line.slice(indent))].join("\n").trim();
}
