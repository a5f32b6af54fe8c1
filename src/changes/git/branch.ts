// A task's branch, and what the state root keeps of it: a record, and a copy of the commits that no one has reviewed.
import { existsSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Refusal, tolerating } from "../../base/errors.ts";
import { isObject, tryParseJson } from "../../base/shape.ts";
import { makeDirectory, readTextIfPresent, replaceDurably } from "../../system/files.ts";
import { commitMessage, type Worktree } from "../../task/change.ts";
import { Git, type Repository } from "./git.ts";
import { type Committer, makeCommit, type NewCommit, type Span } from "./commits.ts";
import type { LeftOut } from "./left-out.ts";
import type { FilesRecord } from "./staging.ts";

/** In the state root. */
export const RECORDS = "changes";

/** Where a task's change is. It is plain JSON, so that a run can carry it. */
export interface Place extends Worktree {
  taskId: string;
  root: string;
  repository: Repository;
  /** The commit that the task's base names now. */
  base: string;
  /** The task's base as people write it: `main`, `origin/login` or a commit. */
  baseName: string;
  /** The branch that the base is or stands for, as `login` for `origin/login`. A tag or a commit has none. */
  baseBranch?: string;
  committer: Committer;
}

export interface BranchRecord extends Partial<Span>, FilesRecord {
  /** Where the ref was before it moved to `tip`. A kill can leave it there. */
  formerTip?: string;
  /** That of the change's first commit, for when only its content can be restored. */
  message?: string;
  /** The set-up command and the commit that it ran on. */
  setup?: string;
  /** `unusable`: its files are no one's work. `set-up`: no job has been there. `open`: a job may be writing. */
  worktree: "unusable" | "set-up" | "open" | "committed";
  /** The tree that the latest run started from. */
  startTree?: string;
  /** The tree that the files were last known to be. */
  tree?: string;
  leftOut?: LeftOut;
  /** The commit of a run that was cut off, until another has finished. */
  unfinished?: { commit: string; parents: string[] };
  /** A commit of the base that was found not to have the change. */
  comparedWith?: string;
  /** The commit of the base that the worktree holds, with conflicts, and the branch does not yet. */
  merging?: string;
  conflicts?: string[];
  landing?: Landing;
}

/** A move of the user's checkout between two commits, which was begun and not seen to end. */
export interface Landing {
  from: string;
  to: string;
  /** The identity of the process that makes it. */
  git: string;
}

/** This clone cannot be given the branch's commits. */
export class MissingCommits extends Refusal {}

export function recordStem(root: string, { path }: Worktree): string {
  return join(root, RECORDS, basename(path));
}

export function readRecord(root: string, worktree: Worktree): BranchRecord | undefined {
  const record = tryParseJson(readTextIfPresent(`${recordStem(root, worktree)}.json`) ?? "");
  return isObject(record) ? (record as unknown as BranchRecord) : undefined;
}

export class Branch {
  readonly place: Place;
  readonly git: Git;
  readonly ref: string;
  readonly #stem: string;
  /** Undefined before the first run, and for a worktree of format 2. */
  record: BranchRecord | undefined;
  /** What the user should hear of. */
  readonly notes: string[] = [];

  constructor(place: Place, env: NodeJS.ProcessEnv, signal?: AbortSignal) {
    this.place = place;
    this.git = new Git(place.repository.top, env, signal);
    this.ref = `refs/heads/${place.branch}`;
    this.#stem = recordStem(place.root, place);
    this.record = readRecord(place.root, place);
  }

  write(changes: Partial<BranchRecord>): void {
    const record = { worktree: "unusable" as const, ...this.record, ...changes };
    makeDirectory(dirname(this.#stem));
    replaceDurably(`${this.#stem}.json`, `${this.#stem}.next`, JSON.stringify(record));
    this.record = record;
  }

  commit(commit: Omit<NewCommit, "committer">): Promise<string> {
    return makeCommit(this.git, { ...commit, committer: this.place.committer });
  }

  /** What the branch holds, after bringing it back if this clone lacks it. Undefined when there has been none. */
  async span(): Promise<Span | undefined> {
    const { git } = this;
    const { base, tip, formerTip } = this.record ?? {};
    const found = await git.findCommit(this.ref);
    if (base === undefined || tip === undefined) return found === undefined ? undefined : this.#adopt(found);
    if (found === tip) return { base, tip };
    const isHere = (await git.findCommit(tip)) !== undefined;
    if (isHere && found !== undefined && found !== formerTip) return this.#adopt(found, base);
    if (!isHere && tip === base) return undefined;
    const span = isHere || (await this.#unbundle(tip)) ? { base, tip } : await this.#applyPatch();
    await this.moveTo(span, {}, found);
    return span;
  }

  /** The record goes first, so a kill at any line leaves a move that `span` finishes. */
  async moveTo({ base, tip }: Span, more: Partial<BranchRecord> = {}, formerTip = this.record?.tip): Promise<void> {
    this.write({ ...more, base, tip, formerTip });
    await this.git.updateRef("-m", "codex-loop", this.ref, tip);
    await this.keepCopy({ base, tip });
    if (formerTip !== undefined && formerTip !== tip) this.write({ formerTip: undefined });
  }

  async keepCopy({ base, tip }: Span): Promise<void> {
    if (tip === base) return this.#removeFiles("bundle", "patch");
    const patch = ["diff-tree", "-p", "--binary", "--full-index", `--output=${this.#stem}.next`, base, tip];
    await this.git.text(patch);
    renameSync(`${this.#stem}.next`, `${this.#stem}.patch`);
    this.#removeFiles("bundle.lock");
    await this.git.text(["bundle", "create", "--quiet", `${this.#stem}.bundle`, this.ref, `^${base}`]);
  }

  /** Keeps commits that are about to leave the branch. */
  async keepUnder(kind: "discarded" | "merged", tip: string): Promise<string> {
    const ref = `refs/codex-loop/${kind}/${basename(this.place.path)}-${tip.slice(0, 7)}`;
    await this.git.updateRef(ref, tip);
    return ref;
  }

  /** Git keeps a branch that the user has checked out somewhere. */
  async delete(): Promise<void> {
    // From here on nothing is pending, whatever is left.
    this.write({ base: this.record?.tip, conflicts: undefined, merging: undefined });
    this.#removeFiles("bundle", "patch");
    const { exitCode } = await this.git.onFiles(["branch", "--quiet", "-D", this.place.branch], { allow: [1] });
    if (exitCode !== 0 && (await this.git.findCommit(this.ref))) return;
    this.#removeFiles("json");
    this.record = undefined;
  }

  /** A branch that format 2 made, or that a person has moved. */
  async #adopt(tip: string, knownBase?: string): Promise<Span> {
    const shared = await this.git.text(["merge-base", tip, this.place.base], { allow: [1] });
    const isNewer = shared !== "" && (knownBase === undefined || (await this.git.isAncestor(knownBase, shared)));
    const span = { base: isNewer ? shared : (knownBase ?? this.place.base), tip };
    await this.moveTo(span, { worktree: this.record?.worktree ?? "open" }, tip);
    return span;
  }

  async #unbundle(tip: string): Promise<boolean> {
    const isRead = await this.git.succeeds(["bundle", "unbundle", `${this.#stem}.bundle`]);
    return isRead && (await this.git.findCommit(tip)) !== undefined;
  }

  /** A shallow clone may lack the commit that the bundle builds on. The content is kept, as one new commit. */
  async #applyPatch(): Promise<Span> {
    const { git, place } = this;
    const env = { GIT_INDEX_FILE: `${this.#stem}.index` };
    if (!existsSync(`${this.#stem}.patch`)) {
      throw new MissingCommits(
        `neither ${place.repository.top} nor the state root has the commits of ${place.branch}. Fetch that branch, or give it up with: codex-loop discard ${place.taskId}`,
      );
    }
    try {
      this.#removeFiles("index.lock");
      await git.onFiles(["read-tree", place.base], { env });
      const apply = async (...flags: string[]) => {
        const args = ["apply", "--cached", "--whitespace=nowarn", ...flags, `${this.#stem}.patch`];
        return (await git.onFiles(args, { env, allow: [1] })).exitCode === 0;
      };
      if (await apply("--reverse", "--check")) return { base: place.base, tip: place.base };
      if (!(await apply())) {
        throw new MissingCommits(
          `the pending change builds on commit ${this.record?.base}, which this clone lacks, and does not apply without it. Run: git fetch --unshallow. The change is kept in ${this.#stem}.patch`,
        );
      }
      const tree = await git.text(["write-tree"], { env });
      this.notes.push("this clone lacks the commit that the pending change built on, so it is one new commit now");
      const message = this.record?.message ?? commitMessage(place.taskId);
      return { base: place.base, tip: await this.commit({ tree, parents: [place.base], message }) };
    } finally {
      this.#removeFiles("index");
    }
  }

  #removeFiles(...suffixes: string[]): void {
    for (const suffix of suffixes) tolerating(["ENOTDIR"], () => rmSync(`${this.#stem}.${suffix}`, { force: true }));
  }
}
