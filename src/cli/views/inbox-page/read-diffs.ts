// The diffs on the page. Their size is bounded, so the page stays small enough for a phone.
import { errorMessage, Refusal } from "../../../base/errors.ts";
import { findRepository, Git, type Repository } from "../../../changes/git/git.ts";
import { readPatch } from "../../../changes/git/patch.ts";
import { readRecord } from "../../../changes/git/record.ts";
import type { Reviewing } from "../../../changes/review.ts";
import { hostEnvironmentOf } from "../../../sandbox/environment.ts";
import type { Task } from "../../../task/task.ts";

const GITS_AT_ONCE = 8;
const DIFF_LENGTH = 200_000;
const DIFF_LENGTH_IN_ALL = 2_000_000;

export interface Diff {
  patch: string;
  /** The reason why the patch is not whole. */
  problem?: string;
}

/** Each checkout's repository is found once, since that costs as much as reading a diff. */
type Repositories = Map<string, Promise<Repository>>;

export async function readDiffs(context: Reviewing, tasks: readonly Task[]): Promise<Map<string, Diff>> {
  const diffs = new Map<string, Diff>();
  const repositories: Repositories = new Map();
  let room = DIFF_LENGTH_IN_ALL;
  for (const waiting = tasks.filter(({ status }) => status.change?.pending?.files); waiting.length > 0;) {
    const batch = waiting.splice(0, GITS_AT_ONCE);
    const read = room > 0 ? await Promise.all(batch.map((task) => readDiff(context, task, repositories))) : [];
    for (const [index, { id }] of batch.entries()) {
      const diff = room > 0 ? read[index]! : { patch: "", problem: "The page has no room for this diff." };
      room -= diff.patch.length;
      diffs.set(id, diff);
    }
  }
  return diffs;
}

/** The diff is as the last run left it. Bringing it up to date, as `diff` does, would write. */
async function readDiff(context: Reviewing, task: Task, repositories: Repositories): Promise<Diff> {
  const checkout = task.status.change?.worktree;
  try {
    const { base, tip } = (checkout && readRecord(context.store.root, checkout)) ?? {};
    if (!base || !tip) throw new Refusal("the state root has no record of its branch");
    const git = new Git(task.spec.cwd, hostEnvironmentOf(task, context));
    if (!repositories.has(git.cwd)) repositories.set(git.cwd, findRepository(git));
    await repositories.get(git.cwd);
    const { patch, isCut } = await readPatch(git, [base, tip], DIFF_LENGTH);
    return { patch, problem: isCut ? `The diff is cut here. codex-loop diff ${task.id} has all of it.` : undefined };
  } catch (error) {
    return { patch: "", problem: `The diff could not be read: ${errorMessage(error)}` };
  }
}
