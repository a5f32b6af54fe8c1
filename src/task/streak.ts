// How a run changes the counts of runs in a row.
import { type Cause, isFailure, type Outcome, STATUS_OF } from "./run.ts";
import type { Task } from "./task.ts";
import { needsEdits } from "./workspace.ts";

/** A gate that is closed shows that it works again, but says nothing about a Codex that failed. */
export function failuresAfter({ status: { streak, last } }: Task, { cause }: Outcome): number {
  const gateWorksAgain = cause === "gate-closed" && last?.cause === "gate-broke";
  if (STATUS_OF[cause] === "succeeded" || cause === "still-red" || gateWorksAgain) return 0;
  return (streak?.failures ?? 0) + Number(isFailure(STATUS_OF[cause]));
}

export function idleAfter(task: Task, { cause, madeNoProgress }: Outcome): number {
  const idle = task.status.streak?.idle ?? 0;
  if (cause === "still-red") return madeNoProgress && needsEdits(task) ? idle + 1 : 0;
  return STATUS_OF[cause] === "succeeded" ? 0 : idle;
}

export function blockedAfter({ status: { streak } }: Task, { cause }: Outcome): number {
  return didItsPart(cause) ? 0 : (streak?.blocked ?? 0) + Number(cause === "blocked");
}

/** Codex has dealt with what the prompt held, whatever a goal or `--then` made of that. */
export function didItsPart(cause: Cause): boolean {
  return STATUS_OF[cause] === "succeeded" || cause === "still-red" || cause === "then-failed";
}

/** A check that is no goal is red, and the run is to blame. */
export function hasFailedItsCheck({ cause, reason }: Outcome): boolean {
  return cause === "failed" && reason?.code === "check-red";
}

export function isKept({ change, edits }: Outcome): boolean {
  return Boolean(change ?? edits);
}

/** The run was ended from outside, which says nothing about its work. */
export function wasCutShort({ cause }: Outcome): boolean {
  return STATUS_OF[cause] === "interrupted" || cause === "cancelled";
}

/** Runs in a row that kept nothing. The tries at one piece of work count as one. */
export function missesAfter({ status: { streak } }: Task, outcome: Outcome): number {
  return isKept(outcome) ? 0 : (streak?.misses ?? 0) + Number(outcome.exitCode !== undefined && !wasCutShort(outcome));
}

/** Runs in a row in which Codex did not finish a turn. */
export function faultsAfter({ status: { streak } }: Task, { cause, exitCode }: Outcome): number {
  return exitCode === 0 ? 0 : (streak?.faults ?? 0) + Number(cause !== "runner-stopped");
}
