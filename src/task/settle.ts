import { toIso } from "../schedule/instant.ts";
import { enforceBudget } from "./budget.ts";
import { holdsLease } from "./lease.ts";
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
import { halt, isEnded, type Status, type Task, withStatus } from "./task.ts";
import { failuresAfter, whatFollows } from "./what-follows.ts";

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
  const record = status && recordOf(before, run, outcome, status);
  const next = whatFollows(before, run, outcome);
  const task = withStatus(before, {
    ...(record && traces(before, outcome, record)),
    ...(next.action === "retry" ? giveBack(before, run, outcome, next.at) : tally(before, run, outcome)),
    ...(next.action === "advance" && { dueAt: next.dueAt }),
    ...(holdsLease(before, run) && { lease: undefined }),
    ...(before.status.phase === "active" && { reason: undefined }),
    run: undefined,
  });
  const moved = next.action === "end" ? halt(task, next.phase, next.reason) : task;
  return { task: enforceBudget(moved, outcome.finishedAt), run, outcome, record, retried: next.action === "retry" };
}

function withWhatTheStateKnows({ status }: Task, run: Run, seen: Outcome): Outcome {
  // `cancel` ends the process itself, and the runner may see that before it sees why.
  if (status.phase === "cancelled" && (seen.cause === "interrupted" || seen.cause === "runner-stopped"))
    return { ...seen, cause: "cancelled", reason: "the task was cancelled" };
  // A job that reports its own failure goes on to exit 0.
  const isOverruled = run.reported !== undefined && STATUS_OF[seen.cause] === "succeeded";
  return isOverruled ? { ...seen, cause: "failed", reason: run.reported! } : seen;
}

/** What any recorded run leaves on its task. */
function traces({ spec, status }: Task, { cause, threadId, threadUsage, finishedAt }: Outcome, record: RunRecord) {
  const earlier = status.thread?.id === threadId ? status.thread?.usage : undefined;
  const usage = threadUsage ?? earlier ?? { input: 0, cachedInput: 0, output: 0 };
  const gateBroke = cause === "gate-broke" || undefined;
  return {
    ...(spec.session && threadId !== undefined && { thread: { id: threadId, usage }, lostThreadId: undefined }),
    tokensUsed: (status.tokensUsed ?? 0) + billable(record.tokens) || undefined,
    last: { status: record.status, at: finishedAt, reason: record.reason ?? undefined, gateBroke },
  };
}

/** Undoes the claim, which leaves the task due as before. */
function giveBack(task: Task, run: Run, { cause }: Outcome, at: number | undefined): Partial<Status> {
  const { requestedAt, attempts = 1, retry, thread } = task.status;
  return {
    requestedAt: run.requested && !isEnded(task) ? run.dueAt : requestedAt,
    retry: at === undefined ? retry : { at, tries: (retry?.tries ?? 0) + 1 },
    // A `run-now` waits with the rest from here on, or it would hammer the limit that it overrides.
    ...(cause === "limit" && { requestHeld: run.requested }),
    ...(cause === "thread-gone" && { thread: undefined, lostThreadId: thread?.id }),
    ...(holdsLease(task, run) && { attempts: attempts - 1 }),
  };
}

function tally(task: Task, run: Run, outcome: Outcome): Partial<Status> {
  const { runCount = 0, gateSkips = 0, baseline } = task.status;
  const { cause, feedback, reason } = outcome;
  const always = { retry: undefined, failuresInARow: failuresAfter(task, outcome) || undefined };
  if (cause === "gate-closed") return { ...always, gateSkips: gateSkips + 1 };
  const ran = { ...always, runCount: runCount + Number(cause !== "skipped") };
  if (STATUS_OF[cause] === "succeeded") return { ...ran, feedback, baseline: run.baseline ?? baseline };
  if (holdsLease(task, run)) return { ...ran, feedback, lastError: reason ?? cause };
  return { ...ran, feedback: feedback ?? task.status.feedback };
}

/** Codex counts a resumed thread from its start, so take off what earlier runs reported. */
function ownTokens({ status: { thread } }: Task, run: Run, { threadUsage: total, threadId }: Outcome): Tokens | null {
  if (!total) return null;
  const resumed = run.kind === "exec" && thread !== undefined && run.resumes === thread.id && threadId === thread.id;
  if (!resumed || total.input < thread.usage.input) return total;
  const since = (counter: keyof Tokens) => Math.max(0, total[counter] - thread.usage[counter]);
  return { input: since("input"), cachedInput: since("cachedInput"), output: since("output") };
}

function recordOf(task: Task, run: Run, outcome: Outcome, status: RunStatus): RunRecord {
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
    tokens: ownTokens(task, run, outcome),
    threadId: outcome.threadId ?? null,
    jsonlPath: evidence(EVIDENCE.events),
    lastMessagePath: evidence(EVIDENCE.lastMessage),
    missedSlots: run.missedSlots,
    note: run.note,
    deliveryMode: run.kind === "delivery" ? run.mode : undefined,
    attempt: task.status.attempts,
    outcome: status !== "succeeded" ? undefined : outcome.directive?.kind === "quiet" ? "quiet" : "reported",
  };
}
