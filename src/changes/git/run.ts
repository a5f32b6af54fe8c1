// What happens to a task's worktree and branch around one run. Each function is safe to repeat after a kill.
import { existsSync, renameSync, rmSync } from "node:fs";
import { Refusal } from "../../base/errors.ts";
import { randomWord } from "../../system/ids.ts";
import { type Change, commitMessage, notesOn, type Pending } from "../../task/change.ts";
import type { Git } from "./git.ts";
import {
  addWorktree,
  checkOut,
  enter,
  entryOf,
  prepareDirectory,
  removeWorktree,
  setupKey,
  type WorktreePlan,
} from "./worktree.ts";
import { type Branch, recordStem } from "./branch.ts";
import { changedFiles, hasReached, mergeOnto, PUSHED_REFS, sizeOf, type Span, withMarkers } from "./commits.ts";
import { listLeftOut } from "./left-out.ts";
import { findLeftovers, stage } from "./staging.ts";
import { pathsIn, statsOf } from "./tree-files.ts";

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

/** Makes a new worktree. For set-up it holds only the user's own commits, and otherwise `catchUp` fills it. */
export async function create(branch: Branch, plan: WorktreePlan): Promise<void> {
  await rescue(branch);
  await addWorktree(branch, plan.setup?.commit ?? plan.base);
  if (plan.setup) {
    await checkOut(enter(branch), plan.setup.commit);
    prepareDirectory(plan);
  }
  branch.write({ worktree: "set-up" });
}

/** Follows a set-up that succeeded. Lays the pending change on the base, and gives the files that conflict. */
export async function catchUp(branch: Branch, plan: WorktreePlan): Promise<{ span: Span; conflicts: string[] }> {
  const { git } = branch;
  const { base } = plan;
  await rescue(branch);
  const before = (await branch.span()) ?? { base, tip: base };
  const merge = before.tip === before.base ? undefined : await mergeOnto(git, before, base);
  const isPending = merge !== undefined && !(await hasReached(git, before, base, merge));
  // The base may be a branch that the user only made to try the change.
  if (merge && !isPending) await branch.keepUnder("merged", before.tip);
  const tree = isPending ? merge.tree : await git.treeOf(base);
  const merging = isPending && merge.conflicts.length > 0 ? base : undefined;
  let span = isPending ? before : { base, tip: base };
  if (isPending && !merging && base !== before.base) {
    const message = `Merge the base into ${plan.branch}`;
    span = { base, tip: await branch.commit({ tree, parents: [before.tip, base], message }) };
  }
  const earlier = isPending ? await withMarkers(git, tree, branch.record?.conflicts) : [];
  await fill(branch, plan, tree);
  const conflicts = [...new Set([...(merging ? merge!.conflicts : []), ...earlier])];
  const opened = { worktree: "open", startTree: tree, tree, merging, conflicts } as const;
  if (isPending && span === before) branch.write(opened);
  else await branch.moveTo(span, { ...opened, ...(!isPending && { unfinished: undefined }) });
  return { span, conflicts };
}

/** Makes the worktree's files those of `tree`. It counts as unusable until the caller says otherwise. */
export async function fill(branch: Branch, plan: WorktreePlan, tree: string): Promise<void> {
  const files = enter(branch);
  const followsSetup = plan.setup !== undefined && branch.record?.worktree === "set-up";
  if (!followsSetup && plan.setup && branch.record?.setup !== setupKey(plan))
    throw new Refusal("its worktree has not been set up");
  branch.write({ worktree: "unusable" });
  await checkOut(files, tree);
  await files.onFiles(["symbolic-ref", "HEAD", branch.ref]);
  prepareDirectory(plan);
  if (followsSetup) branch.write({ setup: setupKey(plan), fromSetup: await findLeftovers(files) });
}

/** Comes before a check, so that `disownCheckOutput` can tell the job's work from the check's. */
export async function stageWork(branch: Branch): Promise<void> {
  branch.write({ leftOut: (await stage(enter(branch), "commit", branch.record)).leftOut });
}

/** A check that `hasPassed` on the job's work may have formatted it, and its green is for those files as they are now. */
export async function disownCheckOutput(branch: Branch, hasPassed = false): Promise<void> {
  const { fromSetup = {}, leftOut = {}, startTree = "HEAD" } = branch.record ?? {};
  const files = enter(branch);
  const found = Object.entries(await findLeftovers(files));
  const staged =
    hasPassed && found.length > 0 && (await files.onFiles(["diff-index", "--cached", "--name-only", "-z", startTree]));
  const jobs = new Set(staged ? pathsIn(staged.output) : []);
  const isTheJobs = (path: string) =>
    Object.hasOwn(leftOut, path) || (jobs.has(path) && statsOf(files, path)?.isFile());
  const own = found.filter(([path, stamp]) => fromSetup[path] !== stamp && !isTheJobs(path));
  branch.write({ fromCheck: Object.fromEntries(own) });
}

/** Commits what the job has changed. */
export async function commitWork(branch: Branch, work: Work): Promise<Committed> {
  let span = await branch.span();
  if (span === undefined) return { change: null, pending: null, notes: [], unresolved: [] };
  if (branch.record?.worktree === "open" && entryOf(branch.place))
    span = await commitFiles(branch, enter(branch), span, work);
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
  if (span && entryOf(place)) {
    await commitFiles(branch, enter(branch), span, work);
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
  const index = `${recordStem(place.root, place)}.index`;
  rmSync(`${index}.lock`, { force: true });
  const files = branch.git.inTree(place.path, place.repository.commonDirectory, { GIT_INDEX_FILE: index });
  await files.onFiles(["read-tree", span.tip]);
  await commitFiles(branch, files, span, work);
  rmSync(index);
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

/** Whether the base, as `branch.place` has it, now holds the branch's commits. If so they are noted as unreviewed. */
export async function noteIfPushed(branch: Branch): Promise<boolean> {
  const span = await branch.span();
  if (!span || span.tip === span.base || !(await branch.git.isAncestor(span.tip, branch.place.base))) return false;
  await branch.git.updateRef(`${PUSHED_REFS}/${span.tip}`, span.tip);
  await branch.moveTo({ base: span.tip, tip: span.tip });
  return true;
}

/** Removes the worktree, the branch and the record. */
export async function cleanUp(branch: Branch): Promise<void> {
  await removeWorktree(branch);
  await branch.delete();
}
