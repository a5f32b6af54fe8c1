// What `logs` says before and after a run's events.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withCommas } from "../../base/text.ts";
import { wrapperProgress } from "../../codex/wrapper.ts";
import { noteOnRun } from "../../runner/overview.ts";
import { formatElapsed, formatRelative } from "../../schedule/duration.ts";
import { runnerHolder } from "../../store/runner-lock.ts";
import { readEdge } from "../../system/files.ts";
import { billable, evidenceStem, outputSuffix, type RunRecord, type Tokens } from "../../task/run.ts";
import type { Task } from "../../task/task.ts";
import type { Session } from "../session.ts";
import { entry, tailOf } from "./codex-event-view.ts";
import { statusCell } from "./grid.ts";
import { durationOf, remarksOn } from "./run-view.ts";
import { localTime } from "./text-layout.ts";

export function openingLine(taskId: string, startedAt: number, now: number): string {
  return entry("run", "bold", `${taskId}, ${localTime(startedAt)} (${formatRelative(startedAt, now)})`, "bold");
}

export function unfinishedLine({ store }: Session, task: Task, runId: string): string {
  if (task.status.run?.id !== runId)
    return entry("result", "yellow", "none: the run never reached the model, and is due again");
  const note = noteOnRun(task, runnerHolder(store.root)) ?? "add --follow to see the rest";
  return entry("running", "cyan", `for ${formatElapsed(task.status.run.startedAt, store.clock())}; ${note}`);
}

function describeTokens(tokens: Tokens): string {
  const [counts, input, cached, output] = [billable(tokens), tokens.input, tokens.cachedInput, tokens.output].map(
    withCommas,
  );
  return `${counts} (${input} in - ${cached} cached + ${output} out)`;
}

/** `shownError` is the last error among the events. */
export function closingLines(root: string, record: RunRecord, shownError: string | undefined): string[] {
  const { status, reason, exitCode, tokens, jsonlPath, threadId, deliveryMode } = record;
  const stem = join(root, evidenceStem(record.taskId, record.id));
  // Codex warns on stderr in healthy runs too, so it is shown only when nothing else explains a failure.
  const needsStderr = Boolean(exitCode) && shownError === undefined;
  const excerpts = [...wrapperProgress(stem).exits.keys(), ...(needsStderr ? ["stderr"] : [])].flatMap((name) => {
    const text = tailOf(readEdge(stem + outputSuffix(name), "end", 4096));
    return text === "" ? [] : entry(name, "cyan", text, "dim");
  });
  const remarks = [
    deliveryMode && `the turn itself is in thread ${threadId}`,
    jsonlPath && !existsSync(join(root, jsonlPath)) && "its evidence has been pruned",
    remarksOn(root, record),
  ];
  const style = statusCell(status).style ?? "bold";
  const why = reason === null || reason === shownError ? "" : `: ${reason}`;
  return [
    ...excerpts,
    ...remarks.flatMap((remark) => (remark ? entry("note", "dim", remark) : [])),
    ...(tokens ? [entry("tokens", "dim", describeTokens(tokens))] : []),
    entry("result", style, `${status} after ${durationOf(record)}${why}`, style),
  ];
}
