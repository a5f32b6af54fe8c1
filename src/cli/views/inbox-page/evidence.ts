// What the page shows beyond the inbox's rows. Each part is bounded, so the page stays small enough for a phone.
import { join } from "node:path";
import { errorMessage, Refusal } from "../../../base/errors.ts";
import { readRecord } from "../../../changes/git/branch.ts";
import { findRepository, Git, type Repository } from "../../../changes/git/git.ts";
import type { Reviewing } from "../../../changes/review.ts";
import { hostEnvironmentOf } from "../../../sandbox/environment.ts";
import { newestRuns } from "../../../store/history.ts";
import type { Store } from "../../../store/store.ts";
import { readEdge } from "../../../system/files.ts";
import type { RunRecord } from "../../../task/run.ts";
import type { Task } from "../../../task/task.ts";

const RUNS_PER_TASK = 300;
const REPLY_BYTES = 6000;
const GITS_AT_ONCE = 8;
const DIFF_LENGTH = 200_000;
const DIFF_LENGTH_IN_ALL = 2_000_000;
/** Whatever the user's Git config says, and with no program that the tree names. */
const PLAIN_PATCH =
  "--no-ext-diff --no-textconv --no-color --no-relative --submodule=short -M --src-prefix=a/ --dst-prefix=b/".split(
    " ",
  );

export interface Diff {
  patch: string;
  /** Why it is not whole. */
  problem?: string;
}

/** By workspace. Finding one costs as much as reading a diff. */
type Repositories = Map<string, Promise<Repository>>;

/** Newest first. A task that has not run since then has its latest run. */
export function runsSince(store: Store, taskId: string, since: number): RunRecord[] {
  const runs = newestRuns(store.root, store.read(), RUNS_PER_TASK, taskId, { since });
  return runs.length > 0 ? runs : newestRuns(store.root, store.read(), 1, taskId);
}

/** Masked before it is cut, since half of a secret would not be recognised. */
export function replyOf(root: string, { lastMessagePath }: RunRecord, hide: (text: string) => string): string {
  const whole = lastMessagePath ? readEdge(join(root, lastMessagePath), "start", 8 * REPLY_BYTES) : "";
  const reply = hide(whole).trim();
  return reply.length > REPLY_BYTES ? `${reply.slice(0, REPLY_BYTES)}…\n(logs has the rest)` : reply;
}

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

/** As the last run left it. Bringing it up to date, as `diff` does, would write. */
async function readDiff(context: Reviewing, task: Task, repositories: Repositories): Promise<Diff> {
  const checkout = task.status.change?.worktree;
  try {
    const { base, tip } = (checkout && readRecord(context.store.root, checkout)) ?? {};
    if (!base || !tip) throw new Refusal("the state root has no record of its branch");
    const git = new Git(task.spec.cwd, hostEnvironmentOf(task, context));
    if (!repositories.has(git.cwd)) repositories.set(git.cwd, findRepository(git));
    await repositories.get(git.cwd);
    const patch = await git.text([
      "-c",
      "core.quotePath=false",
      "diff",
      ...PLAIN_PATCH,
      "--end-of-options",
      base,
      tip,
      "--",
    ]);
    if (patch.length <= DIFF_LENGTH) return { patch };
    const problem = `The diff is cut here. codex-loop diff ${task.id} has all of it.`;
    return { patch: patch.slice(0, patch.lastIndexOf("\n", DIFF_LENGTH)), problem };
  } catch (error) {
    return { patch: "", problem: `The diff could not be read: ${errorMessage(error)}` };
  }
}
