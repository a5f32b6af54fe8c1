// Making, merging and measuring commits. Nothing here touches a work tree or moves a ref.
import { Refusal } from "../../base/errors.ts";
import type { Change, ChangedFile } from "../../task/change.ts";
import type { Git } from "./git.ts";

const OUR_NAME = "codex-loop";
const OUR_EMAIL = "job@codex-loop.invalid";
/** The committer of a task that has `--then`. Squashing or rebasing a commit replaces its committer. */
const UNREVIEWED_EMAIL = "unreviewed@codex-loop.invalid";
/** Commits that `--then` was seen to put into a base, whether or not on its line of first parents. */
export const PUSHED_REFS = "refs/codex-loop/pushed";
/** The user sets it to vouch for the jobs' commits up to there. */
export const REVIEWED_REF = "refs/codex-loop/reviewed";
const MOST_COMMITS_SEARCHED = 30;

export type Committer = "user" | "job" | "unreviewed job";

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  committer: Committer;
}

/** All that a branch holds beyond the commit of its base that it last caught up with. */
export interface Span {
  base: string;
  tip: string;
}

export interface Merge {
  /** With markers in it where there are conflicts. */
  tree: string;
  conflicts: string[];
}

export async function makeCommit(git: Git, { tree, parents, message, committer }: NewCommit): Promise<string> {
  const config = await git.config();
  const known = git.command([]).env;
  const user = (role: string) => ({
    [`GIT_${role}_NAME`]: known[`GIT_${role}_NAME`] || config.get("user.name") || OUR_NAME,
    [`GIT_${role}_EMAIL`]: known[`GIT_${role}_EMAIL`] || config.get("user.email") || known.EMAIL || OUR_EMAIL,
  });
  const job = { GIT_COMMITTER_NAME: OUR_NAME, GIT_COMMITTER_EMAIL: committer === "job" ? OUR_EMAIL : UNREVIEWED_EMAIL };
  return git.text(["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree], {
    input: `${message.trim()}\n`,
    env: { ...user("AUTHOR"), ...(committer === "user" ? user("COMMITTER") : job) },
  });
}

/** The base as it was before the first job's commit that reached it with no review. */
export async function lastTrustedCommit(git: Git, base: string): Promise<string> {
  // The base can be a task's own branch, or a commit of one that the user has checked out to try.
  const usersOwn = ["--exclude=codex-loop/*", "--branches", "--exclude=*/codex-loop/*", "--remotes"];
  const merged = await beforeFirstBy(git, OUR_EMAIL, base, "", usersOwn);
  const pushed = await git.text(["for-each-ref", `--merged=${merged}`, "--format=%(objectname)", PUSHED_REFS]);
  return beforeFirstBy(git, UNREVIEWED_EMAIL, merged, pushed);
}

/** Follows first parents from `tip` and from each line of `moreTips`, down to what is `vouchedFor`. */
async function beforeFirstBy(git: Git, committer: string, tip: string, moreTips: string, vouchedFor: string[] = []) {
  const filter = ["--topo-order", "--first-parent", "--fixed-strings", `--committer=<${committer}>`];
  const range = ["--stdin", tip, "--not", `--glob=${REVIEWED_REF}*`, ...vouchedFor];
  const found = await git.text(["rev-list", ...filter, ...range], { input: moreTips });
  if (found === "") return tip;
  const before = await git.findCommit(`${found.split("\n").at(-1)}^`);
  if (before) return before;
  throw new Refusal(
    "--setup may not run on a job's unreviewed commit, and this clone has nothing older. Run: git fetch --unshallow",
  );
}

/** Lays the change of `span`, and nothing else that its history holds, on `target`. */
export async function mergeOnto(git: Git, { base, tip }: Span, target: string): Promise<Merge> {
  if (target === base) return { tree: await git.treeOf(tip), conflicts: [] };
  const shared = await git.text(["merge-base", tip, target], { allow: [1] });
  if (shared === base || (await isPartOf(git, { base, tip }, shared))) return mergeTrees(git, tip, target);
  // The base was rewritten or is another branch now. Git before 2.40 cannot be told where two lines part.
  const standIn = (commit: string) =>
    makeCommit(git, { tree: `${commit}^{tree}`, parents: [base], message: commit, committer: "job" });
  return mergeTrees(git, await standIn(tip), await standIn(target));
}

async function isPartOf(git: Git, { base, tip }: Span, commit: string): Promise<boolean> {
  const own = await git.text(["rev-list", "--first-parent", tip, `^${base}`]);
  return own.split("\n").includes(commit) && git.isAncestor(base, commit);
}

async function mergeTrees(git: Git, ours: string, theirs: string): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
  const { output } = await git.onFiles(args, { allow: [1] });
  const [tree = "", ...conflicts] = output.toString().split("\0").filter(Boolean);
  return { tree, conflicts };
}

/** Whether `target` has the change's content, or had it before later commits edited the same lines. */
export async function hasReached(git: Git, span: Span, target: string, { tree, conflicts }: Merge): Promise<boolean> {
  if (conflicts.length === 0) return tree === (await git.treeOf(target));
  const range = ["--first-parent", "--reverse", "--format=%H %T", "--no-commit-header", target, `^${span.base}`];
  const candidates = await git.text(["--literal-pathspecs", "rev-list", ...range, "--", conflicts[0]!]);
  for (const line of candidates.split("\n").filter(Boolean).slice(0, MOST_COMMITS_SEARCHED)) {
    const [commit = "", itsTree] = line.split(" ");
    const merge = await mergeOnto(git, span, commit);
    if (merge.conflicts.length === 0 && merge.tree === itsTree) return true;
  }
  return false;
}

/** Those of `paths` that hold conflict markers in `tree`. */
export async function withMarkers(git: Git, tree: string, paths: readonly string[] = []): Promise<string[]> {
  if (paths.length === 0) return [];
  const search = ["grep", "--no-color", "--no-textconv", "-alzE", "^(<{7}|>{7}) ", tree, "--", ...paths];
  const found = await git.text(["--literal-pathspecs", ...search], { allow: [1] });
  return found.split("\0").flatMap((name) => (name === "" ? [] : name.slice(tree.length + 1)));
}

/** How two commits or trees differ. */
export async function changedFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  const text = await git.text(["diff-tree", "-r", "-z", "-M", "--raw", "--numstat", from, to]);
  const fields = text.split("\0").values();
  const next = () => fields.next().value ?? "";
  const files: ChangedFile[] = [];
  let measured = 0;
  for (const field of fields) {
    const letter = /^:.* ([A-Z])\d*$/.exec(field)?.[1];
    const counts = /^([\d-]+)\t([\d-]+)\t/.exec(field);
    if (letter) {
      const formerPath = letter === "R" ? next() : undefined;
      const action = letter === "A" ? "adds" : letter === "D" ? "deletes" : "edits";
      files.push({ path: next(), formerPath, action, insertions: 0, deletions: 0 });
    } else if (counts) {
      const file = files[measured++]!;
      // A rename's two paths follow its counts.
      for (let skipped = 0; file.formerPath && skipped < 2; skipped++) next();
      Object.assign(file, { insertions: Number(counts[1]) || 0, deletions: Number(counts[2]) || 0 });
    }
  }
  return files;
}

export function sizeOf(files: readonly ChangedFile[], commit: string | null): Change | null {
  const total = (count: "insertions" | "deletions") => files.reduce((sum, file) => sum + file[count], 0);
  if (files.length === 0) return null;
  return { commit, files: files.length, insertions: total("insertions"), deletions: total("deletions") };
}
