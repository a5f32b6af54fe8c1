// The step that undoes Codex's edits to protected paths, before any check or measurement can see them.
import { differences, withoutDifferences } from "../changes/git/differences.ts";
import { protectedPathspecs } from "../changes/git/protected.ts";
import { stageChange } from "../changes/git/staging.ts";
import { checkOut, enter } from "../changes/git/worktree.ts";
import { someOf } from "../task/change.ts";
import { commitMessage } from "../task/commit-message.ts";
import { protectedGlobs, protectsMetric } from "../task/protect.ts";
import { addNotes, recordFacts } from "./facts.ts";
import { hasCodexRun, type StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

export const PROTECT: StepKind = {
  wanted: ({ task: { spec }, worktree }) =>
    worktree !== undefined && (protectedGlobs(spec).length > 0 || protectsMetric(spec)),
  // The work of a turn that failed or was stopped may be committed too.
  runsIf: hasCodexRun,
  alsoAfterStop: true,
  async perform(context) {
    const { plan, task } = context;
    const branch = branchIn(context);
    const { git, place } = branch;
    const { startTree, tip, worktree } = branch.record!;
    if (worktree !== "open") return;
    const pathspecs = await protectedPathspecs(git, startTree!, place.repository.subdirectory, task.spec);
    if (pathspecs.length === 0) return;
    const files = enter(branch);
    const { tree } = await stageChange(branch, files);
    const edits = await differences(git, startTree!, tree, pathspecs);
    if (edits.length === 0) return;
    const undone = someOf(edits.map(({ path }) => path));
    // The ref and the note come first, so a kill at any line leaves the edits kept and named.
    const message = commitMessage(task.id, "Keep a run's work with its edits to protected paths");
    const ref = await branch.keepUnder("dropped", await branch.commit({ tree, parents: [tip!], message }));
    const note = `its edits to the protected ${undone} were undone, and are kept under ${ref}`;
    recordFacts(plan.stem, { undone });
    addNotes(plan.stem, [note]);
    await checkOut(files, await withoutDifferences(git, tree, edits));
  },
};
