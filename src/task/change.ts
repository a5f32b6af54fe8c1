// What a run or a task has changed in a repository.
import { type Checked, isInstant, isNumber, isString, listOf, nullable, optional, shape } from "../base/shape.ts";
import { counted, oneLine, printable, truncate, withCommas } from "../base/text.ts";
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

export const TESTS =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|(^|\/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$/;
const CI_FILES =
  /^\.(github\/(workflows|actions)|circleci|buildkite|ci|husky|githooks)\/|(^|\/)(\.gitlab-ci\.yml|\.travis\.yml|Jenkinsfile|(azure|bitbucket)-pipelines\.yml|\.pre-commit-config\.yaml)$/;
export const MANIFESTS =
  /(^|\/)(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|\.npmrc|[\w-]+\.lockb?|Cargo\.toml|go\.(mod|sum)|pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|[^/]+\.(csproj|gemspec)|Package\.swift|mix\.exs|Makefile|CMakeLists\.txt|Dockerfile|\.git(attributes|modules|ignore)|\.envrc)$/;
const INSTRUCTIONS =
  /(^|\/)((AGENTS(\.override)?|CLAUDE|GEMINI|SKILL|copilot-instructions)\.md|\.cursorrules)$|(^|\/)\.(codex|agents|claude|cursor)\//i;
const MOST_NAMED = 3;
const SUBJECT_LIMIT = 72;
const BODY_LIMIT = 8000;
const WARNING_TRAILER = /^Codex-Loop-Warning: (.*)\n?/gm;

/** `a, b, c and 4 more`. */
export function someOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${withCommas(names.length - MOST_NAMED)} more` : "";
  const named = names.slice(0, MOST_NAMED).map((name) => oneLine(name, 120));
  return named.join(", ") + more;
}

/** What a reviewer must know even when the check is green. A new test needs no note, and any other new file of these kinds does. */
export function notesOn(
  files: readonly ChangedFile[],
  leftOut: readonly string[] = [],
  conflicts: readonly string[] = [],
): string[] {
  const among = (kind: RegExp) =>
    files.filter(({ path, formerPath }) => kind.test(path) || kind.test(formerPath ?? ""));
  const tests = among(TESTS);
  const manifests = among(MANIFESTS).map(({ path }) => path.slice(path.lastIndexOf("/") + 1));
  const touches = (kind: RegExp, name: string) =>
    among(kind).length > 0 &&
    `${among(kind).every(({ action }) => action === "deletes") ? "deletes" : "edits"} ${name}`;
  return [
    conflicts.length > 0 && `unresolved conflicts in ${someOf(conflicts)}`,
    tests.some(({ action }) => action === "deletes") && "deletes tests",
    tests.some(({ action }) => action === "edits") && "edits tests",
    touches(CI_FILES, "CI files"),
    touches(MANIFESTS, someOf([...new Set(manifests)])),
    touches(INSTRUCTIONS, "agent instructions"),
    leftOut.length > 0 && `left out ${someOf(leftOut)}`,
  ].filter(isString);
}

/** The reply's first sentence as the subject, and the rest as the body. */
export function commitMessage(taskId: string, reply = "", flaw?: string): string {
  const text = printable(truncate(reply.trim(), BODY_LIMIT))
    .replace(/^[\s*`_]*loop ?:.*$/gim, "")
    // Codex links each file that it names to its absolute path.
    .replace(/\[([^\]\n]+)\]\(<?\/[^)\n]*\)/g, "$1")
    .trim();
  const lines = text.split("\n");
  const plain = lines.map((line) => oneLine(line.replace(/^\s*(#+|[-*])\s+|\*\*/g, ""), BODY_LIMIT));
  const position = plain.findIndex((line) => /\p{L}/u.test(line) && !/^(done|summary|changes|result)\W*$/i.test(line));
  const line = plain[position]?.replace(/^done\W+(?=\w)/i, "") ?? "";
  const sentence = line.split(/(?<!\be\.g|\bi\.e|\bvs)[.!] (?=\p{Lu})|[.:]$/u)[0]!;
  const subject = truncate(sentence || `Work of ${taskId}`, SUBJECT_LIMIT);
  const body = subject === sentence ? [line.slice(sentence.length + 1), ...lines.slice(position + 1)].join("\n") : text;
  return [flaw ? `[${flaw}] ${subject}` : subject, body.trim(), `Codex-Loop-Task: ${taskId}`]
    .filter(Boolean)
    .join("\n\n");
}

/** Those of `paths` that a change with these `files` still touches. */
export function stillEdited(paths: readonly string[] = [], files: readonly ChangedFile[]): string[] {
  const touched = new Set(files.flatMap(({ path, formerPath }) => [path, formerPath]));
  return paths.filter((path) => touched.has(path));
}

export function unearnedWarning(paths: readonly string[]): Warning[] {
  return paths.length > 0 ? [{ code: "unearned-green", files: someOf(paths) }] : [];
}

/** A commit's message, which ends in trailers, with one for each of these warnings and for no other. */
export function withWarnings(message: string, warnings: readonly string[]): string {
  const trailers = [...new Set(warnings)].map((warning) => `Codex-Loop-Warning: ${warning}`);
  return [message.replace(WARNING_TRAILER, "").trimEnd(), ...trailers].join("\n");
}

export function warningsInMessage(message: string): string[] {
  return [...message.matchAll(WARNING_TRAILER)].map(([, warning]) => warning!);
}

/** A commit's message without the mark that `commitMessage` gives to flawed work. */
export function withoutFlaw(message: string): string {
  return message.replace(/^\[(check failed|unfinished|unresolved conflicts)\] /, "");
}
