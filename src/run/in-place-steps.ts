// The steps that record what Codex changed in the user's own checkout.
import { join } from "node:path";
import { RECORDS } from "../changes/git/branch.ts";
import { sizeOf } from "../changes/git/commits.ts";
import { changesSinceSnapshot, dropSnapshot, takeSnapshot } from "../changes/git/snapshot.ts";
import { isInRepository } from "../system/paths.ts";
import { describeChange, notesOn } from "../task/change.ts";
import { addNotes, recordFacts } from "./facts.ts";
import type { RunPlan } from "./plan.ts";
import { hasCodexRun, type StepKind } from "./step.ts";

function isMeasured({ worktree, writes, directory }: RunPlan): boolean {
  return !worktree && writes && isInRepository(directory);
}

function storeOf({ root, task }: RunPlan): string {
  return join(root, RECORDS, `${task.id}.snapshot`);
}

export const SNAPSHOT: StepKind = {
  wanted: isMeasured,
  perform: ({ plan, env }) => takeSnapshot(plan.directory, storeOf(plan), env),
};

export const MEASURE: StepKind = {
  wanted: isMeasured,
  runsIf: hasCodexRun,
  alsoAfterStop: true,
  async perform({ plan, env, say }) {
    const files = await changesSinceSnapshot(storeOf(plan), env);
    if (!files) return;
    const change = sizeOf(files, null);
    recordFacts(plan.stem, { change });
    addNotes(plan.stem, notesOn(files));
    say(describeChange(change));
    dropSnapshot(storeOf(plan));
  },
};
