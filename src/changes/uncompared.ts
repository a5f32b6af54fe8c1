// The pending changes whose base may have moved since a runner last compared them with it. No Git is started here.
import { errorCode } from "../base/errors.ts";
import type { Store } from "../store/store.ts";
import { gitDirectoryOf, looseBranchTip } from "../system/git-directory.ts";
import { baseOf } from "../task/base.ts";
import type { Task } from "../task/task.ts";
import type { Span } from "./git/commits.ts";
import { readRecord } from "./git/record.ts";

/** Each group holds the tasks of one workspace and base. */
export function uncomparedChanges(store: Store): Task[][] {
  const byBase = new Map<string, Task[]>();
  for (const task of store.read().tasks.filter(({ status }) => status.change?.pending)) {
    const key = `${task.spec.cwd}\0${baseOf(task)}`;
    if (!byBase.has(key)) byBase.set(key, []);
    byBase.get(key)!.push(task);
  }
  return [...byBase.values()].filter((alike) => mayHaveMoved(store.root, alike));
}

/** A project that cannot be read must not take the list of the others with it. */
function mayHaveMoved(root: string, alike: Task[]): boolean {
  try {
    const directory = gitDirectoryOf(alike[0]!.spec.cwd);
    const target = directory && looseBranchTip(directory, baseOf(alike[0]!));
    return !target || alike.some((task) => uncomparedSpan(root, task, target));
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return true;
  }
}

/** The task's pending change, unless it builds on the commit `target` or was found not to be in it. */
export function uncomparedSpan(root: string, { status: { change } }: Task, target: string): Span | undefined {
  const { base, tip, comparedWith } = (change?.worktree && readRecord(root, change.worktree)) ?? {};
  const isPending = base && tip && tip === change?.pending?.commit;
  return isPending && base !== target && comparedWith !== target ? { base, tip } : undefined;
}
