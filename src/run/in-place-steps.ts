// The work of the steps that measure a change made in the user's own checkout. A fault here fails no run.
import { join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { RECORDS } from "../changes/git/branch.ts";
import { sizeOf } from "../changes/git/commits.ts";
import { changesSinceSnapshot, dropSnapshot, takeSnapshot } from "../changes/git/snapshot.ts";
import { describeChange, notesOn } from "../task/change.ts";
import { type Job, readFacts, recordFacts, type StepContext } from "./job.ts";

function storeOf({ root, task }: Job): string {
  return join(root, RECORDS, `${task.id}.snapshot`);
}

export async function snapshot({ job, env, say }: StepContext): Promise<void> {
  try {
    await takeSnapshot(job.directory, storeOf(job), env);
  } catch (error) {
    dropSnapshot(storeOf(job));
    say(`its change will not be measured: ${errorMessage(error)}`);
  }
}

/** Only the first call measures. */
async function recordChange({ job, env, say }: StepContext): Promise<void> {
  try {
    const files = await changesSinceSnapshot(storeOf(job), env);
    if (files) recordFacts(job.stem, { change: sizeOf(files, null), notes: notesOn(files) });
  } catch (error) {
    say(`its change could not be measured: ${errorMessage(error)}`);
  }
  dropSnapshot(storeOf(job));
}

export async function measure(context: StepContext): Promise<void> {
  await recordChange(context);
  const { change } = readFacts(context.job.stem);
  if (change !== undefined) context.say(describeChange(change));
}

export async function aroundCheck(context: StepContext, when: "before" | "after", check: () => Promise<number>) {
  // The step's output is the check's, and goes into the next prompt.
  const quietly = { ...context, say: () => {} };
  const { spec, status } = context.job.task;
  if (when === "after") await recordChange(quietly);
  const exitCode = await check();
  const endsRun = exitCode === 0 && spec.until !== undefined && !status.answer;
  if (when === "before" && endsRun) dropSnapshot(storeOf(context.job));
  else if (when === "before") await snapshot(quietly);
  return exitCode;
}
