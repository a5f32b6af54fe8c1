import { type Command, type Flags, GLOBAL_FLAGS } from "./command.ts";
import { COMMANDS, type Entry, SECTIONS } from "./table.ts";
import { paint } from "./terminal.ts";

function columns(rows: [string, string][], width = Math.max(...rows.map(([left]) => left.length))): string[] {
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`);
}

function block(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", paint("bold", `${title}:`), ...lines];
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
  return [
    "Run Codex unattended.",
    "",
    "Usage: codex-loop COMMAND [flags]",
    ...Object.entries(SECTIONS).flatMap(([title, entries]) => block(title, entryLines(entries, width))),
    ...block("Flags for every command", flagLines(GLOBAL_FLAGS)),
    ...block("Examples", ["  codex-loop start 5m check CI", "  codex-loop add --help"]),
  ];
}

export function groupHelp(name: string): string[] {
  const entries = subcommandsOf(name);
  return [
    `Usage: codex-loop ${name} COMMAND [flags]`,
    ...block("Commands", entryLines(entries)),
    ...block("Examples", [`  codex-loop ${entries[0]?.name} --help`]),
  ];
}

export function usageLine({ name }: Entry, { usage }: Command): string {
  return `Usage: codex-loop ${name}${usage ? ` ${usage}` : ""} [flags]`.replace(/( -- .*) \[flags\]$/, " [flags]$1");
}

export function commandHelp(entry: Entry, command: Command): string[] {
  return [
    `${entry.summary[0]?.toUpperCase()}${entry.summary.slice(1)}.`,
    "",
    usageLine(entry, command),
    ...(command.about ? ["", command.about] : []),
    ...block("Flags", flagLines({ ...command.flags, ...GLOBAL_FLAGS })),
    ...block(
      "Examples",
      command.examples.map((example) => `  codex-loop ${example}`),
    ),
    ...block("Related", entryLines(subcommandsOf(entry.name))),
  ];
}
