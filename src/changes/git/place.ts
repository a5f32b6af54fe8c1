// Where a task's change is: its repository, its branch, its worktree's path and the commit of its base.
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { requireWorkspace } from "../../host/workspace.ts";
import { makeDirectory } from "../../system/files.ts";
import type { Task } from "../../task/task.ts";
import { type Place, readRecord } from "./branch.ts";
import { findRepository, Git } from "./git.ts";

export interface PlaceRequest {
  task: Task;
  root: string;
  /** The directory that holds new worktrees. */
  parent: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** `base` stands in for the task's own. */
export async function findPlace(request: PlaceRequest, base = request.task.spec.base): Promise<Place> {
  const { task, root, parent, env, signal } = request;
  requireWorkspace(task);
  const git = new Git(task.spec.cwd, env, signal);
  const repository = await findRepository(git);
  const commit = await git.findCommit(base ?? "HEAD");
  if (commit === undefined && base === undefined)
    throw new Refusal("the repository has no commit to start from. Make one first");
  if (commit === undefined)
    throw new Refusal(
      `--base ${quoted(base!)} names no commit in ${repository.top}. Fetch it, or change it with: codex-loop edit ${task.id} --base REF`,
    );
  const { change, createdAt } = task.status;
  const checkout = change?.worktree;
  const hash = createHash("sha256").update(`${repository.top}\0${task.id}\0${createdAt}`).digest("hex");
  const label = checkout
    ? basename(checkout.path)
    : `${task.id.replace(/[^\w-]/g, "-").slice(0, 40)}-${hash.slice(0, 10)}`;
  makeDirectory(parent);
  const worktree = {
    // One that the task has worked in stays its own, even when new ones go elsewhere.
    path: checkout && existsSync(checkout.path) ? checkout.path : join(realpathSync(parent), label),
    branch: checkout?.branch ?? `codex-loop/${label}`,
  };
  const record = readRecord(root, worktree);
  // A user who has checked the change out to try it has not made it the base.
  const isTried = base === undefined && commit === record?.tip && !(await git.succeeds(["symbolic-ref", "-q", "HEAD"]));
  return {
    ...worktree,
    taskId: task.id,
    root,
    repository,
    base: (isTried && record.base) || commit,
    committer: task.spec.thenRun === undefined ? "job" : "unreviewed job",
  };
}
