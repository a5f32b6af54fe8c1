// Removes what old runs have left on the disk, for `prune` and for the daily retention.
import { errorMessage } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import { DAY } from "../schedule/duration.ts";
import { Archive } from "../store/archive.ts";
import { RECORDS_OUT_OF_TURN } from "../store/history.ts";
import { pruneKeptFolders } from "./kept-files.ts";
import { pruneLogs, recordsFrom } from "./logs.ts";
import type { Store } from "../store/store.ts";
import { forEachYielding } from "../system/yielding.ts";
import type { RunRecord } from "../task/run.ts";
import { isClosed } from "../task/task.ts";
import { ownThreadOf, removeSessions, type Threads } from "./own-sessions.ts";

/** Where the next sweep takes up. */
export interface SweepPosition {
  /** In bytes of the run history. */
  offset: number;
  /** Threads from before that which were in use, with their tasks. */
  inUse: Record<string, string>;
}

export interface Sweep {
  store: Store;
  config: Config;
  codexBinary?: string;
  /** Runs that started before this are old. */
  cutoff: number;
  /** By default it takes all that old runs have left. `sessions` takes no log, and no task's latest thread. */
  only?: "quiet" | "sessions";
  position?: SweepPosition;
  dryRun?: boolean;
  signal?: AbortSignal;
}

/** `problem` says why sessions were left, and then the position has not moved. */
export async function sweep(options: Sweep) {
  const { store, cutoff, only, position = { offset: 0, inUse: {} } } = options;
  const onlyQuiet = only === "quiet";
  const isOld = (record: RunRecord) => Date.parse(record.startedAt) < cutoff;
  const quietRuns = new Map<string, Set<string>>();
  const threads: Threads = new Map(Object.entries(position.inUse));
  let { offset } = position;
  let isPastCutoff = false;
  let newInARow = 0;
  await forEachYielding(recordsFrom(store.root, position.offset), ({ record, end }) => {
    if (options.signal?.aborted) return false;
    // One that a `--now` has dated far ahead must not hold up those after it.
    isPastCutoff ||= !isOld(record) && Date.parse(record.startedAt) < Date.now() + DAY;
    if (!isPastCutoff) offset = end;
    newInARow = isPastCutoff && !isOld(record) ? newInARow + 1 : 0;
    // Records are in the order of their ends. A later sweep gets to an old one that is far out of turn.
    if (isPastCutoff && (options.position || newInARow > RECORDS_OUT_OF_TURN)) return false;
    if (!isOld(record) || (onlyQuiet && record.outcome !== "quiet")) return true;
    const threadId = ownThreadOf(record);
    if (threadId !== undefined) threads.set(threadId, record.taskId);
    if (onlyQuiet) quietRuns.set(record.taskId, (quietRuns.get(record.taskId) ?? new Set<string>()).add(record.id));
    return true;
  });

  // The logs go first, since Codex needs some room on a full disk.
  const logs = await pruneLogs(store, cutoff, { ...options, only: only && quietRuns });
  const keptFolders = only ? 0 : pruneKeptFolders(store.root, cutoff, options.dryRun);
  const latest = only === "sessions" ? takeLatestThreads(store, threads) : [];
  const mayGo = (record: RunRecord) =>
    isOld(record) && (!onlyQuiet || record.outcome === "quiet" || Boolean(record.retryAt));
  try {
    const { inUse, ...sessions } = await removeSessions({ ...options, mayGo }, threads);
    return {
      removed: { ...logs, keptFolders, ...sessions },
      position: { offset, inUse: Object.fromEntries([...inUse, ...latest]) },
    };
  } catch (error) {
    const problem = `Not all old Codex sessions could be removed: ${errorMessage(error)}`;
    return { removed: { ...logs, keptFolders, sessions: 0, sessionBytes: 0 }, position, problem };
  }
}

/** Takes out the threads in which `reply` would go on, also that of an ended task. Gives those that a run may yet replace. */
function takeLatestThreads(store: Store, threads: Threads): Threads {
  const live = new Map(store.read().tasks.map((task) => [task.id, task]));
  const archive = new Archive(store.root);
  const replaceable: Threads = new Map();
  for (const taskId of new Set(threads.values())) {
    const task = live.get(taskId) ?? archive.find(taskId);
    const thread = task?.status.thread;
    if (thread && threads.delete(thread.id) && !isClosed(task)) replaceable.set(thread.id, taskId);
  }
  return replaceable;
}
