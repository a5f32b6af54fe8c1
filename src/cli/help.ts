import { type Command, type Flags, GLOBAL_FLAGS } from "./command.ts";
import { groupFlags } from "./flag-groups.ts";
import { block, columns, exampleLines, wrapped } from "./help-layout.ts";
import { COMMANDS, type Entry, SECTIONS } from "./table.ts";

/** The first screen has 23 rows of 80 columns, which leaves one for the shell's prompt. */
const EVERYDAY: [synopsis: string, purpose: string][] = [
  ["do PROMPT", "make a change on a copy of the project, now or --at TIME"],
  ["", "--verify CHECK, --each LIST.md, --follow, --dry-run"],
  ["", "run after run: --plan PLAN.md, --until CHECK, --lower CMD"],
  ["start WHEN PROMPT", "repeat a task. It only reads, unless you add --worktree"],
  ["", "--if GATE, --on-change GATE, --until CHECK, --max-runs N"],
  ["add reset", "continue an open Codex thread when its usage limit ends"],
  ["review", "go through the inbox, with one key for each entry"],
  ["inbox", "show what has happened, and what needs you (--html FILE)"],
  ["list", "list the tasks, with their ids and next runs"],
  ["logs ID", "show what Codex did, or is doing (--follow)"],
  ["accept ID", "commit a change (--all, -m TEXT, --branch NAME, --pr)"],
  ["reply ID TEXT", "answer a question, or ask for more work on a change"],
  ["cancel ID", "end a task (--all)"],
];
const ALSO = [
  "Also: diff, discard, retry, pause, resume, run-now, edit, show, runs, status, usage (tokens), init (set-up, check), doctor, config, daemon stop, completion.",
  "Flags of do, start and edit: --id, --model, --effort, --timeout, --max-tokens, --expires, --setup, --then, --recipe, --in-place (edit the checkout itself).",
];
const EXAMPLES = [
  "do fix the rounding of negative fractions --verify 'npm test'",
  "start weekdays at 9 explain new errors --on-change 'grep ERR log'",
  "edit ci --interval 45m     # or --when 'daily 8:00', or --at 5pm",
];
const WORDS: [word: string, meaning: string][] = [
  ["task", "what you asked for, and when"],
  ["run", "one turn of Codex on a task, with the steps around it"],
  ["check", "a command that says whether the work is good"],
  ["gate", "a command that says whether a run is worth a model call"],
  ["change", "the commits that a task has made, waiting for review"],
  ["inbox", "what has happened, and what needs you"],
];
const PLACEHOLDERS: [placeholder: string, meaning: string][] = [
  ["D", "a duration, such as 90s, 5m, 1h30m or 1d"],
  ["ISO", "an ISO 8601 time, such as 2030-05-17T09:30"],
  ["THREAD", "the id of a Codex thread, or self for the thread that runs this command"],
];

function flagLines(flags: Flags): string[] {
  return columns(
    Object.entries(flags).map(([name, { value, help, alias }]) => [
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
  return [
    ...wrapped("Run Codex unattended. Usage: codex-loop COMMAND [flags]"),
    ...columns(EVERYDAY),
    ...ALSO.flatMap((line) => wrapped(line, 2, 0)),
    "",
    ...EXAMPLES.flatMap(exampleLines),
    ...wrapped("More: COMMAND --help lists a command's flags, and help --all every command."),
  ];
}

export function everyCommand(): string[] {
  const width = Math.max(...COMMANDS.map(({ name }) => name.length));
  return [
    ...wrapped("Run Codex unattended. Usage: codex-loop COMMAND [flags]"),
    ...Object.entries(SECTIONS).flatMap(([title, entries]) => block(title, entryLines(entries, width))),
    ...block("Flags for every command", flagLines(GLOBAL_FLAGS)),
    ...block("Words", columns(WORDS)),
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

function placeholdersIn({ usage = "", flags }: Command): [string, string][] {
  const values = Object.values(flags).map(({ value = "", hidden }) => (hidden ? "" : value));
  const used = [usage, ...values].join(" ").split(/\W+/);
  return PLACEHOLDERS.filter(([placeholder]) => used.includes(placeholder));
}

export function commandHelp(entry: Entry, command: Command): string[] {
  return [
    ...wrapped(`${entry.summary[0]?.toUpperCase()}${entry.summary.slice(1)}.`),
    "",
    ...wrapped(usageLine(entry, command), 2, 0),
    ...[command.about ?? []].flat().flatMap((paragraph) => ["", ...wrapped(paragraph)]),
    ...block("Examples", command.examples.flatMap(exampleLines)),
    ...groupFlags(command.flags, command.usage).flatMap(([title, flags]) => block(title, flagLines(flags))),
    ...block("Flags for every command", flagLines(GLOBAL_FLAGS)),
    ...block("Values", columns(placeholdersIn(command))),
    ...block("Related", entryLines(subcommandsOf(entry.name))),
  ];
}
