// What follows a run, for every kind of task.
import { repliesAfter } from "./after-task.ts";
import { spentBudget } from "./budget.ts";
import { hasAttemptsLeft, holdsLease } from "./lease.ts";
import { metricOf } from "./metric/metric.ts";
import { type Reason, saying } from "./reasons/reason.ts";
import { keepsOrDrops, missesAllowed } from "./repeat.ts";
import { type Cause, type Outcome, type Run, STATUS_OF } from "./run.ts";
import type { EndedPhase, Retry } from "./status.ts";
import { faultsAfter, hasFailedItsCheck, idleAfter, isKept, missesAfter } from "./streak.ts";
import { amend, isEnded, isItem, isSeries, type Task } from "./task.ts";
import { delayBeforeSameReply, nextDueAt, retryAfter } from "./timing.ts";
import { repeats, traitsOf } from "./trigger.ts";
import { hasWorktree } from "./workspace.ts";

/** How many blocked runs in a row, or red ones that changed nothing, make a repeating task wait for a person. */
const PATIENCE = 3;
/** How many more tries a piece of work gets when it has left the check red. */
const REPAIRS = 2;

export type Next =
  | { action: "advance"; dueAt: number | null }
  /** The run used up nothing. Without `retry` it is made again as soon as nothing stands in its way. */
  | { action: "retry"; retry?: Retry }
  /** The run counts, and another follows at once in its thread. `tries` is that one's number among the extra tries. */
  | { action: "repair"; tries: number; dueAt: number | null }
  /** The work of `--repeat` is over. What it has kept decides whether it is done or has failed. */
  | { action: "finish"; reason: Reason }
  | { action: "block"; reason: Reason }
  | { action: "end"; phase: EndedPhase; reason: Reason };

type Rule = (task: Task, run: Run, outcome: Outcome) => Next | undefined;

/** The first rule that has an answer decides. Where none has, the trigger does. */
const RULES: Rule[] = [
  neverReachedModel,
  wasOvertaken,
  tryAgain,
  needsPerson,
  repairCheck,
  metGoal,
  repeatOn,
  obeyReply,
];

const BY_TRIGGER: Record<ReturnType<typeof traitsOf>["source"], (task: Task, run: Run, outcome: Outcome) => Next> = {
  interval: afterSlot,
  schedule: afterSlot,
  condition: afterSlot,
  queue: afterAttempt,
  parent: afterReply,
};

export function whatFollows(task: Task, run: Run, outcome: Outcome): Next {
  for (const rule of RULES) {
    const next = rule(task, run, outcome);
    if (next) return next;
  }
  return BY_TRIGGER[traitsOf(task.spec.trigger).source](task, run, outcome);
}

function neverReachedModel(_task: Task, _run: Run, { cause }: Outcome): Next | undefined {
  const causes: Cause[] = ["not-started", "thread-gone", "limit", "login"];
  return causes.includes(cause) ? { action: "retry" } : undefined;
}

/** Someone has ended the task or taken its lease during the run, and their word stands. */
function wasOvertaken(task: Task, run: Run): Next | undefined {
  return isEnded(task) || (isItem(task) && !holdsLease(task, run)) ? advance(task.status.dueAt) : undefined;
}

function tryAgain(task: Task, run: Run, outcome: Outcome): Next | undefined {
  if (isItem(task) && outcome.cause === "runner-stopped") return { action: "retry" };
  const retry = retryAfter(task, run, outcome);
  return retry && { action: "retry", retry };
}

function needsPerson(task: Task, run: Run, outcome: Outcome): Next | undefined {
  const { cause, reason } = outcome;
  const { streak, next } = task.status;
  // A repeating task has a next slot, at which the cause may be gone. A follower would only meet the same reply again.
  const mayPass = !outcome.awaitsAnswer && !run.hasParentReply && !next?.answer?.ending;
  const mayGoOn = isSeries(task) && mayPass && (streak?.blocked ?? 0) + 1 < PATIENCE;
  // A plan has other items meanwhile.
  if (cause === "cannot-run" || (cause === "blocked" && !mayGoOn && !next?.item))
    return { action: "block", reason: reasonOrCause(outcome) };
  if (cause === "uncertain" && !isSeries(task))
    return end("uncertain", { code: "may-not-have-arrived", taskId: task.id, because: reason });
  const isIdle = cause === "still-red" && idleAfter(task, outcome) >= PATIENCE;
  if (reason?.code === "green-untried" || (isIdle && reason?.code === "green-unearned"))
    return { action: "block", reason };
  return isIdle ? { action: "block", reason: { code: "no-progress", runs: PATIENCE } } : undefined;
}

/** A try that changed nothing ends the tries, since the next would start from the same place. */
function repairCheck(task: Task, run: Run, outcome: Outcome): Next | undefined {
  const { spec, status } = task;
  const { madeNoProgress, dropped, finishedAt } = outcome;
  const tries = (status.next?.repair ?? 0) + 1;
  const isOneGo = Boolean(spec.isHandedOver || spec.repeat) && !repeats(spec.trigger) && !spec.readOnly;
  const getsTries = keepsOrDrops(task) ? dropped !== undefined && !isLastRun(task, finishedAt) : isOneGo;
  if (!hasFailedItsCheck(outcome) || !getsTries || madeNoProgress || tries > REPAIRS) return undefined;
  const slot = repeats(spec.trigger) && BY_TRIGGER[traitsOf(spec.trigger).source](task, run, outcome);
  return { action: "repair", tries, dueAt: slot && slot.action === "advance" ? slot.dueAt : finishedAt };
}

function isLastRun(task: Task, now: number): boolean {
  const { totals, streak } = task.status;
  const counted = amend(task, { totals: { runs: (totals?.runs ?? 0) + 1 }, streak: { runs: (streak?.runs ?? 0) + 1 } });
  return spentBudget(counted, now) !== undefined;
}

/** Under `--repeat` the next run is due at once. A plan ends when a runner finds no item left in it. */
function repeatOn(task: Task, run: Run, outcome: Outcome): Next | undefined {
  const { spec, status } = task;
  const { cause, reason, directive, finishedAt } = outcome;
  if (!spec.repeat || cause === "skipped") return undefined;
  if (cause === "gate-closed")
    return status.totals?.runs ? { action: "finish", reason: { code: "gate-has-closed" } } : undefined;
  const cannotTakeBack = !keepsOrDrops(task) && hasFailedItsCheck(outcome);
  if (cause === "then-failed" || cannotTakeBack)
    return end("failed", { code: "run-ended", status: "failed", because: reason });
  if (faultsAfter(task, outcome) >= PATIENCE)
    return end("failed", { code: "keeps-failing", runs: PATIENCE, because: reason });
  if (hasNewNote(task, run)) return advance(finishedAt);
  // One gain says nothing about whether there are more.
  const mayBeDone = spec.plan === undefined && !(metricOf(spec) && isKept(outcome));
  if (directive?.kind === "done" && cause === "succeeded" && mayBeDone)
    return { action: "finish", reason: { code: "said-done" } };
  const runs = missesAfter(task, outcome);
  if (runs < missesAllowed(spec)) return advance(finishedAt);
  const stalled: Reason = { code: metricOf(spec) ? "no-more-gains" : "nothing-kept", runs };
  const hasWorkLeft = (spec.plan ?? spec.until) !== undefined;
  return { action: hasWorkLeft ? "block" : "finish", reason: stalled };
}

/** The user has replied during the run, and has been told that the next run gets their note. */
function hasNewNote({ status }: Task, run: Run): boolean {
  return (status.unread?.notes?.length ?? 0) > (run.notesRead ?? 0);
}

function metGoal(task: Task, run: Run, { cause, reason, exitCode }: Outcome): Next | undefined {
  const { spec, status } = task;
  // An `edit` during the run may have replaced the goal that it met.
  const ranItsGoal = run.kind === "exec" && run.steps.some(({ command }) => command && command === spec.until);
  if (!ranItsGoal) return undefined;
  if (cause === "then-failed") return end("failed", { code: "then-failed-at-goal", because: reason });
  const hasWorked = Boolean(status.totals?.runs) || exitCode !== undefined;
  if (cause !== "goal-met" || (spec.repeat && hasNewNote(task, run))) return undefined;
  return end("done", hasWorked ? { code: "goal-met" } : { code: "already-passes", inWorktree: hasWorktree({ spec }) });
}

function obeyReply({ spec, status }: Task, _run: Run, { cause, directive, finishedAt }: Outcome): Next | undefined {
  const ending = status.next?.answer?.ending;
  if (spec.adaptive && directive?.kind === "done") return end("done", { code: "said-done" });
  if (ending && cause !== "still-red") return end(ending.phase, ending.reason);
  return directive?.kind === "next" ? advance(finishedAt + directive.delayMs) : undefined;
}

function afterReply(task: Task, run: Run, outcome: Outcome): Next {
  const left = repliesAfter(task, run, outcome);
  const isUnused = run.hasParentReply && left?.length === task.status.unread?.replies?.length;
  return advance(left ? outcome.finishedAt + (isUnused ? delayBeforeSameReply(task, outcome) : 0) : null);
}

function afterAttempt(task: Task, _run: Run, outcome: Outcome): Next {
  const { cause, reason, change, pending } = outcome;
  if (STATUS_OF[cause] === "succeeded")
    return end("done", { code: change === null && !pending ? "no-changes" : "completed" });
  // An earlier attempt made a change and this one saw nothing to add, so the next would start from the same place.
  const isSpent = reason?.code === "check-red" && change === null && Boolean(pending);
  const goesOn = hasAttemptsLeft(task) && cause !== "then-failed" && !isSpent;
  return goesOn ? advance(task.status.dueAt) : end("failed", reasonOrCause(outcome));
}

function afterSlot(task: Task, run: Run, outcome: Outcome): Next {
  const { cause, reason } = outcome;
  const { dueAt, next } = task.status;
  // An `edit` of the schedule during the run has set a new slot.
  const hadSlot = run.scheduled === true && dueAt === run.dueAt;
  // Work that was handed over is done once, so a `run-now` brings it forward.
  const usedSlot = hadSlot || (task.spec.isHandedOver === true && !run.scheduled);
  if (repeats(task.spec.trigger)) return advance(nextDueAt(task, run, outcome, hadSlot));
  if (!usedSlot) return advance(dueAt);
  // A `run-now` that came during a one-shot's run keeps it open for one more.
  if (next?.requestedAt !== undefined) return advance(next.requestedAt);
  const status = STATUS_OF[cause];
  if (status === undefined) return end("done", { code: "gate-was-closed" });
  if (status === "skipped") return end("done", { code: "was-skipped", because: reason });
  if (status === "succeeded") return end("done", reason ?? { code: "run-succeeded" });
  return end("failed", { code: "run-ended", status, because: reason });
}

function reasonOrCause({ reason, cause }: Outcome): Reason {
  return reason ?? saying(cause);
}

function advance(dueAt: number | null): Next {
  return { action: "advance", dueAt };
}

function end(phase: EndedPhase, reason: Reason): Next {
  return { action: "end", phase, reason };
}
