// How a task's branch keeps up with its base.
import { Branch } from "./branch.ts";
import { rescue } from "./commit-work.ts";
import { hasReached, mergeOnto, withMarkers, type Span } from "./commits.ts";
import { withEveryConflictMarked } from "./conflicts.ts";
import { fill } from "./prepare.ts";
import { CATCH_UP_SUBJECT, holdsDropped, replay } from "./replay.ts";
import { notePushed } from "./unreviewed.ts";
import type { WorktreePlan } from "./worktree.ts";

/** Follows a set-up that succeeded. Lays the pending change on the base, and gives the files that conflict. */
export async function catchUp(
  branch: Branch,
  plan: WorktreePlan,
  { isOnTrial, keepsAttempt }: { isOnTrial: boolean; keepsAttempt: boolean },
): Promise<{ span: Span; conflicts: string[] }> {
  const { git } = branch;
  const { base } = plan;
  await rescue(branch);
  const trial = { isOnTrial: isOnTrial || undefined, attempt: keepsAttempt ? branch.record?.attempt : undefined };
  const before = (await branch.span()) ?? { base, tip: base };
  const merge = before.tip === before.base ? undefined : await mergeOnto(git, before, base);
  if (!merge || (await hasReached(git, before, base, merge))) {
    if (merge) await branch.keepUnder("merged", before.tip);
    const [span, tree] = [{ base, tip: base }, await git.treeOf(base)];
    await fill(branch, plan, tree);
    await branch.moveTo(span, { ...opened(tree, []), ...trial, unfinished: undefined });
    return { span, conflicts: [] };
  }
  const hasConflicts = merge.conflicts.length > 0;
  const tree = hasConflicts ? await withEveryConflictMarked(git, merge) : merge.tree;
  const conflicts = [...new Set([...merge.conflicts, ...(await withMarkers(git, tree, branch.record?.conflicts))])];
  // The branch stays where it is until Codex has resolved the conflicts, so that a base which moves back loses nothing.
  const span = hasConflicts ? before : await layOn(branch, before, tree, conflicts);
  await fill(branch, plan, tree);
  if (span === before) branch.write({ ...opened(tree, conflicts), ...trial, merging: hasConflicts ? base : undefined });
  else await branch.moveTo(span, { ...opened(tree, conflicts), ...trial });
  return { span, conflicts };
}

function opened(tree: string, conflicts: string[]) {
  return {
    worktree: "open",
    startTree: tree,
    tree,
    merging: undefined,
    isWorktreeBehind: undefined,
    conflicts,
  } as const;
}

/** A base that has only grown is merged in, so that a branch which was pushed can be pushed again. */
async function layOn(branch: Branch, span: Span, tree: string, unresolved: string[]): Promise<Span> {
  const { base, branch: name } = branch.place;
  // Markers can name a file that only the earlier commits hold.
  if (unresolved.length === 0 && (await holdsDropped(branch, span, base))) return replay(branch, span, base, tree);
  if (base === span.base) return span;
  const message = `${CATCH_UP_SUBJECT} ${name}`;
  return { base, tip: await branch.commit({ tree, parents: [span.tip, base], message }) };
}

/** Whether the base, as `branch.place` has it, now holds the branch's commits. If so they are noted as unreviewed. */
export async function noteIfPushed(branch: Branch): Promise<boolean> {
  const span = await branch.span();
  if (!span || span.tip === span.base || !(await branch.git.isAncestor(span.tip, branch.place.base))) return false;
  await notePushed(branch.git, span.tip);
  await branch.moveTo({ base: span.tip, tip: span.tip });
  return true;
}
