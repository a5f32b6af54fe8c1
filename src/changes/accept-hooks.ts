// What `accept` makes of the user's hooks. Their refusal stands, and their edits must be seen before they land.
import { someOf } from "../task/change.ts";
import { commitMessage } from "../task/commit-message.ts";
import type { Task } from "../task/task.ts";
import type { Checking } from "./accept-check.ts";
import type { LandingPlan } from "./accept-plan.ts";
import { refusalQuoting } from "./git/as-user.ts";
import type { Branch } from "./git/branch.ts";
import { changedFiles, type Span } from "./git/commits.ts";
import { type Committing, type HookVerdict, type Proposal, runHooksAside, runHooksInCheckout } from "./git/hooks.ts";
import { requireRoomFor } from "./git/land.ts";
import { HOOK_EDITS } from "./git/landing-commits.ts";
import { removeWorktree } from "./git/worktree.ts";
import { refresh } from "./review.ts";

/**
 * Gives the commits to make, with their messages as the hooks have left them. The hooks see each commit's files beside
 * the same parent, and the last first, since only its rewrites can join the change.
 */
export async function passHooks(context: Checking, task: Task, committing: Committing, plan: LandingPlan) {
  const { target, commits } = plan;
  context.announce("running your Git hooks");
  const runHooks = async (proposal: Proposal) => {
    await requireRoomFor(committing.git, target, proposal.tree);
    return (target.kind === "checked out" ? runHooksInCheckout : runHooksAside)(committing, proposal);
  };
  const last = { ...commits.at(-1)!, parent: target.commit };
  const verdict = await runHooks(last);
  if (verdict.tree !== last.tree || verdict.refusal)
    throw await refusalOf(context, task, committing, plan, last, verdict);
  const passed: LandingPlan["commits"] = [];
  for (const [index, commit] of commits.slice(0, -1).entries()) {
    const { message, refusal } = await runHooks({ ...commit, parent: target.commit });
    if (refusal)
      throw refusalQuoting(
        `your ${refusal.hook} hook refused its commit ${index + 1}, but passes the whole. To land it as one commit: ${context.command(`accept ${task.id} --squash`)}`,
        refusal.said,
      );
    passed.push({ ...commit, message });
  }
  return [...passed, { ...last, message: verdict.message }];
}

async function refusalOf(
  context: Checking,
  task: Task,
  { branch, git }: Committing,
  { span, part }: LandingPlan,
  proposal: Proposal,
  { tree, refusal }: HookVerdict,
): Promise<Error> {
  const rewritten = someOf((await changedFiles(git, proposal.tree, tree)).map(({ path }) => path));
  const isAdded = rewritten !== "" && !part && (await addToChange(branch, span, proposal, tree));
  if (isAdded) await refresh(context, task, branch);
  const causes = [refusal && `your ${refusal.hook} hook refused it`, rewritten && `your hooks rewrote ${rewritten}`];
  const next = isAdded
    ? ` Their edits are now part of the change. See ${context.command(`diff ${task.id}`)}, then accept again.`
    : "";
  const anyway = context.command(`accept ${task.id} --no-verify`);
  return refusalQuoting(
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
