// From the files that Codex left in a worktree to a commit on the task's branch. Each function is safe to repeat after a kill.
import { existsSync, renameSync, rmSync } from "node:fs";
import { randomWord } from "../../system/ids.ts";
import { type Change, commitMessage, notesOn, type Pending } from "../../task/change.ts";
import { Branch } from "./branch.ts";
import { changedFiles, sizeOf, withMarkers, type Span } from "./commits.ts";
import { Git } from "./git.ts";
import { listLeftOut } from "./left-out.ts";
import { stage } from "./staging.ts";
import { enter, hasIndex, indexOf, showToOwnGit, takeOverLinked } from "./worktree.ts";

export interface Work {
  /** The job's reply, which becomes the message. */
  reply?: string;
  /** Marks the commit: "check failed". */
  flaw?: string;
  /** The job ended normally, so a conflict that it left alone and that has no markers is settled. */
  isFinished?: boolean;
  /** The job went on from a turn that was cut off, so this commit takes the place of that turn's. */
  continues?: boolean;
}

export interface Committed {
  /** This run's own. */
  change: Change | null;
  pending: Pending | null;
  /** On this run's own change. */
  notes: string[];
  /** The files that still hold conflict markers. */
  unresolved: string[];
}

/** Commits what the job has changed. */
export async function commitWork(branch: Branch, work: Work): Promise<Committed> {
  let span = await branch.span();
  if (span === undefined) return { change: null, pending: null, notes: [], unresolved: [] };
  await takeOverLinked(branch);
  if (branch.record?.worktree === "open" && (await hasIndex(branch.git, branch.place, branch.record))) {
    span = await commitFiles(branch, enter(branch), span, work);
    await showToOwnGit(branch);
  }
  const { startTree, merging, leftOut, conflicts = [] } = branch.record ?? {};
  const own = startTree === undefined || merging ? [] : await changedFiles(branch.git, startTree, span.tip);
  const pending = await measurePending(branch, span);
  return { change: sizeOf(own, span.tip), pending, notes: notesOn(own, listLeftOut(leftOut)), unresolved: conflicts };
}

export async function measurePending({ git, record }: Branch, span: Span | undefined): Promise<Pending | null> {
  if (span === undefined || span.tip === span.base) return null;
  const files = await changedFiles(git, span.base, span.tip);
  const size = sizeOf(files, span.tip);
  const notes = notesOn(files, listLeftOut(record?.leftOut), record?.conflicts);
  return size && { ...size, notes: record?.unfinished ? ["unfinished", ...notes] : notes };
}

/** Commits what a run that was cut short, format 2 or a person has left in the worktree. */
export async function rescue(branch: Branch): Promise<void> {
  const { place, record } = branch;
  if (record?.worktree === "unusable" || record?.worktree === "set-up" || !existsSync(place.path)) return;
  const span = await branch.span();
  const work = { flaw: record?.worktree === "open" ? "unfinished" : undefined };
  await takeOverLinked(branch);
  if (span && (await hasIndex(branch.git, place, branch.record))) {
    if ((await commitFiles(branch, enter(branch), span, work)) !== span) await showToOwnGit(branch);
    return;
  }
  if (record?.worktree === "committed") return;
  // The state root came here without its repository, and only the commit that these files started from tells what is new.
  const hasStart = !record || (span?.tip === record.tip && (await branch.git.findCommit(record.merging ?? span!.tip)));
  if (!span || !hasStart) {
    const aside = `${place.path}.kept-${randomWord(4)}`;
    renameSync(place.path, aside);
    branch.notes.push(`Git had lost the earlier worktree, whose files are kept in ${aside}`);
    return;
  }
  rmSync(indexOf(place), { force: true });
  const files = enter(branch);
  await files.onFiles(["read-tree", span.tip]);
  await commitFiles(branch, files, span, work);
  rmSync(indexOf(place));
}

async function commitFiles(branch: Branch, files: Git, span: Span, work: Work): Promise<Span> {
  const { git, place } = branch;
  const { reply, flaw, isFinished, continues } = work;
  const { merging, conflicts = [], tree: treeBefore, unfinished } = branch.record ?? {};
  const { tree, leftOut } = await stage(files, "commit", branch.record);
  const unresolved = await withMarkers(git, tree, conflicts);
  const staged = {
    worktree: "committed",
    tree,
    leftOut,
    conflicts: unresolved,
    ...(isFinished && { unfinished: undefined }),
  } as const;
  // Only --then publishes a commit, and never an unfinished one.
  const replaced = continues && !merging && unfinished?.commit === span.tip ? unfinished : undefined;
  const isUntouched = merging
    ? tree === treeBefore && (!isFinished || unresolved.length > 0)
    : tree === treeBefore || tree === (await git.treeOf(span.tip));
  if (isUntouched && !(replaced && isFinished)) {
    branch.write(staged);
    return span;
  }
  const message = commitMessage(place.taskId, reply, unresolved.length > 0 ? "unresolved conflicts" : flaw);
  const parents = replaced?.parents ?? (merging ? [span.tip, merging] : [span.tip]);
  const moved = { base: merging ?? span.base, tip: await branch.commit({ tree, parents, message }) };
  await branch.moveTo(moved, {
    ...staged,
    merging: undefined,
    ...(flaw === "unfinished" && { unfinished: { commit: moved.tip, parents } }),
    ...(parents[0] === span.base && { message }),
  });
  return moved;
}
