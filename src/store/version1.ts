// The original loop runner's state: every task with all of its runs inline.
import { basename } from "node:path";
import { type Checked, isNumber, isString, listOf, nullable, oneOf, optional, shape } from "../base/shape.ts";
import type { RunRecord } from "../task/run.ts";
import { LAYOUT } from "./root.ts";

const isDate = (value: unknown): value is string => isString(value) && !Number.isNaN(Date.parse(value));

const isOriginalRun = shape({
  startedAt: isDate,
  finishedAt: isDate,
  status: isString,
  exitCode: optional(nullable(isNumber)),
  jsonlPath: optional(nullable(isString)),
  lastMessagePath: optional(nullable(isString)),
  attempt: optional(isNumber),
});

const isOriginalTask = shape({
  id: isString,
  kind: oneOf("loop"),
  prompt: isString,
  cwd: isString,
  status: oneOf("active", "cancelled"),
  intervalMs: isNumber,
  createdAt: isDate,
  updatedAt: optional(isDate),
  nextRunAt: optional(nullable(isDate)),
  runs: optional(listOf(isOriginalRun)),
});

type OriginalRun = Checked<typeof isOriginalRun>;
type OriginalTask = Checked<typeof isOriginalTask>;

/** The tasks come back in format 3, and a malformed one as undefined, in its place. The runs are oldest first. */
export function fromVersion1(originals: unknown[]) {
  const histories: RunRecord[][] = [];
  const tasks = originals.map((original) => {
    if (!isOriginalTask(original)) return undefined;
    const runs = (original.runs ?? []).map((run, index) => convertRun(original.id, run, index));
    histories.push(runs);
    return convertTask(original, runs);
  });
  const runs = histories.flat().sort((first, second) => Date.parse(first.finishedAt) - Date.parse(second.finishedAt));
  return { tasks, older: { version: 1, runs } };
}

function convertTask(original: OriginalTask, runs: RunRecord[]) {
  const { id, prompt, cwd, createdAt, updatedAt = createdAt, nextRunAt } = original;
  const last = runs.at(-1);
  const status = {
    phase: original.status,
    reason: original.status === "active" ? undefined : "cancelled by the user",
    dueAt: Date.parse(nextRunAt ?? updatedAt),
    createdAt: Date.parse(createdAt),
    updatedAt: Date.parse(updatedAt),
    runCount: runs.length,
    last: last && { status: last.status, at: Date.parse(last.finishedAt), reason: last.reason ?? undefined },
  };
  return { id, spec: { prompt, cwd, trigger: { kind: "interval", everyMs: original.intervalMs } }, status };
}

function convertRun(taskId: string, run: OriginalRun, index: number): RunRecord {
  const { startedAt, finishedAt, exitCode = null, attempt } = run;
  // The original stored these relative to wherever it was started.
  const underRoot = (path: string | null | undefined) => (path ? `${LAYOUT.runs}/${taskId}/${basename(path)}` : null);
  const succeeded = run.status === "succeeded";
  return {
    id: `${taskId}-${index + 1}`,
    taskId,
    status: succeeded ? "succeeded" : "failed",
    reason: succeeded ? null : `Codex exited with status ${exitCode}`,
    dueAt: startedAt,
    startedAt,
    finishedAt,
    exitCode,
    tokens: null,
    threadId: null,
    jsonlPath: underRoot(run.jsonlPath),
    lastMessagePath: underRoot(run.lastMessagePath),
    attempt,
  };
}
