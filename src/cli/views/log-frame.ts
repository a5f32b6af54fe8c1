// What `logs` says before and after a run's events.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withCommas } from "../../base/text.ts";
import { readFacts } from "../../run/facts.ts";
import { ENGINE, wrapperProgress } from "../../run/wrapper.ts";
import { noteOnRun } from "../../runner/overview.ts";
import { formatElapsed, formatRelative } from "../../schedule/duration.ts";
import { LAYOUT } from "../../store/root.ts";
import { runnerHolder } from "../../store/runner-lock.ts";
import { Store } from "../../store/store.ts";
import { readEdge } from "../../system/files.ts";
import { describeChange } from "../../task/change.ts";
import { CHECKS, isCheckName } from "../../task/checks.ts";
import {
  billable,
  LAST_GATE_FILE,
  outputSuffix,
  RUN_FILES,
  type RunRecord,
  runStem,
  type Tokens,
} from "../../task/run.ts";
import { isGated, type Task } from "../../task/task.ts";
import type { Session } from "../session.ts";
import { statusCell } from "./grid.ts";
import { logLine, tailOf } from "./log-line.ts";
import { durationOf, remarksOn } from "./run-view.ts";
import { localTime } from "./text-layout.ts";

export function openingLine(taskId: string, startedAt: number, now: number): string {
  return logLine("run", "bold", `${taskId}, ${localTime(startedAt)} (${formatRelative(startedAt, now)})`, "bold");
}

export function unfinishedLine({ store }: Session, task: Task, runId: string): string {
  if (task.status.run?.id !== runId)
    return logLine("result", "yellow", "none: the run never reached the model, and is due again");
  const note = noteOnRun(task, runnerHolder(store.root)) ?? "add --follow to see the rest";
  return logLine("running", "cyan", `for ${formatElapsed(task.status.run.startedAt, store.clock())}; ${note}`);
}

function describeTokens(tokens: Tokens, isPartial: boolean | undefined): string {
  const { input, cachedInput, output } = tokens;
  const cached = cachedInput > 0 ? `; ${withCommas(cachedInput)} cached are not counted` : "";
  const sum = `${withCommas(billable(tokens))} (${withCommas(input - cachedInput)} input + ${withCommas(output)} output${cached})`;
  return isPartial ? `${sum}. The count may be short, since Codex's session file could not be read` : sum;
}

/** `shownError` is the last error among the events. */
export function closingLines(root: string, record: RunRecord, shownError: string | undefined): string[] {
  const { status, reason, exitCode, tokens, jsonlPath, threadId, deliveryMode, change, check, outcome } = record;
  const stem = join(root, runStem(record.taskId, record.id));
  // Codex warns on stderr in healthy runs too, so it is shown only when nothing else explains a failure.
  const needsStderr = Boolean(exitCode) && shownError === undefined;
  const stderr = needsStderr ? tailOf(readEdge(stem + RUN_FILES.stderr, "end", 4096)) : "";
  const remarks = [
    deliveryMode && `the turn itself is in thread ${threadId}`,
    jsonlPath && !existsSync(join(root, jsonlPath)) && "its logs have been pruned",
    remarksOn(root, { ...record, change: undefined }),
  ];
  const style = statusCell(status).style ?? "bold";
  const why = reason === null || reason === shownError ? "" : `: ${reason}`;
  return [
    ...(stderr ? [logLine("stderr", "cyan", stderr, "dim")] : []),
    ...(record.stack ? [logLine("stack", "cyan", record.stack, "dim")] : []),
    ...(change !== undefined && !record.droppedRef ? [logLine("change", "green", describeChange(change, check))] : []),
    ...remarks.flatMap((remark) => (remark ? logLine("note", "dim", remark) : [])),
    ...(tokens ? [logLine("tokens", "dim", describeTokens(tokens, record.tokensPartial))] : []),
    logLine(
      "result",
      style,
      `${status} after ${durationOf(record)}${outcome === "quiet" ? ", quiet" : ""}${why}`,
      style,
    ),
  ];
}

/** A run's gate and its steps other than Codex, each shown once. */
export class StepView {
  readonly #stem: string;
  readonly #shown = new Set<string>();

  constructor(stem: string) {
    this.#stem = stem;
  }

  /** Those that have ended before Codex began. */
  before(): string[] {
    return this.#lines(true);
  }

  rest(): string[] {
    return this.#lines(false);
  }

  #lines(stopsAtCodex: boolean): string[] {
    const steps: [string, number][] = [["gate", 0], ...wrapperProgress(this.#stem).exits];
    const codex = steps.findIndex(([name]) => name === "codex");
    return steps.slice(0, stopsAtCodex && codex >= 0 ? codex : undefined).flatMap(([name, exitCode]) => {
      if (this.#shown.has(name) || name === "codex" || ((name === "measure" || name === ENGINE) && exitCode === 0))
        return [];
      this.#shown.add(name);
      const path = this.#stem + outputSuffix(name);
      const text = tailOf(readEdge(path, "end", 4096), path);
      if (name === "before") return checkLines("before the work", readFacts(this.#stem).before, text);
      if (name === "guard") return checkLines("before the work", readFacts(this.#stem).guardBefore, text);
      if (isCheckName(name))
        return checkLines(`after the work${CHECKS[name].isGoal ? ` (--${name})` : ""}`, exitCode, text);
      return [
        ...(text ? [logLine(name, "cyan", text, "dim")] : []),
        ...(exitCode !== 0 ? [logLine(text ? "" : name, "red", `exit ${exitCode}`, "red")] : []),
      ];
    });
  }
}

/** `exitCode` is undefined for a check that did not come to an end. */
function checkLines(when: string, exitCode: number | undefined, output: string): string[] {
  const verdict =
    exitCode === undefined ? "did not finish" : exitCode === 0 ? "passed" : `failed with exit ${exitCode}`;
  return [
    logLine("check", "cyan", `${verdict} ${when}`, exitCode === 0 ? "green" : "red"),
    ...(output ? [logLine("", "dim", output, "dim")] : []),
  ];
}

/** What the task's gate last said, when that led to no run of Codex. */
export function lastGateLines(store: Store, { id, spec, status }: Task, lastRunAt: number | undefined): string[] {
  const isShown =
    status.run?.kind === "exec" ||
    (spec.to === undefined &&
      status.last &&
      status.last.cause !== "gate-broke" &&
      status.updatedAt - status.last.at < 1000 &&
      lastRunAt !== undefined);
  const text =
    isGated(spec) && !isShown ? tailOf(readEdge(join(store.root, LAYOUT.runs, id, LAST_GATE_FILE), "end", 4096)) : "";
  return text ? [logLine("gate", "cyan", `when it last ran:\n${text}`, "dim")] : [];
}
