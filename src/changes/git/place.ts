// Where a task's change is: its repository, its branch, its worktree's path and the commit of its base.
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { requireWorkspace } from "../../host/workspace.ts";
import { Pinner } from "../../store/pin.ts";
import { LAYOUT } from "../../store/root.ts";
import { makeDirectory } from "../../system/files.ts";
import { realDirectory } from "../../system/paths.ts";
import { baseOf, branchNamedBy, isTaskBranch, shortName } from "../../task/base.ts";
import type { Worktree } from "../../task/change.ts";
import { ReasonedRefusal } from "../../task/reasons/reason.ts";
import type { Task } from "../../task/task.ts";
import type { Place } from "./branch.ts";
import { findRepository, Git } from "./git.ts";
import { readRecord } from "./record.ts";

export interface PlaceRequest {
  task: Task;
  root: string;
  /** The directory that holds new worktrees. */
  parent: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** The task's base names no commit. */
export class BaseGone extends ReasonedRefusal {}

/** `standIn` is a revision that gives `base` its commit. `baseName` and `baseBranch` stay those of the task's own base. */
export async function findPlace(request: PlaceRequest, standIn?: string): Promise<Place> {
  const { root, parent, env, signal } = request;
  const task = request.task.status.pinned === undefined ? new Pinner().pin(request.task) : request.task;
  requireWorkspace(task);
  const git = new Git(task.spec.cwd, env, signal);
  const revision = baseOf(task);
  const [repository, own] = await Promise.all([findRepository(git), resolveBase(git, revision)]);
  const base = standIn === undefined ? own?.commit : await git.findCommit(standIn);
  const baseName = shortName(own?.ref ?? revision);
  if (base === undefined)
    throw new BaseGone({ code: "base-gone", taskId: task.id, base: standIn ?? baseName, repository: repository.top });
  const { change, createdAt } = task.status;
  const checkout = change?.worktree;
  const hash = createHash("sha256").update(`${repository.top}\0${task.id}\0${createdAt}`).digest("hex");
  const label = checkout
    ? basename(checkout.path)
    : `${task.id.replace(/[^\w-]/g, "-").slice(0, 40)}-${hash.slice(0, 10)}`;
  const isOriginals = checkout !== undefined && belongsToAnotherRoot(checkout, root);
  const folder =
    isOriginals && dirname(checkout.path) === realDirectory(parent) ? join(root, LAYOUT.worktrees) : parent;
  makeDirectory(folder);
  const worktree = {
    // A worktree that the task has used stays its own, even when new ones go elsewhere.
    path: checkout && existsSync(checkout.path) && !isOriginals ? checkout.path : join(realpathSync(folder), label),
    branch: checkout?.branch ?? `codex-loop/${label}`,
  };
  return {
    ...worktree,
    taskId: task.id,
    root,
    repository,
    base,
    baseName,
    baseBranch: branchNamedBy(own?.ref ?? revision),
    committer: task.spec.thenRun === undefined ? "task" : "unreviewed task",
  };
}

/** A copy of a state root still names the worktrees of the original, which are not its to change. */
function belongsToAnotherRoot(worktree: Worktree, root: string): boolean {
  const folder = dirname(worktree.path);
  const { location } = readRecord(root, worktree) ?? {};
  // Only the record knows the owner of a worktree under CODEX_LOOP_WORKTREE_ROOT.
  const owners = [
    basename(folder) === LAYOUT.worktrees && dirname(folder),
    location?.path === worktree.path && location.root,
  ];
  return owners.some(
    (owner) => owner && existsSync(join(owner, LAYOUT.tasks)) && realpathSync(owner) !== realpathSync(root),
  );
}

/** The commit that a base names, and its full ref if it is one. Undefined when the base is gone. */
export async function resolveBase(git: Git, revision: string): Promise<{ commit: string; ref?: string } | undefined> {
  const args = ["rev-parse", `${revision}^{commit}`, "--symbolic-full-name", revision, "--"];
  const [commit = "", ref = ""] = (await git.text(args, { allow: [128] })).split("\n");
  if (/^[\da-f]{40,}$/.test(commit)) return { commit, ref: ref.startsWith("refs/") ? ref : undefined };
  if (!revision.startsWith("refs/heads/")) return undefined;
  // A clone that CI has checked out detached has no branch of its own, only those of its remote.
  const local = await git.text(["for-each-ref", "--format=%(refname)", "refs/heads"]);
  const hasBranches = local.split("\n").some((name) => name !== "" && !isTaskBranch(name));
  return hasBranches ? undefined : resolveBase(git, revision.replace("refs/heads/", "refs/remotes/origin/"));
}
