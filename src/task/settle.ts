import { toIso } from "../schedule/instant.ts";
import { enforceBudget } from "./budget.ts";
import { holdsLease } from "./lease.ts";
import { remember } from "./memory.ts";
import {
  billable,
  EVIDENCE,
  evidenceStem,
  type Outcome,
  type Run,
  type RunRecord,
  type RunStatus,
  STATUS_OF,
  type Tokens,
} from "./run.ts";
import { halt, isEnded, isItem, type Retry, type Status, type Task, withStatus } from "./task.ts";
import { failuresAfter, idleAfter, inputsAfter, whatFollows } from "./what-follows.ts";

export interface Settlement {
  task: Task;
  run: Run;
  outcome: Outcome;
  /** A closed gate leaves none, nor does a run that never reached the model and is due again. */
  record: RunRecord | undefined;
  /** The run will be made again and has used up nothing. */
  retried: boolean;
}

/** Ends the run `runId`. Nothing happens if that is not the task's run in flight. */
export function settle(before: Task, runId: string, seen: Outcome): Settlement | undefined {
  const { run } = before.status;
  if (run?.id !== runId) return undefined;
  const outcome = withWhatTheStateKnows(before, run, seen);
  const status = STATUS_OF[outcome.cause];
  const next = whatFollows(before, run, outcome);
  const retry = next.action === "retry" ? next.retry : undefined;
  const record = status && recordOf(before, run, outcome, status, retry);
  const task = withStatus(before, {
    ...(before.status.phase === "active" && {
      reason: whyItStillWaits(before, outcome),
    }),
    ...(record && traces(before, run, outcome, record)),
    ...(next.action === "retry" ? giveBack(before, run, outcome, retry) : tally(before, run, outcome)),
    ...(next.action === "advance" && { dueAt: next.dueAt }),
    ...(holdsLease(before, run) && { lease: undefined }),
    run: undefined,
  });
  // A paused task stays paused, and its run's record says what it needs.
  const blocks = next.action === "block" && task.status.phase === "active";
  const moved =
    next.action === "end"
      ? halt(task, next.phase, next.reason, next.stoppedShort)
      : blocks
        ? halt(task, "blocked", next.reason)
        : task;
  const isNews = outcome.cause === "blocked" || (outcome.outcome !== undefined && outcome.outcome !== "quiet");
  const text = outcome.reply?.trim() || (outcome.cause === "blocked" && outcome.reason) || "";
  const noted = isNews ? remember(moved, { at: outcome.finishedAt, kind: "result", text }) : moved;
  return { task: enforceBudget(noted, outcome.finishedAt), run, outcome, record, retried: next.action === "retry" };
}

function whyItStillWaits(task: Task, { cause, reason }: Outcome): string | undefined {
  if (cause === "gate-closed" && isItem(task)) return "Its --if gate is closed.";
  return cause === "thread-busy" ? (reason ?? undefined) : undefined;
}

function withWhatTheStateKnows({ status }: Task, run: Run, seen: Outcome): Outcome {
  // `cancel` ends the process itself, and the runner may see that before it sees why.
  if (status.phase === "cancelled" && (seen.cause === "interrupted" || seen.cause === "runner-stopped"))
    return { ...seen, cause: "cancelled", reason: "the task was cancelled" };
  // A login that loses the race twice is not racing.
  if (seen.cause === "login-race" && status.retry && status.last?.reason === seen.reason)
    return { ...seen, cause: "login" };
  // A job that reports its own failure goes on to exit 0.
  const isOverruled = run.reported !== undefined && STATUS_OF[seen.cause] === "succeeded";
  return isOverruled ? { ...seen, cause: "failed", reason: run.reported!, outcome: undefined } : seen;
}

/** What any recorded run leaves on its task. */
function traces({ status }: Task, run: Run, outcome: Outcome, record: RunRecord): Partial<Status> {
  const { cause, threadId, threadUsage, finishedAt, pending, check } = outcome;
  const earlier = status.thread?.id === threadId ? status.thread?.usage : undefined;
  const usage = threadUsage ?? earlier ?? { input: 0, cachedInput: 0, output: 0 };
  const marks = {
    gateBroke: cause === "gate-broke" || undefined,
    asked: (cause === "blocked" && outcome.byTheJob) || undefined,
  };
  return {
    ...(run.kind === "exec" && threadId !== undefined && { thread: { id: threadId, usage }, lostThreadId: undefined }),
    ...(pending !== undefined && { pending: pending ?? undefined }),
    checkStatus: check?.after ?? check?.before ?? status.checkStatus,
    tokensUsed: (status.tokensUsed ?? 0) + billable(record.tokens) || undefined,
    last: { status: record.status, at: finishedAt, reason: record.reason ?? undefined, ...marks },
  };
}

/** Undoes the claim, which leaves the task due as before. */
function giveBack(
  task: Task,
  run: Run,
  { cause, calledTool, threadId, change }: Outcome,
  retry: Retry | undefined,
): Partial<Status> {
  const { requestedAt, attempts = 1, thread, continues } = task.status;
  return {
    requestedAt: run.requested && !isEnded(task) ? run.dueAt : requestedAt,
    retry: retry ?? task.status.retry,
    // Whatever its tools have done must not be done again.
    continues: (run.kind === "exec" && calledTool && threadId !== undefined) || continues,
    cutOffChange: change ?? (continues ? task.status.cutOffChange : undefined),
    // A `run-now` waits with the rest from here on, or it would hammer the limit that it overrides.
    ...((cause === "limit" || cause === "login") && { requestHeld: run.requested }),
    ...(cause === "thread-gone" && { thread: undefined, lostThreadId: thread?.id, continues: undefined }),
    ...(holdsLease(task, run) && { attempts: attempts - 1 }),
  };
}

function tally(task: Task, run: Run, outcome: Outcome): Partial<Status> {
  const { runCount = 0, gateSkips = 0, blockedInARow = 0, baseline, askedBaseline, gate, answer } = task.status;
  const { cause, feedback, reason } = outcome;
  const always = {
    retry: undefined,
    continues: undefined,
    cutOffChange: undefined,
    gate: cause === "cannot-run" ? gate : undefined,
    // It is also what lets any runner make an item's further attempts.
    answer: isItem(task) ? answer : undefined,
    inputs: isItem(task) ? task.status.inputs : inputsAfter(task, run, outcome),
    failuresInARow: failuresAfter(task, outcome) || undefined,
    idleInARow: idleAfter(task, outcome) || undefined,
  };
  if (cause === "gate-closed") return { ...always, gateSkips: gateSkips + 1 };
  const didItsPart = STATUS_OF[cause] === "succeeded" || cause === "still-red" || cause === "then-failed";
  const ran = {
    ...always,
    discarded: outcome.threadId === undefined ? task.status.discarded : undefined,
    runCount: runCount + Number(!["skipped", "cannot-run", "gate-broke"].includes(cause)),
    blockedInARow: (cause === "blocked" ? blockedInARow + 1 : didItsPart ? 0 : blockedInARow) || undefined,
  };
  if (didItsPart)
    return {
      ...ran,
      feedback,
      baseline: run.baseline ?? (answer && askedBaseline) ?? baseline,
      askedBaseline: undefined,
      lastError: cause === "then-failed" && isItem(task) ? (reason ?? undefined) : task.status.lastError,
    };
  if (holdsLease(task, run) && cause !== "blocked") return { ...ran, feedback, lastError: reason ?? cause };
  const asked = cause === "blocked" && { askedBaseline: run.baseline ?? askedBaseline };
  return { ...ran, ...asked, feedback: feedback ?? task.status.feedback };
}

/** Where the session file says nothing: Codex counts a resumed thread from its start, so take off what earlier runs reported. */
function ownTokens({ status: { thread } }: Task, run: Run, { threadUsage: total, threadId }: Outcome): Tokens | null {
  if (!total) return null;
  const resumed = run.kind === "exec" && thread !== undefined && run.resumes === thread.id && threadId === thread.id;
  if (!resumed || total.input < thread.usage.input) return total;
  const since = (counter: keyof Tokens) => Math.max(0, total[counter] - thread.usage[counter]);
  return { input: since("input"), cachedInput: since("cachedInput"), output: since("output") };
}

function recordOf(task: Task, run: Run, outcome: Outcome, status: RunStatus, retry: Retry | undefined): RunRecord {
  const evidence = (suffix: string) => (run.kind === "exec" ? evidenceStem(task.id, run.id) + suffix : null);
  return {
    id: run.id,
    taskId: task.id,
    status,
    reason: outcome.reason,
    dueAt: toIso(run.dueAt),
    startedAt: toIso(run.startedAt),
    finishedAt: toIso(outcome.finishedAt),
    exitCode: outcome.exitCode ?? null,
    tokens: outcome.tokens ?? ownTokens(task, run, outcome),
    threadId: outcome.threadId ?? null,
    jsonlPath: evidence(EVIDENCE.events),
    lastMessagePath: evidence(EVIDENCE.lastMessage),
    missedSlots: run.missedSlots,
    note: [run.note, ...(outcome.notes ?? [])].filter(Boolean).join("; ") || undefined,
    deliveryMode: run.kind === "delivery" ? run.mode : undefined,
    attempt: task.status.attempts,
    outcome: status === "succeeded" ? (outcome.outcome ?? "reported") : undefined,
    sandbox: outcome.sandbox,
    retryAt: retry && toIso(retry.at),
    change: outcome.change,
    check: outcome.check,
    tokensPartial: outcome.tokensPartial || undefined,
  };
}
