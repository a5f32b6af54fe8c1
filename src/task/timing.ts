// When a task runs next: its next slot, backing off after failures, and the retries of a transient fault.
import { HOUR, MINUTE, SECOND } from "../schedule/duration.ts";
import { missedSlots, nextSlot } from "../schedule/schedule.ts";
import type { Outcome, Run } from "./run.ts";
import type { Retry } from "./status.ts";
import { failuresAfter } from "./streak.ts";
import { isItem, isSeries, type Task } from "./task.ts";
import { isSchedule } from "./trigger.ts";

export const FAILURES_BEFORE_BACKOFF = 3;
const RETRY_DELAYS = [30 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE];
const ITEM_GATE_DELAY = 5 * MINUTE;

/** The tries go on across slots, so that a short loop has as long as any other task before the user is alerted. */
export function retryAfter(task: Task, run: Run, { cause, finishedAt }: Outcome): Retry | undefined {
  const tries = task.status.next?.retry?.tries ?? 0;
  if (cause === "thread-busy") return { at: finishedAt + RETRY_DELAYS[0]!, tries };
  if (cause === "gate-closed" && isItem(task)) return { at: finishedAt + ITEM_GATE_DELAY, tries };
  if (cause === "login-race") return { at: finishedAt + jittered(3.5 * SECOND, run), tries: tries + 1 };
  const isTransient = cause === "transient" || (cause === "gate-broke" && waitsLongForNextSlot(task));
  const delay = isTransient ? RETRY_DELAYS[tries] : undefined;
  if (delay === undefined) return undefined;
  const nextSlotAt = isSeries(task) ? slotAfter(task, { ...run, startedAt: finishedAt }, finishedAt, 0) : null;
  return { at: Math.min(finishedAt + jittered(delay, run), nextSlotAt ?? Infinity), tries: tries + 1 };
}

/** Any other task asks its gate again soon enough, so its user hears of a broken one at once. */
function waitsLongForNextSlot({ spec: { trigger } }: Task): boolean {
  return isSchedule(trigger) || (trigger.kind === "interval" && trigger.everyMs >= HOUR);
}

/** The run's random id moves `ms` by up to a tenth, so that runs which failed together do not meet again. */
function jittered(ms: number, { id }: Run): number {
  return Math.round(ms * (0.9 + (0.2 * (Number.parseInt(id.slice(-2), 36) || 0)) / 36 ** 2));
}

export function nextDueAt(task: Task, run: Run, outcome: Outcome, usedSlot: boolean): number | null {
  const { dueAt, streak } = task.status;
  // A closed gate costs no tokens, so it is never backed off from.
  const failures = outcome.cause === "gate-closed" ? 0 : failuresAfter(task, outcome);
  if (usedSlot) return slotAfter(task, run, outcome.finishedAt, failures);
  // A `run-now` that ends a streak of failures brings the next run back to where the schedule has it.
  const wasBackingOff = (streak?.failures ?? 0) >= FAILURES_BEFORE_BACKOFF;
  const endsBackOff = wasBackingOff && !failuresAfter(task, outcome) && !run.scheduled;
  return endsBackOff && dueAt !== null ? Math.min(dueAt, slotAfter(task, run, outcome.finishedAt, 0) ?? dueAt) : dueAt;
}

/** A follower whose run never got to its parent's reply backs off like a loop of one minute. */
export function delayBeforeSameReply(task: Task, outcome: Outcome): number {
  return backedOff(MINUTE, failuresAfter(task, outcome));
}

/** A condition has no slot, since it is watched. */
function slotAfter({ spec: { trigger } }: Task, run: Run, finishedAt: number, failures: number): number | null {
  if (trigger.kind === "interval") return finishedAt + backedOff(trigger.everyMs, failures);
  if (!isSchedule(trigger)) return null;
  // The count starts at the slot and not at the clock, so that a clock set back repeats nothing.
  const next = nextSlot(trigger, Math.max(run.dueAt, run.startedAt));
  if (next === null || failures < FAILURES_BEFORE_BACKOFF) return next;
  const served = missedSlots(trigger, run.dueAt, run.startedAt).latest;
  return nextSlot(trigger, served + backedOff(next - served, failures) - 1);
}

/** The task's own period, doubled from the third failure in a row up to an hour. */
function backedOff(period: number, failures: number): number {
  return Math.max(period, Math.min(HOUR, period * 2 ** Math.max(0, failures - FAILURES_BEFORE_BACKOFF + 1)));
}
