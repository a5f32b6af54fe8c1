// Pins a task to the branch of its checkout. The common case reads one file, so that `add` starts no Git.
import { gitDirectoryOf, readGitFile } from "../system/git-directory.ts";
import { findExecutable, projectTop } from "../system/paths.ts";
import { branchNamedBy, isTaskBranch } from "../task/base.ts";
import { type Task, withStatus } from "../task/task.ts";
import { hasWorktree } from "../task/workspace.ts";

/** A repository that keeps its refs in a reftable has this in its HEAD file. */
const PLACEHOLDER = "refs/heads/.invalid";
const DEFAULT_BRANCHES = ["main", "master"];

/** Each checkout is read once, however many tasks are pinned. */
export class Pinner {
  readonly #heads = new Map<string, string | undefined>();

  pin(task: Task): Task {
    const { cwd, to } = task.spec;
    if (to !== undefined) return task;
    if (!this.#heads.has(cwd)) this.#heads.set(cwd, checkedOutIn(cwd));
    const head = this.#heads.get(cwd);
    // A user who has checked a change out to try it has not made it the base.
    const mayBeTried = head && task.status.change?.worktree && (!branchNamedBy(head) || isTaskBranch(head));
    const pinned = (mayBeTried && previousBranchIn(cwd)) || head;
    return withStatus(task, { pinned });
  }
}

/** Whether a new definition chooses the base anew. One that repeats the earlier one from another branch does not. */
export function choosesBase(before: Task, after: Task): boolean {
  if (before.status.pinned === undefined || before.spec.base !== after.spec.base) return true;
  if (before.status.change?.pending) return false;
  const hasMoved = before.spec.cwd !== after.spec.cwd && projectTop(before.spec.cwd) !== projectTop(after.spec.cwd);
  return hasMoved || (hasWorktree(after) && !hasWorktree(before) && !before.status.change);
}

/** A branch's full ref, or a commit where a detached HEAD stands for no branch. */
function checkedOutIn(workspace: string): string | undefined {
  const directory = gitDirectoryOf(workspace);
  if (directory === undefined) return undefined;
  const written = readGitFile(directory, "HEAD")?.replace(/^ref: /, "");
  const head =
    written === PLACEHOLDER
      ? ask(directory, "symbolic-ref", "--quiet", "HEAD") || ask(directory, "rev-parse", "HEAD")
      : written;
  if (!head || head.startsWith("refs/")) return head || undefined;
  return branchBeingWorkedOn(directory) ?? branchAt(directory, head) ?? head;
}

/** A rebase or a bisect detaches HEAD, and goes back to its branch when it ends. */
function branchBeingWorkedOn(directory: string): string | undefined {
  const rebased = readGitFile(directory, "rebase-merge/head-name") ?? readGitFile(directory, "rebase-apply/head-name");
  if (rebased?.startsWith("refs/")) return rebased;
  const bisected = readGitFile(directory, "BISECT_START");
  return bisected && !/^[\da-f]{40,}$/.test(bisected) ? `refs/heads/${bisected}` : undefined;
}

/** CI systems and submodules check out a branch's tip without the branch. */
function branchAt(directory: string, commit: string): string | undefined {
  const refs = ask(directory, "for-each-ref", "--format=%(refname)", `--points-at=${commit}`)
    .split("\n")
    .filter((ref) => branchNamedBy(ref) && !isTaskBranch(ref) && !ref.endsWith("/HEAD"));
  const isOneBranch = new Set(refs.map(branchNamedBy)).size === 1;
  return refs.find((ref) => isOneBranch || DEFAULT_BRANCHES.includes(branchNamedBy(ref)!));
}

function previousBranchIn(workspace: string): string | undefined {
  const ref = ask(gitDirectoryOf(workspace)!, "rev-parse", "--symbolic-full-name", "@{-1}");
  return branchNamedBy(ref) && !isTaskBranch(ref) ? ref : undefined;
}

/** The answer is empty where Git has none. These commands read only refs, and so run nothing that a repository names. */
function ask(directory: string, ...args: string[]): string {
  const git = findExecutable("git");
  if (git === undefined) return "";
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout } = spawnSync(git, [`--git-dir=${directory}`, ...args], { encoding: "utf8" });
  return status === 0 ? stdout.trim() : "";
}
