// Work on a task's branch between its runs.
import { join } from "node:path";
import { Refusal } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import { sharedWorktreeRoot } from "../sandbox/places.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";
import { isRunning, ownIdentity, pidOf } from "../system/identity.ts";
import { pendingAfter } from "../task/change.ts";
import { withItemsLanded } from "../task/plan.ts";
import { continuesThread } from "../task/prompt.ts";
import { keepsOrDrops } from "../task/repeat.ts";
import { afterDiscard } from "../task/review.ts";
import { amend, hasAsked, isEnded, type Task, withStatus } from "../task/task.ts";
import { hasWorktree } from "../task/workspace.ts";
import { Branch } from "./git/branch.ts";
import { measurePending, rescue } from "./git/commit-work.ts";
import { hasReached, mergeOnto, type Span } from "./git/commits.ts";
import { Git } from "./git/git.ts";
import { BaseGone, findPlace, type PlaceRequest } from "./git/place.ts";
import { cleanUp } from "./git/prepare.ts";
import { readRecord } from "./git/record.ts";
import { holdsDropped, replay, withoutDropped } from "./git/replay.ts";
import { removeWorktree } from "./git/worktree.ts";

export interface Reviewing {
  store: Store;
  config: Config;
}

/** A run or another process has the task. */
export class ChangeInUse extends Refusal {}

export function placeRequest(task: Task, root: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): PlaceRequest {
  return { task, root, parent: sharedWorktreeRoot() ?? join(root, LAYOUT.worktrees), env, signal };
}

/** A change outlives its base. Where that is gone, the commit that the change builds on stands in for it. */
export async function branchOf(context: Reviewing, task: Task, standIn?: string): Promise<Branch> {
  const request = placeRequest(task, context.store.root, hostEnvironmentOf(task, context));
  const place = await findPlace(request, standIn).catch((error: unknown) => {
    const worktree = task.status.change?.worktree;
    if (!(error instanceof BaseGone) || standIn !== undefined || !worktree) throw error;
    return findPlace(request, readRecord(request.root, worktree)?.base ?? "HEAD").catch(() =>
      findPlace(request, "HEAD"),
    );
  });
  return new Branch(place, new Git(place.repository.top, request.env));
}

export function whyBusy({ id, status: { run, reviewer } }: Task): string | undefined {
  if (run) return `a run is in flight. Wait for it with: codex-loop logs ${id} --follow`;
  if (reviewer && isRunning(reviewer)) return `process ${pidOf(reviewer)} is working on its change. Try again shortly.`;
  return undefined;
}

/** Keeps runs and other reviewers away from the task for as long as `work` takes, or this process lives. */
export async function exclusively<T>({ store }: Reviewing, id: string, work: (task: Task) => Promise<T>): Promise<T> {
  const task = store.update((draft) =>
    draft.change(id, (current) => {
      const problem = whyBusy(current);
      if (problem) throw new ChangeInUse(problem);
      return withStatus(current, { reviewer: ownIdentity() });
    }),
  );
  try {
    return await work(task);
  } finally {
    store.update((draft) => draft.change(id, (current) => withStatus(current, { reviewer: undefined })));
  }
}

/**
 * Brings `status.change?.pending` up to the branch and the worktree, and gives the change if there is one.
 * A task that has ended with none loses its worktree.
 */
export async function refresh(context: Reviewing, task: Task, branch: Branch): Promise<Span | undefined> {
  const { git, place } = branch;
  await rescue(branch);
  let span = await branch.span();
  if (span && span.tip !== span.base && span.base !== place.base) {
    const merge = await mergeOnto(git, span, place.base);
    if (await hasReached(git, span, place.base, merge)) {
      await branch.keepUnder("merged", span.tip);
      await forget(context, task, branch);
      return undefined;
    }
    const isClean = merge.conflicts.length === 0 && !branch.record?.conflicts?.length;
    if (isClean && (await holdsDropped(branch, span, place.base))) {
      // The worktree's files are those of the dropped commits, and an edit there would bring them back.
      await removeWorktree(branch);
      span = await replay(branch, span, place.base, merge.tree);
      await branch.moveTo(span, { merging: undefined });
    }
    branch.write({ comparedWith: place.base });
  } else if (span && span.tip !== span.base) span = await withoutDropped(branch, span);
  const found = await measurePending(branch, span);
  if (!found && (await finishKilledDiscard(context, task, branch))) return undefined;
  if (!found && isEnded(task)) await forget(context, task, branch);
  else
    context.store.update((draft) =>
      draft.change(task.id, (current) =>
        amend(current, {
          change: { pending: pendingAfter(current.status.change?.pending, found, draft.now) ?? undefined },
        }),
      ),
    );
  return found ? span : undefined;
}

/** The task names a change that its branch no longer has. Says whether a `discard` took it, and records that if so. */
export async function finishKilledDiscard(context: Reviewing, task: Task, branch: Branch): Promise<boolean> {
  const commit = task.status.change?.pending?.commit;
  if (!commit || !(await branch.git.findCommit(branch.keptRef("discarded", commit)))) return false;
  // A discard that was killed before it removed anything may have been followed by an accept.
  if (await branch.git.findCommit(branch.keptRef("merged", commit))) return false;
  await forget(context, task, branch, (current, now) => afterDiscard(current, "", now));
  return true;
}

/** Git goes first: after a kill in between, the task names a change that is no longer there, and no run revives it. */
export async function forget(
  { store }: Reviewing,
  task: Task,
  branch: Branch,
  also = (current: Task, _now: number) => withItemsLanded(current, () => true),
): Promise<void> {
  // Half-done work is no part of the change, and the turn that goes on must still find it.
  const mayGoOn = continuesThread(task) || (task.status.phase === "blocked" && hasAsked(task));
  await cleanUp(branch, mayGoOn ? branch.record?.attempt : undefined);
  store.update((draft) => draft.change(task.id, (current) => also(withoutChange(current), draft.now)));
}

/** What the check said of the change goes with it. What it said of work that was set aside stays for the next try. */
export function withoutChange(task: Task): Task {
  const { change, next, landedTip } = task.status;
  const isAboutChange = change?.pending && !(next?.repair && keepsOrDrops(task));
  return amend(withStatus(task, { change: undefined, landedTip: change?.pending?.commit ?? landedTip }), {
    next: { cutOff: next?.cutOff && {} },
    ...(isAboutChange && { streak: { checkStatus: undefined }, unread: { feedback: undefined } }),
  });
}

export function nothingPending(task: Task): Refusal {
  const hint = hasWorktree(task) || task.status.change ? "" : " Only a task with --worktree keeps one.";
  return new Refusal(`it has no pending change.${hint}`);
}
