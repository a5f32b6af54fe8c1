// What `whyNotNow` needs to know of the state and the machine.
import { JOB_MARKER } from "../codex/environment.ts";
import { Config } from "../config/config.ts";
import { SECOND } from "../schedule/duration.ts";
import type { State } from "../store/tasks-file.ts";
import { liveness } from "../system/identity.ts";
import { absolutePath, realDirectory } from "../system/paths.ts";
import { elapsed } from "../system/time.ts";
import { type Allowance, currentHolds } from "../task/hold.ts";
import type { Run } from "../task/run.ts";
import { type Task, workspaceOf } from "../task/task.ts";
import type { World } from "../task/why-not-now.ts";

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
    waiters: state.tasks.flatMap(({ id, status: { waiting } }) =>
      waiting && liveness(waiting.runner) === "alive" ? { ...waiting, taskId: id } : [],
    ),
    isAlive: (identity) => liveness(identity) !== "dead",
    writers: state.tasks
      .filter(isWriting)
      .map((task) => ({ taskId: task.id, directory: directoryWrittenBy(task.status.run)! })),
    freeSlots: Infinity,
    directoryOf(task) {
      const { place, writes } = workspaceOf(task);
      const { cwd } = task.spec;
      if (!writes || place !== "checkout" || sharedWorktreeRoot() !== undefined) return undefined;
      return realWorkspace(cwd);
    },
  };
}

export function directoryWrittenBy(run: Run | undefined): string | undefined {
  return run?.kind === "exec" && run.writes ? run.directory : undefined;
}

/** A run that has ended unsettled holds no directory. A job that calls `workflow work` waits for it, and lends its own. */
function isWriting({ id, status: { run } }: Task): boolean {
  return run?.kind === "exec" && run.writes && id !== process.env[JOB_MARKER] && liveness(run.wrapper) !== "dead";
}

const realWorkspaces = new Map<string, string>();
let forgetAt = 0;

/** Each pass and each run needs those of all tasks, so the disk is asked only every few seconds. */
export function realWorkspace(cwd: string): string {
  if (elapsed() >= forgetAt) {
    realWorkspaces.clear();
    forgetAt = elapsed() + 5 * SECOND;
  }
  return realWorkspaces.get(cwd) ?? realWorkspaces.set(cwd, realDirectory(cwd)).get(cwd)!;
}

/** CODEX_LOOP_WORKTREE_ROOT, which turns worktrees on for every task. */
export function sharedWorktreeRoot(): string | undefined {
  const setting = process.env.CODEX_LOOP_WORKTREE_ROOT;
  return setting ? absolutePath(setting) : undefined;
}
