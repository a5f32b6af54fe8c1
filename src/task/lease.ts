// A queue item's life under a worker's lease.
import { Refusal } from "../base/errors.ts";
import { type Checked, isNumber, isString, shape } from "../base/shape.ts";
import { quoted } from "../base/text.ts";
import { MINUTE } from "../schedule/duration.ts";
import { failureSignature } from "./event.ts";
import { reopen } from "./manage.ts";
import { describeReason, type Reason, saying } from "./reasons/reason.ts";
import type { Run } from "./run.ts";
import type { Lease } from "./status.ts";
import { amend, halt, isEnded, type Task, withStatus } from "./task.ts";

export const DEFAULT_LEASE_MS = 30 * MINUTE;
export const DEFAULT_ATTEMPTS = 3;

/** Who says that they hold the lease. Naming nobody is the operator's override. */
export interface Holder {
  workerId?: string;
  leaseId?: string;
}

export type ItemResult = { kind: "complete" } | { kind: "fail" | "block"; reason: string };

export function newLease(id: string, workerId: string, ttlMs: number, now: number): Lease {
  return { id, workerId, renewedAt: now, expiresAt: now + ttlMs };
}

export function holdsLease({ status: { lease } }: Task, run: Run): boolean {
  return lease !== undefined && lease.id === run.leaseId;
}

export function hasStaleLease({ status: { lease } }: Task, now: number): boolean {
  return lease !== undefined && lease.expiresAt <= now;
}

export function hasAttemptsLeft({ spec, status }: Task): boolean {
  return (status.streak?.attempts ?? 0) < (spec.maxAttempts ?? DEFAULT_ATTEMPTS);
}

/** Highest priority first, then the oldest. */
export function claimOrder(first: Task, second: Task): number {
  return (second.spec.priority ?? 0) - (first.spec.priority ?? 0) || first.status.createdAt - second.status.createdAt;
}

/** Takes a stale lease away: the item goes back to the queue, or fails if that was its last attempt. */
export function expireLease(task: Task, now: number): Task {
  return hasStaleLease(task, now)
    ? failAttempt(task, { code: "lease-expired", workerId: task.status.lease!.workerId })
    : task;
}

export function renew(task: Task, holder: Holder, ttlMs: number, now: number): Task {
  const { id, workerId } = heldLease(task, holder);
  return withStatus(task, { lease: newLease(id, workerId, ttlMs, now) });
}

/** Only `retry` lets a blocked item run again. */
function failAttempt(task: Task, reason: Reason): Task {
  const failed = withStatus(task, { lease: undefined, lastError: describeReason(reason) });
  return hasAttemptsLeft(task) && task.status.phase !== "blocked" ? failed : halt(failed, "failed", reason);
}

/** `complete`, `fail` and `block`. */
export function report(before: Task, holder: Holder, result: ItemResult): Task {
  if (holder.workerId !== undefined || holder.leaseId !== undefined) heldLease(before, holder);
  const { id, status } = before;
  if (isEnded(before)) {
    const ways = ` Queue it again with: codex-loop workflow retry --task ${id}, or drop it with: codex-loop cancel ${id}`;
    throw new Refusal(`${id} is already ${status.phase}. Nothing was changed.${status.phase === "failed" ? ways : ""}`);
  }
  if (result.kind === "block") return halt(before, "blocked", saying(result.reason));
  const task = amend(before, { unread: { feedback: undefined } });
  if (result.kind === "complete") return halt(task, "done", { code: "completed" });
  return failAttempt(
    withStatus(task, { run: status.run && { ...status.run, reported: result.reason } }),
    saying(result.reason),
  );
}

/** Puts a blocked, failed or done item back with all of its attempts. */
export function requeue(task: Task, now: number): Task {
  if (["blocked", "failed", "done"].includes(task.status.phase)) return reopen(task, now, now);
  const way = ["paused", "cancelled"].includes(task.status.phase)
    ? ` Bring it back with: codex-loop resume ${task.id}`
    : "";
  throw new Refusal(`${task.id} is ${itemStatus(task)}. Only a blocked, failed or done item can be retried.${way}`);
}

/** The phase under the queue's names. */
export function itemStatus({ status: { phase, lease } }: Task): string {
  return lease ? "running" : phase === "active" ? "queued" : phase;
}

function heldLease(task: Task, { workerId, leaseId }: Holder): Lease {
  const lost = (why: string) => new Refusal(`${task.id} ${why}. Claim work with: codex-loop workflow schedule`);
  const { lease } = task.status;
  if (!lease) throw lost(`is ${itemStatus(task)}, so nobody holds a lease on it`);
  if (workerId !== undefined && workerId !== lease.workerId)
    throw lost(`is leased to worker ${quoted(lease.workerId)}, not ${quoted(workerId)}`);
  if (leaseId !== undefined && leaseId !== lease.id)
    throw lost(`is no longer under lease ${quoted(leaseId)}: worker ${quoted(lease.workerId)} holds it now`);
  return lease;
}

/** A misspelt check fails every item alike, and must not use up the whole queue. */
export const EQUAL_FAILURES_BEFORE_STOPPING = 5;

export const isStreak = shape({ signature: isString, count: isNumber });
export type Streak = Checked<typeof isStreak>;

/** How many items in a row have stopped in the same way, once this one has stopped too. */
export function streakAfter(streak: Streak | undefined, { status: { phase, reason } }: Task): Streak | undefined {
  const signature = failureSignature(describeReason(reason) ?? null);
  return phase === "done" ? undefined : { signature, count: signature === streak?.signature ? streak.count + 1 : 1 };
}
