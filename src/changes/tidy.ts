// Looks after the worktrees that no run is about to: those of ended or resting tasks, and those that format 2 left.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { errorMessage, tolerating } from "../base/errors.ts";
import { sharedWorktreeRoot } from "../sandbox/places.ts";
import { MINUTE } from "../schedule/duration.ts";
import { isDiskFull } from "../store/reserve.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";
import { isDirectory } from "../system/files.ts";
import { baseOf } from "../task/base.ts";
import { isEnded, nextRunAt, type Task } from "../task/task.ts";
import { readRecord } from "./git/record.ts";
import { branchOf, ChangeInUse, exclusively, refresh, type Reviewing, whyBusy } from "./review.ts";
import type { Tidying } from "./tidier.ts";

/** Tidying keeps a task from starting, and its own run does the same work. */
const SOON_MS = MINUTE;

/** Without `tasks` it looks at all of them. */
export async function tidyWorktrees(options: Tidying, tasks?: readonly Task[], signal?: AbortSignal): Promise<void> {
  const { store, warn } = options;
  const bases = new Map<string, string>();
  const isFree = (task: Task) => !whyBusy(task) && (nextRunAt(task) ?? Infinity) > store.clock() + SOON_MS;
  for (const task of (tasks ?? owners(store)).filter(({ status }) => status.change?.worktree)) {
    // A commit of what Codex left could use up the room that `discard` needs.
    if (signal?.aborted || isDiskFull(store.root)) return;
    const context = { store, config: options.config() };
    try {
      if (isFree(task) && (await isOutOfDate(context, task, bases)) && isFree(store.require(task.id)))
        await exclusively(context, task.id, async (held) => {
          const branch = await branchOf(context, held);
          const isOfEarlierRelease = !branch.record?.location;
          await refresh(context, held, branch);
          // No run of an earlier release has named the ignored files that it left.
          if (isOfEarlierRelease) for (const note of branch.notes) warn(`${task.id}: ${note}`);
        });
    } catch (error) {
      if (!(error instanceof ChangeInUse)) warn(`${task.id}: its worktree could not be tidied: ${errorMessage(error)}`);
    }
  }
}

/** The archive is read only while there is a worktree that no live task owns. */
function owners(store: Store): readonly Task[] {
  const live = store.read().tasks;
  const owned = new Set(live.map(({ status }) => status.change?.worktree && basename(status.change?.worktree.path)));
  const names = [join(store.root, LAYOUT.worktrees), sharedWorktreeRoot() ?? []]
    .flat()
    .flatMap((parent) => tolerating(["ENOENT", "ENOTDIR"], () => readdirSync(parent)) ?? []);
  return names.some((name) => !name.includes(".") && !owned.has(name)) ? store.everyTask() : live;
}

/** `bases` remembers which commit each base names, so that many pending changes cost one look. */
async function isOutOfDate(context: Reviewing, task: Task, bases: Map<string, string>): Promise<boolean> {
  const { worktree: checkout, pending } = task.status.change ?? {};
  if (!checkout || !isDirectory(task.spec.cwd)) return false;
  const record = readRecord(context.store.root, checkout);
  if (!record) return existsSync(checkout.path);
  const isOfEarlierRelease = record.worktree === "committed" && !record.location && existsSync(checkout.path);
  if (record.worktree === "open" || isOfEarlierRelease) return true;
  if (!pending) return isEnded(task);
  const key = `${task.spec.cwd}\0${baseOf(task)}`;
  const base = bases.get(key) ?? (await branchOf(context, task)).place.base;
  bases.set(key, base);
  return base !== record.base && base !== record.comparedWith;
}
