// Where a run will happen. This comes before the claim, and so changes nothing.
import { errorMessage, unexpectedStack } from "../base/errors.ts";
import { BaseGone } from "../changes/git/place.ts";
import { planWorktree, type WorktreePlan } from "../changes/git/worktree.ts";
import { placeRequest } from "../changes/review.ts";
import { causeOfError } from "../codex/failures.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import type { CodexSetting } from "../sandbox/setting.ts";
import { withoutOfferedWorktree } from "../task/effective.ts";
import { NotStarted } from "../task/not-started.ts";
import { describeReason, type Reason } from "../task/reasons/reason.ts";
import type { Task } from "../task/task.ts";
import { hasWorktree, writesInPlace } from "../task/workspace.ts";

export interface Placement {
  /** The effective task, less any offered worktree that cannot be made. */
  task: Task;
  worktree?: WorktreePlan;
  /** Why the run has no worktree, although CODEX_LOOP_WORKTREE_ROOT asks for one. */
  note?: string;
}

export async function placeRun(task: Task, setting: CodexSetting): Promise<Placement> {
  if (!hasWorktree(task)) return { task };
  const { store, signal } = setting;
  try {
    const request = placeRequest(task, store.root, hostEnvironmentOf(task, setting), signal);
    return { task, worktree: await planWorktree(request) };
  } catch (error) {
    if (error instanceof NotStarted || unexpectedStack(error)) throw error;
    if (error instanceof BaseGone && !task.spec.isOfferedWorktree)
      throw new NotStarted({ cause: "cannot-run", reason: error.reason });
    const reason: Reason = { code: "step-failed", step: "worktree", detail: errorMessage(error) };
    if (!task.spec.isOfferedWorktree || signal?.aborted) throw new NotStarted({ cause: causeOfError(error), reason });
    const inCheckout = withoutOfferedWorktree(task);
    const how = writesInPlace(inCheckout) ? "ran in" : "only read";
    return { task: inCheckout, note: `${describeReason(reason)}, so it ${how} ${task.spec.cwd}` };
  }
}
