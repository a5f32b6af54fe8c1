// The tasks that a runner is busy with, and those that it leaves alone for a while.
import { elapsed } from "../system/time.ts";
import { nextRunAt, type Task } from "../task/task.ts";
import type { Activity } from "./activity.ts";

/** When to look at a task again, once an activity has ended. */
export type Recheck =
  | { when: "now" }
  /**
   * The task waits for something outside, as do the tasks in `alike`. News cuts the wait short, and `run-due` exits
   * instead.
   */
  | { when: "next-poll"; ms: number; alike?: string[] }
  /** Even `run-due` waits this long. `directory` is where a run that lost its claim would have written. */
  | { when: "shortly"; ms: number; directory?: string }
  | { when: "after-error"; ms: number }
  | { when: "never" };

export class Activities {
  readonly going = new Map<string, Activity>();
  /** The runs that count towards `--max-runs`. */
  finishedRuns = 0;
  /** Each of these tasks is left alone until a time on the monotonic clock, or until it changes. */
  readonly #waits = new Map<string, { until: number; updatedAt?: number }>();
  /** The directory of each run that lost its claim. That run is not prepared again until the directory is free. */
  readonly wantedDirectories = new Map<string, string>();
  readonly #nearAt = new Map<string, number | null>();
  readonly #once: boolean;

  constructor(once: boolean) {
    this.#once = once;
  }

  end(taskId: string, recheck: Recheck): void {
    const activity = this.going.get(taskId)!;
    this.going.delete(taskId);
    if (recheck.when === "shortly" && recheck.directory) this.wantedDirectories.set(taskId, recheck.directory);
    else this.wantedDirectories.delete(taskId);
    if (activity.countsAsRun && activity.runId !== undefined) this.finishedRuns++;
    if (recheck.when === "now" || (recheck.when === "next-poll" && activity.hasNews && !this.#once)) return;
    const isOver = recheck.when === "never" || (this.#once && recheck.when !== "shortly");
    const ids = [taskId, ...((recheck.when === "next-poll" && recheck.alike) || [])];
    for (const id of ids) this.#waits.set(id, { until: isOver ? Infinity : elapsed() + recheck.ms });
  }

  /** The result is true once for each of a task's due times. */
  isNewlyNear(task: Task): boolean {
    const dueAt = nextRunAt(task);
    return this.#nearAt.get(task.id) !== dueAt && Boolean(this.#nearAt.set(task.id, dueAt));
  }

  /** Tells a task that it has news, and says whether that has ended a wait. */
  notify(taskId: string): boolean {
    this.going.get(taskId)?.notify();
    return !this.#once && this.#waits.delete(taskId);
  }

  /** The tasks to look at now, and when the first of the others' waits ends. */
  sift(tasks: readonly Task[]): { free: Task[]; waitEndsAt: number } {
    let waitEndsAt = Infinity;
    const free = tasks.filter(({ id, status: { updatedAt } }) => {
      const wait = this.#waits.get(id);
      if (!wait || this.going.has(id)) return !this.going.has(id);
      if (elapsed() >= wait.until || (wait.updatedAt ??= updatedAt) !== updatedAt) return this.#waits.delete(id);
      waitEndsAt = Math.min(waitEndsAt, wait.until);
      return false;
    });
    return { free, waitEndsAt };
  }
}
