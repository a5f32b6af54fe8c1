// The steps that give a job its worktree and record what it changed.
//
// To provide here:
// - `placeJob`: before the claim, where the job will run. It may add what its steps need to `Job` and `Facts`.
// - `BEFORE_CODEX`: in order, such as worktree, setup and catch-up, or a snapshot in place. The checks, Codex and all
//   later steps run only if each of these exited 0, and a `judge` says what a failure means.
// - `AFTER_CODEX`: such as commit or measure. They run after Codex and its checks, however those ended, and leave
//   `change`, `pending` and `notes` with `recordFacts`. `readVerdict` in outcome.ts gives the reply and the check's result.
import { join } from "node:path";
import { errorMessage, Refusal } from "../../base/errors.ts";
import { LAYOUT } from "../../store/root.ts";
import type { Worktree } from "../../task/change.ts";
import { isItem, type Task, workspaceOf } from "../../task/task.ts";
import { sharedWorktreeRoot } from "../world.ts";
import type { StepKind } from "./job.ts";

export interface Placement {
  directory: string;
  checkout?: Worktree;
  /** Why it runs in the workspace, although CODEX_LOOP_WORKTREE_ROOT asks for a worktree. */
  note?: string;
}

export async function placeJob(
  task: Task,
  root: string,
  hostEnv: () => NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Placement> {
  // An item's earlier attempt left its work there, so the next must not go on in the user's own checkout.
  const required = workspaceOf(task).place === "worktree" || (isItem(task) && task.status.checkout !== undefined);
  const shared = sharedWorktreeRoot();
  if (!required && shared === undefined) return { directory: task.spec.cwd };
  try {
    const { ensureWorktree } = await import("../../host/worktree.ts");
    return await ensureWorktree({ task, parent: shared ?? join(root, LAYOUT.worktrees), env: hostEnv(), signal });
  } catch (error) {
    const problem = `no worktree could be set up (${errorMessage(error)})`;
    if (required || signal.aborted) throw new Refusal(problem);
    return { directory: task.spec.cwd, note: `${problem}, so it ran in ${task.spec.cwd}` };
  }
}

export const BEFORE_CODEX: Record<string, StepKind> = {};

export const AFTER_CODEX: Record<string, StepKind> = {};
