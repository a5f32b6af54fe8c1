// What a daemon tells other commands about itself. It lies in its lock's entry, and so goes when the lock does.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { isBoolean, isNumber, isString, listOf, optional, shape, tryParseJson } from "../base/shape.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { isShell, type Shell } from "./environments.ts";

export interface RunnerReport {
  /** Its `--concurrency`. */
  concurrency?: number;
  /** The names of the variables that it has. */
  variables: string[];
  /** Its `--codex-bin`. */
  codexBinary?: string;
  shell: Shell;
  /** It gives a job only those of its variables that the task's own shell had too. */
  startedByStart: boolean;
}

const FILE = "report.json";
const isReport = shape<RunnerReport>({
  concurrency: optional(isNumber),
  variables: listOf(isString),
  codexBinary: optional(isString),
  shell: isShell,
  startedByStart: isBoolean,
});

export function writeReport(lockEntry: string, report: RunnerReport): void {
  tolerating(["ENOSPC"], () => writeFileSync(join(lockEntry, FILE), JSON.stringify(report), { mode: PRIVATE_FILE }));
}

export function readReport(runner: { entry: string } | undefined): RunnerReport | undefined {
  const report = runner && tryParseJson(readTextIfPresent(join(runner.entry, FILE)) ?? "");
  return isReport(report) ? report : undefined;
}
