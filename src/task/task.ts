// A task is `{id, spec, status}`: what a person asked for, and what has come of it.
// State is outside input, in which ids become paths and strings become arguments, so each part has a check.
import { type Checked, isString, maybeFlag, maybeText, optional, shape } from "../base/shape.ts";
import type { Condition } from "./condition.ts";
import { isId } from "./id.ts";
import { OPTION_SHAPES, type Options } from "./options.ts";
import type { Reason } from "./reasons/reason.ts";
import { type EndedPhase, type Groups, isStatus, type Status } from "./status.ts";
import { isCondition, isTrigger, repeats, type TaskKind, traitsOf } from "./trigger.ts";

const isSpec = shape({
  ...OPTION_SHAPES,
  prompt: isString,
  cwd: isString,
  trigger: isTrigger,
  /** Set by `add time`, `add goal` and the like. */
  wake: maybeFlag,
  /** Set by `do`. */
  isHandedOver: maybeFlag,
  /** The set-up is the project's, and no flag named it. */
  isProjectSetup: maybeFlag,
  /** The same for `verify`, which then only guards against harm: it need not pass if it was red before the work. */
  isProjectCheck: maybeFlag,
  /** What tells an item of a `do --each` list from the others, so that it is added only once. */
  listItem: maybeText,
  notifyOn: optional(shape({ start: maybeFlag, success: maybeFlag, failure: maybeFlag })),
  /** The name of the file that describes the shell which added the task. */
  shell: optional(isId),
  /** Set only on an effective spec, and never stored: the runner gives the task a worktree where it can make one. */
  isOfferedWorktree: maybeFlag,
  /** The task file that `apply` made it from, and a hash of what that held. */
  file: optional(shape({ path: isString, hash: isString })),
});

export const isTask = shape({ id: isId, spec: isSpec, status: isStatus });

export type Spec = Checked<typeof isSpec>;
export type NotifyOn = NonNullable<Spec["notifyOn"]>;
export type Task = Checked<typeof isTask>;

/** Replaces fields and whole groups of the status. */
export function withStatus(task: Task, changes: Partial<Status>): Task {
  return { ...task, status: { ...task.status, ...changes } };
}

/** Changes fields within groups of the status, and leaves their other fields. A group that is left empty goes. */
export function amend(task: Task, changes: Groups): Task {
  const groups = Object.entries(changes).map(([name, fields]) => {
    const group = { ...task.status[name as keyof Groups], ...fields };
    return [name, Object.values(group).some((value) => value !== undefined) ? group : undefined];
  });
  return withStatus(task, Object.fromEntries(groups));
}

/** Ends or blocks a task, which drops its lease and its next run. */
export function halt(task: Task, phase: EndedPhase | "blocked", reason: Reason): Task {
  return withStatus(task, { phase, reason, lease: undefined, next: undefined });
}

export function kindOf({ spec: { trigger, wake } }: Pick<Task, "spec">): TaskKind {
  return wake ? "wake" : traitsOf(trigger).taskKind;
}

export function isItem({ spec }: Pick<Task, "spec">): boolean {
  return spec.trigger.kind === "queue";
}

/** A loop or a calendar schedule, where the next slot follows whatever became of this one. */
export function isSeries({ spec }: Task): boolean {
  return repeats(spec.trigger) && !spec.wake;
}

/** A wake, or a one-shot into a live thread. It must not be late, so no hold keeps it back. */
export function isReminder({ spec }: Task): boolean {
  return spec.wake === true || (spec.to !== undefined && spec.trigger.kind === "once");
}

export function isEnded({ status: { phase } }: Task): boolean {
  return phase !== "active" && phase !== "paused" && phase !== "blocked";
}

/** The task has ended with nothing left for a runner or a person to do, so it can leave the live file. */
export function isClosed(task: Task): boolean {
  const { phase, run, change } = task.status;
  return isEnded(task) && !run && !change?.pending && phase !== "uncertain" && !(phase === "failed" && isItem(task));
}

/** The task is done, but its user may believe that it is still at work, or that it has run. */
export function hasStoppedShort({ status: { phase, reason } }: Task): boolean {
  const codes: Reason["code"][] = ["max-tokens", "expired", "already-passes", "gate-was-closed", "was-skipped"];
  return phase === "done" && reason !== undefined && codes.includes(reason.code);
}

/** Codex itself asked for something in the last run, so `reply` is the way on. */
export function hasAsked({ status: { last } }: Task): boolean {
  return last?.reason?.code === "question";
}

export function conditionOf({ spec: { trigger }, status }: Task): Condition | undefined {
  return isCondition(trigger) ? (status.watch ?? trigger) : undefined;
}

/** The task is a wake whose condition has yet to match. */
export function isWatching({ spec, status }: Task): boolean {
  return status.dueAt === null && status.phase === "active" && !status.run && isCondition(spec.trigger);
}

export function isGated(options: Options): boolean {
  return options.if !== undefined || options.onChange !== undefined;
}

/** The task's gates have yet to be asked. A run that answers a reply or repairs the last one needs none. */
export function needsGate({ spec, status }: Task): boolean {
  return isGated(spec) && !status.unread?.gate && !status.next?.answer && !status.next?.repair;
}

/** When the task's next run is or was due, or null when none is in sight. */
export function nextRunAt(task: Task): number | null {
  const { phase, dueAt, run, lease, next } = task.status;
  if (isEnded(task)) return null;
  if (lease) return phase === "active" ? lease.expiresAt : null;
  const slot = phase === "active" && !(run?.scheduled && run.dueAt === dueAt) ? dueAt : null;
  const first = next?.requestedAt === undefined ? slot : Math.min(next.requestedAt, slot ?? Infinity);
  return first !== null && next?.retry && !run ? Math.max(first, next.retry.at) : first;
}
