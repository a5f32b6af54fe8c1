// How a task's branch keeps up with its base.
import { Branch } from "./branch.ts";
import { rescue } from "./commit-work.ts";
import { hasReached, mergeOnto, PUSHED_REFS, withMarkers, type Span } from "./commits.ts";
import { fill } from "./prepare.ts";
import type { WorktreePlan } from "./worktree.ts";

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

/** Whether the base, as `branch.place` has it, now holds the branch's commits. If so they are noted as unreviewed. */
export async function noteIfPushed(branch: Branch): Promise<boolean> {
  const span = await branch.span();
  if (!span || span.tip === span.base || !(await branch.git.isAncestor(span.tip, branch.place.base))) return false;
  await branch.git.updateRef(`${PUSHED_REFS}/${span.tip}`, span.tip);
  await branch.moveTo({ base: span.tip, tip: span.tip });
  return true;
}
