// What an entry of the table of steps is made of.
import type { Secret } from "../base/secret-values.ts";
import type { Git } from "../changes/git/git.ts";
import { type Result, STATUS_OF, type Step } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import type { RunLogs, StepLog } from "./logs.ts";
import type { Quiet } from "./quiet.ts";
import type { RunPlan, StepRun } from "./run-plan.ts";

/** A run up to some step. */
export interface RunSoFar {
  task: Task;
  run: StepRun;
  logs: RunLogs;
  /** What the run would come to if it ended here. */
  result: Result;
}

export interface StepContext extends RunSoFar {
  plan: RunPlan;
  /** The environment for Git and other programs of ours. Its PATH has nothing that Codex can write. */
  env: NodeJS.ProcessEnv;
  /** Git at the top of the user's repository, for a run that has a worktree. */
  git: Git;
  signal: AbortSignal;
  secrets: readonly Secret[];
  quiet: Quiet;
  /** The runner performs this step after a stop, although an earlier step has not ended. */
  isAfterGap?: boolean;
  /** Runs a command, keeps the end of its output as the step's, and gives its exit status. */
  exec: (argv: readonly string[], cwd: string, env?: NodeJS.ProcessEnv) => Promise<number>;
  /** Adds a line to the step's output. */
  say: (line: string) => void;
}

export interface EndedStep extends Step, StepLog {}

export interface StepKind {
  /** Whether a run has this step. A string is the user's command that the step runs. */
  wanted: (plan: RunPlan) => string | boolean | undefined;
  /** Does the work and gives an exit status, where nothing stands for 0. Whatever it throws fails the run. */
  perform: (context: StepContext) => Promise<number | void>;
  /** By default a step runs only if the run has succeeded so far, and has not met its goal before Codex. */
  runsIf?: (soFar: RunSoFar) => boolean;
  /** What the step's end makes of the result. By default, any status but 0 fails the run. */
  judge?: (ended: EndedStep, soFar: RunSoFar) => Result;
  /** What it means that the run was stopped during this step. By default the stop is the result. */
  judgeStop?: (stop: Result, soFar: RunSoFar) => Result;
  /** The step is safe to repeat, and the runner still performs it when a run is stopped after Codex began. */
  alsoAfterStop?: true;
}

/** The first failure stands. A goal that is still red is none, since the task goes on from there. */
export function failWith(result: Result, failure: Result): Result {
  const hasFailed = STATUS_OF[result.cause] !== "succeeded" && result.cause !== "still-red";
  return hasFailed ? result : { ...failure, feedback: result.feedback };
}

/** Codex may have written something, however its turn ended. */
export function hasCodexRun({ logs }: RunSoFar): boolean {
  return logs.steps.has("codex");
}
