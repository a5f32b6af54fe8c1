// Landing a task's change as one commit of the user's. Every refusal leaves their branch and their files as they were.
import { Refusal } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { knownSecrets } from "../sandbox/secrets.ts";
import { type Change, type ChangedFile, someOf } from "../task/change.ts";
import { withoutFailure } from "../task/inbox.ts";
import { afterAccept } from "../task/review.ts";
import type { Task } from "../task/task.ts";
import { describeWarning } from "../task/warnings.ts";
import { type Checking, checkIfUnproven, runAgain } from "./accept-check.ts";
import { passHooks } from "./accept-hooks.ts";
import { requireNotStopped } from "./git/as-user.ts";
import type { Branch } from "./git/branch.ts";
import { rescue } from "./git/commit-work.ts";
import { changedFiles, mergeOnto, sizeOf, type Span, withMarkers } from "./git/commits.ts";
import { Git } from "./git/git.ts";
import { settleEarlierLanding } from "./git/half-landed.ts";
import type { Committing } from "./git/hooks.ts";
import { commitAsUser, land, requireRoomFor, squashedMessage } from "./git/land.ts";
import { openPullRequest, preparePullRequest, push } from "./git/pull-request.ts";
import { shownRange } from "./git/shown.ts";
import { checkedOutTarget, namedTarget, type Target } from "./git/target.ts";
import { removeWorktree } from "./git/worktree.ts";
import { branchOf, exclusively, forget, nothingPending } from "./review.ts";
import { heldSecret } from "./secrets.ts";

export interface AcceptOptions {
  /** Skips the check, the user's hooks and the search for secrets. */
  noVerify?: boolean;
  message?: string;
  branch?: string;
  pr?: boolean;
  /** The commit that the user was shown. A change that has moved on from it is refused. */
  shownTip?: string;
}

export interface Accepting extends Checking, AcceptOptions, Pick<Committing, "signal" | "echo"> {
  /** The environment of the user's shell, which their hooks, signing key and `gh` need. */
  env: NodeJS.ProcessEnv;
}

export interface Accepted {
  /** Null when the branch had it already. */
  change: Change | null;
  branch: string;
  wasChecked: boolean;
  /** The ref that keeps the task's own commits. */
  ref: string | null;
  pullRequest: string | null;
}

export async function acceptChange(context: Accepting, id: string): Promise<Accepted> {
  const known = context.store.require(id);
  if (!known.status.change?.worktree && !known.status.run) throw nothingPending(known);
  return exclusively(context, id, async (task) => {
    let branch = await branchOf(context, task);
    if (await settleEarlierLanding(branch)) branch = await branchOf(context, task);
    try {
      const accepted = await landChange(context, task, branch);
      // After a kill here, the next accept finds that the merge changes nothing, and only cleans up.
      await removeWorktree(branch, { inBackground: true });
      await forget(context, task, branch, afterAccept);
      context.store.update((draft) => {
        const { inbox } = draft.state;
        if (inbox?.failed.some(({ taskId }) => taskId === task.id)) draft.setInbox(withoutFailure(inbox, task.id));
      });
      return accepted;
    } finally {
      for (const note of branch.notes) context.announce(note);
    }
  });
}

async function landChange(context: Accepting, task: Task, branch: Branch): Promise<Accepted> {
  const { signal, echo, noVerify } = context;
  const git = new Git(branch.git.cwd, context.env);
  const committing = { branch, git, signal, echo };
  await rescue(branch);
  const span = await branch.span();
  if (span === undefined || span.tip === span.base) {
    // An accept that was killed as it cleaned up has left the task naming a change.
    if (!task.status.change?.pending) throw nothingPending(task);
    const name = context.branch ?? branch.place.baseName;
    return { change: null, branch: name, wasChecked: false, ref: null, pullRequest: null };
  }
  if (span.tip !== (context.shownTip ?? span.tip))
    throw new Refusal("its change is no longer the one that was shown. Look at it again.");
  if (!noVerify) await requireNoSecret(context, task, branch);
  const target = await chooseTarget(context, committing, span);
  const tree = await mergeCleanly(context, task, branch, span, target);
  const files = await changedFiles(git, target.commit, tree);
  await requireAsShown(branch, span, target, files);
  const isPublished = context.pr && (files.length > 0 || target.kind !== "new");
  const upstream = isPublished ? await preparePullRequest(committing, target) : undefined;
  let { commit } = target;
  let wasChecked = false;
  if (files.length > 0) {
    const beforeSlowWork = () => requireRoomFor(git, target, tree);
    if (!noVerify) wasChecked = await checkIfUnproven(context, task, branch, { span, target, tree }, beforeSlowWork);
    const message = await squashedMessage(git, span, task.id, context.message);
    const proposal = { parent: target.commit, tree, message };
    const passed = noVerify ? proposal : await passHooks(context, task, committing, { span, target, proposal });
    commit = await commitAsUser(committing, passed);
  }
  requireNotStopped(signal);
  if (upstream) await push(committing, upstream, target.name, commit, !noVerify);
  if (files.length > 0) await land(committing, target, commit);
  const pullRequest = upstream ? await openPullRequest(committing, upstream, target.name, commit) : null;
  const ref = await branch.keepUnder("merged", span.tip);
  const name = files.length === 0 && target.kind === "new" ? branch.place.baseName : target.name;
  return { change: sizeOf(files, commit), branch: name, wasChecked, ref, pullRequest };
}

async function requireNoSecret(context: Accepting, task: Task, branch: Branch): Promise<void> {
  const warning = await heldSecret(branch, knownSecrets(task, context.store), task.status.change?.pending);
  if (warning)
    throw new Refusal(
      `one of its commits ${describeWarning(warning)}. Drop it: ${context.command(`discard ${task.id}`)}. Or land it as it is: ${context.command(`accept ${task.id} --no-verify`)}`,
    );
}

function chooseTarget(context: Accepting, { git, branch: { place } }: Committing, { tip }: Span): Promise<Target> {
  // A task that repeats makes many pull requests, and each needs a branch of its own.
  const forPullRequest = `${place.taskId.replace(/[^\w-]/g, "-")}-${tip.slice(0, 7)}`;
  const name = context.branch ?? (context.pr ? forPullRequest : undefined);
  return name === undefined ? checkedOutTarget(git, place, context.command) : namedTarget(git, name, place.base);
}

async function mergeCleanly(context: Accepting, task: Task, branch: Branch, span: Span, target: Target) {
  const { tree, conflicts } = await mergeOnto(branch.git, span, target.commit);
  if (conflicts.length > 0) {
    const name = target.kind === "new" ? branch.place.baseName : target.name;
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

/** `diff` shows the change on its base. On another commit, a merge may follow a rename to a path that no one has seen. */
async function requireAsShown(branch: Branch, span: Span, target: Target, files: ChangedFile[]): Promise<void> {
  if (target.commit === branch.place.base) return;
  const pathsOf = (list: ChangedFile[]) => list.flatMap(({ path, formerPath }) => [path, formerPath ?? path]);
  const shown = new Set(pathsOf(await changedFiles(branch.git, ...(await shownRange(branch, span)))));
  const unseen = new Set(pathsOf(files).filter((path) => !shown.has(path)));
  if (unseen.size > 0)
    throw new Refusal(
      `on ${target.name} it would change ${someOf([...unseen])}, which diff does not show. Land it on a new branch with --branch NAME, and merge that.`,
    );
}
