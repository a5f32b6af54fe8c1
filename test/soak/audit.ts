// The soak's promises, checked from outside: the command line's JSON, Codex's journal, the file system and `ps`.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import type { RunRecord } from "../../src/task/run.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Start } from "./journal.ts";
import { type Expectation, lostChange, MAX_ATTEMPTS, type Shown } from "./writer.ts";

const LASTING_FILES =
  /^(\.gitignore|tasks\.json|history\.jsonl|runs\.jsonl|retention\.stamp|kept-refs\.json|reserve|trash|worktrees|changes|(ended|usage|environments)(\/[\w-]+\.(log|json))?|runs(\/[^/]+(\/history\.log)?)?)$/;
/** A killed sender's lock stays until the channel's next notification. */
const CHANNEL_LOCK = /^notify-\w+\.lock(\/|$)/;
const LASTING_LOGS = /^runs\/[^/]+\/([^./]+)\.(jsonl|[\w-]+\.txt|exit|facts|prompt|edits\.patch)$/;

export interface Findings {
  expected: Expectation[];
  shown: Map<string, Shown & { runCount?: number }>;
  starts: Start[];
  records: RunRecord[];
}

export function* auditTasks({ expected, shown, starts, records }: Findings): Generator<string> {
  for (const task of expected) {
    const found = shown.get(task.id);
    const problem = lostChange(task, found);
    if (problem) yield problem;
    const own = starts.filter((start) => start.taskId === task.id);
    const [least, most] = found ? startsDue(task, found, own) : [0, 0];
    if (own.length < least) yield `lost run: ${task.id} was started ${own.length} times, not ${least}`;
    if (own.length > most) yield `doubled run: ${task.id} was started ${own.length} times, not ${most}`;
    if (task.runDueAfter !== undefined && !own.some((start) => start.startedAt >= task.runDueAfter!))
      yield `lost run: ${task.id} did not run after run-now`;

    const recorded = records.filter((record) => record.taskId === task.id);
    if (recorded.some((record) => Date.parse(record.startedAt) > (task.cancelledAt ?? Infinity)))
      yield `lost change: ${task.id} ran after it was cancelled`;
    if (found?.runCount !== undefined && found.runCount !== recorded.length)
      yield `wrong record: ${task.id} counts ${found.runCount} runs and has ${recorded.length} records`;
  }
}

/** The least and the most times that Codex should have been started. A loop's second slot is a day away. */
function startsDue({ kind, requests }: Expectation, { status }: Shown, own: Start[]): [number, number] {
  const most = { loop: 1 + requests, once: 1, item: own[0]?.exitCode ? MAX_ATTEMPTS : 1 }[kind];
  if (status === "cancelled" || status === "paused") return [0, most];
  return [kind === "loop" ? 1 : most, most];
}

export function* auditRuns({ shown, starts, records }: Findings): Generator<string> {
  const recordsById = new Map(records.map((record) => [record.id, record]));
  const started = new Set<string>();
  const lastIn = new Map<string, Start>();
  const wasCancelled = (record: RunRecord) =>
    record.status === "cancelled" && shown.get(record.taskId)?.status === "cancelled";

  for (const start of starts) {
    const name = `${start.taskId}/${start.runId}`;
    if (started.has(start.runId)) yield `doubled run: ${name} was started twice`;
    started.add(start.runId);
    const earlier = lastIn.get(start.directory);
    if (earlier && (earlier.endedAt ?? 0) > start.startedAt)
      yield `overlap: ${name} started while ${earlier.taskId}/${earlier.runId} ran in its directory`;
    lastIn.set(start.directory, start);

    const record = recordsById.get(start.runId);
    const status = start.exitCode === 0 ? "succeeded" : "failed";
    if (!record) yield `lost record: ${name} was started and has none`;
    else if (!wasCancelled(record) && (record.exitCode !== start.exitCode || record.status !== status))
      yield `wrong record: ${name} exited with ${start.exitCode}, not ${record.exitCode} (${record.status}: ${record.reason})`;
  }
  for (const record of records) {
    if (!started.has(record.id) && !wasCancelled(record))
      yield `wrong record: ${record.taskId}/${record.id} never started (${record.status}: ${record.reason})`;
  }
}

export function* auditLeftovers(scratch: Scratch, { records }: Pick<Findings, "records">): Generator<string> {
  const recorded = new Set(records.map((record) => record.id));
  for (const path of readdirSync(scratch.root, { recursive: true, encoding: "utf8" })) {
    if (LASTING_FILES.test(path) || CHANNEL_LOCK.test(path)) continue;
    if (!recorded.has(LASTING_LOGS.exec(path)?.[1] ?? "")) yield `left over: ${path}`;
  }
  // Every wrapper and every Codex has a path in the state root among its arguments.
  const processes = execFileSync("ps", ["-axww", "-o", "pid=,command="], { encoding: "utf8" }).split("\n");
  for (const line of processes.filter((candidate) => candidate.includes(scratch.root)))
    yield `left over: process ${line.trim().slice(0, 200)}`;
}
