import { type Command, type Flags, GLOBAL_FLAGS } from "./command.ts";
import { COMMANDS, type Entry, SECTIONS } from "./table.ts";
import { paint, terminalWidth } from "./terminal.ts";

const EVERYDAY = "start inbox list status logs diff accept reply add apply cancel doctor".split(" ");
/** With less room than this, a description goes below its name. */
const NARROWEST_COLUMN = 24;

/** Broken only at spaces, and only on a terminal. A word with no room after the indent gives up the indent. */
function wrapped(text: string, indent = 0, firstIndent = indent): string[] {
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

function columns(rows: [string, string][], width = Math.max(...rows.map(([left]) => left.length))): string[] {
  const indent = width + 4;
  const longestWord = Math.max(...rows.flatMap(([, right]) => right.split(" ").map((word) => word.length)));
  if ((terminalWidth() ?? Infinity) - indent < Math.max(NARROWEST_COLUMN, longestWord))
    return rows.flatMap(([left, right]) => [...wrapped(left, 2), ...wrapped(right, 6)]);
  return rows.flatMap(([left, right]) => {
    const [first = "", ...more] = wrapped(right, indent);
    return [`  ${left.padEnd(width)}  ${first.trimStart()}`, ...more];
  });
}

/** A broken example can still be pasted: a line ends in a backslash, outside any quotes. */
function exampleLines(example: string): string[] {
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

function block(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", ...wrapped(`${title}:`).map((line) => paint("bold", line)), ...lines];
}

function flagLines(flags: Flags): string[] {
  return columns(
    Object.entries(flags)
      .filter(([, { hidden }]) => !hidden)
      .map(([name, { value, help, alias }]) => [
        `--${name}${alias ? `, ${alias}` : ""}${value ? ` ${value}` : ""}`,
        help,
      ]),
  );
}

function entryLines(entries: Entry[], width?: number): string[] {
  return columns(
    entries.map(({ name, summary }) => [name, summary]),
    width,
  );
}

export function subcommandsOf(name: string): Entry[] {
  return COMMANDS.filter((entry) => entry.name.startsWith(`${name} `));
}

export function overview(): string[] {
  const width = Math.max(...COMMANDS.map(({ name }) => name.length));
  const everyday = EVERYDAY.flatMap((name) => COMMANDS.filter((entry) => entry.name === name));
  return [
    ...wrapped("Run Codex unattended."),
    "",
    ...wrapped("Usage: codex-loop COMMAND [flags]", 2, 0),
    ...block("Everyday", entryLines(everyday, width)),
    ...Object.entries(SECTIONS).flatMap(([title, entries]) =>
      block(
        title,
        entryLines(
          entries.filter((entry) => !everyday.includes(entry)),
          width,
        ),
      ),
    ),
    ...block("Flags for every command", flagLines(GLOBAL_FLAGS)),
    ...block(
      "Examples",
      ["start 5m check CI", "start every weekday at 9 summarise new issues", "add --help"].flatMap(exampleLines),
    ),
  ];
}

export function groupHelp(name: string): string[] {
  const entries = subcommandsOf(name);
  return [
    ...wrapped(`Usage: codex-loop ${name} COMMAND [flags]`, 2, 0),
    ...block("Commands", entryLines(entries)),
    ...block("Examples", exampleLines(`${entries[0]?.name} --help`)),
  ];
}

export function usageLine({ name }: Entry, { usage }: Command): string {
  return `Usage: codex-loop ${name}${usage ? ` ${usage}` : ""} [flags]`.replace(/( -- .*) \[flags\]$/, " [flags]$1");
}

export function commandHelp(entry: Entry, command: Command): string[] {
  return [
    ...wrapped(`${entry.summary[0]?.toUpperCase()}${entry.summary.slice(1)}.`),
    "",
    ...wrapped(usageLine(entry, command), 2, 0),
    ...(command.about ? ["", ...wrapped(command.about)] : []),
    ...block("Flags", flagLines({ ...command.flags, ...GLOBAL_FLAGS })),
    ...block("Examples", command.examples.flatMap(exampleLines)),
    ...block("Related", entryLines(subcommandsOf(entry.name))),
  ];
}
