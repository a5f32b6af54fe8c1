// One task's way through a pass: examine, claim, act, settle.
import { errorMessage, Refusal } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { oneLine } from "../base/text.ts";
import { formatDuration, SECOND } from "../schedule/duration.ts";
import type { Draft } from "../store/draft.ts";
import { isDirectory } from "../system/files.ts";
import { liveness, ownIdentity } from "../system/identity.ts";
import { newLeaseId, newRunId } from "../system/ids.ts";
import { claim, isDue, planRun } from "../task/claim.ts";
import { expireLease, hasStaleLease, holdsLease, newLease, renew, withWorkerDefaults } from "../task/lease.ts";
import { composePrompt } from "../task/prompt.ts";
import type { Outcome, Result, Run, RunStart } from "../task/run.ts";
import { isGated, type Task, withStatus } from "../task/task.ts";
import { whyNotNow } from "../task/why-not-now.ts";
import type { Recheck } from "./activities.ts";
import type { Activity } from "./activity.ts";
import { type Context, type Ending, NotStarted, type PreparedRun } from "./context.ts";
import { directoryWrittenBy, worldOf } from "./world.ts";

const NOW: Recheck = { when: "now" };
const SHORTLY = { when: "shortly", ms: 100 } as const;
/** A retry that is this near is waited for, also by a runner that would otherwise exit. */
const NEAR_MS = 5 * SECOND;

export async function startTask(context: Context, due: Task, activity: Activity): Promise<Recheck> {
  const { clock } = context.store;
  const current = await context.change(due, (task) => expireLease(task, clock()));
  const readiness = await (await context.actionFor(current)).examine(current, activity);
  if ("waitMs" in readiness) return { when: "next-poll", ms: readiness.waitMs };
  const { task } = readiness;
  if (activity.stopCause || !isDue(task, clock())) return NOW;

  const planned = withWorkerDefaults(task, context.worker?.defaults);
  const { skipIfLateMs = Infinity } = planned.spec;
  const { start, lateMs } = planRun(task, newRunId(clock()), clock());
  let prepared: PreparedRun;
  try {
    if (!start.requested && lateMs > skipIfLateMs) {
      const reason = `${formatDuration(lateMs, 2)} late, past --skip-if-late ${formatDuration(skipIfLateMs)}`;
      throw new NotStarted({ cause: "skipped", reason });
    }
    if (task.spec.to === undefined || isGated(task.spec)) requireWorkspace(task);
    const gates = isGated(planned.spec)
      ? await (await import("./gates.ts")).checkGates(planned, context.environment(task), activity.signal)
      : { output: [] };
    prepared = await readiness.prepare(
      planned,
      { ...start, baseline: gates.baseline },
      composePrompt(task, gates.output),
    );
  } catch (error) {
    if (activity.stopCause) return NOW;
    const result: Result =
      error instanceof NotStarted ? error.result : { cause: "failed", reason: errorMessage(error) };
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

function requireWorkspace({ id, spec: { cwd } }: Task): void {
  if (isDirectory(cwd)) return;
  throw new Refusal(`the workspace ${cwd} does not exist. Repair it with: codex-loop edit ${id} --workspace DIR`);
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

function extendLease({ worker, store }: Context, task: Task, run: Run): Task {
  return worker && holdsLease(task, run) ? renew(task, {}, worker.ttlMs, store.clock()) : task;
}

/** Asks once more, under the lock. The run was prepared for `task`, so any change to that means starting over. */
function tryClaim(context: Context, draft: Draft, task: Task, { run, learned }: Pick<PreparedRun, "run" | "learned">) {
  const { now } = draft;
  const current = draft.find(task.id);
  if (current !== task && JSON.stringify(current) !== JSON.stringify(task)) return undefined;
  const world = worldOf(draft.state, now, context.config().get("limits.daily_tokens"));
  world.directoryOf = () => directoryWrittenBy(run);
  if (whyNotNow(task, world)) return undefined;

  const { worker } = context;
  const lease = worker && newLease(newLeaseId(), worker.id, worker.ttlMs, now);
  const started = { ...run, startedAt: now, leaseId: lease?.id, supervisor: worker && ownIdentity() };
  const planned = withStatus(withWorkerDefaults(task, worker?.defaults), learned ?? {});
  return draft.change(task.id, () => claim(planned, { run: started, lease }));
}

async function settleUnstarted(context: Context, task: Task, start: RunStart, activity: Activity, result: Result) {
  const settled = await context.commit((draft) => {
    const claimed = tryClaim(context, draft, task, { run: { ...start, kind: "unstarted" } });
    return claimed && settleRun(context, draft, task, start.id, { ...result, finishedAt: draft.now });
  });
  if (settled?.record && result.cause !== "skipped") activity.runId = start.id;
  return settled ? NOW : SHORTLY;
}

function settleRun(context: Context, draft: Draft, task: Task, runId: string, outcome: Outcome) {
  const config = context.config();
  const clean = (text: string) => redact(text, config.secrets());
  const reason = outcome.reason && oneLine(clean(outcome.reason.slice(0, 4000)), 500);
  const safe = { ...outcome, reason, feedback: outcome.feedback && clean(outcome.feedback) };
  return draft.settle(task.id, runId, safe, config.get("limits.daily_tokens"));
}

async function follow(context: Context, task: Task, activity: Activity, act: () => Promise<Ending>): Promise<Recheck> {
  const run = task.status.run!;
  activity.runId = run.id;
  const renewLease = () =>
    context
      .commit((draft) => draft.change(task.id, (current) => extendLease(context, current, run)))
      .catch((error: unknown) => context.warn(errorMessage(error)));
  const renewal = context.worker && setInterval(renewLease, Math.min(context.worker.ttlMs / 3, 600_000));
  const outcome = await act().finally(() => clearInterval(renewal));
  if (outcome === "left") return { when: "never" };
  // A crash before this commit leaves the run in flight, and the next runner reads the same outcome from its evidence.
  const settled = await context.commit((draft) => settleRun(context, draft, task, run.id, outcome));
  if (!settled?.record) activity.runId = undefined;
  if (!settled?.record && run.kind === "delivery") return SHORTLY;
  const untilRetry = (settled?.task.status.retry?.at ?? Infinity) - context.store.clock();
  return untilRetry < NEAR_MS ? { when: "shortly", ms: untilRetry + 1 } : NOW;
}
