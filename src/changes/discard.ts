import { existsSync, renameSync } from "node:fs";
import { spendReserve } from "../store/reserve.ts";
import { isDirectory } from "../system/files.ts";
import { isInRepository } from "../system/paths.ts";
import { afterDiscard } from "../task/review.ts";
import type { Task } from "../task/task.ts";
import { type Branch, MissingCommits } from "./git/branch.ts";
import { rescue } from "./git/commit-work.ts";
import { settleEarlierLanding } from "./git/half-landed.ts";
import { recordStem } from "./git/record.ts";
import { branchOf, exclusively, forget, nothingPending, type Reviewing, withoutChange } from "./review.ts";

/** Where the change is kept: under a ref, or as a file when the repository cannot take it. */
export interface Discarded {
  ref?: string;
  patch?: string;
  notes?: string[];
}

export async function discardChange(context: Reviewing, id: string, reason = ""): Promise<Discarded> {
  const { store } = context;
  const known = store.require(id);
  if (!known.status.change?.worktree && !known.status.run) throw nothingPending(known);
  const withReason = (task: Task, at: number) => afterDiscard(task, reason, at);
  return exclusively(context, id, async (task) => {
    if (!isDirectory(task.spec.cwd) || !isInRepository(task.spec.cwd)) {
      const patch = keepPatch(store.root, task);
      store.update((draft) => draft.change(id, (current) => withReason(withoutChange(current), draft.now)));
      return { patch };
    }
    const branch = await branchOf(context, task);
    await settleEarlierLanding(branch);
    const tip = await tipToKeep(task, branch, store.maySpendReserve);
    if (!tip && !task.status.change?.pending) throw nothingPending(task);
    const kept = tip ? { ref: await branch.keepUnder("discarded", tip) } : { patch: keepPatch(store.root, task) };
    branch.write({ attempt: undefined });
    await forget(context, task, branch, withReason);
    return { ...kept, notes: branch.notes };
  });
}

async function tipToKeep({ status }: Task, branch: Branch, isDiskFull: boolean): Promise<string | undefined> {
  const pending = status.change?.pending;
  let isUnkept = false;
  try {
    await rescue(branch).catch((error: unknown) => {
      if (!isDiskFull) throw error;
      branch.notes.push("the disk is too full to keep the files that Codex had left uncommitted");
      isUnkept = true;
      spendReserve(branch.place.root);
    });
    const span = await branch.span();
    if (span && (span.tip !== span.base || isUnkept)) return span.tip;
  } catch (error) {
    if (!(error instanceof MissingCommits)) throw error;
  }
  // An earlier discard may have been killed after it removed the branch.
  return pending?.commit ? branch.git.findCommit(pending.commit) : undefined;
}

function keepPatch(root: string, { status }: Task): string | undefined {
  const stem = recordStem(root, status.change!.worktree!);
  if (existsSync(`${stem}.patch`)) renameSync(`${stem}.patch`, `${stem}.discarded.patch`);
  return existsSync(`${stem}.discarded.patch`) ? `${stem}.discarded.patch` : undefined;
}
