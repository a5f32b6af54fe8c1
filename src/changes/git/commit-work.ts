// From the files that Codex left in a worktree to a commit on the task's branch. Each function is safe to repeat after a kill.
import { existsSync, renameSync, rmSync } from "node:fs";
import { notesOn } from "../../task/change-notes.ts";
import { type Change, type Pending, someOf, stillEdited, unearnedWarning } from "../../task/change.ts";
import { commitMessage, withWarnings } from "../../task/commit-message.ts";
import { describeWarning } from "../../task/warnings.ts";
import { dropWork } from "./attempt.ts";
import { Branch } from "./branch.ts";
import { withoutGrownTests } from "./check-edits.ts";
import { changedFiles, sizeOf, withMarkers, type Span } from "./commits.ts";
import { withEveryConflictMarked } from "./conflicts.ts";
import { Git } from "./git.ts";
import { newArchivePath, setAside } from "./kept.ts";
import { listLeftOut, waitingFolder, leftOutWarnings } from "./left-out.ts";
import { restoreDisplaced } from "./other-files.ts";
import type { Unearned } from "./record.ts";
import { withoutDropped } from "./replay.ts";
import { stageChange } from "./staging.ts";
import { statsOf } from "./tree-files.ts";
import { checkOut, enter, hasIndex, indexOf, showToOwnGit, takeOverLinked } from "./worktree.ts";

export interface Work {
  /** Codex's reply, which becomes the message. */
  reply?: string;
  /** Marks the commit: "check failed". */
  flaw?: string;
  /** Codex ended its turn normally. */
  isFinished?: boolean;
  /** Codex went on from a turn that was cut off, so this commit takes the place of that turn's. */
  continues?: boolean;
  /** The run has done no harm. A task that keeps or drops its runs drops any other. */
  mayBeKept?: boolean;
  /** What the second check found, if there was one. `isOwn` blames this run for it. */
  unearned?: (Unearned & { isOwn: boolean }) | null;
}

export interface Committed {
  /** This run's own change. */
  change: Change | null;
  pending: Pending | null;
  /** The remarks on this run's own change. */
  notes: string[];
  /** The files that still hold conflict markers. */
  unresolved: string[];
}

/** Commits what Codex has changed. */
export async function commitWork(branch: Branch, work: Work): Promise<Committed> {
  let span = await branch.span();
  if (span === undefined) return { change: null, pending: null, notes: [], unresolved: [] };
  await takeOverLinked(branch);
  let isOwnGitBehind = false;
  if (branch.record?.worktree === "open" && (await hasIndex(branch.git, branch.place, branch.record))) {
    const hadConflicts = Boolean(branch.record.conflicts?.length);
    span = await commitFiles(branch, enter(branch), span, work);
    if (hadConflicts) span = await withoutDropped(branch, span);
    isOwnGitBehind = branch.record.location !== undefined;
  }
  const { startTree, merging, leftOut, conflicts = [] } = branch.record ?? {};
  const [own, pending] = await Promise.all([
    startTree === undefined || merging ? [] : changedFiles(branch.git, startTree, span.tip),
    measurePending(branch, span),
    isOwnGitBehind && showToOwnGit(branch),
  ]);
  const waiting = waitingFolder(branch.place.path).cwd;
  const notable = await withoutGrownTests(branch.git, startTree ?? span.base, span.tip, own);
  const notes = [...notesOn(notable, listLeftOut(leftOut)), ...(existsSync(waiting) ? [`kept in ${waiting}`] : [])];
  return { change: sizeOf(own, span.tip), pending, notes: [...notes, ...branch.notes], unresolved: conflicts };
}

export async function measurePending({ git, record }: Branch, span: Span | undefined): Promise<Pending | null> {
  if (span === undefined || span.tip === span.base) return null;
  const files = await changedFiles(git, span.base, span.tip);
  const size = sizeOf(files, span.tip);
  const unearned = unearnedWarning(stillEdited(record?.unearned?.paths, files));
  const scripts = unearned.length > 0 ? [] : stillEdited(record?.editedScripts, files);
  const notable = await withoutGrownTests(git, span.base, span.tip, files);
  const notes = notesOn(notable, listLeftOut(record?.leftOut), record?.conflicts);
  if (scripts.length > 0) notes.push(`edits the check's ${someOf(scripts)}`);
  const warnings = [...unearned, ...leftOutWarnings(record?.leftOut)];
  return (
    size && {
      ...size,
      notes: record?.unfinished ? ["unfinished", ...notes] : notes,
      ...(warnings.length > 0 && { warnings }),
    }
  );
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
    const dropped = record?.worktree === "open" && branch.record?.attempt;
    if (dropped) branch.notes.push(`the unchecked work of a run that was cut short is kept under ${dropped.ref}`);
    return;
  }
  // Earlier releases left ignored files in the worktree, which have yet to be found.
  if (record?.worktree === "committed" && record.location) return;
  // The state root came here without its repository, and only the commit that these files started from tells what is new.
  const hasStart = !record || (span?.tip === record.tip && (await branch.git.findCommit(record.merging ?? span!.tip)));
  if (!span || !hasStart || record?.displaced) {
    const aside = newArchivePath(place.path);
    renameSync(place.path, aside);
    branch.notes.push(`Git had lost the earlier worktree, whose files are kept in ${aside}`);
    return;
  }
  rmSync(indexOf(place), { force: true });
  const files = enter(branch);
  await files.onFiles(["read-tree", span.tip]);
  await commitFiles(branch, files, span, work);
  rmSync(indexOf(place), { force: true });
}

async function commitFiles(branch: Branch, files: Git, span: Span, work: Work): Promise<Span> {
  const { git, place } = branch;
  const { reply = "", flaw, isFinished, continues, mayBeKept, unearned } = work;
  const isDropped = branch.record?.worktree === "open" && branch.record.isOnTrial && !mayBeKept;
  await restoreDisplaced(branch);
  const found = await stageChange(branch, files);
  const { leftOut, inWorktree } = found;
  const tree = await withBranchMoves(branch, files, span, found.tree);
  const { merging, conflicts = [], tree: treeBefore, unfinished } = branch.record ?? {};
  // Files that turn up between runs stay where they are, which tells `accept` that the check may have seen them.
  const setsAside = branch.record?.worktree === "open" && Object.keys(leftOut).length > 0;
  if (setsAside) await setAside(branch, files, found);
  const hasLostPackages = Object.entries(branch.record?.fromSetup ?? {}).some(
    ([path, stamp]) => path.endsWith("/") && stamp !== "cache" && !statsOf(files, path),
  );
  const aboutFiles = { ...(!setsAside && { leftOut, inWorktree }), ...(hasLostPackages && { setup: undefined }) };
  if (isDropped) {
    branch.write(aboutFiles);
    await dropWork(branch, files, span, { tree, message: commitMessage(place.taskId, reply, flaw), reply });
    return span;
  }
  const unresolved = await withMarkers(git, tree, conflicts);
  const staged = {
    worktree: "committed",
    ...(branch.record?.worktree === "open" && { attempt: undefined }),
    tree,
    ...aboutFiles,
    conflicts: unresolved,
    ...(isFinished && { unfinished: undefined }),
    ...(unearned !== undefined && {
      unearned: unearned ? { commands: unearned.commands, paths: unearned.paths, undo: unearned.undo } : undefined,
    }),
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
  const message = withWarnings(
    commitMessage(place.taskId, reply, unresolved.length > 0 ? "unresolved conflicts" : flaw),
    unearnedWarning(unearned?.isOwn ? unearned.paths : []).map(describeWarning),
  );
  const parents = replaced?.parents ?? (merging ? [span.tip, merging] : [span.tip]);
  const moved = { base: merging ?? span.base, tip: await branch.commit({ tree, parents, message }) };
  await branch.moveTo(
    { ...moved, parents },
    {
      ...staged,
      merging: undefined,
      ...(flaw === "unfinished" && { unfinished: { commit: moved.tip, parents } }),
      ...(parents[0] === span.base && { message }),
    },
  );
  return moved;
}

/** Brings into the files what a person has committed on the branch, which their next commit would otherwise undo. */
async function withBranchMoves(branch: Branch, files: Git, span: Span, staged: string): Promise<string> {
  const { isWorktreeBehind, tree: from, merging, conflicts = [] } = branch.record ?? {};
  if (!isWorktreeBehind || from === undefined || merging) return staged;
  const merge = await branch.layEdits({ from, to: staged }, span.tip);
  const tree = await withEveryConflictMarked(branch.git, merge);
  // The conflicts are on record before their markers are in the files, so a kill cannot hide them.
  branch.write({ conflicts: [...new Set([...conflicts, ...merge.conflicts])] });
  await checkOut(files, tree);
  branch.write({ tree: await branch.git.treeOf(span.tip), isWorktreeBehind: undefined });
  return tree;
}
