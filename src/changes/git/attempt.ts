// Work that is not kept: taking it out of the worktree, and putting it back for another try.
import type { Branch } from "./branch.ts";
import { type Span, withMarkers } from "./commits.ts";
import type { Git } from "./git.ts";
import { giveUpEditsToSetup } from "./kept.ts";
import { checkOut, enter, removeWorktree } from "./worktree.ts";
import { isMovable } from "./why-left-out.ts";

/** `tree` is what the files hold. The ref comes first, so a kill at any line leaves the work kept and off the branch. */
export async function dropWork(
  branch: Branch,
  files: Git,
  span: Span,
  work: { tree: string; message: string; reply: string },
) {
  const { git } = branch;
  const { tree, message, reply } = work;
  const { startTree, merging, conflicts, attempt: earlier, leftOut = {} } = branch.record!;
  const kept = await git.treeOf(span.tip);
  const keep = async () =>
    branch.keepUnder(
      "dropped",
      await branch.commit({ tree, parents: merging ? [span.tip, merging] : [span.tip], message }),
    );
  const isAsBefore = earlier?.to === tree;
  const attempt =
    tree === startTree ? undefined : isAsBefore ? earlier : { ref: await keep(), from: startTree!, to: tree, reply };
  const unresolved = await withMarkers(git, kept, conflicts);
  branch.write({
    worktree: "unusable",
    attempt,
    startTree: kept,
    tree: kept,
    merging: undefined,
    conflicts: unresolved,
  });
  if (Object.values(leftOut).some((reason) => !isMovable(reason))) {
    // Git cannot take back an edit to what set-up installed, so the next run gets a new worktree.
    await removeWorktree(branch);
    giveUpEditsToSetup(branch);
    return;
  }
  await checkOut(files, kept);
  branch.write({ worktree: "committed" });
}

/** Lays the last attempt on the files, as if Codex had just written it. The result says why that could not be done. */
export async function layBack(branch: Branch): Promise<"conflicts" | "missing" | undefined> {
  const { attempt, startTree } = branch.record!;
  if (!attempt) return undefined;
  if (!(await branch.git.hasObjects(attempt.from, attempt.to))) return "missing";
  const onto = async () =>
    branch.layEdits(attempt, await branch.commit({ tree: startTree!, parents: [], message: "Start" }));
  const { tree, conflicts } = attempt.from === startTree ? { tree: attempt.to, conflicts: [] } : await onto();
  if (conflicts.length > 0) return "conflicts";
  await checkOut(enter(branch), tree);
  branch.write({ attempt: { ...attempt, from: startTree!, to: tree } });
  return undefined;
}
