import { oneLine, shellWord, withCommas } from "../../base/text.ts";
import { parseCron, restrictsBothDayFields } from "../../schedule/cron.ts";
import { DAY, formatDuration, formatRelative } from "../../schedule/duration.ts";
import { formatInZone, toIso, toIsoOrNull } from "../../schedule/instant.ts";
import { nextSlots, type Schedule } from "../../schedule/schedule.ts";
import type { GoalCondition } from "../../task/condition.ts";
import { type Hold, isHeldBy } from "../../task/hold.ts";
import { itemStatus } from "../../task/lease.ts";
import { optionsSet } from "../../task/options.ts";
import { describeProgress, progressJson } from "../../task/progress.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { isFailure } from "../../task/run.ts";
import { conditionOf, isClosed, isItem, isSeries, kindOf, nextRunAt, type Spec, type Task } from "../../task/task.ts";
import { FAILURES_BEFORE_BACKOFF } from "../../task/timing.ts";
import { isSchedule, repeats, type Trigger } from "../../task/trigger.ts";
import { hasWorktree } from "../../task/workspace.ts";
import type { Session } from "../session.ts";
import { isTerminal } from "../terminal.ts";
import { type Cell, type Column, type Row, statusCell } from "./grid.ts";
import { itemJson, optionsJson } from "./item-view.ts";
import { briefly } from "./text-layout.ts";

/** Live, or ended within the last day. */
export function isCurrent(task: Task, now: number): boolean {
  return !isClosed(task) || task.status.updatedAt > now - DAY;
}

export function statusName(task: Task): string {
  return isItem(task) ? itemStatus(task) : task.status.phase;
}

/** Why the task waits or has ended. */
export function reasonOf(task: Task, held: Hold | undefined): string | null {
  const { phase, reason, run, next, last, streak } = task.status;
  const failuresInARow = streak?.failures ?? 0;
  if (phase !== "active" || reason || run) return describeReason(reason) ?? null;
  if (isHeldBy(task, held)) return held.reason;
  if (next?.retry) return `it will be tried again: ${describeReason(last?.reason)}`;
  return failuresInARow >= FAILURES_BEFORE_BACKOFF && repeats(task.spec.trigger)
    ? `backing off after ${failuresInARow} failures in a row: ${describeReason(last?.reason)}`
    : null;
}

export function taskJson(task: Task, held: Hold | undefined) {
  if (isItem(task)) return itemJson(task);
  const { spec, status } = task;
  const { trigger } = spec;
  return {
    id: task.id,
    kind: kindOf(task),
    status: status.phase,
    running: status.run !== undefined,
    reason: reasonOf(task, held),
    prompt: spec.prompt,
    cwd: spec.cwd,
    createdAt: toIso(status.createdAt),
    updatedAt: toIso(status.updatedAt),
    nextRunAt: toIsoOrNull(nextRunAt(task)),
    lastRunAt: toIsoOrNull(status.last?.at),
    lastStatus: status.last?.status ?? null,
    runCount: status.totals?.runs ?? 0,
    tokensUsed: status.totals?.tokens ?? 0,
    gateSkips: status.totals?.gateSkips ?? 0,
    progress: progressJson(task),
    intervalMs: trigger.kind === "interval" ? trigger.everyMs : undefined,
    schedule: isSchedule(trigger) ? trigger.text : undefined,
    timezone: isSchedule(trigger) ? trigger.zone : undefined,
    condition: conditionOf(task),
    threadId: spec.session && status.thread?.id,
    expiresAt: null,
    ...optionsJson(spec),
    worktree: status.change?.worktree ?? (hasWorktree(task) ? null : undefined),
  };
}

/** Prints a task that a command has just changed: `<verb> <id> kind=… status=… nextRunAt=… prompt=…` and then `more`. */
export function showChanged(session: Session, verb: string, task: Task, more: () => string[] = () => []): void {
  const line = () =>
    `${verb} ${task.id} kind=${kindOf(task)} status=${statusName(task)} nextRunAt=${toIsoOrNull(nextRunAt(task))} prompt=${oneLine(task.spec.prompt, 200)}`;
  session.show(
    () => taskJson(task, session.hold),
    () => [line(), ...more()],
  );
}

/** What comes of a `reply` or a `retry`. A task that never ran only goes back to waiting for its time. */
export function runsAgain(task: Task, how?: string): string {
  if (!task.status.last && how === undefined) return `${task.id} is back, and will run when it is due.`;
  return `${task.id} will run again${how ? `, ${how}` : ""}.`;
}

/** An edit does not reopen a task that has ended, so its warning names the command that does. */
export function commandToRunAgain(session: Session, task: Task): string {
  return session.command(`${isSeries(task) || isItem(task) || task.spec.repeat ? "resume" : "run-now"} ${task.id}`);
}

function describeGoal({ statuses, tokensUsedGte, tokensLeftLte, timeUsedGteMs, milestone }: GoalCondition): string {
  const parts = [
    statuses?.join("|"),
    tokensUsedGte !== undefined && `used ${withCommas(tokensUsedGte)} tokens`,
    tokensLeftLte !== undefined && `${withCommas(tokensLeftLte)} tokens left`,
    timeUsedGteMs !== undefined && `used ${formatDuration(timeUsedGteMs)}`,
    milestone &&
      `every ${milestone.counter === "time" ? formatDuration(milestone.step) : `${withCommas(milestone.step)} tokens`}`,
  ];
  return `goal ${parts.filter(Boolean).join(", ")}`;
}

export function describeTrigger(trigger: Trigger, afterTask?: string): string {
  if (isSchedule(trigger)) return trigger.text;
  switch (trigger.kind) {
    case "interval":
      return `${formatDuration(trigger.everyMs)} loop`;
    case "goal":
      return describeGoal(trigger);
    case "stop":
      return trigger.repeat ? "each turn end" : "turn end";
    case "approval":
      return "approval wait";
    case "reset":
      return trigger.repeat ? "each limit reset" : "limit reset";
    case "cmd":
      return `cmd ${trigger.argv.map(shellWord).join(" ")}`;
    case "queue":
      return "queue";
    case "after":
      return `after ${afterTask}`;
  }
}

export const TASK_COLUMNS: Column[] = [
  { title: "ID", holds: "id" },
  { title: "STATUS" },
  { title: "SCHEDULE", dropped: 1 },
  { title: "NEXT" },
  { title: "LAST", dropped: 2 },
  { title: "PROMPT" },
];

/** On a terminal the usual outcome is a tick, which leaves room and lets the others stand out. */
function lastCell({ status: { last } }: Task, now: number): Cell {
  if (!last) return "-";
  const success = last.cause === "still-red" ? "progress" : isTerminal(1) ? "✓" : last.status;
  const outcome = last.status === "succeeded" ? success : last.status;
  return statusCell(last.status, `${outcome} ${briefly(last.at, now)}`);
}

/** A hold concerns nearly every task, so it is said once beside the table and not in each row. */
export function taskRow(task: Task, now: number): Row {
  const { phase, run, last, streak } = task.status;
  const { trigger, prompt } = task.spec;
  const next = isItem(task) && !task.status.next?.retry ? null : nextRunAt(task);
  const hasFailed = last && ((streak?.failures && isFailure(last.status)) || last.status === "blocked");
  const failure = hasFailed
    ? `last run ${last.status === "blocked" ? "blocked" : "failed"}: ${describeReason(last.reason)}`
    : null;
  const reason = phase === "cancelled" ? null : (reasonOf(task, undefined) ?? failure);
  const cells = [
    task.id,
    statusCell(run && phase === "active" ? "running" : statusName(task)),
    // As typed, a one-shot would go on saying "in 1h" beside its real time.
    trigger.kind === "once"
      ? task.spec.repeat
        ? "repeat"
        : "once"
      : oneLine(describeTrigger(trigger, task.spec.afterTask), 26),
    next === null ? "-" : next < now - 1000 ? `due ${briefly(next, now)}` : formatRelative(next, now),
    lastCell(task, now),
    oneLine(prompt, 120),
  ];
  const note = [last && describeProgress(task), reason].filter(Boolean).join("; ");
  return { cells, note: note ? oneLine(note) : null };
}

export function slotLines(schedule: Schedule, slots: readonly number[], now: number): string[] {
  return slots.map((slot) => `  ${formatInZone(slot, schedule.zone)}  ${formatRelative(slot, now)}`);
}

export function dayFieldsNote(schedule: Schedule): string[] {
  const bothMatter = schedule.kind === "calendar" && restrictsBothDayFields(parseCron(schedule.cron));
  return bothMatter ? ["Note: the day of month and the day of week must both match."] : [];
}

/** The next dates of a task with a schedule. */
export function upcomingLines(task: Task, now: number): string[] {
  const { trigger } = task.spec;
  const { phase, dueAt } = task.status;
  if (!isSchedule(trigger) || phase !== "active" || dueAt === null) return [];
  const slots = [dueAt, ...nextSlots(trigger, Math.max(dueAt, now), 2)];
  return [`Next, in ${trigger.zone}:`, ...slotLines(trigger, slots, now), ...dayFieldsNote(trigger)];
}

export function describeFlags(spec: Spec): string[] {
  return optionsSet(spec).flatMap(({ name, option, value }) => {
    const flag = name === "maxRuns" && spec.wake ? "max-fires" : option.flag;
    if (option.repeats) return (value as string[]).map((each) => `--${flag} ${shellWord(each)}`);
    return value === true ? `--${flag}` : `--${flag} ${shellWord(option.show?.(value) ?? String(value))}`;
  });
}
