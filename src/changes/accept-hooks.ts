// What `accept` makes of the user's hooks. Their refusal stands, and their edits must be seen before they land.
import { commitMessage, someOf } from "../task/change.ts";
import type { Task } from "../task/task.ts";
import type { Checking } from "./accept-check.ts";
import { refusalQuoting } from "./git/as-user.ts";
import type { Branch } from "./git/branch.ts";
import { changedFiles, type Span } from "./git/commits.ts";
import { type Committing, type Proposal, runHooksAside, runHooksInCheckout } from "./git/hooks.ts";
import { HOOK_EDITS, requireRoomFor } from "./git/land.ts";
import type { Target } from "./git/target.ts";
import { removeWorktree } from "./git/worktree.ts";
import { refresh } from "./review.ts";

/** Gives the commit to make, with the message as the hooks have left it. */
export async function passHooks(
  context: Checking,
  task: Task,
  committing: Committing,
  { span, target, proposal }: { span: Span; target: Target; proposal: Proposal },
): Promise<Proposal> {
  const { branch, git } = committing;
  await requireRoomFor(git, target, proposal.tree);
  context.announce("running your Git hooks");
  const runHooks = target.kind === "checked out" ? runHooksInCheckout : runHooksAside;
  const { tree, message, refusal } = await runHooks(committing, proposal);
  if (tree === proposal.tree && !refusal) return { ...proposal, message };

  const rewritten = someOf((await changedFiles(git, proposal.tree, tree)).map(({ path }) => path));
  const isAdded = rewritten !== "" && (await addToChange(branch, span, proposal, tree));
  if (isAdded) await refresh(context, task, branch);
  const causes = [refusal && `your ${refusal.hook} hook refused it`, rewritten && `your hooks rewrote ${rewritten}`];
  const next = isAdded
    ? ` Their edits are now part of the change. See ${context.command(`diff ${task.id}`)}, then accept again.`
    : "";
  const anyway = context.command(`accept ${task.id} --no-verify`);
  throw refusalQuoting(
    `${causes.filter(Boolean).join(", and ")}.${next} To land it without hooks or check: ${anyway}`,
    refusal?.said ?? "",
  );
}

/** Commits the hooks' edits on the task's branch. Says whether they fit there. */
async function addToChange(branch: Branch, span: Span, proposal: Proposal, rewritten: string): Promise<boolean> {
  const message = commitMessage(branch.place.taskId, HOOK_EDITS);
  const { tree, conflicts } = await branch.layEdits({ from: proposal.tree, to: rewritten }, span.tip);
  if (conflicts.length > 0) return false;
  // The worktree's files lack the edits, and its next commit would take them back.
  await removeWorktree(branch);
  await branch.moveTo({ base: span.base, tip: await branch.commit({ tree, parents: [span.tip], message }) });
  return true;
}
