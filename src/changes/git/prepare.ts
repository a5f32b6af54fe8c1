// Preparing a task's worktree for Codex or a check, and clearing it away. Each function is safe to repeat after a kill.
import { Refusal } from "../../base/errors.ts";
import type { Branch } from "./branch.ts";
import { rescue } from "./commit-work.ts";
import { findLeftovers, stage } from "./staging.ts";
import { pathsIn, statsOf } from "./tree-files.ts";
import {
  addWorktree,
  adoptOwnIndex,
  checkOut,
  enter,
  prepareDirectory,
  removeWorktree,
  setupKey,
  showToOwnGit,
  type WorktreePlan,
} from "./worktree.ts";

/** Makes a new worktree. For set-up it holds only the user's own commits, and otherwise `catchUp` fills it. */
export async function create(branch: Branch, plan: WorktreePlan): Promise<void> {
  await rescue(branch);
  await addWorktree(branch, plan.setup?.commit ?? plan.base);
  if (plan.setup) {
    await checkOut(enter(branch), plan.setup.commit);
    await showToOwnGit(branch, plan.setup.commit);
    prepareDirectory(plan);
  }
  branch.write({ worktree: "set-up" });
}

/** Makes the worktree's files those of `tree`. It counts as unusable until the caller says otherwise. */
export async function fill(branch: Branch, plan: WorktreePlan, tree: string): Promise<void> {
  const files = enter(branch);
  const followsSetup = plan.setup !== undefined && branch.record?.worktree === "set-up";
  if (!followsSetup && plan.setup && branch.record?.setup !== setupKey(plan))
    throw new Refusal("its worktree has not been set up");
  branch.write({ worktree: "unusable" });
  if (followsSetup) adoptOwnIndex(branch);
  await checkOut(files, tree);
  prepareDirectory(plan);
  if (followsSetup) branch.write({ setup: setupKey(plan), fromSetup: await findLeftovers(files) });
}

/** Comes before a check, so that `disownCheckOutput` can tell the job's work from the check's. */
export async function stageWork(branch: Branch): Promise<void> {
  branch.write({ leftOut: (await stage(enter(branch), "commit", branch.record)).leftOut });
}

/** A check that `hasPassed` on the job's work may have formatted it, and its green is for those files as they are now. */
export async function disownCheckOutput(branch: Branch, hasPassed = false): Promise<void> {
  const { fromSetup = {}, leftOut = {}, startTree = branch.ref } = branch.record ?? {};
  const files = enter(branch);
  const found = Object.entries(await findLeftovers(files));
  const staged =
    hasPassed && found.length > 0 && (await files.onFiles(["diff-index", "--cached", "--name-only", "-z", startTree]));
  const jobs = new Set(staged ? pathsIn(staged.output) : []);
  const isTheJobs = (path: string) =>
    Object.hasOwn(leftOut, path) || (jobs.has(path) && statsOf(files, path)?.isFile());
  const own = found.filter(([path, stamp]) => fromSetup[path] !== stamp && !isTheJobs(path));
  branch.write({ fromCheck: Object.fromEntries(own) });
}

/** Removes the worktree, the branch and the record. */
export async function cleanUp(branch: Branch): Promise<void> {
  await removeWorktree(branch);
  await branch.delete();
}
