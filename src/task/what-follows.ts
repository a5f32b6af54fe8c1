// What follows a run, for every kind of task.
import { HOUR, MINUTE, SECOND } from "../schedule/duration.ts";
import { missedSlots, nextSlot } from "../schedule/schedule.ts";
import { hasAttemptsLeft, holdsLease } from "./lease.ts";
import { needsEdits } from "./needs.ts";
import { isFailure, type Outcome, type Run, STATUS_OF } from "./run.ts";
import { type EndedPhase, isEnded, isItem, isSchedule, isSeries, repeats, type Retry, type Task } from "./task.ts";

export const FAILURES_BEFORE_BACKOFF = 3;
/** Of blocked runs, or of red ones that changed nothing, before a repeating task waits for a person. */
const PATIENCE = 3;
const RETRY_DELAYS = [30 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE];
const ITEM_GATE_DELAY = 5 * MINUTE;

export type Next =
  | { action: "advance"; dueAt: number | null }
  /** The run used up nothing. Without `retry` it is made again as soon as nothing stands in its way. */
  | { action: "retry"; retry?: Retry }
  | { action: "block"; reason: string }
  | { action: "end"; phase: EndedPhase; reason: string; stoppedShort?: boolean };

export function whatFollows(task: Task, run: Run, outcome: Outcome): Next {
  const { cause, reason, finishedAt, directive } = outcome;
  const { spec, status } = task;
  const stay = { action: "advance", dueAt: status.dueAt } as const;
  if (cause === "not-started" || cause === "thread-gone" || cause === "limit" || cause === "login")
    return { action: "retry" };
  if (isEnded(task) || (isItem(task) && !holdsLease(task, run))) return stay;
  if (isItem(task) && cause === "runner-stopped") return { action: "retry" };
  const retry = retryAfter(task, run, outcome);
  if (retry) return { action: "retry", retry };

  if (
    cause === "cannot-run" ||
    (cause === "blocked" && (!isSeries(task) || (status.blockedInARow ?? 0) + 1 >= PATIENCE))
  )
    return { action: "block", reason: reason ?? cause };
  // A loop goes on to its next slot; only a message that matters by itself waits for a person.
  if (cause === "uncertain" && !isSeries(task))
    return end("uncertain", `${reason}. To send it again: codex-loop run-now ${task.id}`);
  // An `edit` during the run may have replaced the condition that it met.
  const ranItsUntil = run.kind === "exec" && run.steps.some(({ command }) => command && command === spec.until);
  if (cause === "goal-met" && ranItsUntil)
    return status.runCount || outcome.exitCode !== undefined
      ? end("done", "the --until check passed")
      : endShort(reason!);
  if (cause === "then-failed" && ranItsUntil) return end("failed", `the --until check passed, but ${reason}`);
  if (idleAfter(task, outcome) >= PATIENCE)
    return { action: "block", reason: `its last ${PATIENCE} runs changed nothing, and the --until check is still red` };
  if (spec.adaptive && directive?.kind === "done") return end("done", "Codex replied LOOP: done");
  if (status.answer?.ending && cause !== "still-red")
    return cause === "blocked"
      ? { action: "block", reason: reason ?? cause }
      : { action: "end", ...status.answer.ending };
  if (directive?.kind === "next") return { action: "advance", dueAt: finishedAt + directive.delayMs };

  const succeeded = STATUS_OF[cause] === "succeeded";
  if (isItem(task)) {
    const isUnchanged = outcome.change === null && !outcome.pending;
    if (succeeded) return end("done", isUnchanged ? "no changes" : "completed");
    return hasAttemptsLeft(task) && cause !== "then-failed" ? stay : end("failed", reason ?? cause);
  }
  // An `edit` of the schedule during the run has set a new slot.
  const usedSlot = run.scheduled && status.dueAt === run.dueAt;
  if (spec.trigger.kind === "after")
    return { action: "advance", dueAt: inputsAfter(task, run, outcome) ? finishedAt : null };
  if (repeats(spec.trigger)) return { action: "advance", dueAt: nextDueAt(task, run, outcome, usedSlot) };
  if (!usedSlot) return stay;
  // A `run-now` that came during a one-shot's run keeps it open for one more.
  if (status.requestedAt !== undefined) return { action: "advance", dueAt: status.requestedAt };
  if (cause === "gate-closed") return endShort("its gate was closed, so it did not run");
  if (succeeded) return end("done", reason ?? "its run succeeded");
  return cause === "skipped" ? endShort(`skipped: ${reason}`) : end("failed", `${STATUS_OF[cause]}: ${reason}`);
}

/** The tries go on across slots, so that a short loop has as long as any other task before the user is alerted. */
function retryAfter(task: Task, run: Run, { cause, finishedAt }: Outcome): Retry | undefined {
  const tries = task.status.retry?.tries ?? 0;
  if (cause === "thread-busy") return { at: finishedAt + RETRY_DELAYS[0]!, tries };
  if (cause === "gate-closed" && isItem(task)) return { at: finishedAt + ITEM_GATE_DELAY, tries };
  if (cause === "login-race") return { at: finishedAt + spread(3.5 * SECOND, run), tries: tries + 1 };
  const delay = cause === "passing-fault" ? RETRY_DELAYS[tries] : undefined;
  if (delay === undefined) return undefined;
  const nextSlotAt = isSeries(task) ? slotAfter(task, { ...run, startedAt: finishedAt }, finishedAt, 0) : null;
  return { at: Math.min(finishedAt + spread(delay, run), nextSlotAt ?? Infinity), tries: tries + 1 };
}

export function idleAfter(task: Task, { cause, madeNoProgress }: Outcome): number {
  const { idleInARow = 0 } = task.status;
  if (cause === "still-red") return madeNoProgress && needsEdits(task) ? idleInARow + 1 : 0;
  return STATUS_OF[cause] === "succeeded" ? 0 : idleInARow;
}

/** The replies of its `--after-task` that are left. One that a blocked run could not use stays for the next. */
export function inputsAfter(
  { status: { inputs = [], answer } }: Task,
  run: Run,
  { cause }: Outcome,
): string[] | undefined {
  const left = run.scheduled && !answer && cause !== "cannot-run" ? inputs.slice(1) : inputs;
  return left.length > 0 ? left : undefined;
}

function end(phase: EndedPhase, reason: string): Next {
  return { action: "end", phase, reason };
}

function endShort(reason: string): Next {
  return { action: "end", phase: "done", reason, stoppedShort: true };
}

/** Within a tenth of `ms`, by the run's random id, so that runs which failed together do not meet again. */
function spread(ms: number, { id }: Run): number {
  return Math.round(ms * (0.9 + (0.2 * (Number.parseInt(id.slice(-2), 36) || 0)) / 36 ** 2));
}

/** A gate that is closed shows that it works again, but says nothing about a Codex that failed. */
export function failuresAfter({ status: { failuresInARow = 0, last } }: Task, { cause }: Outcome): number {
  if (STATUS_OF[cause] === "succeeded" || cause === "still-red" || (cause === "gate-closed" && last?.gateBroke))
    return 0;
  return failuresInARow + Number(isFailure(STATUS_OF[cause]));
}

function nextDueAt(task: Task, run: Run, outcome: Outcome, usedSlot: boolean | undefined): number | null {
  const { dueAt, failuresInARow = 0 } = task.status;
  // A closed gate costs no tokens, so it is never backed off from.
  const failures = outcome.cause === "gate-closed" ? 0 : failuresAfter(task, outcome);
  if (usedSlot) return slotAfter(task, run, outcome.finishedAt, failures);
  // A `run-now` that ends a streak of failures brings the next run back to where the schedule has it.
  const endsBackOff = failuresInARow >= FAILURES_BEFORE_BACKOFF && !failuresAfter(task, outcome) && !run.scheduled;
  return endsBackOff && dueAt !== null ? Math.min(dueAt, slotAfter(task, run, outcome.finishedAt, 0) ?? dueAt) : dueAt;
}

/** Null for a condition, which is watched instead. */
function slotAfter({ spec: { trigger } }: Task, run: Run, finishedAt: number, failures: number): number | null {
  if (trigger.kind === "interval") return finishedAt + backedOff(trigger.everyMs, failures);
  if (!isSchedule(trigger)) return null;
  // From the slot and not the clock, so that a clock set back repeats nothing.
  const next = nextSlot(trigger, Math.max(run.dueAt, run.startedAt));
  if (next === null || failures < FAILURES_BEFORE_BACKOFF) return next;
  const served = missedSlots(trigger, run.dueAt, run.startedAt).latest;
  return nextSlot(trigger, served + backedOff(next - served, failures) - 1);
}

/** The task's own period, doubled from the third failure in a row up to an hour. */
function backedOff(period: number, failures: number): number {
  return Math.max(period, Math.min(HOUR, period * 2 ** Math.max(0, failures - FAILURES_BEFORE_BACKOFF + 1)));
}
