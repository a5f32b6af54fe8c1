// Every condition for starting a run. The pass, the claim, `status` and `logs` all ask here.
import { overlaps } from "../base/paths.ts";
import { toIso } from "../schedule/instant.ts";
import { spentBudget } from "./budget.ts";
import { isDue } from "./claim.ts";
import { type Hold, isHeldBy } from "./hold.ts";
import { describeReason } from "./reasons/reason.ts";
import type { Waiting } from "./status.ts";
import { isWatching, needsGate, nextRunAt, type Task } from "./task.ts";

/** What lies outside the task. */
export interface World {
  now: number;
  /** Why no runner would start it, as seen from outside one. */
  runnerProblem?: string;
  holds: Hold[];
  /** The directories that runs may be writing to. */
  writers: { taskId: string; directory: string }[];
  /** The tasks that a live runner has in line for a directory. */
  waiters: (Waiting & { taskId: string })[];
  isAlive: (identity: string) => boolean;
  freeSlots: number;
  /** The real path that the task's run would write to, if others can want it too. */
  directoryOf: (task: Task) => string | undefined;
}

export interface Obstacle {
  cause: "running" | "budget" | "stopped" | "time" | "runner" | "review" | "hold" | "directory" | "slot";
  reason: string;
  /** When the clock alone removes it. */
  until?: number;
  hold?: Hold;
  /** The task that is in the way. */
  taskId?: string;
}

/** Undefined when the task can start. For a wake, starting begins with a look at its condition and its thread. */
export function whyNotNow(task: Task, world: World): Obstacle | undefined {
  const { now } = world;
  const { run, lease, phase, reviewer, next } = task.status;
  const waiting = next?.waiting;
  if (run) return { cause: "running", reason: "its last run is still going" };
  const spent = !lease && spentBudget(task, now);
  if (spent) return { cause: "budget", reason: describeReason(spent.reason) };
  if (!isDue(task, now) && !isWatching(task)) {
    const until = nextRunAt(task);
    if (until === null) return { cause: "stopped", reason: `it is ${phase}` };
    return { cause: "time", reason: `it is not due until ${toIso(until)}`, until };
  }
  if (world.runnerProblem) return { cause: "runner", reason: world.runnerProblem };
  if (reviewer && world.isAlive(reviewer))
    return { cause: "review", reason: "its change is being accepted or discarded" };
  const hold = world.holds.find((candidate) => isHeldBy(task, candidate));
  if (hold) return { cause: "hold", reason: hold.reason, until: hold.until, hold };
  // A gate takes no slot and no directory, so one that hangs holds up nobody else.
  if (task.spec.to !== undefined || needsGate(task)) return undefined;
  const directory = world.directoryOf(task);
  const writer = directory && world.writers.find((other) => overlaps(other.directory, directory));
  if (writer)
    return { cause: "directory", reason: `${writer.taskId} is running in the same directory`, taskId: writer.taskId };
  const isAhead = ({ since, taskId }: World["waiters"][0]) =>
    !waiting || since < waiting.since || (since === waiting.since && taskId < task.id);
  const waiter = directory && world.waiters.find((other) => overlaps(other.directory, directory) && isAhead(other));
  if (waiter)
    return {
      cause: "directory",
      reason: `${waiter.taskId} has waited longer for the same directory`,
      taskId: waiter.taskId,
    };
  return world.freeSlots > 0 ? undefined : { cause: "slot", reason: "it waits for a free slot (--concurrency)" };
}
