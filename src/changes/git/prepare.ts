// Preparing a task's worktree for Codex, and clearing it away. Each function is safe to repeat after a kill.
import { existsSync } from "node:fs";
import { Refusal } from "../../base/errors.ts";
import type { Branch } from "./branch.ts";
import { rescue } from "./commit-work.ts";
import { untrackedFolders } from "./empty-folders.ts";
import { checkOutChangedFiles, watchEveryFile } from "./hidden-files.ts";
import { copyIncluded } from "./included.ts";
import { giveUpEditsToSetup } from "./kept.ts";
import { waitingFolder } from "./left-out.ts";
import { copyIndex } from "./own-git.ts";
import type { Attempt } from "./record.ts";
import { stampsOf, survey } from "./survey.ts";
import {
  addWorktree,
  adoptOwnIndex,
  checkOut,
  enter,
  prepareDirectory,
  removeWorktree,
  setupKey,
  indexOf,
  type WorktreePlan,
} from "./worktree.ts";

/** Makes a new worktree. For set-up it holds only the user's own commits, and otherwise `catchUp` fills it. */
export async function create(branch: Branch, plan: WorktreePlan): Promise<void> {
  await rescue(branch);
  await addWorktree(branch, plan.setup?.commit ?? plan.base);
  if (plan.setup) {
    await checkOut(enter(branch), plan.setup.commit);
    copyIndex(branch, indexOf(plan));
    prepareDirectory(plan);
  }
  const included = plan.setup && (await copyIncluded(branch.git, enter(branch)));
  branch.write({ worktree: "set-up", included, setupFolders: undefined });
}

/** Makes the worktree's files those of `tree`. It counts as unusable until the caller says otherwise. */
export async function fill(branch: Branch, plan: WorktreePlan, tree: string): Promise<void> {
  const files = enter(branch);
  const isNew = branch.record?.worktree === "set-up";
  const followsSetup = isNew && plan.setup !== undefined;
  if (!followsSetup && plan.setup && branch.record?.setup !== setupKey(plan))
    throw new Refusal("its worktree has not been set up");
  const hasTree = branch.record?.worktree === "committed" && branch.record.tree === tree;
  branch.write({ worktree: "unusable" });
  if (followsSetup) {
    adoptOwnIndex(branch);
    await watchEveryFile(files);
  }
  if (!hasTree) await checkOut(files, tree);
  await checkOutChangedFiles(files, plan, tree);
  prepareDirectory(plan);
  if (!isNew) return;
  const included = followsSetup ? branch.record?.included : await copyIncluded(branch.git, files);
  if (!followsSetup && !included?.length) return;
  const [found, setupFolders] = await Promise.all([survey(files), untrackedFolders(files)]);
  branch.write({ setup: setupKey(plan), included, fromSetup: stampsOf(found), setupFolders });
}

/** Removes the worktree, the branch and the record, of which only `attempt` stays. */
export async function cleanUp(branch: Branch, attempt?: Attempt): Promise<void> {
  await removeWorktree(branch);
  giveUpEditsToSetup(branch);
  const waiting = waitingFolder(branch.place.path).cwd;
  if (existsSync(waiting)) branch.notes.push(`what was left out is kept in ${waiting}`);
  await branch.delete(attempt);
}
