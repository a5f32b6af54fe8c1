import { existsSync } from "node:fs";
import { join } from "node:path";
import { counted, oneLine, withCommas } from "../../base/text.ts";
import { formatDuration, formatRelative } from "../../schedule/duration.ts";
import { readEdge } from "../../system/files.ts";
import { describeChange } from "../../task/change.ts";
import { describeMove } from "../../task/metric/wording.ts";
import { billable, RUN_FILES, runStem, type RunRecord, withAbsolutePaths } from "../../task/run.ts";
import { type Column, grid, statusCell } from "./grid.ts";

/** A notification fails after its run is recorded, so the failure is kept in a file beside the run's logs. */
function notifyError(root: string, { taskId, id }: RunRecord): string | undefined {
  const path = join(root, runStem(taskId, id) + RUN_FILES.notifyError);
  return existsSync(path) ? readEdge(path, "start", 2000).trim() : undefined;
}

export function runJson(root: string, record: RunRecord) {
  const { edits = null, ...absolute } = withAbsolutePaths(root, record);
  return {
    ...absolute,
    edits,
    missedSlots: record.missedSlots ?? 0,
    outcome: record.outcome ?? (record.status === "succeeded" ? "reported" : null),
    sandbox: record.sandbox ?? null,
    retryAt: record.retryAt ?? null,
    change: record.change ?? null,
    check: record.check ?? null,
    kept: record.kept ?? null,
    metric: record.metric ?? null,
    notifyError: notifyError(root, record),
  };
}

export function durationOf({ startedAt, finishedAt }: RunRecord): string {
  const ms = Date.parse(finishedAt) - Date.parse(startedAt);
  return ms < 9950 ? `${(ms / 1000).toFixed(1)}s` : formatDuration(ms, 2);
}

export function remarksOn(root: string, record: RunRecord): string {
  const failedNotice = notifyError(root, record);
  const remarks = [
    record.note,
    record.kept && record.metric && describeMove(record.metric.before, record.metric.after),
    record.kept === false && !record.droppedRef && "nothing kept",
    record.droppedRef
      ? `${record.kept === null ? "set aside" : "dropped, and saved"} under ${record.droppedRef}`
      : record.change !== undefined && describeChange(record.change, record.check),
    record.retryAt && `to be tried again at ${record.retryAt}`,
    record.missedSlots && `it also stands for ${counted(record.missedSlots, "missed slot")}`,
    failedNotice && `notification failed: ${failedNotice}`,
  ];
  return oneLine(remarks.filter(Boolean).join("; "));
}

const RUN_COLUMNS: Column[] = [
  { title: "TASK", holds: "id" },
  { title: "STARTED" },
  { title: "STATUS" },
  { title: "TOOK", holds: "number", dropped: 2 },
  { title: "TOKENS", holds: "number", dropped: 1 },
  { title: "RESULT" },
];

export function runTable(root: string, records: readonly RunRecord[], now: number): string[] {
  const rows = records.map((record) => {
    const reply = () => (record.lastMessagePath ? readEdge(join(root, record.lastMessagePath), "start", 1000) : "");
    const cells = [
      oneLine(record.taskId),
      formatRelative(Date.parse(record.startedAt), now),
      statusCell(record.status),
      durationOf(record),
      record.tokens ? withCommas(billable(record.tokens)) : "-",
      oneLine(record.reason ?? (reply() || (record.outcome === "quiet" ? "quiet" : "")), 200),
    ];
    return { cells, note: remarksOn(root, record) };
  });
  return grid(RUN_COLUMNS, rows);
}
