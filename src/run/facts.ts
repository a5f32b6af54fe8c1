// What steps find out, kept in a file beside the run's logs for later steps and for the verdict.
import { isObject, tryParseJson } from "../base/shape.ts";
import type { Unearned } from "../changes/git/record.ts";
import { readTextIfPresent, replaceDurably } from "../system/files.ts";
import type { Change, PendingChange } from "../task/change.ts";
import type { Edits } from "../task/edits.ts";
import type { Measured } from "../task/metric/metric.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { type Cause, type Directive, type Dropped, RUN_FILES, type Tips } from "../task/run.ts";

export interface StepError {
  message: string;
  cause: Cause;
  stack?: string;
}

export interface Refused {
  cause: Cause;
  reason: Reason;
}

export interface Facts {
  /** The check's exit status before Codex. */
  before?: number;
  /** What `--verify` exited with before Codex, for a task that keeps or drops its runs. */
  guardBefore?: number;
  dropped?: Dropped;
  /** What the second check found. It is null when the green is earned. `isOwn` blames this run, and not an earlier one. */
  unearned?: (Unearned & { isOwn: boolean; output: string }) | null;
  /** The run has turned the base's check red, and an earlier run's edits to `paths` would have hidden that. */
  hiddenFailure?: { exitCode: number; output: string; paths: string[] };
  /** In place: the tests, settings and scripts of the checks that this run edited. */
  editedChecks?: string[];
  /** The names of the protected files whose edits were undone. */
  undone?: string;
  measured?: Measured;
  /** Why a metric does not let Codex start, and why it does not keep its work. */
  refusedStart?: Refused;
  refusedWork?: Refused;
  /** The reply's last line, which has been taken out of it. */
  directive?: Directive;
  /** What this run changed. It is null when that was measured and is nothing. */
  change?: Change | null;
  edits?: Edits;
  /** The task's whole change after this run. It is null when there is none. */
  pending?: PendingChange | null;
  tips?: Tips;
  /** The files that were committed with conflict markers. */
  unresolved?: string[];
  /** The steps that follow a stop have been performed. */
  isMadeUp?: boolean;
  /** Remarks for the run's record. */
  notes?: string[];
  /** What a step threw, by the step's name. */
  errors?: Record<string, StepError>;
}

export function readFacts(stem: string): Facts {
  const facts = tryParseJson(readTextIfPresent(stem + RUN_FILES.facts) ?? "");
  return isObject(facts) ? facts : {};
}

export function recordFacts(stem: string, facts: Facts): void {
  replaceDurably(stem + RUN_FILES.facts, stem + RUN_FILES.nextFacts, JSON.stringify({ ...readFacts(stem), ...facts }));
}

export function addNotes(stem: string, notes: readonly string[]): void {
  if (notes.length > 0) recordFacts(stem, { notes: [...new Set([...(readFacts(stem).notes ?? []), ...notes])] });
}
