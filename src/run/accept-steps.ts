// The steps that put a merged tree into a task's worktree for `accept` to check, and take it out again.
import { disownCheckOutput, fill, prepareForCheck } from "../changes/git/prepare.ts";
import { showToOwnGit } from "../changes/git/worktree.ts";
import type { StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

/** A kill from here on leaves the worktree marked as unusable, to be made again from the branch. */
export const MERGE: StepKind = {
  wanted: () => true,
  async perform(context) {
    const branch = branchIn(context);
    await fill(branch, context.plan.worktree!, context.plan.merged!.tree);
    await prepareForCheck(branch);
    await showToOwnGit(branch);
  },
};

export const RESTORE: StepKind = {
  wanted: () => true,
  runsIf: ({ logs }) => logs.steps.get("merge")?.exitCode === 0,
  async perform(context) {
    const { worktree, merged } = context.plan;
    const branch = branchIn(context);
    const own = await branch.git.treeOf(merged!.tip);
    await fill(branch, worktree!, own);
    await showToOwnGit(branch);
    await disownCheckOutput(branch);
    branch.write({ worktree: "committed", tree: own, merging: undefined });
  },
};
