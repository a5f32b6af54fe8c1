// What a run or a task has changed in a repository.
import { type Checked, isInstant, isNumber, isString, listOf, nullable, optional, shape } from "../base/shape.ts";
import { counted, oneLine, withCommas } from "../base/text.ts";
import { describeWarning, isAboutSecret, isWarning, type Warning } from "./warnings.ts";

export const isWorktree = shape({ path: isString, branch: isString });

/** `commit` is null outside a worktree. */
const CHANGE_FIELDS = { commit: nullable(isString), files: isNumber, insertions: isNumber, deletions: isNumber };
export const isChange = shape(CHANGE_FIELDS);

/** The checks' exit status before and after a run. It is null where they were not run. */
const isCheckResult = shape({ before: nullable(isNumber), after: nullable(isNumber) });

/** All that a task's branch holds beyond its base, until it is accepted or discarded. */
export const isPendingChange = shape({
  ...CHANGE_FIELDS,
  at: isInstant,
  check: optional(isCheckResult),
  /** What a reviewer should know, such as "edits package.json". */
  notes: listOf(isString),
  warnings: optional(listOf(isWarning)),
});

export type Worktree = Checked<typeof isWorktree>;
export type Change = Checked<typeof isChange>;
export type CheckResult = Checked<typeof isCheckResult>;
export type PendingChange = Checked<typeof isPendingChange>;

export interface ChangedFile {
  path: string;
  /** Set when it was renamed. */
  formerPath?: string;
  action: "adds" | "edits" | "deletes";
  insertions: number;
  deletions: number;
}

/** A pending change as Git knows it. */
export type Pending = Omit<PendingChange, "at" | "check">;

/** `check` comes from the run that has just ended. "Before" stays what it was before the change's first run. */
export function pendingAfter(
  earlier: PendingChange | undefined,
  found: Pending | null,
  now: number,
  check?: CheckResult,
): PendingChange | null {
  if (!found) return null;
  const same = earlier?.commit === found.commit ? earlier : undefined;
  const before = (earlier ? earlier.check : check)?.before ?? null;
  const after = check?.after ?? same?.check?.after ?? null;
  const pending = {
    ...found,
    at: same?.at ?? now,
    check: before === null && after === null ? undefined : { before, after },
  };
  // Only a run's commit step searches for secrets, so its finding stands until the next one.
  return withSecretWarning(pending, earlier?.warnings?.find(isAboutSecret));
}

export function withSecretWarning(pending: PendingChange, secret: Warning | undefined): PendingChange {
  const warnings = [
    ...(secret ? [secret] : []),
    ...(pending.warnings ?? []).filter((warning) => !isAboutSecret(warning)),
  ];
  return { ...pending, warnings: warnings.length > 0 ? warnings : undefined };
}

/** `3 files +41 −7, check red → green, edits package.json`. A pending change's warnings come before its notes. */
export function describeChange(
  change: (Change & { warnings?: Warning[] }) | null,
  check?: CheckResult | null,
  notes: readonly string[] = [],
): string {
  const size = change
    ? `${counted(change.files, "file")} +${withCommas(change.insertions)} −${withCommas(change.deletions)}`
    : "no changes";
  const colours = [check?.before, check?.after].flatMap((status) =>
    isNumber(status) ? (status === 0 ? "green" : "red") : [],
  );
  const course = check?.before && check.after ? "red as before" : [...new Set(colours)].join(" → ");
  const proof = isNumber(check?.after) ? [`check ${course}`] : [];
  return [size, ...proof, ...(change?.warnings ?? []).map(describeWarning), ...notes].join(", ");
}

/** All that a person should know of a change before it lands, the gravest first. */
export function warningsOn({ warnings = [], notes }: PendingChange): string[] {
  return [...warnings.map(describeWarning), ...notes];
}

/** `3 files +41 −7, check red → green`, for a view that sets the warnings apart. */
export function describeSize(pending: PendingChange): string {
  return describeChange({ ...pending, warnings: [] }, pending.check);
}

const MOST_NAMED = 3;

/** `a, b, c and 4 more`. */
export function someOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${withCommas(names.length - MOST_NAMED)} more` : "";
  const named = names.slice(0, MOST_NAMED).map((name) => oneLine(name, 120));
  return named.join(", ") + more;
}

/** Those of `paths` that a change with these `files` still touches. */
export function stillEdited(paths: readonly string[] = [], files: readonly ChangedFile[]): string[] {
  const touched = new Set(files.flatMap(({ path, formerPath }) => [path, formerPath]));
  return paths.filter((path) => touched.has(path));
}

export function unearnedWarning(paths: readonly string[]): Warning[] {
  return paths.length > 0 ? [{ code: "unearned-green", files: someOf(paths) }] : [];
}
