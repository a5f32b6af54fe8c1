// The steps that put a merged tree into a task's worktree for `accept` to check, and take it out again.
import { disownCheckOutput, fill } from "../changes/git/prepare.ts";
import type { StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

/** A kill from here on leaves the worktree marked as unusable, to be made again from the branch. */
export const MERGE: StepKind = {
  wanted: () => true,
  perform: (context) => fill(branchIn(context), context.plan.worktree!, context.plan.merged!.tree),
};

export const RESTORE: StepKind = {
  wanted: () => true,
  runsIf: ({ logs }) => logs.steps.get("merge")?.exitCode === 0,
  async perform(context) {
    const { worktree, merged } = context.plan;
    const branch = branchIn(context);
    const own = await branch.git.treeOf(merged!.tip);
    await fill(branch, worktree!, own);
    await disownCheckOutput(branch);
    branch.write({ worktree: "committed", tree: own, merging: undefined });
  },
};
