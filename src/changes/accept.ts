import { Refusal } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import { type Change, someOf } from "../task/change.ts";
import { hasCheck } from "../task/checks.ts";
import { withoutFailure } from "../task/inbox.ts";
import { describeReason, type Reason } from "../task/reasons/reason.ts";
import { afterAccept } from "../task/review.ts";
import { amend, isEnded, isItem, type Task } from "../task/task.ts";
import { type Branch, readRecord } from "./git/branch.ts";
import { rescue } from "./git/commit-work.ts";
import { changedFiles, mergeOnto, sizeOf, type Span, withMarkers } from "./git/commits.ts";
import { isTrue } from "./git/git.ts";
import { settleEarlierLanding } from "./git/half-landed.ts";
import { checkedOutBranch, land, requireNothingInTheWay } from "./git/land.ts";
import { holdsLeftOut } from "./git/left-out.ts";
import { planWorktree, removeWorktree, type WorktreePlan } from "./git/worktree.ts";
import { branchOf, exclusively, forget, nothingPending, placeRequest, type Reviewing } from "./review.ts";

const LINES_SHOWN = 15;

export interface MergedCheck {
  task: Task;
  worktree: WorktreePlan;
  /** The tree that would land, and the tip of the change that it was made from. */
  merged: { tree: string; tip: string };
  announce: (note: string) => void;
}

export interface FailedCheck {
  reason: Reason;
  output: string;
}

export interface Accepting extends Reviewing {
  verifies: boolean;
  /** Runs the task's set-up and checks. The step engine lies above this folder, so the command passes it in. */
  check(request: MergedCheck): Promise<FailedCheck | undefined>;
  /** Says what slow thing comes next, or where something was put. */
  announce: (what: string) => void;
  /** A command as the user must type it. */
  command(words: string): string;
}

export interface Accepted {
  /** Null when the workspace had it already. */
  change: Change | null;
  branch: string;
  wasChecked: boolean;
  /** The user's config asks for signed commits. */
  lacksSignature: boolean;
}

export async function acceptChange(context: Accepting, id: string): Promise<Accepted> {
  const known = context.store.require(id);
  if (!known.status.change?.worktree && !known.status.run) throw nothingPending(known);
  return exclusively(context, id, async (task) => {
    let branch = await branchOf(context, task, "HEAD");
    if (await settleEarlierLanding(branch)) branch = await branchOf(context, task, "HEAD");
    const { git, place } = branch;
    const head = place.base;
    const name = await checkedOutBranch(git);
    await rescue(branch);
    const span = await branch.span();
    const isEmpty = span === undefined || span.tip === span.base;
    if (isEmpty && !task.status.change?.pending) throw nothingPending(task);
    const tree = isEmpty ? head : await mergeCleanly(context, task, branch, span, name);
    const files = await changedFiles(git, head, tree);
    let commit: string | null = null;
    let wasChecked = false;
    if (span && files.length > 0) {
      await requireNothingInTheWay(git, head, tree);
      const pending = task.status.change?.pending;
      // A green that may owe something to a file which no commit holds is no proof.
      const isWhole = !holdsLeftOut(place.path, branch.record);
      const isProven = isWhole && head === span.base && pending?.commit === span.tip && pending.check?.after === 0;
      wasChecked = context.verifies && hasCheck(task.spec) && !isProven;
      if (wasChecked && !isWhole) await startOver(context, task, branch);
      if (wasChecked) await requireGreen(context, task, branch, span, tree);
      commit = await land(branch, span, head, tree);
    }
    // After a kill here, the next accept finds that the merge changes nothing, and only cleans up.
    await forget(context, task, branch, afterAccept);
    context.store.update((draft) => {
      const { inbox } = draft.state;
      if (inbox?.failed.some(({ taskId }) => taskId === task.id)) draft.setInbox(withoutFailure(inbox, task.id));
    });
    for (const note of branch.notes) context.announce(note);
    const signs = isTrue((await git.config()).get("commit.gpgsign"));
    return { change: sizeOf(files, commit), branch: name, wasChecked, lacksSignature: signs && commit !== null };
  });
}

/** The next check gets a new worktree, and the last one's result no longer counts. */
async function startOver(context: Accepting, { id }: Task, branch: Branch): Promise<void> {
  const unproven = (task: Task) => {
    const pending = task.status.change?.pending;
    return amend(task, { change: { pending: pending && { ...pending, check: undefined } } });
  };
  context.store.update((draft) => draft.change(id, unproven));
  await removeWorktree(branch);
  for (const note of branch.notes.splice(0)) context.announce(note);
}

async function mergeCleanly(context: Accepting, task: Task, branch: Branch, span: Span, name: string) {
  const { tree, conflicts } = await mergeOnto(branch.git, span, branch.place.base);
  if (conflicts.length > 0) {
    const byHand = `git merge --squash ${shellWord(branch.place.branch)}`;
    throw new Refusal(
      `it conflicts with ${name} in ${someOf(conflicts)}. Have Codex resolve that: ${runAgain(context, task)}. Or merge it yourself: ${byHand}`,
    );
  }
  const unresolved = await withMarkers(branch.git, tree, branch.record?.conflicts);
  if (unresolved.length === 0) return tree;
  throw new Refusal(
    `it has conflict markers in ${someOf(unresolved)}. Remove them in ${branch.place.path}, or have Codex do it: ${runAgain(context, task)}`,
  );
}

function runAgain(context: Accepting, task: Task): string {
  const { id, spec } = task;
  if (isItem(task)) return `${context.command(`workflow retry ${id}`)} && ${context.command("workflow work")}`;
  const isStopped = task.status.phase === "cancelled" || (isEnded(task) && spec.trigger.kind !== "once");
  return context.command(`${isStopped ? "resume" : "run-now"} ${id}`);
}

async function requireGreen(context: Accepting, task: Task, branch: Branch, span: Span, tree: string): Promise<void> {
  const request = placeRequest(task, context.store.root, hostEnvironmentOf(task, context));
  const worktree = await planWorktree(request, branch.place.base);
  context.announce(`running ${worktree.isNew && worktree.setup ? "--setup and " : ""}the check on the merged tree`);
  const failed = await context.check({ task, worktree, merged: { tree, tip: span.tip }, announce: context.announce });
  // The steps have written the record through objects of their own.
  branch.record = readRecord(branch.place.root, branch.place);
  if (!failed) return;
  const end = failed.output.trimEnd().split("\n").slice(-LINES_SHOWN).join("\n  ");
  const anyway = context.command(`accept ${task.id} --no-verify`);
  throw new Refusal(
    `on the merged tree, ${describeReason(failed.reason)}. Have Codex fix it: ${runAgain(context, task)}. Or land it as it is: ${anyway}\n  ${end}`.trim(),
  );
}
