// The second half of a pass, which starts each due task that nothing stands in the way of.
import { ownIdentity } from "../system/identity.ts";
import { elapsed } from "../system/time.ts";
import { claimOrder } from "../task/lease.ts";
import { amend, isItem, isReminder, isWatching, needsGate, nextRunAt, type Task } from "../task/task.ts";
import { traitsOf } from "../task/trigger.ts";
import { type Obstacle, whyNotNow } from "../task/why-not-now.ts";
import { Activity } from "./activity.ts";
import { startTask } from "./lifecycle.ts";
import { FRESH_MS } from "./meter.ts";
import type { Pass, PassResult } from "./pass.ts";
import { allowanceOf, worldOf } from "./world.ts";

/** Another process's run can end with no change of state. */
const OTHERS_POLL_MS = 250;
/** How many gates, conditions and threads are looked at side by side. A slow look no longer counts among them. */
const LOOKS_AT_ONCE = 64;
const SLOW_LOOK_MS = 200;

export function startDue(pass: Pass, due: Task[], now: number, result: PassResult): PassResult {
  const { services, activities, state } = pass;
  const config = services.config();
  const going = [...activities.going.values()];
  const count = (matches: (activity: Activity) => boolean) => going.filter(matches).length;
  const world = worldOf(state, now, allowanceOf(config));
  const hasOtherWriters =
    world.waiters.length > 0 || world.writers.some(({ taskId }) => !activities.going.get(taskId)?.directory);
  const { directoryOf } = world;
  world.directoryOf = (task) => activities.wantedDirectories.get(task.id) ?? directoryOf(task);
  for (const [taskId, { directory }] of activities.going) if (directory) world.writers.push({ taskId, directory });
  const slots = {
    tasks: (services.concurrency ?? config.get("scheduler.concurrency")) - count(({ slot }) => slot === "tasks"),
    items: services.workerOf(state).concurrency - count(({ slot }) => slot === "items"),
  };
  let looksLeft =
    LOOKS_AT_ONCE - count(({ slot, runId, begunAt }) => !slot && !runId && elapsed() - begunAt < SLOW_LOOK_MS);
  let runsLeft = (services.maxRuns ?? Infinity) - activities.finishedRuns - count(({ countsAsRun }) => countsAsRun);
  const lookAgainIn = (ms: number) => (result.waitEndsAt = Math.min(result.waitEndsAt, elapsed() + ms));
  const isMeterStale = services.meter.isStale(state, services, now);
  const marked = new Set<string>();

  for (const task of due.sort(startOrder)) {
    const planned = services.effective(task);
    const { pool } = traitsOf(task.spec.trigger);
    world.freeSlots = slots[pool];
    const obstacle = whyNotNow(planned, world);
    if (obstacle?.hold) result.heldBy ??= obstacle.hold;
    if (obstacle?.cause === "review" || (obstacle?.cause === "directory" && hasOtherWriters))
      lookAgainIn(OTHERS_POLL_MS);
    const isReserved = obstacle?.hold?.cause === "reserve";
    const lookAgainAt = obstacle?.hold?.lookAgainAt ?? Infinity;
    const nextLookAt = isReserved || now >= lookAgainAt ? now + FRESH_MS : lookAgainAt;
    result.nextAt = Math.min(result.nextAt, obstacle?.until ?? Infinity, nextLookAt);
    const mayHaveReset = now >= lookAgainAt && !services.meter.isResting;
    const meterApplies = !isReminder(task) && task.status.next?.requestedAt === undefined && !needsGate(planned);
    if (mayHaveReset || (isMeterStale && (isReserved || (!obstacle && meterApplies)))) {
      if (!going.some(({ readsMeter }) => readsMeter)) going.push(readMeter(pass, task));
      continue;
    }
    const directory = world.directoryOf(planned);
    if (obstacle) {
      keepPlaceInLine(pass, task, obstacle, world.freeSlots > 0 && !marked.has(directory!) ? directory : undefined);
      marked.add(directory!);
      continue;
    }
    const spawns = task.spec.to === undefined && !needsGate(planned);
    if (runsLeft <= 0) continue;
    if (!spawns && looksLeft-- <= 0) {
      lookAgainIn(SLOW_LOOK_MS);
      continue;
    }
    if (spawns && directory) world.writers.push({ taskId: task.id, directory });
    slots[pool] -= Number(spawns);
    runsLeft--;
    const activity = Object.assign(
      new Activity(),
      { countsAsRun: true },
      spawns && ({ slot: pool, directory } as const),
    );
    pass.begin(task, activity, startTask(services, task, activity));
  }
  return { ...result, hasWaiting: true };
}

/** Scheduled tasks by how long they have been due, then the conditions to look at, then the queue in its own order. */
function startOrder(first: Task, second: Task): number {
  const rank = (task: Task) => (isItem(task) ? 2 : Number(isWatching(task)));
  // One task with a wrong key would otherwise go first after each hold, and renew it for all.
  const wasRefused = (task: Task) => Number(!isItem(task) && task.status.last?.status === "limited");
  return (
    rank(first) - rank(second) ||
    wasRefused(first) - wasRefused(second) ||
    (isItem(first) ? claimOrder(first, second) : (nextRunAt(first) ?? 0) - (nextRunAt(second) ?? 0))
  );
}

function readMeter({ services, ...pass }: Pass, task: Task): Activity {
  const activity = Object.assign(new Activity(), { readsMeter: true });
  pass.begin(
    task,
    activity,
    services.meter.refresh(task, services, activity.signal).then(() => ({ when: "now" })),
  );
  return activity;
}

/** Stores since when a task has waited for its directory, so that every runner lets it go first. */
function keepPlaceInLine(
  { services, state, ...pass }: Pass,
  task: Task,
  obstacle: Obstacle,
  directory: string | undefined,
): void {
  const waiting = task.status.next?.waiting;
  // The queue's items take turns among themselves in their own order.
  const isBehindItem = () => isItem(task) && state.tasks.some((other) => other.id === obstacle.taskId && isItem(other));
  const waits = obstacle.cause === "directory";
  if (waits ? waiting?.runner === ownIdentity() || directory === undefined || isBehindItem() : waiting === undefined)
    return;
  const place = waits
    ? { since: waiting?.since ?? services.store.clock(), directory: directory!, runner: ownIdentity() }
    : undefined;
  const stored = services.change(task, (current) => amend(current, { next: { waiting: place } }));
  pass.begin(
    task,
    new Activity(),
    stored.then(() => ({ when: "now" })),
  );
}
