// Fitting help to the width of the terminal.
import { paint, terminalWidth } from "./terminal.ts";

/** A description with less room than this goes below its name. */
const NARROWEST_COLUMN = 24;

/** Text breaks only at spaces, and only on a terminal. A word with no room after the indent gives up the indent. */
export function wrapped(text: string, indent = 0, firstIndent = indent): string[] {
  const width = terminalWidth() ?? Infinity;
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else
      lines.push(
        " ".repeat(Math.max(0, Math.min(last === undefined ? firstIndent : indent, width - word.length))) + word,
      );
  }
  return lines;
}

export function columns(rows: [string, string][], width = Math.max(...rows.map(([left]) => left.length))): string[] {
  const indent = width + 4;
  const longestWord = Math.max(...rows.flatMap(([, right]) => right.split(" ").map((word) => word.length)));
  if ((terminalWidth() ?? Infinity) - indent < Math.max(NARROWEST_COLUMN, longestWord))
    return rows.flatMap(([left, right]) => [...(left ? wrapped(left, 2) : []), ...wrapped(right, 6)]);
  return rows.flatMap(([left, right]) => {
    const [first = "", ...more] = wrapped(right, indent);
    return [`  ${left.padEnd(width)}  ${first.trimStart()}`, ...more];
  });
}

/** A broken example can still be pasted: a line ends in a backslash, outside any quotes. */
export function exampleLines(example: string): string[] {
  const room = (terminalWidth() ?? Infinity) - 2;
  const lines = ["  codex-loop"];
  let quote = "";
  for (const word of example.split(" ")) {
    const last = lines.pop()!;
    const reopened = quote;
    for (const [mark] of word.matchAll(/["']/g)) quote = quote === "" ? mark : quote === mark ? "" : quote;
    if (last.length + 1 + word.length + quote.length <= room) lines.push(`${last} ${word}`);
    else lines.push(`${last} ${reopened}\\`, (reopened || (word.length + 5 <= room ? "    " : "")) + word);
  }
  return lines;
}

export function block(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", ...wrapped(`${title}:`).map((line) => paint("bold", line)), ...lines];
}
