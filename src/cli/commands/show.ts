import { counted, oneLine, printable } from "../../base/text.ts";
import { formatRelative } from "../../schedule/duration.ts";
import { baseOf, shortName } from "../../task/base.ts";
import { describeChange } from "../../task/change.ts";
import { DEFAULT_ATTEMPTS } from "../../task/lease.ts";
import { formatMemory } from "../../task/memory.ts";
import { sparkline } from "../../task/metric/wording.ts";
import { describeOpenItems, describeProgress } from "../../task/progress.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { isItem, kindOf, nextRunAt, type Task } from "../../task/task.ts";
import { isSchedule } from "../../task/trigger.ts";
import { hasWorktree } from "../../task/workspace.ts";
import { defineCommand } from "../command.ts";
import { type Field, fields } from "../views/grid.ts";
import { journalText } from "../views/journal-view.ts";
import { describeFlags, describeTrigger, reasonOf, statusName, taskJson, upcomingLines } from "../views/task-view.ts";
import { localTime, withShortPaths } from "../views/text-layout.ts";

export const show = defineCommand({
  usage: "ID",
  onlyReads: true,
  words: [1, 1],
  flags: {},
  examples: ["show ci", "show ci --json"],
  run({ words: [id = ""], session }) {
    const task = session.store.require(id);
    const now = session.store.clock();
    session.show(
      () => taskJson(task, session.hold),
      () => {
        const upcoming = upcomingLines(task, now);
        const pairs = describe(task, reasonOf(task, session.hold), now);
        return [
          ...fields(pairs.map(([name, value]) => [name, typeof value === "string" ? printable(value) : value])),
          ...(upcoming.length > 0 ? ["", ...upcoming] : []),
        ];
      },
    );
  },
});

function describe(task: Task, reason: string | null, now: number): Field[] {
  const { spec, status } = task;
  const { trigger } = spec;
  const { last, run, lease } = status;
  const { worktree: checkout, pending } = status.change ?? {};
  const journal = status.progress?.journal;
  const course = status.progress?.metric && sparkline(status.progress.metric);
  const moment = (instant: number | null | undefined) =>
    typeof instant === "number" ? `${localTime(instant)} (${formatRelative(instant, now)})` : undefined;
  const totals = [
    counted(status.totals?.runs ?? 0, "run"),
    counted(status.totals?.tokens ?? 0, "token"),
    status.totals?.gateSkips && `${counted(status.totals?.gateSkips, "call")} saved by gates`,
  ];
  return [
    ["id", task.id],
    ["kind", kindOf(task)],
    ["status", statusName(task)],
    ["reason", reason],
    ["running", run && `since ${moment(run.startedAt)}`],
    ["schedule", describeTrigger(trigger, spec.afterTask) + (isSchedule(trigger) ? ` (${trigger.zone})` : "")],
    ["watches", "threadId" in trigger ? trigger.threadId : undefined],
    ["take over", status.thread && `codex resume ${status.thread.id}`],
    ["workspace", withShortPaths(spec.cwd)],
    ["base", hasWorktree(task) ? shortName(baseOf(task)) : undefined],
    ["worktree", checkout && `${withShortPaths(checkout.path)} on branch ${checkout.branch}`],
    ["change", pending && describeChange(pending, pending.check, pending.notes)],
    ["progress", [describeProgress(task), course, ...describeOpenItems(task)].filter(Boolean).join("\n")],
    ["flags", describeFlags(spec).join("\n")],
    ["lease", lease && `${lease.workerId} until ${moment(lease.expiresAt)}`],
    [
      "attempts",
      isItem(task) ? `${status.streak?.attempts ?? 0} of ${spec.maxAttempts ?? DEFAULT_ATTEMPTS}` : undefined,
    ],
    ["last error", status.lastError],
    ["next run", isItem(task) && !status.next?.retry ? undefined : moment(nextRunAt(task))],
    [
      "last run",
      last &&
        `${moment(last.at)}, ${last.status}${last.reason ? `: ${oneLine(describeReason(last.reason), 2400)}` : ""}`,
    ],
    ["so far", totals.filter(Boolean).join(", ")],
    ["expires", moment(spec.expires?.at)],
    ["created", moment(status.createdAt)],
    ["prompt", spec.prompt],
    ["reply", status.next?.answer?.text ?? status.unread?.notes?.join("\n")],
    ["latest runs", journal && ((indent) => journalText(journal, indent))],
    ["memory", status.memory && formatMemory(status.memory)],
  ];
}
