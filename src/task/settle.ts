import { toIso } from "../schedule/instant.ts";
import { repliesAfter } from "./after-task.ts";
import { enforceBudget } from "./budget.ts";
import { subjectOf, withDecision, withMeasurements } from "./keep-or-drop.ts";
import { holdsLease } from "./lease.ts";
import { remember } from "./memory.ts";
import { describeReason, type Reason, saying } from "./reasons/reason.ts";
import { endWork, keepsOrDrops } from "./repeat.ts";
import {
  billable,
  type Cause,
  type Outcome,
  type Run,
  RUN_FILES,
  type RunRecord,
  type RunStatus,
  runStem,
  STATUS_OF,
  type Tokens,
} from "./run.ts";
import type { Retry } from "./status.ts";
import { blockedAfter, didItsPart, failuresAfter, faultsAfter, idleAfter, isKept, missesAfter } from "./streak.ts";
import { amend, halt, isEnded, isItem, isSeries, type Task, withStatus } from "./task.ts";
import { type Next, whatFollows } from "./what-follows.ts";

export interface Settlement {
  task: Task;
  run: Run;
  outcome: Outcome;
  /** A closed gate leaves none, nor does a run that never reached the model and is due again. */
  record: RunRecord | undefined;
  /** Another try follows, so the user need not hear of this one. */
  retried: boolean;
  /** The run has used up nothing, and counts as none. */
  isGivenBack: boolean;
}

/** Ends the run `runId`. Nothing happens if that is not the task's run in flight. */
export function settle(before: Task, runId: string, seen: Outcome): Settlement | undefined {
  const { run } = before.status;
  if (run?.id !== runId) return undefined;
  const outcome = withWhatTheStateKnows(before, run, seen);
  // Progress towards a goal is no failure.
  const status = outcome.cause === "still-red" && outcome.change ? "succeeded" : STATUS_OF[outcome.cause];
  const next = whatFollows(before, run, outcome);
  const retry = next.action === "retry" ? next.retry : undefined;
  const isDecided = isFinalTry(before, outcome, next);
  const kept = before.spec.repeat ? (isDecided ? isKept(outcome) : null) : undefined;
  const record = status && { ...recordOf(before, run, outcome, status, retry), kept };
  const noted = record ? withMeasurements(withTraces(before, run, outcome, record), run, outcome) : before;
  const used =
    next.action === "retry" ? giveBack(noted, run, outcome, retry) : useUp(noted, before, run, outcome, next);
  const task = withStatus(isDecided ? withDecision(used, before, outcome) : used, {
    ...(before.status.phase === "active" && { reason: whyItStillWaits(before, outcome) }),
    ...("dueAt" in next && { dueAt: next.dueAt }),
    ...(holdsLease(before, run) && { lease: undefined }),
    run: undefined,
  });
  const moved = enforceBudget(withMemoryOf(outcome, withPhase(task, next, outcome.finishedAt)), outcome.finishedAt);
  const isGivenBack = next.action === "retry";
  const retried = isGivenBack || moved.status.next?.repair !== undefined;
  return { task: moved, run, outcome, record, retried, isGivenBack };
}

/** Codex has had its turn at a piece of work that is kept or dropped, and no other try or answer will add to it. */
function isFinalTry(task: Task, outcome: Outcome, { action }: Next): boolean {
  if (!task.spec.repeat && !keepsOrDrops(task)) return false;
  const waitsForAnswer = outcome.cause === "blocked" && !task.status.next?.item;
  const mayGoOn = action === "retry" || action === "repair" || waitsForAnswer;
  return isKept(outcome) || (!mayGoOn && (outcome.exitCode ?? outcome.threadId) !== undefined);
}

function withPhase(task: Task, next: Next, now: number): Task {
  if (next.action === "repair") {
    // A task with slots keeps them, and makes the try beside its schedule. Holds apply to it as to a slot.
    const request = isSeries(task) && { requestedAt: now, requestHeld: true };
    // A `run-due` starts nothing that became due after it began, unless that is a retry.
    return amend(task, { next: { repair: next.tries, retry: { at: now, tries: 0 }, ...request } });
  }
  if (next.action === "finish") return endWork(task, next.reason);
  if (next.action === "end") return halt(task, next.phase, next.reason);
  // A paused task stays paused, and its run's record says what it needs.
  return next.action === "block" && task.status.phase === "active" ? halt(task, "blocked", next.reason) : task;
}

function withMemoryOf({ cause, outcome, reply, reason, finishedAt }: Outcome, task: Task): Task {
  const isNews = cause === "blocked" || cause === "still-red" || (outcome !== undefined && outcome !== "quiet");
  const said = reply?.trim() || (cause === "blocked" && describeReason(reason)) || "";
  const text = cause === "still-red" && said ? `${said} (The check stayed red.)` : said;
  return isNews && !task.spec.repeat ? remember(task, { at: finishedAt, kind: "result", text }) : task;
}

function whyItStillWaits(task: Task, { cause, reason }: Outcome): Reason | undefined {
  if (cause === "gate-closed" && isItem(task)) return { code: "gate-is-closed" };
  return cause === "thread-busy" ? reason : undefined;
}

function withWhatTheStateKnows({ status }: Task, run: Run, seen: Outcome): Outcome {
  // `cancel` ends the process itself, and the runner may see that before it sees why.
  if (status.phase === "cancelled" && (seen.cause === "interrupted" || seen.cause === "runner-stopped"))
    return { ...seen, cause: "cancelled", reason: { code: "run-cancelled" } };
  // A login that loses the race twice is not racing.
  if (seen.cause === "login-race" && status.next?.retry && status.last?.cause === "login-race")
    return { ...seen, cause: "login" };
  // A Codex that reports its own failure with `workflow fail` goes on to exit 0.
  const isOverruled = run.reported !== undefined && STATUS_OF[seen.cause] === "succeeded";
  return isOverruled ? { ...seen, cause: "failed", reason: saying(run.reported!), outcome: undefined } : seen;
}

/** What any recorded run leaves on its task. */
function withTraces(task: Task, run: Run, outcome: Outcome, record: RunRecord): Task {
  const { thread, streak, totals } = task.status;
  const { cause, reason, threadId, threadUsage, finishedAt, pending, check } = outcome;
  const earlier = thread?.id === threadId ? thread?.usage : undefined;
  const usage = threadUsage ?? earlier ?? { input: 0, cachedInput: 0, output: 0 };
  const hasThread = run.kind === "exec" && threadId !== undefined;
  const last = { status: record.status, cause, at: finishedAt, reason };
  // A commit that is not pending after `--then` has been pushed into the base.
  const landedTip = (task.spec.thenRun && pending === null && outcome.change?.commit) || task.status.landedTip;
  return amend(withStatus(task, { last, landedTip, ...(hasThread && { thread: { id: threadId, usage } }) }), {
    unread: hasThread ? { lostThreadId: undefined, undone: outcome.undone } : {},
    change: pending === undefined ? {} : { pending: pending ?? undefined },
    streak: {
      checkStatus: check?.after ?? check?.before ?? streak?.checkStatus,
      ...(hasThread && { editedChecks: outcome.editedChecks }),
    },
    totals: { tokens: (totals?.tokens ?? 0) + billable(record.tokens) || undefined },
  });
}

/** Undoes the claim, which leaves the task due as before. */
function giveBack(task: Task, run: Run, outcome: Outcome, retry: Retry | undefined): Task {
  const { cause, calledTool, threadId, change } = outcome;
  const { next, streak, thread } = task.status;
  // Whatever the turn's tools have done must not be done again.
  const isCutOff = (run.kind === "exec" && calledTool && threadId !== undefined) || next?.cutOff !== undefined;
  const due = amend(task, {
    next: {
      requestedAt: run.requested && !isEnded(task) ? run.dueAt : next?.requestedAt,
      retry: retry ?? next?.retry,
      cutOff: isCutOff && cause !== "thread-gone" ? { change: change ?? next?.cutOff?.change } : undefined,
      // A `run-now` waits with the rest from here on, or it would hammer the limit that it overrides.
      ...((cause === "limit" || cause === "login") && { requestHeld: run.requested }),
    },
    streak: holdsLease(task, run) ? { attempts: (streak?.attempts ?? 1) - 1 } : {},
  });
  if (cause !== "thread-gone") return due;
  return amend(withStatus(due, { thread: undefined }), { unread: { lostThreadId: thread?.id } });
}

/** Counts the run, and drops what it has used. `before` is the task without this run's traces. */
function useUp(task: Task, before: Task, run: Run, outcome: Outcome, { action }: Next): Task {
  const { next, unread, baseline, totals, streak } = task.status;
  const notes = unread?.notes?.slice(outcome.threadId === undefined ? 0 : (run.notesRead ?? 0));
  const { cause, feedback, reason, threadId } = outcome;
  const replies = isItem(task) ? unread?.replies : repliesAfter(task, run, outcome);
  const used = amend(withStatus(task, { next: undefined }), {
    // An item keeps its answer, which is what lets any runner make its further attempts.
    next: {
      requestedAt: next?.requestedAt,
      answer: isItem(task) ? next?.answer : undefined,
      ...(action === "repair" && { item: next?.item, subject: subjectOf(before, outcome) }),
    },
    unread: {
      notes: notes?.length ? notes : undefined,
      gate: cause === "cannot-run" ? unread?.gate : undefined,
      replies,
      isBlockedOnReply: (run.hasParentReply && cause === "blocked") || undefined,
      parentTip: replies || isItem(task) ? unread?.parentTip : undefined,
      discarded: threadId === undefined ? unread?.discarded : undefined,
    },
    streak: {
      failures: failuresAfter(before, outcome) || undefined,
      blocked: blockedAfter(before, outcome) || undefined,
      idle: idleAfter(before, outcome) || undefined,
      ...(task.spec.repeat && {
        runs: (streak?.runs ?? 0) + 1,
        misses: action === "repair" ? streak?.misses : missesAfter(before, outcome) || undefined,
        faults: faultsAfter(before, outcome) || undefined,
      }),
    },
  });
  if (cause === "gate-closed") return amend(used, { totals: { gateSkips: (totals?.gateSkips ?? 0) + 1 } });

  const isFailedAttempt = holdsLease(task, run) && cause !== "blocked" && STATUS_OF[cause] !== "succeeded";
  const uncounted: Cause[] = ["skipped", "cannot-run", "gate-broke"];
  const seen = run.baseline ?? (next?.answer || next?.repair ? baseline?.asked : undefined) ?? baseline?.seen;
  const asked = cause === "blocked" || action === "repair" ? (run.baseline ?? baseline?.asked) : baseline?.asked;
  return amend(isFailedAttempt ? withStatus(used, { lastError: describeReason(reason) ?? cause }) : used, {
    totals: { runs: (totals?.runs ?? 0) + Number(!uncounted.includes(cause)) },
    unread: { feedback: didItsPart(cause) || isFailedAttempt ? feedback : (feedback ?? unread?.feedback) },
    baseline: didItsPart(cause) ? { seen, asked: undefined } : { asked },
  });
}

/** This serves where the session file says nothing. Codex counts a resumed thread from its start, so earlier runs are taken off. */
function ownTokens({ status: { thread } }: Task, run: Run, { threadUsage: total, threadId }: Outcome): Tokens | null {
  if (!total) return null;
  const resumed = run.kind === "exec" && thread !== undefined && run.resumes === thread.id && threadId === thread.id;
  if (!resumed || total.input < thread.usage.input) return total;
  const since = (counter: keyof Tokens) => Math.max(0, total[counter] - thread.usage[counter]);
  return { input: since("input"), cachedInput: since("cachedInput"), output: since("output") };
}

function recordOf(task: Task, run: Run, outcome: Outcome, status: RunStatus, retry: Retry | undefined): RunRecord {
  const compared = outcome.measured?.comparison;
  const pathOf = (suffix: string) => (run.kind === "exec" ? runStem(task.id, run.id) + suffix : null);
  return {
    id: run.id,
    taskId: task.id,
    status,
    reason: describeReason(outcome.reason) ?? null,
    dueAt: toIso(run.dueAt),
    startedAt: toIso(run.startedAt),
    finishedAt: toIso(outcome.finishedAt),
    exitCode: outcome.exitCode ?? null,
    tokens: outcome.tokens ?? ownTokens(task, run, outcome),
    threadId: outcome.threadId ?? null,
    jsonlPath: pathOf(RUN_FILES.events),
    lastMessagePath: pathOf(RUN_FILES.lastMessage),
    promptPath: pathOf(RUN_FILES.prompt),
    missedSlots: run.missedSlots,
    note: [run.note, ...(outcome.notes ?? [])].filter(Boolean).join("; ") || undefined,
    deliveryMode: run.kind === "delivery" ? run.mode : undefined,
    attempt: task.status.streak?.attempts,
    outcome: status === "succeeded" ? (outcome.outcome ?? (outcome.change ? "changed" : "reported")) : undefined,
    sandbox: outcome.sandbox,
    retryAt: retry && toIso(retry.at),
    change: outcome.change,
    check: outcome.check,
    tokensPartial: outcome.tokensPartial || undefined,
    metric: compared && { before: compared.before, after: compared.after, samples: compared.samples },
    droppedRef: outcome.dropped?.ref,
    tips: outcome.tips,
    edits: outcome.edits,
    stack: outcome.stack,
  };
}
