import { oneLine, printable } from "../../base/text.ts";
import { formatRelative } from "../../schedule/duration.ts";
import { type Folder, shortPath } from "../../task-file/folder.ts";
import { type Applied, changedFields } from "../../task-file/reconcile.ts";
import { CHECK_NAMES } from "../../task/checks.ts";
import { OPTION_ROWS, optionsSet } from "../../task/options.ts";
import { nextRunAt, type Spec } from "../../task/task.ts";
import { isSchedule } from "../../task/trigger.ts";
import { paint, terminalWidth } from "../terminal.ts";
import { describeTrigger } from "./task-view.ts";
import { fit } from "./text-layout.ts";

const VERBS = {
  added: { planned: "would add", style: "green" },
  updated: { planned: "would update", style: "yellow" },
  removed: { planned: "would remove", style: "red" },
  unchanged: { planned: "unchanged", style: "dim" },
} as const;
const SANDBOXED_COMMANDS: readonly string[] = CHECK_NAMES;

export function appliedJson(applied: readonly Applied[]) {
  const ids = (wanted: string) => applied.flatMap(({ verb, task }) => (verb === wanted ? task.id : []));
  return Object.fromEntries(Object.keys(VERBS).map((verb) => [verb, ids(verb)]));
}

export function appliedLines(applied: readonly Applied[], folder: Folder, now: number, isDryRun: boolean): string[] {
  if (applied.length === 0) return [printable(`There are no task files in ${shortPath(folder.path)}.`)];
  return applied.flatMap(({ verb, task, before }) => {
    const { spec, status } = task;
    const title = `${paint(VERBS[verb].style, isDryRun ? VERBS[verb].planned : verb)} ${task.id}`;
    if (verb === "removed") return title;
    const phase = status.phase === "active" ? "" : ` (${status.phase})`;
    if (verb === "unchanged") return title + phase;
    const next = nextRunAt(task);
    const zone = isSchedule(spec.trigger) ? ` (${spec.trigger.zone})` : "";
    return [
      title + phase,
      ...labelled("changes", before && changedKeys(before.spec, spec)),
      ...labelled(
        "schedule",
        describeTrigger(spec.trigger) + zone + (next ? `, next ${formatRelative(next, now)}` : ""),
      ),
      ...labelled("cwd", spec.cwd === process.cwd() ? undefined : spec.cwd),
      ...labelled("prompt", fit(oneLine(spec.prompt, 200), (terminalWidth() ?? Infinity) - "  prompt: ".length)),
      ...optionsSet(spec).flatMap(({ name, option, value }) => {
        const text = option.show?.(value) ?? String(value);
        if (name === "dotenv") return labelled("dotenv, whose variables reach the host", text);
        const runsOnHost = option.isShellCommand && !SANDBOXED_COMMANDS.includes(name);
        if (!runsOnHost) return labelled(option.flag, text);
        const lines = printable(text.trimEnd()).split("\n");
        return [`  ${paint("yellow", `${option.flag} runs on the host:`)}`, ...lines.map((line) => `    | ${line}`)];
      }),
    ];
  });
}

/** Later lines are indented, so that no value can pass for a line of ours. */
function labelled(label: string, text: string | undefined): string[] {
  return text ? [`  ${paint("dim", `${label}:`)} ${printable(text.trimEnd()).replaceAll("\n", "\n    | ")}`] : [];
}

function changedKeys(before: Spec, after: Spec): string {
  const names = new Map<string, string>([
    ["trigger", "schedule"],
    ["notifyOn", "notifications"],
    ...OPTION_ROWS.map(([name, { flag }]) => [name, flag] as const),
  ]);
  const fields = changedFields(before, after).filter((name) => name !== "file");
  return fields.map((name) => (names.get(name) ?? name) + (after[name] === undefined ? " (removed)" : "")).join(", ");
}
