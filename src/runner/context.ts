import type { Config } from "../config/config.ts";
import type { CodexSetting } from "../sandbox/setting.ts";
import type { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";
import type { State } from "../store/tasks-file.ts";
import type { Worktree } from "../task/change.ts";
import type { LoopEvent } from "../task/event.ts";
import type { Options } from "../task/options.ts";
import type { Outcome, Run, RunStart } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import type { Activity } from "./activity.ts";

/** What `workflow work` adds to a runner. */
export interface Worker {
  id: string;
  ttlMs: number;
  /** The worker's task flags, which serve for items that lack them. */
  defaults: Options;
  concurrency: number;
  codexBinary?: string;
}

export interface RunnerOptions {
  store: Store;
  /** The user's config as it is now. */
  config: () => Config;
  serves: (task: Task, state: State) => boolean;
  /** Serve what is due and return, as `run-due` does. */
  once: boolean;
  pollMs: number;
  concurrency?: number;
  maxRuns?: number;
  codexBinary?: string;
  codexArguments?: readonly string[];
  worker?: Worker;
  onEvent: (event: LoopEvent) => void;
  warn: (message: string) => void;
  /** Called at least every few seconds. */
  onPass?: () => void;
}

/** What a runner lends to the work on each task. */
export interface Context extends RunnerOptions {
  commit<T>(step: (draft: Draft) => T): Promise<T>;
  /** Commits a transition, unless it would change nothing. */
  change(task: Task, transition: (task: Task) => Task): Promise<Task>;
  actionFor(task: Task): Promise<Action>;
  /** The environment of the user's own commands for a task. */
  environment(task: Task): NodeJS.ProcessEnv;
  /** The worker whose flags this runner uses for queue items. */
  workerOf(state: State): Worker;
  /** The task as this runner would run it. */
  effective(task: Task): Task;
  settingFor(task: Task): CodexSetting;
  /** Something that the task waits for may have happened. */
  notify(taskId: string): void;
  /** The runner exits as soon as it can, so nothing should wait on the outside world. */
  isLeaving(): boolean;
}

/** How following a run ends. A run that is `left` stays in flight for a later runner. */
export type Ending = Outcome | "left";

/** A run that is ready to go, and does nothing until its claim is committed. */
export interface PreparedRun {
  run: Run;
  /** The worktree that the run will use. The claim stores it. */
  worktree?: Worktree;
  begin(claimed: Task): Promise<Ending>;
  abandon(): void;
}

/** A task that can run now, or how long to leave it alone. */
export type Readiness =
  | { task: Task; prepare(planned: Task, start: RunStart): Promise<PreparedRun> }
  | { waitMs: number };

/** What a task does when it runs: spawn Codex, or send a message into a live thread. */
export interface Action {
  examine(task: Task, activity: Activity): Promise<Readiness>;
  /** Takes over a run in flight that an earlier runner started. */
  adopt(task: Task, activity: Activity): Promise<Ending>;
}
