// A task's branch, and what the state root keeps of it: a record, and a copy of the commits that no one has reviewed.
import { existsSync, renameSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { errorMessage, Refusal, tolerating } from "../../base/errors.ts";
import { makeDirectory, readTextIfPresent, replaceDurably } from "../../system/files.ts";
import { looseBranchTip } from "../../system/git-directory.ts";
import { type Worktree } from "../../task/change.ts";
import { commitMessage } from "../../task/commit-message.ts";
import { BUNDLE_SUFFIXES, type Bundled, unbundle, withOneMore, writeBundle } from "./bundles.ts";
import type { Git, Repository } from "./git.ts";
import { type Committer, makeCommit, type Merge, mergeOnto, type NewCommit, type Span } from "./commits.ts";
import { withEveryConflictMarked } from "./conflicts.ts";
import type { Replayed } from "./replay.ts";
import { type Attempt, type BranchRecord, readRecord, recordStem } from "./record.ts";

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

/** A span whose tip is a new commit. */
interface Grown extends Span {
  parents: readonly string[];
}

const COPY_SUFFIXES = [...BUNDLE_SUFFIXES, "patch", "shown"];

type KeptAs = "discarded" | "merged" | "dropped";

/** This clone cannot be given the branch's commits. */
export class MissingCommits extends Refusal {}

export class Branch {
  readonly place: Place;
  readonly git: Git;
  readonly ref: string;
  readonly #stem: string;
  /** Undefined before the first run, and for a worktree of format 2. */
  record: BranchRecord | undefined;
  /** What the user should hear of. */
  readonly notes: string[] = [];

  /** `git` is at the top of the user's repository. */
  constructor(place: Place, git: Git) {
    this.place = place;
    this.git = git;
    this.ref = `refs/heads/${place.branch}`;
    this.#stem = recordStem(place.root, place);
    this.record = readRecord(place.root, place);
  }

  /** An index for building a tree, which belongs to no worktree. */
  get scratchIndex(): string {
    return `${this.#stem}.index`;
  }

  write(changes: Partial<BranchRecord>): void {
    const record = { worktree: "unusable" as const, ...this.record, ...changes };
    const [path, text] = [`${this.#stem}.json`, JSON.stringify(record)];
    makeDirectory(dirname(path));
    if (readTextIfPresent(path) !== text) replaceDurably(path, `${this.#stem}.next`, text);
    this.record = record;
  }

  commit(commit: Omit<NewCommit, "committer">): Promise<string> {
    return makeCommit(this.git, { ...commit, committer: this.place.committer });
  }

  /** Lays what differs between two trees on the commit `onto`. No ref moves. */
  async layEdits({ from, to }: { from: string; to: string }, onto: string): Promise<Merge> {
    const base = await this.commit({ tree: from, parents: [], message: "Before" });
    const tip = await this.commit({ tree: to, parents: [base], message: "After" });
    return mergeOnto(this.git, { base, tip }, onto);
  }

  /** What the branch holds, after bringing it back if this clone lacks it. Undefined when there has been none. */
  async span(): Promise<Span | undefined> {
    const { git } = this;
    const { base, tip, formerTip, worktree, location } = this.record ?? {};
    const found = await this.#findTip();
    if (base === undefined || tip === undefined) return found === undefined ? undefined : this.#adopt(found);
    if (found === tip) return { base, tip };
    const isHere = (await git.findCommit(tip)) !== undefined;
    if (found !== undefined && found !== formerTip && (isHere || tip === base)) {
      if (!isHere) return this.#adopt(found);
      // Codex's files lack what a person has just committed, and would undo it, so they are committed first.
      if (worktree === "open" && location && existsSync(this.place.path)) return { base, tip };
      const isBehind = formerTip !== undefined && !(await git.isAncestor(tip, found));
      return isBehind ? this.#join({ base, tip }, { base: formerTip, tip: found }) : this.#adopt(found, base);
    }
    if (!isHere && tip === base) return undefined;
    const span = isHere || (await unbundle(git, this.#stem, tip)) ? { base, tip } : await this.#applyPatch();
    await this.moveTo(span, {}, found);
    return span;
  }

  /**
   * The record goes first, so a kill at any line leaves a move that `span` finishes. So does a branch that the user has
   * checked out or has committed to, which stays where it is. `seen` is a commit that the branch may be moved away from.
   */
  async moveTo(span: Span | Grown | Replayed, more: Partial<BranchRecord> = {}, seen?: string): Promise<void> {
    const { base, tip } = span;
    const before = this.record;
    const found = await this.#findTip();
    const isKnown = [undefined, tip, seen, before?.tip, before?.formerTip].includes(found);
    const formerTip = found === tip ? undefined : isKnown ? found : (before?.formerTip ?? before?.tip);
    const start = tip === base || "replacements" in span ? base : (more.start ?? before?.start);
    const emptied = tip === base && { unearned: undefined, editedScripts: undefined };
    const isOneMore = "parents" in span && span.parents.join() === before?.tip && base === before.base;
    const bundled = isOneMore ? withOneMore(before.bundled) : undefined;
    this.write({ ...more, ...emptied, base, tip, start, formerTip, bundled, replaced: this.#replacedAfter(span) });
    if (found === tip || (isKnown && (await this.#moveUnlessCheckedOut(tip)))) {
      const copied = await this.#keepCopy(span, this.ref);
      if (before?.formerTip !== undefined) await this.git.updateRef("-d", this.#nextRef);
      this.write({ formerTip: undefined, bundled: copied });
      return;
    }
    await this.git.updateRef(this.#nextRef, tip);
    await this.#keepCopy(span, this.#nextRef);
    if (tip !== before?.tip && tip !== base)
      this.notes.push(`you are using ${this.place.branch}, so it gets this commit once you have left it`);
  }

  /** The commit that stands for one that was on the branch before the base was rewritten, as a run's `tips` may be. */
  inPlaceOf(commit: string): string {
    return this.record?.replaced?.[commit] ?? commit;
  }

  /** Keeps commits that are about to leave the branch. */
  async keepUnder(kind: KeptAs, tip: string): Promise<string> {
    const ref = this.keptRef(kind, tip);
    await this.git.updateRef(ref, tip);
    return ref;
  }

  keptRef(kind: KeptAs, tip: string): string {
    return `refs/codex-loop/${kind}/${basename(this.place.path)}-${tip.slice(0, 7)}`;
  }

  /** Git keeps a branch that the user has checked out somewhere. `attempt` stays on record for the task's next run. */
  async delete(attempt?: Attempt): Promise<void> {
    // From here on nothing is pending, whatever is left.
    const cleared = { conflicts: undefined, merging: undefined, replaced: undefined, bundled: undefined };
    this.write({ base: this.record?.tip, ...cleared });
    this.#removeFiles(...COPY_SUFFIXES);
    if (this.record?.formerTip !== undefined) await this.git.updateRef("-d", this.#nextRef);
    const { exitCode } = await this.git.onFiles(["branch", "--quiet", "-D", this.place.branch], { allow: [1] });
    if (exitCode !== 0 && (await this.#findTip())) {
      this.notes.push(`${this.place.branch} is checked out, so it was not deleted`);
      return;
    }
    this.record = undefined;
    if (attempt) this.write({ attempt });
    else this.#removeFiles("json");
  }

  async #findTip(): Promise<string | undefined> {
    return looseBranchTip(this.place.repository.commonDirectory, this.ref) ?? this.git.findCommit(this.ref);
  }

  /** This ref holds the tip while the branch cannot be moved there. */
  get #nextRef(): string {
    return `refs/codex-loop/next/${basename(this.place.path)}`;
  }

  /** `git branch` knows every checkout, and also a rebase or a bisect that will return to the branch. */
  async #moveUnlessCheckedOut(tip: string): Promise<boolean> {
    try {
      await this.git.onFiles(["branch", "--quiet", "--force", "--no-track", this.place.branch, tip]);
      return true;
    } catch (error) {
      if (/cannot force update/i.test(errorMessage(error))) return false;
      throw error;
    }
  }

  #replacedAfter(span: Span | Replayed): BranchRecord["replaced"] {
    if (span.tip === span.base) return undefined;
    if (!("replacements" in span)) return this.record?.replaced;
    const earlier = Object.entries(this.record?.replaced ?? {});
    const { replacements } = span;
    return { ...Object.fromEntries(earlier.map(([from, to]) => [from, replacements[to] ?? to])), ...replacements };
  }

  async #keepCopy({ base, tip }: Span, ref: string): Promise<Bundled | undefined> {
    if (tip === base) {
      this.#removeFiles(...COPY_SUFFIXES);
      return undefined;
    }
    const bundling = writeBundle(this.git, this.#stem, ref, { base, tip }, this.record?.bundled);
    const patching = this.#writePatch({ base, tip });
    // Neither Git may still be writing when the other's failure is reported.
    await Promise.allSettled([bundling, patching]);
    return patching.then(() => bundling);
  }

  async #writePatch({ base, tip }: Span): Promise<void> {
    const patch = ["diff-tree", "-p", "--binary", "--full-index", `--output=${this.#stem}.next`, base, tip];
    try {
      await this.git.text(patch);
      renameSync(`${this.#stem}.next`, `${this.#stem}.patch`);
    } finally {
      // A patch that has filled the disk would keep even the run's failure from being recorded.
      this.#removeFiles("next");
    }
  }

  /** Takes over a branch that format 2 made, or that a person has moved. */
  async #adopt(tip: string, knownBase?: string): Promise<Span> {
    const { git, place } = this;
    const shared = await git.text(["merge-base", tip, place.base], { allow: [1] });
    // A person who has rebased the branch has left its earlier base behind.
    const kept = knownBase !== undefined && (await git.isAncestor(knownBase, tip)) ? knownBase : undefined;
    const isNewer = shared !== "" && (kept === undefined || (await git.isAncestor(kept, shared)));
    const span = { base: isNewer ? shared : (knownBase ?? place.base), tip };
    const worktree = this.record?.worktree ?? "open";
    await this.moveTo(span, { worktree, start: kept ? undefined : span.base, isWorktreeBehind: true });
    return span;
  }

  /** Adds to the task's commits those that a person made on the branch while it had to stay behind. */
  async #join(own: Span, added: Span): Promise<Span> {
    const { git, place } = this;
    const merge = await mergeOnto(git, added, own.tip);
    const tree = await withEveryConflictMarked(git, merge);
    // Their commits may build on some that the user has dropped since, and then only their content is taken.
    const isOnOwn = (await git.isAncestor(added.base, own.tip)) && (await git.isAncestor(added.base, added.tip));
    const parents = isOnOwn ? [own.tip, added.tip] : [own.tip];
    if (!isOnOwn) await this.keepUnder("merged", added.tip);
    const message = `Add your commits on ${place.branch}`;
    const span = { base: own.base, tip: await this.commit({ tree, parents, message }) };
    const conflicts = [...(this.record?.conflicts ?? []), ...merge.conflicts];
    await this.moveTo(span, { conflicts, isWorktreeBehind: true }, added.tip);
    return span;
  }

  /** A shallow clone may lack the commit that the bundle builds on. The content is kept, as one new commit. */
  async #applyPatch(): Promise<Span> {
    const { git, place } = this;
    const env = { GIT_INDEX_FILE: this.scratchIndex };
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
