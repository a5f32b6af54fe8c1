// Making, merging and measuring commits. Nothing here touches a work tree or moves a ref.
import type { Change, ChangedFile } from "../../task/change.ts";
import type { Git } from "./git.ts";
import { withTicksMerged } from "./ticks.ts";

export const OUR_NAME = "codex-loop";
/** Commits of earlier releases are known by this address too. */
export const OUR_EMAIL = "job@codex-loop.invalid";
/** The committer's address marks the commits of a task that has `--then`. */
export const UNREVIEWED_EMAIL = "unreviewed@codex-loop.invalid";
/** The author's name of those commits ends in this too, since a rebase replaces the committer and keeps the author. */
export const UNREVIEWED_AUTHOR = " (via codex-loop)";
const MOST_COMMITS_SEARCHED = 30;
/** `.gitattributes` can give markers any length. A short one is known by the commit that it names. */
const CONFLICT_MARKER = "^((<{7,}|>{7,}) |(<+|>+) [0-9a-f]{40})";

export type Committer = "user" | "task" | "unreviewed task";

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  committer: Committer;
  /** The author of an earlier commit that this one replaces. */
  author?: { name: string; email: string; date: string };
}

/** All that a branch holds beyond the commit of its base that it last caught up with. */
export interface Span {
  base: string;
  tip: string;
}

/** One side's version of a file that conflicts. */
export interface Side {
  mode: string;
  object: string;
}

export interface Merge {
  /** The merged tree, with markers in those conflicts for which Git writes any. */
  tree: string;
  conflicts: string[];
  /** For each conflict, the version that both began with, the task's and the target's. One with no such file is absent. */
  sides: Map<string, { base?: Side; ours?: Side; theirs?: Side }>;
}

export async function makeCommit(git: Git, commit: NewCommit): Promise<string> {
  const { tree, parents, message, committer, author } = commit;
  const config = await git.config();
  const known = git.command([]).env;
  const user = (role: string) => ({
    [`GIT_${role}_NAME`]: known[`GIT_${role}_NAME`] || config.get("user.name") || OUR_NAME,
    [`GIT_${role}_EMAIL`]: known[`GIT_${role}_EMAIL`] || config.get("user.email") || known.EMAIL || OUR_EMAIL,
  });
  const authored = author
    ? { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email, GIT_AUTHOR_DATE: author.date }
    : user("AUTHOR");
  if (committer === "unreviewed task" && !author) authored.GIT_AUTHOR_NAME += UNREVIEWED_AUTHOR;
  const ours = {
    GIT_COMMITTER_NAME: OUR_NAME,
    GIT_COMMITTER_EMAIL: committer === "task" ? OUR_EMAIL : UNREVIEWED_EMAIL,
  };
  return git.text(["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree], {
    input: `${message.trim()}\n`,
    env: { ...authored, ...(committer === "user" ? user("COMMITTER") : ours) },
  });
}

/** Lays the change of `span`, and nothing else that its history holds, on `target`. */
export async function mergeOnto(git: Git, { base, tip }: Span, target: string): Promise<Merge> {
  if (target === base) return { tree: await git.treeOf(tip), conflicts: [], sides: new Map() };
  const shared = (await git.text(["merge-base", "--all", tip, target], { allow: [1] })).split("\n");
  if (shared.join() === base || (await hasTakenPart(git, { base, tip }, target, shared)))
    return mergeTrees(git, tip, target);
  // The base was rewritten, or the target is another branch. Git before 2.40 cannot be told where two lines part.
  const standIn = (commit: string) =>
    makeCommit(git, { tree: `${commit}^{tree}`, parents: [base], message: commit, committer: "task" });
  return mergeTrees(git, await standIn(tip), await standIn(target));
}

/** Whether `target` builds on the change's base, and shares nothing more with it than some of the task's own commits. */
async function hasTakenPart(git: Git, { base, tip }: Span, target: string, shared: string[]): Promise<boolean> {
  // A branch of an earlier release can hold commits of the user's, which Git's own merge would then undo.
  const ours = ["--first-parent", "--fixed-strings", `--committer=${OUR_NAME} <`];
  const own = (await git.text(["rev-list", ...ours, tip, `^${base}`])).split("\n");
  return shared.every((commit) => commit === base || own.includes(commit)) && git.isAncestor(base, target);
}

async function mergeTrees(git: Git, ours: string, theirs: string): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs];
  const { output } = await git.onFiles(args, { allow: [1] });
  const [tree = "", ...entries] = output.toString().split("\0").filter(Boolean);
  const sides: Merge["sides"] = new Map();
  for (const entry of entries) {
    const [, mode = "", object = "", stage, path = ""] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry)!;
    const side = ["base", "ours", "theirs"][Number(stage) - 1]!;
    sides.set(path, { ...sides.get(path), [side]: { mode, object } });
  }
  return withTicksMerged(git, { tree, conflicts: [...sides.keys()], sides });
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

/** The files among `paths` that hold conflict markers in `tree`. */
export async function withMarkers(git: Git, tree: string, paths: readonly string[] = []): Promise<string[]> {
  if (paths.length === 0) return [];
  const search = ["grep", "--no-color", "--no-textconv", "-alzE", CONFLICT_MARKER, tree, "--", ...paths];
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
