// The steps of a task that keeps or drops each run: how its check stood before, and the work that a later try goes on from.
import { layBack } from "../changes/git/attempt.ts";
import { showToOwnGit } from "../changes/git/worktree.ts";
import { continuesThread } from "../task/prompt.ts";
import { keepsOrDrops } from "../task/repeat.ts";
import { outputSuffix } from "../task/run.ts";
import { describeCheckBefore, runCheck } from "./check-steps.ts";
import { addNotes, recordFacts } from "./facts.ts";
import { endOf } from "./logs.ts";
import { addToPrompt } from "./run-plan.ts";
import type { StepContext, StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

/** Finds out how `--verify` stands on the kept files, since a check that was red before is no reason to drop a run. */
export const GUARD: StepKind = {
  wanted: ({ task }) => keepsOrDrops(task) && task.spec.verify,
  async perform(context) {
    const { plan, task } = context;
    const command = task.spec.verify!;
    const { standing: known, startTree: tree, conflicts = [] } = branchIn(context).record!;
    // Conflict markers can turn any check red, which would excuse whatever the run makes of them.
    if (conflicts.length > 0 && known?.command === command) return recordStanding(context, known.exitCode);
    // Between the slots of a schedule, the world around the files may have changed.
    const isRecent = task.spec.repeat || task.status.next?.repair !== undefined;
    let standing = isRecent && known?.tree === tree && known?.command === command ? known : undefined;
    if (!standing) {
      const exitCode = await runCheck(context, command, "before");
      standing = { tree: tree!, command, exitCode, output: endOf(plan.stem, outputSuffix("guard")) };
      branchIn(context).write({ standing });
    }
    const { exitCode, output } = standing;
    recordStanding(context, exitCode);
    if (!task.spec.bare && !continuesThread(task))
      addToPrompt(plan, describeCheckBefore(task, command, exitCode, output));
  },
};

function recordStanding({ plan, task, logs }: StepContext, exitCode: number): void {
  recordFacts(plan.stem, { guardBefore: exitCode, before: task.spec.until ? logs.facts.before : exitCode });
}

/** Another try, an answer, or a turn that was cut off goes on from the work that was set aside. */
export const LAY_BACK: StepKind = {
  wanted: ({ task }) => keepsOrDrops(task) && continuesThread(task),
  async perform(context) {
    const branch = branchIn(context);
    const problem = await layBack(branch);
    if (!problem) return showToOwnGit(branch);
    const { ref } = branch.record!.attempt!;
    const [why, where] =
      problem === "missing"
        ? ["are not in this clone", ""]
        : ["no longer fit on the base", ` To see them: git show ${await branch.git.findCommit(ref)}`];
    addToPrompt(context.plan, `Your last edits ${why}, so they are not in the files. Make them again.${where}`);
    addNotes(context.plan.stem, [`the last turn's edits (${ref}) ${why}, so Codex was asked to make them again`]);
  },
};
