// The check that `accept` runs on the tree that would land, unless a run has proved that very tree.
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import { hasCheck } from "../task/checks.ts";
import { describeReason, type Reason } from "../task/reasons/reason.ts";
import { amend, type Task } from "../task/task.ts";
import { refusalQuoting, requireNotStopped } from "./git/as-user.ts";
import type { Branch } from "./git/branch.ts";
import type { Span } from "./git/commits.ts";
import { holdsLeftOut } from "./git/left-out.ts";
import { readRecord } from "./git/record.ts";
import type { Target } from "./git/target.ts";
import { planWorktree, removeWorktree, type WorktreePlan } from "./git/worktree.ts";
import { placeRequest, type Reviewing } from "./review.ts";

export interface MergedCheck {
  task: Task;
  worktree: WorktreePlan;
  /** The tree that would land, and the tip of the change that it was made from. */
  merged: { tree: string; tip: string };
  announce: (note: string) => void;
}

export interface FailedCheck {
  reason: Reason;
  output: string;
}

export interface CheckedTree {
  failed?: FailedCheck;
  /** A tree may land without being green, where the project's check is red on the base too. */
  isGreen: boolean;
  /** The edited files on which a green rests. An earned one rests on none. */
  restsOn?: string[];
}

export interface Checking extends Reviewing {
  signal: AbortSignal;
  /** Runs the task's set-up and checks. The step engine lies above this folder, so the command passes it in. */
  check(request: MergedCheck): Promise<CheckedTree>;
  /** Says what slow thing comes next, or where something was put. */
  announce: (what: string) => void;
  /** A command as the user must type it. */
  command: (words: string) => string;
}

/** Refuses a tree that is red, and gives what the check found if it had to run. */
export async function checkIfUnproven(
  context: Checking,
  task: Task,
  branch: Branch,
  { span, target, tree, part }: { span: Span; target: Target; tree: string; part?: object },
  beforeCheck: () => Promise<void>,
): Promise<CheckedTree | undefined> {
  const pending = task.status.change?.pending;
  // A green check proves nothing if it may have needed a file that no commit holds.
  const isWhole = !holdsLeftOut(branch.place.path, branch.record);
  const isGreen = !part && pending?.commit === span.tip && pending.check?.after === 0;
  if (!hasCheck(task.spec) || (isWhole && isGreen && target.commit === span.base)) return undefined;
  await beforeCheck();
  if (!isWhole) await startOver(context, task, branch);
  const request = placeRequest(task, context.store.root, hostEnvironmentOf(task, context));
  const worktree = await planWorktree(request, target.commit);
  context.announce(`running ${worktree.isNew && worktree.setup ? "--setup and " : ""}the check on the merged tree`);
  const merged = { tree, tip: span.tip };
  const { failed, ...found } = await context.check({ task, worktree, merged, announce: context.announce });
  // The steps have written the record through objects of their own.
  branch.record = readRecord(branch.place.root, branch.place);
  if (!failed) return found;
  // A check that Ctrl-C has ended says nothing about the change.
  requireNotStopped(context.signal);
  const anyway = context.command(`accept ${task.id} --no-verify`);
  throw refusalQuoting(
    `on the merged tree, ${describeReason(failed.reason)}. Have Codex fix it: ${runAgain(context, task)}. Or land it as it is: ${anyway}`,
    failed.output,
  );
}

/** The next check gets a new worktree, and the last one's result no longer counts. */
async function startOver(context: Checking, { id }: Task, branch: Branch): Promise<void> {
  const unproven = (task: Task) => {
    const pending = task.status.change?.pending;
    return amend(task, { change: { pending: pending && { ...pending, check: undefined } } });
  };
  context.store.update((draft) => draft.change(id, unproven));
  await removeWorktree(branch);
  for (const note of branch.notes.splice(0)) context.announce(note);
}

/** The command that gives Codex another turn at the task. */
export function runAgain(context: Checking, { id }: Task): string {
  return context.command(`retry ${id}`);
}
