// Whether the files that a follower would start from hold the change of the task that it follows.
import { Refusal } from "../base/errors.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import type { Reason } from "../task/reasons/reason.ts";
import type { Task } from "../task/task.ts";
import { hasWorktree } from "../task/workspace.ts";
import { hasReached, mergeOnto } from "./git/commits.ts";
import { Git } from "./git/git.ts";
import { branchOf, type Reviewing } from "./review.ts";

/** `task` is the effective one. The result is undefined when it has the change, or needs none. */
export async function whyParentChangeIsAbsent(context: Reviewing, task: Task): Promise<Reason | undefined> {
  const { afterTask: parentId, cwd, to } = task.spec;
  const tip = task.status.unread?.parentTip;
  if (parentId === undefined || tip === undefined || to !== undefined) return undefined;
  try {
    const git = new Git(cwd, hostEnvironmentOf(task, context));
    const place = hasWorktree(task) ? (await branchOf(context, task)).place : undefined;
    if (await holdsChange(git, place?.base ?? "HEAD", tip, parentId)) return undefined;
    return { code: "lacks-parent-change", parentId, base: place?.baseName };
  } catch (error) {
    // A follower outside Git cannot have a change, and a base that is gone is for the run itself to report.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

async function holdsChange(git: Git, target: string, tip: string, taskId: string): Promise<boolean> {
  const base = await git.text(["merge-base", tip, target], { allow: [1, 128] });
  // A follower in another project shares no commit with its parent, and takes only the reply.
  if (base === "" || base === tip) return true;
  // A commit that a hook or the user has since reworked still names its task.
  const since = await git.text(["rev-list", "-1", "--no-commit-header", "--format=%cI", tip]);
  const trailer = `^Codex-Loop-Task: ${taskId.replaceAll(".", "\\.")}$`;
  if (await git.text(["rev-list", "-1", `--since=${since}`, `--grep=${trailer}`, target, `^${base}`, "--"]))
    return true;
  return hasReached(git, { base, tip }, target, await mergeOnto(git, { base, tip }, target));
}
