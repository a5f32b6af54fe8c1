import { Refusal } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import type { Branch } from "./git/branch.ts";
import { changedFiles, mergeOnto, sizeOf, type Span, withMarkers } from "./git/commits.ts";
import { settleEarlierLanding } from "./git/half-landed.ts";
import { checkedOutBranch, land, requireNothingInTheWay } from "./git/land.ts";
import { holdsLeftOut } from "./git/left-out.ts";
import { create, disownCheckOutput, fill, rescue } from "./git/run.ts";
import { isTrue } from "./git/git.ts";
import { planWorktree, removeWorktree, type WorktreePlan } from "./git/worktree.ts";
import { type Change, someOf } from "../task/change.ts";
import { withoutFailure } from "../task/inbox.ts";
import { afterAccept } from "../task/review.ts";
import { hasCheck, isEnded, isItem, type Task, withStatus } from "../task/task.ts";
import { environmentOf, hostEnvironmentOf } from "../sandbox/environment.ts";
import { runCheck, runKeepingEnd } from "../run/check.ts";
import { branchOf, exclusively, forget, nothingPending, placeRequest, type Reviewing } from "./review.ts";

const LINES_SHOWN = 15;

export interface Accepting extends Reviewing {
  verifies: boolean;
  signal: AbortSignal;
  /** Says what slow thing comes next, or where something was put. */
  announce(what: string): void;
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
  if (!known.status.checkout && !known.status.run) throw nothingPending(known);
  return exclusively(context, id, async (task) => {
    let branch = await branchOf(context, task, "HEAD");
    if (await settleEarlierLanding(branch)) branch = await branchOf(context, task, "HEAD");
    const { git, place } = branch;
    const head = place.base;
    const name = await checkedOutBranch(git);
    await rescue(branch);
    const span = await branch.span();
    const isEmpty = span === undefined || span.tip === span.base;
    if (isEmpty && !task.status.pending) throw nothingPending(task);
    const tree = isEmpty ? head : await mergeCleanly(context, task, branch, span, name);
    const files = await changedFiles(git, head, tree);
    let commit: string | null = null;
    let wasChecked = false;
    if (span && files.length > 0) {
      await requireNothingInTheWay(git, head, tree);
      const { pending } = task.status;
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
  const unproven = (task: Task) =>
    withStatus(task, { pending: task.status.pending && { ...task.status.pending, check: undefined } });
  context.store.update((draft) => draft.change(id, unproven));
  await removeWorktree(branch);
  for (const note of branch.notes.splice(0)) context.announce(note);
}

async function mergeCleanly(context: Accepting, task: Task, branch: Branch, span: Span, name: string) {
  const { tree, conflicts } = await mergeOnto(branch.git, span, branch.place.base);
  if (conflicts.length > 0) {
    const byHand = `git merge --squash ${shellWord(branch.place.branch)}`;
    throw new Refusal(
      `it conflicts with ${name} in ${someOf(conflicts)}. Have the job resolve that: ${runAgain(context, task)}. Or merge it yourself: ${byHand}`,
    );
  }
  const unresolved = await withMarkers(branch.git, tree, branch.record?.conflicts);
  if (unresolved.length === 0) return tree;
  throw new Refusal(
    `it has conflict markers in ${someOf(unresolved)}. Remove them in ${branch.place.path}, or have the job do it: ${runAgain(context, task)}`,
  );
}

function runAgain(context: Accepting, task: Task): string {
  const { id, spec } = task;
  if (isItem(task)) return `${context.command(`workflow retry ${id}`)} && ${context.command("workflow work")}`;
  const isStopped = task.status.phase === "cancelled" || (isEnded(task) && spec.trigger.kind !== "once");
  return context.command(`${isStopped ? "resume" : "run-now"} ${id}`);
}

async function firstRedCheck(context: Accepting, task: Task, plan: WorktreePlan) {
  for (const command of [task.spec.verify, task.spec.until].filter((given) => given !== undefined)) {
    const ended = await runCheck(task, command, plan, context);
    if (ended.exitCode !== 0) return ended;
  }
  return undefined;
}

function runSetup(context: Accepting, task: Task, directory: string) {
  const { host, job } = environmentOf(task, context.store, context.config);
  return runKeepingEnd(task, ["/bin/sh", "-c", task.spec.setup!], directory, { ...host, ...job }, context);
}

/** Checks the merged tree in the task's worktree. A kill leaves that marked unusable, to be rebuilt from the branch. */
async function requireGreen(context: Accepting, task: Task, branch: Branch, span: Span, tree: string): Promise<void> {
  const plan = await planWorktree(
    placeRequest(task, context.store.root, hostEnvironmentOf(task, context)),
    branch.place.base,
  );
  const refuse = (what: string, { exitCode, problem, output }: Awaited<ReturnType<typeof runCheck>>) => {
    const ending = problem ?? `exited with status ${exitCode}`;
    const end = output.trimEnd().split("\n").slice(-LINES_SHOWN).join("\n  ");
    const anyway = context.command(`accept ${task.id} --no-verify`);
    return new Refusal(
      `${what} ${ending}. Have the job fix it: ${runAgain(context, task)}. Or land it as it is: ${anyway}\n  ${end}`.trim(),
    );
  };
  const needsSetup = plan.isNew && plan.setup !== undefined;
  context.announce(`running ${needsSetup ? "--setup and " : ""}the check on the merged tree`);
  if (plan.isNew) await create(branch, plan);
  const setup = needsSetup ? await runSetup(context, task, plan.directory) : undefined;
  if (setup && setup.exitCode !== 0) {
    await removeWorktree(branch);
    throw refuse("--setup", setup);
  }
  await fill(branch, plan, tree);
  const red = await firstRedCheck(context, task, plan);
  const own = await branch.git.treeOf(span.tip);
  await fill(branch, plan, own);
  await disownCheckOutput(branch);
  branch.write({ worktree: "committed", tree: own, merging: undefined });
  if (red) throw refuse("on the merged tree, the check", red);
}
