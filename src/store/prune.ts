import { readdirSync, statSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { fileTimestamp } from "../system/ids.ts";
import { LAYOUT } from "./root.ts";
import type { Store } from "./store.ts";

const EVIDENCE_NAME = /^(\d{4}-\d\d-\d\dT[\d-]{12}Z[^.]*)\./;
const FILES_BETWEEN_PAUSES = 200;

/** Removes the evidence of runs that started before `cutoff`. Records, runs in flight and worktrees stay. */
export async function pruneEvidence(
  store: Store,
  cutoff: number,
  { signal, dryRun }: { signal?: AbortSignal; dryRun?: boolean },
) {
  // Names sort by start time and, unlike file times, survive a restore.
  const firstKept = fileTimestamp(cutoff);
  const runs = join(store.root, LAYOUT.runs);
  const pruned = { runs: new Set<string>(), files: 0, bytes: 0 };
  const directories = tolerating(["ENOENT"], () => readdirSync(runs, { withFileTypes: true })) ?? [];
  for (const { name: taskId } of directories.filter((entry) => entry.isDirectory())) {
    const old = readdirSync(join(runs, taskId)).filter((name) => name < firstKept);
    const inFlight = old.length > 0 ? store.read().tasks.find((task) => task.id === taskId)?.status.run?.id : undefined;
    for (const name of old) {
      const runId = EVIDENCE_NAME.exec(name)?.[1];
      if (runId === undefined || runId === inFlight || signal?.aborted) continue;
      const path = join(runs, taskId, name);
      pruned.bytes += statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (!dryRun) tolerating(["ENOENT"], () => unlinkSync(path));
      pruned.runs.add(`${taskId}/${runId}`);
      if (++pruned.files % FILES_BETWEEN_PAUSES === 0) await new Promise(setImmediate);
    }
  }
  return { ...pruned, runs: pruned.runs.size };
}
