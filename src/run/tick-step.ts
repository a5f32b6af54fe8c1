// The step that ticks a plan's item in the worktree, so that the tick is part of the item's commit.
import { relative } from "node:path";
import { isWithin } from "../base/paths.ts";
import { changedFiles } from "../changes/git/commits.ts";
import { stageChange } from "../changes/git/staging.ts";
import { ticked } from "../changes/git/ticks.ts";
import { fileIn, withFiles } from "../changes/git/trees.ts";
import { checkOut, enter } from "../changes/git/worktree.ts";
import { realPath } from "../system/paths.ts";
import { addNotes } from "./facts.ts";
import type { StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

/** The plan is the runner's, so whatever Codex did to it is undone. A run that changed nothing else earns no tick. */
export const TICK: StepKind = {
  wanted: ({ task: { spec }, worktree }) =>
    spec.plan !== undefined && worktree !== undefined && isWithin(realPath(spec.plan), worktree.repository.top),
  async perform(context) {
    const { plan, task } = context;
    const branch = branchIn(context);
    const { git, place, record } = branch;
    const path = relative(place.repository.top, realPath(task.spec.plan!));
    const files = enter(branch);
    const [{ tree }, original] = await Promise.all([stageChange(branch, files), fileIn(git, record!.startTree!, path)]);
    const changed = await changedFiles(git, record!.startTree!, tree);
    const item = changed.some((file) => file.path !== path) ? task.status.next?.item : undefined;
    const wanted = original && item ? ticked(original, new Set([item.key])) : original;
    const isEdited = changed.some((file) => file.path === path || file.formerPath === path);
    if (wanted === original && !isEdited) return;
    const corrected = await withFiles(git, tree, new Map([[path, wanted]]));
    if (corrected === tree) return;
    await checkOut(files, corrected);
    if (isEdited) addNotes(plan.stem, [`its edits to ${path} were undone`]);
  },
};
