// Where a task's runs happen and what they may write. Codex reads your checkout and writes its own copy.
import type { Spec, Task } from "./task.ts";
import { traitsOf } from "./trigger.ts";

type Defined = Pick<Task, "spec">;

export interface Workspace {
  place: "thread" | "worktree" | "checkout";
  /** Whether our flags let Codex write there. The user's own Codex config may still forbid it. */
  writes: boolean;
}

export function workspaceOf({ spec }: Defined): Workspace {
  if (spec.to !== undefined) return { place: "thread", writes: false };
  if (spec.worktree || spec.isOfferedWorktree || (makesChange(spec) && !spec.inPlace && !spec.readOnly))
    return { place: "worktree", writes: !spec.readOnly };
  return { place: "checkout", writes: spec.inPlace === true && !spec.readOnly };
}

export function hasWorktree(task: Defined): boolean {
  return workspaceOf(task).place === "worktree";
}

export function writesInPlace(task: Defined): boolean {
  const { place, writes } = workspaceOf(task);
  return place === "checkout" && writes;
}

/** A task that exists to change files calls no model while it cannot. */
export function needsEdits(task: Defined): boolean {
  return workspaceOf(task).writes && (task.spec.worktree === true || makesChange(task.spec));
}

function makesChange({ trigger, until, isHandedOver, repeat, plan, lower, higher }: Spec): boolean {
  return (
    traitsOf(trigger).makesChange === true ||
    (until ?? plan ?? lower ?? higher) !== undefined ||
    Boolean(isHandedOver || repeat)
  );
}
