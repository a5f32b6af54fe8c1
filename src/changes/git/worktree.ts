// A task's worktree as a directory: where it is, making it, filling it and removing it. It is a cache of the branch.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { errorCode, Refusal } from "../../base/errors.ts";
import { MINUTE } from "../../schedule/duration.ts";
import { LAYOUT } from "../../store/root.ts";
import { isDirectory, makeDirectory } from "../../system/files.ts";
import { hasLooseObject } from "../../system/git-directory.ts";
import { runOnHost } from "../../system/host-command.ts";
import { moveToTrash } from "../../system/trash.ts";
import type { Branch, Place } from "./branch.ts";
import { lastTrustedCommit } from "./unreviewed.ts";
import { Git } from "./git.ts";
import { moveOut } from "./kept.ts";
import { linkedEntryOf, removeLinkedEntries } from "./linked.ts";
import { copyIndex, followBranch, makeGitDirectory } from "./own-git.ts";
import { findPlace, type PlaceRequest } from "./place.ts";
import { type BranchRecord, readRecord, recordStem } from "./record.ts";
import { foldersAbove } from "./tree-files.ts";

export interface WorktreePlan extends Place {
  /** The directory in the worktree that stands for the task's workspace. */
  directory: string;
  /** Whether the worktree has to be made, and so whether `--setup` runs. */
  isNew: boolean;
  /** Where the task has `--setup`: the command, and the commit that it may run on. */
  setup?: { command: string; commit: string };
}

/**
 * Writes nothing in the repository. Set-up never runs where Codex has been, so a worktree is made anew whenever
 * set-up is due: it has not finished there, its command has changed, or the base has moved, perhaps with the lock file.
 */
export async function planWorktree(request: PlaceRequest, base?: string): Promise<WorktreePlan> {
  const place = await findPlace(request, base);
  const { task, env, signal } = request;
  const command = task.spec.setup;
  const git = new Git(place.repository.top, env, signal);
  const setup = command === undefined ? undefined : { command, commit: await lastTrustedCommit(git, place.base) };
  const record = readRecord(place.root, place);
  // Its own Git directory and what set-up installed both hold absolute paths.
  const hasMoved = !isDeepStrictEqual(record?.location, locationOf(place));
  const isFilled = record?.worktree === "open" || record?.worktree === "committed";
  const isWhole = isFilled && !hasMoved && (await hasIndex(git, place, record));
  const isNew = !isWhole || (setup !== undefined && record?.setup !== setupKey({ setup }));
  return { ...place, directory: resolve(place.path, place.repository.subdirectory), isNew, setup };
}

export function setupKey({ setup }: Pick<WorktreePlan, "setup">): string | undefined {
  return setup && `${setup.commit} ${createHash("sha256").update(setup.command).digest("hex")}`;
}

/** The index through which the host's Git sees the worktree. It lies in the state root, where Codex cannot write. */
export function indexOf(place: Place): string {
  return `${recordStem(place.root, place)}.worktree-index`;
}

/** The index is of no use beside a fresh clone, which lacks the objects that it names. */
export async function hasIndex(git: Git, place: Place, record: BranchRecord | undefined): Promise<boolean> {
  if (!record?.location || !isDirectory(place.path) || !existsSync(indexOf(place))) return false;
  const tree = record.displaced?.tree ?? record.tree;
  return (
    tree === undefined ||
    hasLooseObject(place.repository.commonDirectory, tree) ||
    git.succeeds(["cat-file", "-e", tree])
  );
}

function locationOf({ root, path, repository }: Place): BranchRecord["location"] {
  return { root, path, repository: repository.commonDirectory };
}

/** Git for the worktree's files. It works in the user's repository, and never follows the worktree's own `.git`. */
export function enter({ git, place }: Branch): Git {
  if (!isDirectory(place.path)) throw new Refusal(`the worktree ${place.path} is gone`);
  // Only one process works on a task at a time, so this lock is one that a killed Git left.
  rmSync(`${indexOf(place)}.lock`, { force: true });
  return git.inOtherTree(place.path, place.repository.gitDirectory, { GIT_INDEX_FILE: indexOf(place) });
}

/** Brings the worktree's own Git up to the task's branch and its files. */
export async function showToOwnGit(branch: Branch): Promise<void> {
  await followBranch(branch);
  copyIndex(branch, indexOf(branch.place));
}

/** Takes the index that set-up has left, which knows the files that a filter has filled in, as `git lfs pull` does. */
export function adoptOwnIndex({ place }: Branch): void {
  const own = join(place.path, ".git/index");
  if (existsSync(own)) cpSync(own, indexOf(place), { preserveTimestamps: true });
}

/** Replaces the worktree with an empty one whose HEAD is `commit`. */
export async function addWorktree(branch: Branch, commit: string): Promise<void> {
  await removeWorktree(branch);
  mkdirSync(branch.place.path);
  await makeGitDirectory(branch, commit);
  branch.write({ location: locationOf(branch.place) });
}

/** Gives a linked worktree of an earlier release a Git directory of its own. The entry goes last, so a kill repeats this. */
export async function takeOverLinked(branch: Branch): Promise<void> {
  const { place, record } = branch;
  const entry = linkedEntryOf(place);
  if (entry === undefined || !existsSync(join(entry, "index"))) return;
  // Its set-up ran against the user's repository, so the next run makes a new worktree.
  branch.write({ worktree: record?.worktree ?? "open", location: locationOf(place), setup: undefined });
  cpSync(join(entry, "index"), indexOf(place), { preserveTimestamps: true });
  await makeGitDirectory(branch, place.base);
  if (existsSync(join(entry, "modules")))
    cpSync(join(entry, "modules"), join(place.path, ".git/modules"), { recursive: true });
  await showToOwnGit(branch);
  removeLinkedEntries(place);
}

/** Codex's left-out files stay behind, in the waiting folder. */
export async function removeWorktree(branch: Branch, { toTrash = false } = {}): Promise<void> {
  const { place } = branch;
  moveOut(branch, (reason, path) => !(reason === "setup" && isInCache(branch.record, path)));
  branch.write({
    worktree: "unusable",
    setup: undefined,
    location: undefined,
    fromSetup: undefined,
    included: undefined,
    fromCheck: undefined,
    standIns: undefined,
    displaced: undefined,
    inWorktree: [],
  });
  // Deleting a large worktree takes many times as long as landing its change.
  if (toTrash) moveToTrash(place.path, join(place.root, LAYOUT.trash));
  const remove = () => rmSync(place.path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch (error) {
    // Some package managers make their directories read-only.
    if (errorCode(error) !== "EACCES") throw error;
    await runOnHost({ argv: ["/bin/chmod", "-R", "u+rwX", place.path], cwd: "/", env: {}, timeoutMs: MINUTE });
    remove();
  }
  for (const suffix of ["", ".lock"]) rmSync(indexOf(place) + suffix, { force: true });
  removeLinkedEntries(place);
}

/** Of set-up's files, only caches and nested repositories are recorded as folders. */
function isInCache(record: BranchRecord | undefined, path: string): boolean {
  return foldersAbove(path).some((folder) => record?.fromSetup?.[`${folder}/`] !== undefined);
}

/** Makes the files those of `tree`. What set-up did to a tracked file stays, unless that file has to change. */
export async function checkOut(git: Git, tree: string): Promise<void> {
  const readTree = ["-c", "checkout.workers=0", "read-tree", "-u"];
  const { exitCode } = await git.onFiles([...readTree, "-m", tree], { allow: [128] });
  if (exitCode !== 0) await git.onFiles([...readTree, "--reset", tree]);
}

/** Makes sure that Codex's directory is a real one inside the worktree, and part of no other repository. */
export function prepareDirectory({ path, directory }: WorktreePlan): void {
  const steps: string[] = [];
  for (let step = directory; step !== path; step = dirname(step)) steps.unshift(step);
  for (const step of steps) {
    if (existsSync(step) && realpathSync(step) !== step) throw new Refusal(`${step} is a symbolic link`);
    // Git has no directory that holds only untracked files.
    makeDirectory(step);
    rmSync(join(step, ".git"), { recursive: true, force: true });
  }
}
