// Removes the log files of old runs.
import { lstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { fileTimestamp } from "../system/ids.ts";
import { forEachYielding } from "../system/yielding.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";

const RUN_ID_IN_NAME = /^(\d{4}-\d\d-\d\dT[\d-]{12}Z[^.]*)\./;

interface Pruning {
  /** For each task, the only runs to touch. */
  only?: ReadonlyMap<string, ReadonlySet<string>>;
  signal?: AbortSignal;
  dryRun?: boolean;
}

/** Removes the logs of runs that started before `cutoff`. Records, runs in flight and worktrees stay. */
export async function pruneLogs(store: Store, cutoff: number, { only, signal, dryRun }: Pruning) {
  // Names sort by start time and, unlike file times, survive a restore.
  const firstKept = fileTimestamp(cutoff);
  const runs = join(store.root, LAYOUT.runs);
  const pruned = { runs: new Set<string>(), files: 0, bytes: 0 };
  const directories = tolerating(["ENOENT"], () => readdirSync(runs, { withFileTypes: true })) ?? [];
  for (const { name: taskId } of directories.filter(
    (entry) => entry.isDirectory() && (only?.has(entry.name) ?? true),
  )) {
    const old = readdirSync(join(runs, taskId)).filter((name) => name < firstKept);
    const inFlight = old.length > 0 ? store.read().tasks.find((task) => task.id === taskId)?.status.run?.id : undefined;
    await forEachYielding(old, (name) => {
      const runId = RUN_ID_IN_NAME.exec(name)?.[1];
      if (runId === undefined || runId === inFlight || signal?.aborted || only?.get(taskId)?.has(runId) === false)
        return;
      const path = join(runs, taskId, name);
      pruned.bytes += (lstatSync(path, { throwIfNoEntry: false })?.blocks ?? 0) * 512;
      // A run whose edits could not be measured has left its snapshot, which is a folder.
      if (!dryRun) rmSync(path, { recursive: true, force: true });
      pruned.runs.add(`${taskId}/${runId}`);
      pruned.files++;
    });
  }
  return { ...pruned, runs: pruned.runs.size };
}
