// Preparing a task's worktree for Codex or a check, and clearing it away. Each function is safe to repeat after a kill.
import { existsSync, rmSync } from "node:fs";
import { Refusal } from "../../base/errors.ts";
import type { Branch } from "./branch.ts";
import { rescue } from "./commit-work.ts";
import { holdsPackages, isInBuildFolder } from "./caches.ts";
import { removeEmptyFolders, untrackedFolders } from "./empty-folders.ts";
import { checkOutChangedFiles, watchEveryFile } from "./hidden-files.ts";
import { copyIncluded } from "./included.ts";
import { dropWaiting, giveUpEditsToSetup, setAside } from "./kept.ts";
import { waitingFolder } from "./left-out.ts";
import { copyIndex } from "./own-git.ts";
import { stageChange } from "./staging.ts";
import { type Found, type Stamps, stampOf, stampsOf, survey } from "./survey.ts";
import { pathBytes, pathsIn, readable, restoreFromIndex, statsOf } from "./tree-files.ts";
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
import { isMovable } from "./why-left-out.ts";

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
  branch.write({ worktree: "unusable" });
  if (followsSetup) {
    adoptOwnIndex(branch);
    await watchEveryFile(files);
  }
  await checkOut(files, tree);
  await checkOutChangedFiles(files, plan, tree);
  prepareDirectory(plan);
  if (!isNew) return;
  const included = followsSetup ? branch.record?.included : await copyIncluded(branch.git, files);
  if (!followsSetup && !included?.length) return;
  const [found, setupFolders] = await Promise.all([survey(files), untrackedFolders(files)]);
  branch.write({ setup: setupKey(plan), included, fromSetup: stampsOf(found), setupFolders });
}

export interface BeforeCheck {
  /** The names of what Codex made and the check will not see. */
  hidden: string[];
  /** The left-out paths as the check finds them. */
  stamps: Stamps;
}

/** Stages Codex's work, and takes from the worktree all that Codex made and the commit will lack. */
export async function prepareForCheck(branch: Branch): Promise<BeforeCheck> {
  const files = enter(branch);
  const staged = await stageChange(branch, files);
  const { leftOut, caches } = staged;
  await setAside(branch, files, staged);
  const packages = caches.filter((path) => holdsPackages(files, path));
  for (const path of caches) rmSync(pathBytes(files, path), { recursive: true, force: true });
  const paths = Object.keys(leftOut);
  const isHidden = (path: string) => isMovable(leftOut[path]!) && leftOut[path] !== "half-of-move";
  const hidden = [...paths.filter(isHidden), ...packages];
  const workspace = Buffer.from(branch.place.repository.subdirectory).toString("latin1");
  const emptied = await removeEmptyFolders(files, branch.record?.setupFolders ?? [], workspace);
  const wasEmpty = (folder: string) => ![...hidden, ...caches].some((path) => path.startsWith(folder));
  return {
    hidden: [...hidden, ...emptied.filter(wasEmpty)].map(readable),
    stamps: Object.fromEntries(paths.map((path) => [path, stampOf(statsOf(files, path))])),
  };
}

/** Records what a check has made, and undoes its edits. One that `hasPassed` may have formatted Codex's work, and is green for those files as they are now. */
export async function disownCheckOutput(branch: Branch, before?: BeforeCheck, hasPassed = false): Promise<void> {
  const { fromSetup = {}, startTree = branch.ref } = branch.record ?? {};
  const leftOut = { ...branch.record?.leftOut };
  const files = enter(branch);
  const found = (await survey(files)).filter(({ path, stamp }) => fromSetup[path] !== stamp);
  // The check has built these anew, which shows that Codex's were only an earlier build.
  const rebuilt = found.flatMap(({ path, stamp, isIgnored }) =>
    isIgnored && isInBuildFolder(path) && !path.endsWith("/") && (before?.stamps[path] ?? stamp) !== stamp ? path : [],
  );
  dropWaiting(branch.place.path, rebuilt);
  for (const path of rebuilt) delete leftOut[path];
  const inWorktree = branch.record?.inWorktree?.filter((path) => Object.hasOwn(leftOut, path));
  const mayHaveFormatted = hasPassed && found.some(({ isTracked }) => isTracked);
  const staged = mayHaveFormatted && (await files.onFiles(["diff-index", "--cached", "--name-only", "-z", startTree]));
  const work = new Set(staged ? pathsIn(staged.output) : []);
  const own = found.filter(({ path, stats }) =>
    Object.hasOwn(leftOut, path) ? isMovable(leftOut[path]!) : !(work.has(path) && stats?.isFile()),
  );
  // An edit to a tracked file is no cache: the next check could pass on it while the commit lacks it.
  const isUndone = ({ path, isTracked }: Found) =>
    isTracked && !Object.hasOwn(leftOut, path) && !Object.hasOwn(fromSetup, path);
  const undone = own.filter(isUndone).map(({ path }) => path);
  await restoreFromIndex(files, undone);
  branch.write({ fromCheck: stampsOf(own.filter((file) => !isUndone(file))), leftOut, inWorktree });
}

/** Removes the worktree, the branch and the record. */
export async function cleanUp(branch: Branch): Promise<void> {
  await removeWorktree(branch);
  giveUpEditsToSetup(branch);
  const waiting = waitingFolder(branch.place.path).cwd;
  if (existsSync(waiting)) branch.notes.push(`what was left out is kept in ${waiting}`);
  await branch.delete();
}
