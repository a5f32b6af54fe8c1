// Trying a project's set-up and check as a run would, with no Codex turn and in a worktree that is thrown away.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import type { FailedCheck } from "../changes/accept-check.ts";
import { Branch } from "../changes/git/branch.ts";
import { Git } from "../changes/git/git.ts";
import { cleanUp } from "../changes/git/prepare.ts";
import { planWorktree } from "../changes/git/worktree.ts";
import { checkMerged } from "../run/check-merged.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import type { CodexSetting } from "../sandbox/setting.ts";
import { createRoot, LAYOUT } from "../store/root.ts";
import { identify, isRunning } from "../system/identity.ts";
import type { Task } from "../task/task.ts";

const TRIAL_ID = /^init\.(\d+)$/;

/** Undefined when both commands pass. A kill leaves the trial's folder, which the next trial removes. */
export async function tryCommands(planned: Task, setting: CodexSetting): Promise<FailedCheck | undefined> {
  const { root } = setting.store;
  createRoot(root);
  for (const id of tolerating(["ENOENT"], () => readdirSync(join(root, LAYOUT.trials))) ?? []) {
    const pid = TRIAL_ID.exec(id)?.[1];
    if (pid !== undefined && !isRunning(identify(Number(pid)))) removeTrial(root, id);
  }
  const task = { ...planned, id: `init.${process.pid}` };
  const folder = join(root, LAYOUT.trials, task.id);
  const env = hostEnvironmentOf(task, setting);
  try {
    const worktree = await planWorktree({ task, root: folder, parent: folder, env });
    const git = new Git(worktree.repository.top, env);
    try {
      const merged = { tree: await git.treeOf(worktree.base), tip: worktree.base };
      return (await checkMerged({ task, worktree, merged, announce: () => {} }, setting)).failed;
    } finally {
      await cleanUp(new Branch(worktree, git));
    }
  } finally {
    removeTrial(root, task.id);
  }
}

function removeTrial(root: string, id: string): void {
  for (const parent of [LAYOUT.runs, LAYOUT.trials]) rmSync(join(root, parent, id), { recursive: true, force: true });
}
