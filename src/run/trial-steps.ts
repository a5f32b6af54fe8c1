// The steps of a task that keeps or drops each run, and what a run must come to if it is to be kept.
import { layBack } from "../changes/git/attempt.ts";
import { showToOwnGit } from "../changes/git/worktree.ts";
import { continuesThread } from "../task/prompt.ts";
import { keepsOrDrops } from "../task/repeat.ts";
import { outputSuffix } from "../task/run.ts";
import { describeStanding, runCheck } from "./check-steps.ts";
import { recordFacts } from "./facts.ts";
import { endOf } from "./logs.ts";
import { addToPrompt } from "./plan.ts";
import type { StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

/** Finds out how `--verify` stands on the kept files, since a check that was red before is no reason to drop a run. */
export const GUARD: StepKind = {
  wanted: ({ task }) => keepsOrDrops(task) && task.spec.verify,
  async perform(context) {
    const { plan, task, logs } = context;
    const command = task.spec.verify!;
    const { standing: known, startTree: tree } = branchIn(context).record!;
    // Between the slots of a schedule, the world around the files may have changed.
    const isRecent = task.spec.repeat || task.status.next?.repair !== undefined;
    let standing = isRecent && known?.tree === tree && known?.command === command ? known : undefined;
    if (!standing) {
      const exitCode = await runCheck(context, command, "before");
      standing = { tree: tree!, command, exitCode, output: endOf(plan.stem, outputSuffix("guard")) };
      branchIn(context).write({ standing });
    }
    const { exitCode, output } = standing;
    recordFacts(plan.stem, { guardBefore: exitCode, before: task.spec.until ? logs.facts.before : exitCode });
    if (!task.spec.bare && !continuesThread(task)) addToPrompt(plan, describeStanding(task, command, exitCode, output));
  },
};

/** Another try, or an answer, goes on from the work that was set aside. */
export const LAY_BACK: StepKind = {
  wanted: ({ task }) => keepsOrDrops(task) && continuesThread(task),
  async perform(context) {
    const branch = branchIn(context);
    if (await layBack(branch)) return showToOwnGit(branch);
    const section = `The base has moved, and your last edits no longer fit, so they are not in the files. To see them: git show ${await branch.git.findCommit(branch.record!.attempt!.ref)}`;
    addToPrompt(context.plan, section);
  },
};
