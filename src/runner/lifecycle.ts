// One task's way through a pass: examine, claim, act, settle.
import { errorMessage, unexpectedStack } from "../base/errors.ts";
import { causeOfError } from "../codex/failures.ts";
import { readPlanFile } from "../host/plan-file.ts";
import { requireWorkspace } from "../host/workspace.ts";
import { SECOND } from "../schedule/duration.ts";
import type { Draft } from "../store/draft.ts";
import { isDirectory } from "../system/files.ts";
import { liveness, ownIdentity } from "../system/identity.ts";
import { newLeaseId, newRunId } from "../system/ids.ts";
import { baseOf } from "../task/base.ts";
import { claim, isDue, noteWaiting, planRun } from "../task/claim.ts";
import { withItemDefaults } from "../task/effective.ts";
import { expireLease, hasStaleLease, holdsLease, itemStatus, newLease, renew } from "../task/lease.ts";
import { NotStarted } from "../task/not-started.ts";
import { afterReadingPlan } from "../task/plan.ts";
import { isSameReason, type Reason, ReasonedRefusal, reasonOfError } from "../task/reasons/reason.ts";
import type { Result, Run, RunStart } from "../task/run.ts";
import { amend, halt, isGated, isItem, needsGate, type Task, withStatus } from "../task/task.ts";
import { whyNotNow } from "../task/why-not-now.ts";
import { workspaceOf } from "../task/workspace.ts";
import type { Recheck } from "./activities.ts";
import type { Activity } from "./activity.ts";
import type { Context, Ending, PreparedRun } from "./context.ts";
import { masked, masker } from "./masking.ts";
import { allowanceOf, directoryWrittenBy, worldOf } from "./world.ts";

const NOW: Recheck = { when: "now" };
const SHORTLY = { when: "shortly", ms: 100 } as const;
const ASK_AGAIN_MS = 15 * SECOND;

export async function startTask(context: Context, due: Task, activity: Activity): Promise<Recheck> {
  const { clock } = context.store;
  const current = await context.change(due, (task) => withNextItem(expireLease(task, clock()), clock()));
  const readiness = await (await context.actionFor(current)).examine(current, activity);
  if ("waitMs" in readiness) return { when: "next-poll", ms: readiness.waitMs };
  const { task } = readiness;
  if (activity.stopCause || !isDue(task, clock())) return NOW;

  const planned = context.effective(task);
  const { skipIfLateMs = Infinity } = planned.spec;
  const { start, lateMs } = planRun(task, newRunId(clock()), clock());
  let prepared: PreparedRun;
  try {
    const { next, unread, streak } = task.status;
    const hasBegun = Boolean(next?.retry ?? next?.cutOff ?? unread?.gate ?? streak?.runs);
    if (!start.requested && !hasBegun && lateMs > skipIfLateMs)
      throw new NotStarted({ cause: "skipped", reason: { code: "late", lateMs, limitMs: skipIfLateMs } });
    if (task.spec.to === undefined || isGated(task.spec)) requireWorkspace(task);
    const absent = unread?.parentTip && (await askAboutParent(context, planned));
    if (absent) {
      await context.change(task, (waiting) => noteWaiting(waiting, absent));
      return { when: "next-poll", ms: ASK_AGAIN_MS };
    }
    if (needsGate(planned)) return await openGates(context, planned, activity);
    prepared = await readiness.prepare(planned, start);
  } catch (error) {
    if (activity.stopCause) return NOW;
    const result =
      error instanceof NotStarted
        ? error.result
        : { cause: causeOfError(error), reason: reasonOfError(error), stack: unexpectedStack(error) };
    if (isItem(task) && (result.cause === "cannot-run" || !isDirectory(task.spec.cwd)))
      return leaveQueued(context, planned, result.reason!);
    return settleUnstarted(context, task, start, activity, result);
  }

  let claimed: Task | undefined;
  try {
    claimed = await context.commit((draft) =>
      activity.stopCause ? undefined : tryClaim(context, draft, task, prepared),
    );
  } finally {
    if (!claimed) prepared.abandon();
  }
  if (claimed) return follow(context, claimed, activity, () => prepared.begin(claimed));
  return { ...SHORTLY, directory: directoryWrittenBy(prepared.run) };
}

/** A plan is read before each run, so the user may edit it meanwhile. */
function withNextItem(task: Task, now: number): Task {
  if (task.spec.plan === undefined || !isDue(task, now)) return task;
  try {
    return afterReadingPlan(task, readPlanFile(task.spec.plan));
  } catch (error) {
    if (error instanceof ReasonedRefusal) return halt(task, "blocked", error.reason);
    throw error;
  }
}

/** The code that runs Git is loaded only for a follower, since a `run-due` with nothing to do must end quickly. */
async function askAboutParent({ store, config }: Context, task: Task): Promise<Reason | undefined> {
  const { whyParentChangeIsAbsent } = await import("../changes/parent-change.ts");
  return whyParentChangeIsAbsent({ store, config: config() }, task);
}

/** The gates' output is stored, and the next pass starts the run when it has a slot and its directory. */
async function openGates(context: Context, task: Task, { signal }: Activity): Promise<Recheck> {
  const { checkGates } = await import("../run/gates.ts");
  const setting = {
    root: context.store.root,
    env: context.environment(task),
    signal,
    clean: masker(context, task),
  };
  const gate = await checkGates(task, setting);
  const isSame = ({ spec }: Task) =>
    (["cwd", "if", "onChange"] as const).every((name) => spec[name] === task.spec[name]);
  await context.change(task, (current) =>
    isSame(context.effective(current)) ? amend(current, { unread: { gate } }) : current,
  );
  return NOW;
}

/** An item that could not do its work here uses no attempt. Items with the same directory and settings wait with it. */
async function leaveQueued(context: Context, item: Task, reason: Reason): Promise<Recheck> {
  const alike = await context.commit((draft) => {
    const kind = (task: Task) => {
      const { spec } = context.effective(task);
      return JSON.stringify([spec.cwd, spec.shell, baseOf({ ...task, spec }), workspaceOf({ spec })]);
    };
    const wanted = kind(item);
    const items = draft.state.tasks.filter((task) => isItem(task) && isDue(task, draft.now) && kind(task) === wanted);
    return items.map(({ id }) => draft.change(id, (task) => noteWaiting(task, reason)).id);
  });
  return { when: "next-poll", ms: ASK_AGAIN_MS, alike };
}

/** A scheduled task's run is the lock holder's. An item's run is its worker's, until that dies or its lease runs out. */
export function isOrphan(task: Task, now: number): boolean {
  const supervisor = task.status.run?.supervisor;
  if (supervisor === undefined || supervisor === ownIdentity()) return true;
  const found = liveness(supervisor);
  return found === "dead" || (found !== "alive" && (!task.status.lease || hasStaleLease(task, now)));
}

export async function adoptRun(context: Context, orphan: Task, activity: Activity): Promise<Recheck> {
  const task = await context.change(orphan, (current) => takeOver(context, current));
  if (!task.status.run || !isOrphan(task, context.store.clock())) return NOW;
  const action = await context.actionFor(task);
  return follow(context, task, activity, () => action.adopt(task, activity));
}

/** Of several workers that find one orphan, the first to commit gets it. */
function takeOver(context: Context, task: Task): Task {
  const { run } = task.status;
  if (run?.supervisor === undefined || !isOrphan(task, context.store.clock())) return task;
  return extendLease(context, withStatus(task, { run: { ...run, supervisor: ownIdentity() } }), run);
}

function extendLease(context: Context, task: Task, run: Run): Task {
  const { store } = context;
  return holdsLease(task, run) ? renew(task, {}, context.workerOf(store.read()).ttlMs, store.clock()) : task;
}

/** Asks once more, under the lock. The run was prepared for `task`, so any change to that means starting over. */
function tryClaim(
  context: Context,
  draft: Draft,
  task: Task,
  { run, worktree }: Pick<PreparedRun, "run" | "worktree">,
) {
  const { now } = draft;
  const current = draft.find(task.id);
  if (current !== task && JSON.stringify(current) !== JSON.stringify(task)) return undefined;
  const world = worldOf(draft.state, now, allowanceOf(context.config()));
  world.directoryOf = () => directoryWrittenBy(run);
  // Whoever has joined the line since the pass chose this task is behind it.
  if (whyNotNow(task, { ...world, waiters: [] })) return undefined;

  const worker = isItem(task) ? context.workerOf(draft.state) : undefined;
  // The obstacle that kept this item waiting is gone, so other items that met it no longer show it.
  const { reason } = task.status;
  const alike =
    worker && reason
      ? draft.state.tasks.filter((other) => itemStatus(other) === "queued" && isSameReason(other.status.reason, reason))
      : [];
  for (const { id } of alike) draft.change(id, (other) => withStatus(other, { reason: undefined }));
  const lease = worker && newLease(newLeaseId(), worker.id, worker.ttlMs, now);
  const started = { ...run, startedAt: now, leaseId: lease?.id, supervisor: worker && ownIdentity() };
  const defined = worker ? withItemDefaults(task, worker.defaults) : task;
  const planned = worktree ? amend(defined, { change: { worktree } }) : defined;
  return draft.change(task.id, () => claim(planned, { run: started, lease }));
}

async function settleUnstarted(context: Context, task: Task, start: RunStart, activity: Activity, result: Result) {
  const safe = masked(context, task, result);
  const settled = await context.commit((draft) => {
    const claimed = tryClaim(context, draft, task, { run: { ...start, kind: "unstarted" } });
    return (
      claimed && draft.settle(task.id, start.id, { ...safe, finishedAt: draft.now }, allowanceOf(context.config()))
    );
  });
  if (settled?.record && result.cause !== "skipped") activity.runId = start.id;
  return settled ? NOW : SHORTLY;
}

async function follow(context: Context, task: Task, activity: Activity, act: () => Promise<Ending>): Promise<Recheck> {
  const run = task.status.run!;
  activity.runId = run.id;
  const renewLease = () =>
    context
      .commit((draft) => draft.change(task.id, (current) => extendLease(context, current, run)))
      .catch((error: unknown) => context.warn(errorMessage(error)));
  const renewal =
    run.leaseId && setInterval(renewLease, Math.min(context.workerOf(context.store.read()).ttlMs / 3, 600_000));
  const outcome = await act().finally(() => clearInterval(renewal));
  if (outcome === "left") return { when: "never" };
  const safe = masked(context, task, outcome);
  // A crash before this commit leaves the run in flight, and the next runner reads the same outcome from its logs.
  const settled = await context.commit((draft) => draft.settle(task.id, run.id, safe, allowanceOf(context.config())));
  if (!settled?.record) activity.runId = undefined;
  return !settled?.record && run.kind === "delivery" ? SHORTLY : NOW;
}
