import { missedSlots } from "../schedule/schedule.ts";
import type { Observation } from "./condition.ts";
import { isSameReason, type Reason } from "./reasons/reason.ts";
import type { Run, RunStart } from "./run.ts";
import type { Lease } from "./status.ts";
import { amend, conditionOf, halt, isItem, nextRunAt, type Task, withStatus } from "./task.ts";
import { isSchedule } from "./trigger.ts";

export function isDue(task: Task, now: number): boolean {
  const { run, lease, next } = task.status;
  const dueAt = run ? null : nextRunAt(task);
  const waitsForNoClock = !next?.retry && !lease && (next?.requestedAt !== undefined || isItem(task));
  return dueAt !== null && (waitsForNoClock || dueAt <= now);
}

/** The run that a due task would start now, and how far behind its latest slot that is. */
export function planRun({ spec, status }: Task, id: string, now: number): { start: RunStart; lateMs: number } {
  const { trigger } = spec;
  const slot = status.phase === "active" && status.dueAt !== null && status.dueAt <= now ? status.dueAt : undefined;
  const dueAt = slot ?? status.next?.requestedAt ?? now;
  const missed = slot !== undefined && isSchedule(trigger) ? missedSlots(trigger, slot, now) : undefined;
  const { replies, isBlockedOnReply, notes } = status.unread ?? {};
  const start = {
    id,
    dueAt,
    startedAt: now,
    requested: status.next?.requestedAt !== undefined || undefined,
    scheduled: slot !== undefined || undefined,
    missedSlots: missed?.count || undefined,
    hasParentReply: (replies && (!status.next?.answer || isBlockedOnReply)) || undefined,
    notesRead: notes?.length,
    baseline: status.unread?.gate?.baseline,
  };
  return { start, lateMs: now - (missed?.latest ?? dueAt) };
}

/** Takes a due task: for a run, under a worker's lease, or both. */
export function claim(task: Task, { run = task.status.run, lease }: { run?: Run; lease?: Lease }): Task {
  return amend(withStatus(task, { run, lease, reason: undefined }), {
    next: { requestedAt: undefined, waiting: undefined },
    streak: { attempts: lease && (task.status.streak?.attempts ?? 0) + 1 },
  });
}

export function noteWaiting(task: Task, reason: Reason): Task {
  const isNew = task.status.phase === "active" && !isSameReason(task.status.reason, reason);
  return isNew ? withStatus(task, { reason }) : task;
}

/** Applies one look at a wake's condition. A match makes the task due, and stays until its message is delivered. */
export function observe(task: Task, seen: Observation, now: number): Task {
  if (task.status.phase !== "active") return task;
  if (!("condition" in seen)) return halt(task, seen.status, seen.reason);
  const isSame = JSON.stringify(seen.condition) === JSON.stringify(conditionOf(task));
  const moved = isSame ? task : withStatus(task, { watch: seen.condition });
  return seen.status === "waiting"
    ? noteWaiting(moved, seen.reason)
    : withStatus(moved, { dueAt: now, reason: undefined });
}
