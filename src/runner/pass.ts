// One pass: what the state asks of this runner now.
import { SECOND } from "../schedule/duration.ts";
import type { State } from "../store/tasks-file.ts";
import { elapsed } from "../system/time.ts";
import { canStillRun } from "../task/after-task.ts";
import { enforceBudget, spentBudget } from "../task/budget.ts";
import { isDue } from "../task/claim.ts";
import type { Hold } from "../task/hold.ts";
import { EQUAL_FAILURES_BEFORE_STOPPING, holdsLease } from "../task/lease.ts";
import { isEnded, isItem, isWatching, needsGate, nextRunAt, type Task } from "../task/task.ts";
import { isCondition, traitsOf } from "../task/trigger.ts";
import type { Activities, Recheck } from "./activities.ts";
import { Activity } from "./activity.ts";
import { adoptRun, isOrphan } from "./lifecycle.ts";
import type { Services } from "./services.ts";
import { startDue } from "./start-due.ts";

/** How long before a run Codex is asked about its sandbox and the meter, and for how many runs at most. */
const LOOK_AHEAD_MS = 5 * SECOND;
const MOST_LOOKED_AHEAD = 8;
/** A retry that is this near is waited for, also by a runner that would otherwise exit. */
const NEAR_RETRY_MS = 5 * SECOND;

export interface Pass {
  services: Services;
  activities: Activities;
  state: State;
  /** Slots later than this are left to the next runner. */
  dueBy: number;
  mayStart: boolean;
  begin(task: Task, activity: Activity, work: Promise<Recheck>): void;
}

export interface PassResult {
  /** When the wall clock alone will next bring work. */
  nextAt: number;
  /** When to look again, on the monotonic clock. */
  waitEndsAt: number;
  /** Due tasks were left waiting, so a change of config may let them start. */
  hasWaiting?: boolean;
  heldBy?: Hold;
}

export function makePass(pass: Pass): PassResult {
  if (endQueueDuty(pass)) return makePass({ ...pass, state: pass.services.store.read() });
  const { services, activities, state, dueBy } = pass;
  const { clock } = services.store;
  const now = clock();
  const served = state.tasks.filter((task) => services.serves(task, state));
  stopCalledOff(served, activities);
  services.keepInStep(served);
  const { free, waitEndsAt: ownWaitEndsAt } = activities.sift(served);
  let waitEndsAt = ownWaitEndsAt;
  const due: Task[] = [];
  const nearlyDue: Task[] = [];
  let nextAt = Infinity;
  for (const task of free) {
    const { run, lease, next, unread, streak } = task.status;
    const retry = next?.retry;
    if (run) {
      if (isOrphan(task, now)) adopt(pass, task);
    } else if (isEnded(task)) {
      continue;
    } else if (!lease && spentBudget(task, now)) {
      const ended = services.change(task, (current) => enforceBudget(current, clock()));
      pass.begin(
        task,
        new Activity(),
        ended.then(() => ({ when: "now" })),
      );
    } else {
      // What follows from work that was due when this `run-due` began is its work too.
      const isFollowUp = isCondition(task.spec.trigger) || retry || unread?.replies || streak?.runs;
      const isUp = isDue(task, isFollowUp ? now : Math.min(now, dueBy)) || isWatching(task);
      const dueAt = (isUp ? null : nextRunAt(task)) ?? Infinity;
      const looksAhead = !services.once && !task.spec.wake && dueAt - now > LOOK_AHEAD_MS;
      // Under `--now` the clock stands still, and no wait would bring it.
      if (retry && dueAt > now && dueAt - now < NEAR_RETRY_MS && Math.abs(clock() - Date.now()) < SECOND)
        waitEndsAt = Math.min(waitEndsAt, elapsed() + dueAt - now);
      if (isUp) due.push(task);
      else if (!services.once && !task.spec.wake && !looksAhead && !needsGate(task)) nearlyDue.push(task);
      nextAt = Math.min(
        nextAt,
        (!lease && task.spec.expires?.at) || Infinity,
        looksAhead ? dueAt - LOOK_AHEAD_MS : dueAt,
      );
    }
  }
  for (const task of nearlyDue.slice(0, MOST_LOOKED_AHEAD))
    if (activities.isNewlyNear(task)) void services.lookAhead(task, nextRunAt(task)!);
  const result = { nextAt, waitEndsAt };
  return due.length > 0 && pass.mayStart ? startDue(pass, due, now, result) : result;
}

function adopt({ services, ...pass }: Pass, task: Task): void {
  const activity = Object.assign(
    new Activity(),
    task.spec.to === undefined && { slot: traitsOf(task.spec.trigger).pool },
  );
  if (isCalledOff(activity, task)) activity.stop("cancelled");
  pass.begin(task, activity, adoptRun(services, task, activity));
}

function stopCalledOff(tasks: readonly Task[], { going }: Activities): void {
  if (going.size === 0) return;
  const current = new Map(tasks.filter((task) => going.has(task.id)).map((task) => [task.id, task]));
  for (const [id, activity] of going) if (isCalledOff(activity, current.get(id))) activity.stop("cancelled");
}

function isCalledOff({ runId }: Activity, task: Task | undefined): boolean {
  if (!task || task.status.phase === "cancelled") return true;
  const { run, lease } = task.status;
  return runId !== undefined && (run?.id !== runId || (lease !== undefined && !holdsLease(task, run)));
}

function hasItemsToRun(tasks: readonly Task[]): boolean {
  const queued = tasks.filter((task) => isItem(task) && task.status.phase === "active");
  if (queued.some(({ status }) => status.dueAt !== null)) return true;
  const live = new Map(tasks.map((task) => [task.id, task]));
  return queued.some((item) => canStillRun(item, live));
}

/** The daemon's turn at the queue ends when that is empty, or when items keep stopping in the same way. */
function endQueueDuty({ services, state }: Pass): boolean {
  const isOver = ({ queue, tasks }: State) =>
    queue !== undefined && ((queue.streak?.count ?? 0) >= EQUAL_FAILURES_BEFORE_STOPPING || !hasItemsToRun(tasks));
  if (services.worker || !isOver(state)) return false;
  if ((state.queue?.streak?.count ?? 0) >= EQUAL_FAILURES_BEFORE_STOPPING)
    services.warn(
      `Leaving the queue, because ${EQUAL_FAILURES_BEFORE_STOPPING} items in a row stopped alike: ${state.queue?.streak?.signature}`,
    );
  services.store.transact((draft) => isOver(draft.state) && draft.setQueueDuty(undefined));
  return true;
}
