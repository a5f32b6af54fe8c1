// What a daemon tells other commands about itself. It lies in its lock's entry, and so goes when the lock does.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { type Checked, isBoolean, isNumber, isString, listOf, optional, shape, tryParseJson } from "../base/shape.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { isShell } from "./environments.ts";

const FILE = "report.json";

const isReport = shape({
  /** The daemon's `--concurrency`. */
  concurrency: optional(isNumber),
  /** The names of the variables that the daemon has. */
  variables: listOf(isString),
  /** The daemon's `--codex-bin`. */
  codexBinary: optional(isString),
  shell: isShell,
  /** Such a daemon gives a task only those of its variables that the task's own shell had too. */
  startedByStart: isBoolean,
});

export type RunnerReport = Checked<typeof isReport>;

export function writeReport(lockEntry: string, report: RunnerReport): void {
  tolerating(["ENOSPC"], () => writeFileSync(join(lockEntry, FILE), JSON.stringify(report), { mode: PRIVATE_FILE }));
}

export function readReport(runner: { entry: string } | undefined): RunnerReport | undefined {
  const report = runner && tryParseJson(readTextIfPresent(join(runner.entry, FILE)) ?? "");
  return isReport(report) ? report : undefined;
}
