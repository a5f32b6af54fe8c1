// Landing a task's change as commits of the user's. Every refusal leaves their branch and their files as they were.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../base/errors.ts";
import { LAYOUT } from "../store/root.ts";
import { emptyInBackground } from "../system/trash.ts";
import { type Change, someOf, stillEdited, unearnedWarning } from "../task/change.ts";
import { withWarnings, warningsInMessage } from "../task/commit-message.ts";
import { withoutFailure } from "../task/inbox.ts";
import { withItemsLanded } from "../task/plan.ts";
import { afterAccept } from "../task/review.ts";
import type { Task } from "../task/task.ts";
import { describeWarning } from "../task/warnings.ts";
import { checkIfUnproven, type Checking } from "./accept-check.ts";
import { passHooks } from "./accept-hooks.ts";
import { type AcceptOptions, type LandingPlan, planLanding } from "./accept-plan.ts";
import { requireNotStopped } from "./git/as-user.ts";
import type { Branch } from "./git/branch.ts";
import { rescue } from "./git/commit-work.ts";
import { sizeOf, type Span } from "./git/commits.ts";
import { Git } from "./git/git.ts";
import { settleEarlierLanding } from "./git/half-landed.ts";
import type { Committing } from "./git/hooks.ts";
import { commitAsUser, land, requireRoomFor } from "./git/land.ts";
import { openPullRequest, preparePullRequest, push } from "./git/pull-request.ts";
import { commitStages } from "./git/replay.ts";
import { changedSinceShown } from "./git/shown.ts";
import { removeWorktree } from "./git/worktree.ts";
import { branchOf, exclusively, finishKilledDiscard, forget, nothingPending, refresh } from "./review.ts";
import { heldSecret, heldSecretInPart } from "./secrets.ts";

export interface Accepting extends Checking, AcceptOptions, Pick<Committing, "signal" | "echo"> {
  /** The environment of the user's shell, which their hooks, signing key and `gh` need. */
  env: NodeJS.ProcessEnv;
}

export interface Accepted {
  /** Null when the branch had it already. */
  change: Change | null;
  /** How many commits have landed, and how many go on waiting. */
  commits: number;
  commitsLeft: number;
  branch: string;
  /** The checks ran again, and all of them passed. */
  isGreen: boolean;
  /** What the green of the landed commits rests on, if it is not earned. */
  warnings: string[];
  /** The ref that keeps the task's own commits. */
  ref: string | null;
  pullRequest: string | null;
}

export async function acceptChange(context: Accepting, id: string): Promise<Accepted> {
  const known = context.store.require(id);
  if (!known.status.change?.worktree && !known.status.run) throw nothingPending(known);
  const accepted = await exclusively(context, id, async (task) => {
    let branch = await branchOf(context, task);
    if (await settleEarlierLanding(branch)) branch = await branchOf(context, task);
    try {
      const landed = await landChange(context, task, branch);
      if (landed.commitsLeft > 0) return landed;
      // After a kill here, the next accept finds that the merge changes nothing, and only cleans up.
      await removeWorktree(branch, { toTrash: true });
      await forget(context, task, branch, afterAccept);
      context.store.update((draft) => {
        const { inbox } = draft.state;
        if (inbox?.failed.some(({ taskId }) => taskId === task.id)) draft.setInbox(withoutFailure(inbox, task.id));
      });
      return landed;
    } finally {
      for (const note of branch.notes) context.announce(note);
    }
  });
  // The deletion starts last, since every write that is synced would wait for it.
  emptyInBackground(join(context.store.root, LAYOUT.trash));
  return accepted;
}

async function landChange(context: Accepting, task: Task, branch: Branch): Promise<Accepted> {
  const { signal, echo, noVerify } = context;
  const git = new Git(branch.git.cwd, context.env);
  const committing = { branch, git, signal, echo };
  const { base, tip } = branch.record ?? {};
  // Searching a large worktree for edits takes as long as planning, and seldom finds any. A plan that fails is made again below.
  const [, earlyPlan] = await Promise.all([
    rescue(branch),
    base && tip ? planLanding(context, task, committing, { base, tip }).catch(() => undefined) : undefined,
  ]);
  const span = await branch.span();
  if (span === undefined || span.tip === span.base) {
    // An accept that was killed as it cleaned up has left the task naming a change.
    if (!task.status.change?.pending || (await finishKilledDiscard(context, task, branch))) throw nothingPending(task);
    const name = context.branch ?? branch.place.baseName;
    return {
      change: null,
      commits: 0,
      commitsLeft: 0,
      branch: name,
      isGreen: false,
      warnings: [],
      ref: null,
      pullRequest: null,
    };
  }
  if (span.tip !== (context.shownTip ?? span.tip))
    throw new Refusal("its change is no longer the one that was shown. Look at it again.");
  const isStillTrue = earlyPlan !== undefined && isDeepStrictEqual(earlyPlan.span, span);
  const plan = isStillTrue ? earlyPlan : await planLanding(context, task, committing, span);
  const { target, tree, files, part } = plan;
  if (!noVerify) await requireNoSecret(context, task, branch, plan);
  await requireAsLastDiff(context, task, branch, span);
  const isPublished = context.pr && (files.length > 0 || target.kind !== "new");
  const upstream = isPublished ? await preparePullRequest(committing, target) : undefined;
  let { commit } = target;
  let isGreen = false;
  let warnings: string[] = [];
  if (files.length > 0) {
    const beforeSlowWork = () => requireRoomFor(git, target, tree);
    const checked = noVerify ? undefined : await checkIfUnproven(context, task, branch, plan, beforeSlowWork);
    isGreen = checked?.isGreen === true;
    const restsOn = checked?.restsOn ?? (part ? undefined : stillEdited(branch.record?.unearned?.paths, files));
    warnings = restsOn ? unearnedWarning(restsOn).map(describeWarning) : warningsOfCommits(plan.commits);
    const commits = flagged(plan.commits, warnings);
    const passed = plan.runsHooks ? await passHooks(context, task, committing, { ...plan, commits }) : commits;
    for (const proposal of passed) commit = await commitAsUser(committing, { ...proposal, parent: commit });
  }
  requireNotStopped(signal);
  if (upstream) await push(committing, upstream, target.name, commit, !noVerify);
  if (files.length > 0) await land(committing, target, commit);
  const pullRequest = upstream
    ? await openPullRequest(committing, upstream, target.name, withWarnings(plan.message, warnings))
    : null;
  const ref = await branch.keepUnder("merged", span.tip);
  const name = files.length === 0 && target.kind === "new" ? branch.place.baseName : target.name;
  if (part) await keepRest(context, task, branch, part, commit);
  const counts = { commits: files.length > 0 ? plan.commits.length : 0, commitsLeft: part?.rest.length ?? 0 };
  return { change: sizeOf(files, commit), ...counts, branch: name, isGreen, warnings, ref, pullRequest };
}

function warningsOfCommits(commits: LandingPlan["commits"]): string[] {
  return [...new Set(commits.flatMap(({ message }) => warningsInMessage(message)))];
}

/** Each of several commits keeps the flag that it earned. Otherwise the last says what is true of the whole. */
function flagged(commits: LandingPlan["commits"], warnings: readonly string[]): LandingPlan["commits"] {
  if (commits.length > 1 && warningsOfCommits(commits).length > 0) return commits;
  const last = commits.at(-1)!;
  return [...commits.slice(0, -1), { ...last, message: withWarnings(last.message, warnings) }];
}

/** After a kill here the whole change still waits, and the commits that have landed add nothing to its base. */
async function keepRest(
  context: Accepting,
  task: Task,
  branch: Branch,
  part: Required<LandingPlan>["part"],
  landed: string,
) {
  const taken = new Set(part.taken.flatMap(({ commits, joined }) => [...joined, ...commits]));
  const isLanded = (commit: string) => taken.has(branch.inPlaceOf(commit));
  context.store.update((draft) => draft.change(task.id, (current) => withItemsLanded(current, isLanded)));
  await removeWorktree(branch, { toTrash: true });
  const rest = await commitStages(branch, part.rest, landed);
  await branch.moveTo(rest, { message: part.rest[0]!.messages[0], merging: undefined });
  await refresh(context, task, await branchOf(context, task));
}

/** A caller that has just shown the change itself has no use for an earlier `diff`. */
async function requireAsLastDiff(context: Accepting, task: Task, branch: Branch, span: Span): Promise<void> {
  const paths = await changedSinceShown(branch, span);
  if (paths.length > 0 && context.shownTip === undefined)
    throw new Refusal(
      `it has changed since diff showed it, in ${someOf(paths)}. Look again: ${context.command(`diff ${task.id}`)}. Or accept again to land it as it is now.`,
    );
}

async function requireNoSecret(context: Accepting, task: Task, branch: Branch, plan: LandingPlan): Promise<void> {
  const { secrets, span, part } = plan;
  const pending = task.status.change?.pending;
  const tip = part?.taken.at(-1)!.commits.at(-1);
  const warning = await (tip
    ? heldSecretInPart(branch, secrets, pending, { base: span.base, tip })
    : heldSecret(branch, secrets, pending));
  if (!warning) return;
  const typed = (verb: string, flags = "") => context.command(`${verb} ${task.id}${flags}`);
  const before =
    plan.commits.length > 1 ? ` Land the commits before that one: ${typed("accept", " --through N")}.` : "";
  throw new Refusal(
    `one of its commits ${describeWarning(warning)}.${before} Drop it: ${typed("discard")}. Or land it as it is: ${typed("accept", " --no-verify")}`,
  );
}
