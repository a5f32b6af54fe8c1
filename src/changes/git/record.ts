// What the state root records of a task's branch and its worktree.
import { basename, join } from "node:path";
import { isObject, tryParseJson } from "../../base/shape.ts";
import { readTextIfPresent } from "../../system/files.ts";
import type { Worktree } from "../../task/change.ts";
import type { Bundled } from "./bundles.ts";
import type { Span } from "./commits.ts";
import type { FilesRecord } from "./staging.ts";
import { type LeftOut, withCodes } from "./why-left-out.ts";

/** In the state root. */
export const RECORDS = "changes";

export interface BranchRecord extends Partial<Span>, FilesRecord {
  /** Where the branch stands until it can be moved to `tip`. A kill or the user's checkout can leave it there. */
  formerTip?: string;
  /** The commit of the base on which the task's first commit was made. A record of an earlier release has none. */
  start?: string;
  /** For each commit that a rewritten base has taken off the branch, the commit in its place. */
  replaced?: Record<string, string>;
  bundled?: Bundled;
  /** The message of the change's first commit, for when only its content can be restored. */
  message?: string;
  /** The set-up command and the commit that it ran on. */
  setup?: string;
  /** The untracked folders that set-up left. Some may be empty. */
  setupFolders?: string[];
  /** `unusable`: its files are no one's work. `set-up`: Codex has not been there. `open`: Codex may be writing. */
  worktree: "unusable" | "set-up" | "open" | "committed";
  /** The tree that the latest run started from. */
  startTree?: string;
  /** The tree that the files were last known to be. */
  tree?: string;
  /** The files are those of `by` for a while, or a mix of both after a kill. Codex's work is `tree`. */
  displaced?: { tree: string; by: string };
  /** A person has moved the branch since the files were last those of its tip. */
  isWorktreeBehind?: boolean;
  leftOut?: LeftOut;
  /** The commit of a run that was cut off, until another has finished. */
  unfinished?: { commit: string; parents: string[] };
  /** A commit of the base that was found not to have the change. */
  comparedWith?: string;
  /** The commit of the base that the worktree holds, with conflicts, and the branch does not yet. */
  merging?: string;
  conflicts?: string[];
  landing?: Landing;
  /** The task keeps or drops its runs, so what Codex writes reaches the branch only if the run does no harm. */
  isOnTrial?: boolean;
  /** The latest work that was dropped, for as long as another try or an answer may go on from it. */
  attempt?: Attempt;
  /** How a check last ended on a tree of the branch. */
  standing?: { tree: string; command: string; exitCode: number; output: string };
  unearned?: Unearned;
  /** The scripts of the checks that the change was last seen to edit. */
  editedScripts?: string[];
}

/** Checks that pass on the change, and fail once `paths` are as the base has them. */
export interface Unearned {
  commands: string[];
  paths: string[];
  /** The difference between these trees takes the flagged runs out of the change. */
  undo: { from: string; to: string };
}

export interface Attempt {
  ref: string;
  /** The trees before and after the work. */
  from: string;
  to: string;
  /** What Codex said of it. */
  reply: string;
}

/** A move of the user's checkout between two commits, which was begun and not seen to end. */
export interface Landing {
  from: string;
  to: string;
  /** The identity of the process that makes it. */
  git: string;
}

export function recordStem(root: string, { path }: Worktree): string {
  return join(root, RECORDS, basename(path));
}

export function readRecord(root: string, worktree: Worktree): BranchRecord | undefined {
  const record = tryParseJson(readTextIfPresent(`${recordStem(root, worktree)}.json`) ?? "");
  if (!isObject(record)) return undefined;
  const found = record as unknown as BranchRecord;
  return found.leftOut ? { ...found, leftOut: withCodes(found.leftOut) } : found;
}
