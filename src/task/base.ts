// A task has one base. What the user checks out after adding the task plays no part in it.
import type { Task } from "./task.ts";

/** The start of a revision that Git would read from the checkout: `HEAD`, `@`, `HEAD~2` or `@{upstream}`. */
const OF_THE_CHECKOUT = /^(HEAD|@)(?=$|[~^@])|^(?=@\{)/;

/** The Git revision that the task's worktree starts from and keeps up with. */
export function baseOf({ spec, status }: Task): string {
  const { base = "HEAD" } = spec;
  const { pinned = "HEAD" } = status;
  // Git takes only a short branch name before `@{upstream}`.
  return base.replace(OF_THE_CHECKOUT, () => (base.includes("@{") ? shortName(pinned) : pinned));
}

/** A revision as people write it: `main`, `origin/main` or `3af09ef`. */
export function shortName(revision: string): string {
  return revision.replace(/^refs\/(heads|remotes|tags)\//, "").replace(/^([\da-f]{7})[\da-f]{33,}/, "$1");
}

/** The branch that a full ref names, here or on a remote. */
export function branchNamedBy(ref: string): string | undefined {
  return /^refs\/(?:heads|remotes\/[^/]+)\/([^~^]+)$/.exec(ref)?.[1];
}

export function isTaskBranch(ref: string): boolean {
  return branchNamedBy(ref)?.startsWith("codex-loop/") ?? false;
}
