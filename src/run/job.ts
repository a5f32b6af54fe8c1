// What a run's steps know, and what they leave for each other and for the runner.
import { writeFileSync } from "node:fs";
import { isObject, tryParseJson } from "../base/shape.ts";
import type { WorktreePlan } from "../changes/git/worktree.ts";
import { readTextIfPresent, replaceDurably } from "../system/files.ts";
import type { Change, PendingChange, Worktree } from "../task/change.ts";
import { type Directive, EVIDENCE, type ExecRun, type Result } from "../task/run.ts";
import type { Task } from "../task/task.ts";

/** Fixed before the claim, and written beside the evidence for the steps that run in a process of their own. */
export interface Job {
  task: Task;
  root: string;
  /** The absolute path that the evidence files share. */
  stem: string;
  /** Where Codex and the checks run. */
  directory: string;
  checkout?: Worktree;
  worktree?: WorktreePlan;
  /** `codex exec …`, and `codex sandbox … --`. */
  exec: string[];
  sandbox: string[];
  /** Over the process's own environment, for the user's commands. */
  variables: Record<string, string>;
  readOnly: boolean;
  /** The end of the prompt, which must stay its end. */
  note: string;
}

export interface Facts {
  /** The check's exit status before Codex. */
  before?: number;
  /** The reply's last line, which has been taken out of it. */
  directive?: Directive;
  /** What this run changed. Null when that was measured and is nothing. */
  change?: Change | null;
  /** The task's whole change after this run. Null when there is none. */
  pending?: PendingChange | null;
  /** For the run's record. */
  notes?: string[];
}

export interface StepContext {
  job: Job;
  run: ExecRun;
  /** For Git and other programs of ours: its PATH has nothing that a job can write. */
  env: NodeJS.ProcessEnv;
  /** Runs a command and keeps the end of its output as the step's. Gives its exit status. */
  exec: (argv: readonly string[], env?: NodeJS.ProcessEnv) => Promise<number>;
  /** Adds a line to the step's output. */
  say: (line: string) => void;
}

export interface EndedStep {
  name: string;
  command: string | undefined;
  exitCode: number;
  /** The end of what it printed. */
  output: string;
  task: Task;
}

export interface StepKind {
  /** Whether the job has this step. A string is the user's command that it runs. */
  wanted(job: Job): string | boolean | undefined;
  /** The job's directory, unless this says otherwise. */
  where?(job: Job): string;
  /** Those of these steps that the run has must have exited 0. */
  runIf?: string[];
  /** The work, in a Node process under the wrapper. What it throws is its output, and exit status 1. */
  perform?(context: StepContext): Promise<number | void>;
  /** It is safe to repeat, and the runner makes up for it when the run is stopped after Codex began. */
  alsoAfterStop?: true;
  /** What its end makes of the run's result so far. */
  judge?(ended: EndedStep, result: Result): Result;
}

export function readFacts(stem: string): Facts {
  const facts = tryParseJson(readTextIfPresent(stem + EVIDENCE.facts) ?? "");
  return isObject(facts) ? facts : {};
}

export function recordFacts(stem: string, facts: Facts): void {
  const path = stem + EVIDENCE.facts;
  replaceDurably(path, stem + EVIDENCE.nextFacts, JSON.stringify({ ...readFacts(stem), ...facts }));
}

export function readPlan(stem: string): { job: Job; run: ExecRun } | undefined {
  return tryParseJson(readTextIfPresent(stem + EVIDENCE.plan) ?? "") as ReturnType<typeof readPlan>;
}

export function addToPrompt({ stem, note }: Job, section: string): void {
  const prompt = readTextIfPresent(stem + EVIDENCE.prompt) ?? "";
  writeFileSync(stem + EVIDENCE.prompt, `${prompt.slice(0, prompt.length - note.length)}\n\n${section}${note}`);
}
