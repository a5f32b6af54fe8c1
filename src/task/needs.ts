// What a job needs of its sandbox, and what to tell the user when it would not get it.
import { shellWord } from "../base/text.ts";
import { isItem, type Task } from "./task.ts";

type Defined = Pick<Task, "spec">;

export function needsEdits(task: Defined): boolean {
  const { until, worktree, readOnly, to } = task.spec;
  return to === undefined && !readOnly && (until !== undefined || worktree === true || isItem(task));
}

export const READ_ONLY_FOR_ITS_HOST_COMMAND =
  "A job with a gate or --then is read-only, since it could rewrite what then runs on the host. If it must edit, give it --worktree, or --in-place to accept that.";

export function whyCodexAllowsNoEdits(task: Defined): string {
  const where = task.spec.worktree ? "the repository's top folder" : shellWord(task.spec.cwd);
  return `Codex gives a job here a read-only sandbox. Open codex in ${where} once and trust the folder, or use --read-only for a job that only reads.`;
}
