// The steps that put a merged tree into a task's worktree for `accept` to check, and take it out again.
import { disownCheckOutput, prepareForCheck } from "../changes/git/check-files.ts";
import { fill } from "../changes/git/prepare.ts";
import { showToOwnGit } from "../changes/git/worktree.ts";
import { runCheck } from "./check-steps.ts";
import type { StepContext, StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

/** A kill from here on leaves the worktree marked as unusable, to be made again from the branch. */
export const MERGE: StepKind = {
  wanted: () => true,
  perform: (context) => fillForCheck(context, context.plan.merged!.tree),
};

/** The project's own check guards only against harm, so a red merge may land on a base that is red without it. */
export const CHECK_BASE: StepKind = {
  wanted({ task: { spec, status } }) {
    const check = status.change?.pending?.check;
    const hasTurnedRed = check?.before === 0 && Boolean(check.after);
    return spec.isProjectCheck && !hasTurnedRed && spec.verify;
  },
  runsIf: ({ logs }) => Boolean(logs.steps.get("verify")?.exitCode),
  async perform(context) {
    await fillForCheck(context, await branchIn(context).git.treeOf(context.plan.worktree!.base));
    const exitCode = await runCheck(context, context.task.spec.verify!, "before");
    if (exitCode !== 0) await fillForCheck(context, context.plan.merged!.tree);
    return exitCode;
  },
  judge: ({ exitCode }, { result }) =>
    exitCode === 0 ? result : { cause: "succeeded", notes: ["the check is red with and without this change"] },
};

async function fillForCheck(context: StepContext, tree: string): Promise<void> {
  const branch = branchIn(context);
  await fill(branch, context.plan.worktree!, tree);
  await prepareForCheck(branch);
  await showToOwnGit(branch);
}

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
