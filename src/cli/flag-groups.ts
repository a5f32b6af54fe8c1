// How the help of a command with many flags sorts them.
import type { Flags } from "./command.ts";

/** A shorter list is read at a glance, and headings would only lengthen it. */
const MOST_UNGROUPED = 10;

const COMMON =
  "at each plan when interval prompt follow verify until repeat lower higher worktree in-place if on-change expires recipe id";

const GROUPS = {
  "When the task runs": "cron tz next-run-at after-task skip-if-late only-new adaptive priority",
  "Where the task runs": "cwd base setup protect read-only dotenv",
  Limits: "timeout max-runs max-tokens max-failures max-attempts",
  "Codex and its prompt": "model effort prompt-file memory no-memory session bare",
  Results: "then report-to chat-id",
  "In an open Codex thread": "to allow-active endpoint",
};

/** A flag that no group names is the command's own, and so counts as common. A flag in `usage` does too. */
export function groupFlags(flags: Flags, usage = ""): [title: string, flags: Flags][] {
  const shown = Object.keys(flags).filter((name) => !flags[name]!.hidden);
  const pick = (names: string[]) =>
    Object.fromEntries(names.filter((name) => shown.includes(name)).map((name) => [name, flags[name]!]));
  if (shown.length <= MOST_UNGROUPED) return [["Flags", pick(shown)]];
  const inUsage = [...usage.matchAll(/--([\w-]+)/g)].map(([, name]) => name!);
  const groups = Object.entries(GROUPS).map(([title, names]): [string, Flags] => [
    title,
    pick(names.split(" ").filter((name) => !inUsage.includes(name))),
  ]);
  const own = shown.filter((name) => !groups.some(([, group]) => name in group));
  return [["Common flags", pick([...inUsage, ...COMMON.split(" "), ...own])], ...groups];
}
