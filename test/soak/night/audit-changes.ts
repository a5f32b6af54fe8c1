// What became of the work in the user's repository, according to Git.
import { filesOf, type Round } from "./scripts.ts";
import type { Reviewer } from "./reviewer.ts";

/** By now every change that was not discarded has been accepted. */
export async function auditChanges({ checkout, rounds }: Reviewer): Promise<string[]> {
  const landed = await checkout.filesUnder("refs/heads/main");
  const kept = await checkout.filesUnder("refs/codex-loop/discarded");
  const dropped = await checkout.filesUnder("refs/codex-loop/dropped");
  const isInItsPlace = (round: Round, file: string) =>
    round.isDropped ? dropped.has(file) : landed.has(file) || (round.mayBeDiscarded && kept.has(file));
  const problems = rounds
    .filter((round) => !filesOf(round).every((file) => isInItsPlace(round, file)))
    .map(({ name, taskId }) => `lost change: ${name} of ${taskId} is neither accepted nor kept under a ref`);
  for (const round of rounds.filter(({ isDropped }) => isDropped))
    if (filesOf(round).some((file) => landed.has(file)))
      problems.push(`dropped work returned: ${round.name} has landed`);
  const amiss = await checkout.halfMerged();
  if (amiss) problems.push(`half-merged: in the end ${checkout.path} has ${amiss}`);
  const empty = await checkout.emptyCommits();
  if (empty > 0) problems.push(`doubled change: ${checkout.path} has ${empty} commits that change nothing`);
  return problems;
}
