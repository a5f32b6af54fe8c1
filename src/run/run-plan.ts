// What a run's steps know. It is fixed before the claim, and written beside the logs for the process that performs them.
import { writeFileSync } from "node:fs";
import { dig, tryParseJson } from "../base/shape.ts";
import type { WorktreePlan } from "../changes/git/worktree.ts";
import { Config } from "../config/config.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { type ExecRun, RUN_FILES } from "../task/run.ts";
import type { Task } from "../task/task.ts";

export interface RunPlan {
  /** The effective task, as it was when the run was prepared. */
  task: Task;
  root: string;
  /** The absolute path that the run's files share. */
  stem: string;
  /** Where Codex and the checks run. */
  directory: string;
  worktree?: WorktreePlan;
  /** Set by `accept`, which checks this merge of the change into the user's branch. `tip` is the change's own. */
  merged?: { tree: string; tip: string };
  /** Whether Codex can edit `directory`. */
  writes: boolean;
  /** The command line `codex exec …`. */
  codexCommand: string[];
  /** The command line `codex sandbox … --`, which goes before a check. */
  checkCommand: string[];
  /** What the user's own commands get over the host's environment. */
  variables: Record<string, string>;
  /** The end of the prompt, which must stay its end. */
  note: string;
}

/** The part of a run that its steps and its verdict depend on. `accept` has one too, with no Codex in it. */
export type StepRun = Pick<
  ExecRun,
  "steps" | "startedAt" | "timeout" | "resumes" | "codexHome" | "sessionOffset" | "sandbox" | "hadInput"
>;

export interface PlannedRun {
  plan: RunPlan;
  run: StepRun;
}

export function writePlan(planned: PlannedRun): void {
  writeFileSync(planned.plan.stem + RUN_FILES.plan, JSON.stringify(planned), { mode: PRIVATE_FILE });
}

/** A plan that names another stem is of a root that has moved, or of an earlier release, and cannot be followed. */
export function readPlan(stem: string): PlannedRun | undefined {
  const stored = tryParseJson(readTextIfPresent(stem + RUN_FILES.plan) ?? "");
  return dig(stored, "plan", "stem") === stem ? (stored as PlannedRun) : undefined;
}

export function addToPrompt({ stem, note }: RunPlan, section: string): void {
  const prompt = readTextIfPresent(stem + RUN_FILES.prompt) ?? "";
  writeFileSync(stem + RUN_FILES.prompt, `${prompt.slice(0, prompt.length - note.length)}\n\n${section}${note}`);
}

/** How long all the steps may take together. Null is no limit. */
export function timeoutOf({ spec }: Task, config: Config): number | null {
  return spec.timeoutMs === undefined ? config.get("scheduler.timeout") : spec.timeoutMs;
}
