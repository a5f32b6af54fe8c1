// What `whyNotNow` needs to know of the state and the machine.
import { TASK_ID_VARIABLE } from "../codex/environment.ts";
import type { Config } from "../config/config.ts";
import { realWorkspace } from "../sandbox/places.ts";
import type { State } from "../store/tasks-file.ts";
import { liveness } from "../system/identity.ts";
import { type Allowance, currentHolds } from "../task/hold.ts";
import type { Run } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import type { World } from "../task/why-not-now.ts";
import { writesInPlace } from "../task/workspace.ts";

/** A limit may name a variable that is set only where the runner is started, which has checked it. */
export function allowanceOf(config: Config): Allowance {
  return {
    dailyTokens: config.getIfSet("limits.daily_tokens"),
    reservePercent: config.getIfSet("limits.reserve_percent"),
  };
}

export function worldOf(state: State, now: number, allowance: Allowance): World {
  return {
    now,
    holds: currentHolds(state, allowance, now),
    waiters: state.tasks
      .filter(({ status: { next } }) => next?.waiting && liveness(next.waiting.runner) === "alive")
      .map(({ id, status }) => ({ ...status.next!.waiting!, taskId: id })),
    isAlive: (identity) => liveness(identity) !== "dead",
    writers: state.tasks
      .filter(isWriting)
      .map((task) => ({ taskId: task.id, directory: directoryWrittenBy(task.status.run)! })),
    freeSlots: Infinity,
    directoryOf: (task) => (writesInPlace(task) ? realWorkspace(task.spec.cwd) : undefined),
  };
}

export function directoryWrittenBy(run: Run | undefined): string | undefined {
  return run?.kind === "exec" && run.writes ? run.directory : undefined;
}

/** A run that has ended unsettled holds no directory. A Codex that calls `workflow work` waits for it, and lends its own. */
function isWriting({ id, status: { run } }: Task): boolean {
  return run?.kind === "exec" && run.writes && id !== process.env[TASK_ID_VARIABLE] && liveness(run.wrapper) !== "dead";
}
