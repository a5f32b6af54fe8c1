// Every condition for starting a run. The pass, the claim, `status` and `logs` all ask here.
import { toIso } from "../schedule/instant.ts";
import { spentBudget } from "./budget.ts";
import { isDue } from "./claim.ts";
import { type Hold, isHeldBy } from "./ledger.ts";
import { isWatching, nextRunAt, type Task } from "./task.ts";

/** What lies outside the task. */
export interface World {
  now: number;
  /** Why no runner would start it, as seen from outside one. */
  runnerProblem?: string;
  hold: Hold | undefined;
  /** The directories that runs may be writing to. */
  writers: { taskId: string; directory: string }[];
  freeSlots: number;
  /** The real path that the task's run would write to, if others can want it too. */
  directoryOf: (task: Task) => string | undefined;
}

export interface Obstacle {
  cause: "running" | "budget" | "stopped" | "time" | "runner" | "hold" | "directory" | "slot";
  reason: string;
  /** When the clock alone removes it. */
  until?: number;
}

/** Undefined when the task can start. For a wake, starting begins with a look at its condition and its thread. */
export function whyNotNow(task: Task, world: World): Obstacle | undefined {
  const { now, hold } = world;
  const { run, lease, phase } = task.status;
  if (run) return { cause: "running", reason: "its last run is still going" };
  const spent = !lease && spentBudget(task, now);
  if (spent) return { cause: "budget", reason: spent.reason };
  if (!isDue(task, now) && !isWatching(task)) {
    const until = nextRunAt(task);
    if (until === null) return { cause: "stopped", reason: `it is ${phase}` };
    return { cause: "time", reason: `it is not due until ${toIso(until)}`, until };
  }
  if (world.runnerProblem) return { cause: "runner", reason: world.runnerProblem };
  if (isHeldBy(task, hold)) return { cause: "hold", reason: hold.reason, until: hold.until };
  if (task.spec.to !== undefined) return undefined;
  const directory = world.directoryOf(task);
  const writer = directory && world.writers.find((other) => overlaps(other.directory, directory));
  if (writer) return { cause: "directory", reason: `${writer.taskId} is running in the same directory` };
  return world.freeSlots > 0 ? undefined : { cause: "slot", reason: "it waits for a free slot (--concurrency)" };
}

/** Whether work in one directory can write to the other. Both are real paths. */
export function overlaps(first: string, second: string): boolean {
  const [outer, inner] = first.length <= second.length ? [first, second] : [second, first];
  return inner === outer || inner.startsWith(outer.endsWith("/") ? outer : `${outer}/`);
}
