// What a run or a task has changed in a repository.
import { isInstant, isNumber, isString, listOf, nullable, optional, shape } from "../base/shape.ts";
import { counted, withCommas } from "../base/text.ts";

export interface Worktree {
  path: string;
  branch: string;
}

export interface Change {
  /** Null outside a worktree. */
  commit: string | null;
  files: number;
  insertions: number;
  deletions: number;
}

/** The check's exit status around a run. Null where it was not run. */
export interface CheckResult {
  before: number | null;
  after: number | null;
}

/** All that a task's branch holds beyond its base, until it is accepted or discarded. */
export interface PendingChange extends Change {
  at: number;
  check?: CheckResult;
  /** What a reviewer should know, such as "edits package.json". */
  notes: string[];
}

export const isWorktree = shape<Worktree>({ path: isString, branch: isString });
export const isCheckResult = shape<CheckResult>({ before: nullable(isNumber), after: nullable(isNumber) });
export const isPendingChange = shape<PendingChange>({
  commit: nullable(isString),
  files: isNumber,
  insertions: isNumber,
  deletions: isNumber,
  at: isInstant,
  check: optional(isCheckResult),
  notes: listOf(isString),
});

/** `3 files +41 −7, check red → green, edits package.json`. */
export function describeChange(
  change: Change | null,
  check?: CheckResult | null,
  notes: readonly string[] = [],
): string {
  const size = change
    ? `${counted(change.files, "file")} +${withCommas(change.insertions)} −${withCommas(change.deletions)}`
    : "no changes";
  const colours = [check?.before, check?.after].flatMap((status) =>
    isNumber(status) ? (status === 0 ? "green" : "red") : [],
  );
  const proof = isNumber(check?.after) ? [`check ${[...new Set(colours)].join(" → ")}`] : [];
  return [size, ...proof, ...notes].join(", ");
}
