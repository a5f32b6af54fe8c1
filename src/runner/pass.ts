// One pass: what the state asks of this runner now.
import type { State } from "../store/tasks-file.ts";
import { elapsed } from "../system/time.ts";
import { enforceBudget, spentBudget } from "../task/budget.ts";
import { isDue } from "../task/claim.ts";
import { claimOrder, holdsLease, withWorkerDefaults } from "../task/lease.ts";
import type { Hold } from "../task/ledger.ts";
import { isCondition, isEnded, isItem, isWatching, nextRunAt, type Task } from "../task/task.ts";
import { whyNotNow } from "../task/why-not-now.ts";
import type { Activities, Recheck } from "./activities.ts";
import { Activity } from "./activity.ts";
import { adoptRun, isOrphan, startTask } from "./lifecycle.ts";
import type { Services } from "./services.ts";
import { worldOf } from "./world.ts";

/** Another process's run can end with no change of state. */
const OTHERS_POLL_MS = 250;
/** Conditions and threads that are looked at side by side. */
const LOOKS_AT_ONCE = 64;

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
  const { services, activities, state, dueBy } = pass;
  const { clock } = services.store;
  const now = clock();
  const served = state.tasks.filter(services.serves);
  stopCalledOff(served, activities);
  services.keepInStep(served);
  const { free, waitEndsAt } = activities.sift(served);
  const due: Task[] = [];
  let nextAt = Infinity;
  for (const task of free) {
    const { run, lease, retry } = task.status;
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
      // A condition that matched, or a try that failed, during this `run-due` was due when it began.
      const isUp =
        isDue(task, isCondition(task.spec.trigger) || retry ? now : Math.min(now, dueBy)) || isWatching(task);
      if (isUp) due.push(task);
      nextAt = Math.min(
        nextAt,
        (!lease && task.spec.expires?.at) || Infinity,
        (isUp ? null : nextRunAt(task)) ?? Infinity,
      );
    }
  }
  const result = { nextAt, waitEndsAt };
  return due.length > 0 && pass.mayStart ? startDue(pass, due, now, result) : result;
}

function adopt({ services, ...pass }: Pass, task: Task): void {
  const activity = Object.assign(new Activity(), { takesSlot: task.spec.to === undefined });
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

function startDue(pass: Pass, due: Task[], now: number, result: PassResult): PassResult {
  const { services, activities } = pass;
  const config = services.config();
  const going = [...activities.going.values()];
  const count = (matches: (activity: Activity) => boolean) => going.filter(matches).length;
  const world = worldOf(pass.state, now, config.get("limits.daily_tokens"));
  const hasOtherWriters = world.writers.some(({ taskId }) => !activities.going.get(taskId)?.directory);
  const { directoryOf } = world;
  world.directoryOf = (task) => activities.wantedDirectories.get(task.id) ?? directoryOf(task);
  for (const [taskId, { directory }] of activities.going) if (directory) world.writers.push({ taskId, directory });
  world.freeSlots = (services.concurrency ?? config.get("scheduler.concurrency")) - count(({ takesSlot }) => takesSlot);
  let looksLeft = LOOKS_AT_ONCE - count(({ takesSlot, runId }) => !takesSlot && runId === undefined);
  let runsLeft = (services.maxRuns ?? Infinity) - activities.finishedRuns - count(({ countsAsRun }) => countsAsRun);

  due.sort((first, second) =>
    isItem(first) ? claimOrder(first, second) : (nextRunAt(first) ?? now) - (nextRunAt(second) ?? now),
  );
  for (const task of due) {
    const planned = withWorkerDefaults(task, services.worker?.defaults);
    const obstacle = whyNotNow(planned, world);
    if (obstacle?.cause === "hold") result.heldBy = world.hold;
    if (obstacle?.cause === "directory" && hasOtherWriters)
      result.waitEndsAt = Math.min(result.waitEndsAt, elapsed() + OTHERS_POLL_MS);
    result.nextAt = Math.min(result.nextAt, obstacle?.until ?? Infinity);
    const takesSlot = task.spec.to === undefined;
    if (obstacle || runsLeft <= 0 || (!takesSlot && looksLeft-- <= 0)) continue;
    const directory = world.directoryOf(planned);
    if (directory) world.writers.push({ taskId: task.id, directory });
    world.freeSlots -= Number(takesSlot);
    runsLeft--;
    const activity = Object.assign(new Activity(), { takesSlot, directory, countsAsRun: true });
    pass.begin(task, activity, startTask(services, task, activity));
  }
  return { ...result, hasWaiting: true };
}
