// Removes what old runs have left on the disk, for `prune` and for the daily retention.
import { errorMessage } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import { DAY } from "../schedule/duration.ts";
import { RECORDS_OUT_OF_TURN, recordsFrom } from "../store/history.ts";
import { pruneKeptFolders } from "./kept-files.ts";
import { pruneLogs } from "./logs.ts";
import type { Store } from "../store/store.ts";
import { forEachYielding } from "../system/yielding.ts";
import type { RunRecord } from "../task/run.ts";
import { ownThreadOf, removeSessions } from "./own-sessions.ts";
import { takeLatestThreads, type Threads } from "./threads-in-use.ts";

/** Where the next sweep takes up. */
interface SweepPosition {
  /** A position in the run history, in bytes. */
  offset: number;
  /** The threads before that position which were in use, each with its task. */
  inUse: Record<string, string>;
}

interface Sweep {
  store: Store;
  config: Config;
  codexBinary?: string;
  /** Runs that started before this are old. */
  cutoff: number;
  /**
   * By default all that old runs have left goes. `quiet` keeps to quiet runs. `sessions` spares logs and each task's
   * latest thread.
   */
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
    // A record that `--now` has dated far ahead must not hold up the records after it.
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
