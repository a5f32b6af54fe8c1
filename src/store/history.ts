// Run records are appended to one file for all tasks and one for each, and are mostly read from the end.
import { statSync } from "node:fs";
import { join } from "node:path";
import { dig, isString, tryParseJson } from "../base/shape.ts";
import { appendDurably } from "../system/files.ts";
import { LineReader, linesFromEnd } from "../system/lines.ts";
import type { RunRecord, RunStatus } from "../task/run.ts";
import { LAYOUT } from "./root.ts";
import type { State } from "./tasks-file.ts";

/** An adopted run is recorded after runs that finished later, so one old record does not end a search by time. */
export const RECORDS_OUT_OF_TURN = 200;

interface RunFilter {
  /** The earliest finish. */
  since?: number;
  statuses?: readonly RunStatus[];
}

function historyPath(root: string, taskId?: string): string {
  return taskId === undefined ? join(root, LAYOUT.history) : join(root, LAYOUT.runs, taskId, LAYOUT.taskHistory);
}

export function appendHistory(root: string, records: readonly RunRecord[]): void {
  appendDurably(
    records.flatMap((record) => {
      const line = JSON.stringify(record);
      return [
        [historyPath(root), line],
        [historyPath(root, record.taskId), line],
      ] as const;
    }),
  );
}

function isRecord(value: unknown): value is RunRecord {
  return ["id", "taskId", "status", "startedAt", "finishedAt"].every((field) => isString(dig(value, field)));
}

/** Newest first. A record is written before its commit, so a crash can repeat it; the last one written stands. */
export function* recordsFromEnd(root: string, { older }: State, taskId?: string): Generator<RunRecord> {
  if (older?.runs) return yield* older.runs.filter((run) => (taskId ?? run.taskId) === run.taskId).reverse();
  const seen = new Set<string>();
  for (const line of linesFromEnd(historyPath(root, taskId))) {
    const record = tryParseJson(line);
    if (!isRecord(record) || seen.has(record.id)) continue;
    seen.add(record.id);
    yield record;
  }
}

export function newestRuns(
  root: string,
  state: State,
  limit: number,
  taskId?: string,
  { since, statuses }: RunFilter = {},
): RunRecord[] {
  const records: RunRecord[] = [];
  let oldInARow = 0;
  for (const record of recordsFromEnd(root, state, taskId)) {
    oldInARow = since !== undefined && Date.parse(record.finishedAt) < since ? oldInARow + 1 : 0;
    if (oldInARow === 0 && statuses?.includes(record.status) !== false) records.push(record);
    if (records.length >= limit || oldInARow > RECORDS_OUT_OF_TURN) break;
  }
  return records;
}

export function findRun(root: string, state: State, taskId: string, runId: string): RunRecord | undefined {
  for (const record of recordsFromEnd(root, state, taskId)) if (record.id === runId) return record;
  return undefined;
}

/** The run history from a byte on, oldest first, with the byte at which each record ends. */
export function* recordsFrom(root: string, offset: number): Generator<{ record: RunRecord; end: number }> {
  const path = historyPath(root);
  // A history that is shorter than that has been replaced.
  let end = offset <= (statSync(path, { throwIfNoEntry: false })?.size ?? 0) ? offset : 0;
  for (const block of new LineReader(path, end).blocks(false)) {
    for (let start = 0, next; (next = block.indexOf("\n", start) + 1) > 0; start = next) {
      const record = tryParseJson(block.toString("utf8", start, next));
      end += next - start;
      if (isRecord(record)) yield { record, end };
    }
  }
}
