// Every step, and the order in which a run and `accept` take them.
import { Refusal } from "../base/errors.ts";
import { RECHECK_STEP } from "../task/checks.ts";
import type { Step } from "../task/run.ts";
import { CHECK_BASE, MERGE, RESTORE } from "./accept-steps.ts";
import { CHECK_BEFORE, CHECK_STEPS } from "./check-steps.ts";
import { CODEX } from "./codex-step.ts";
import { COMMIT } from "./commit-step.ts";
import { MEASURE, SNAPSHOT } from "./in-place-steps.ts";
import { BASELINE, METRIC } from "./metric-steps.ts";
import { PROTECT } from "./protect-step.ts";
import { RECHECK } from "./recheck-step.ts";
import type { RunPlan } from "./run-plan.ts";
import type { StepKind } from "./step.ts";
import { THEN } from "./then-step.ts";
import { TICK } from "./tick-step.ts";
import { GUARD, LAY_BACK } from "./trial-steps.ts";
import { CATCH_UP, SETUP, WORKTREE } from "./worktree-steps.ts";

const RUN_STEPS: Record<string, StepKind> = {
  worktree: WORKTREE,
  setup: SETUP,
  "catch-up": CATCH_UP,
  before: CHECK_BEFORE,
  guard: GUARD,
  baseline: BASELINE,
  "lay-back": LAY_BACK,
  snapshot: SNAPSHOT,
  codex: CODEX,
  measure: MEASURE,
  protect: PROTECT,
  tick: TICK,
  ...CHECK_STEPS,
  [RECHECK_STEP]: RECHECK,
  metric: METRIC,
  commit: COMMIT,
  // oxlint-disable-next-line unicorn/no-thenable -- a step is named for its flag
  then: THEN,
};

const ACCEPT_STEPS: Record<string, StepKind> = {
  worktree: WORKTREE,
  setup: SETUP,
  merge: MERGE,
  // A red check skips those after it, so whether the project's own is excused is settled before them.
  verify: CHECK_STEPS.verify!,
  "check-base": CHECK_BASE,
  ...CHECK_STEPS,
  [RECHECK_STEP]: RECHECK,
  restore: RESTORE,
};

export function planSteps(plan: RunPlan): Step[] {
  return Object.entries(plan.merged ? ACCEPT_STEPS : RUN_STEPS).flatMap(([name, kind]) => {
    const wanted = kind.wanted(plan);
    return wanted ? { name, command: wanted === true ? undefined : wanted } : [];
  });
}

export function kindOfStep(name: string): StepKind {
  const kind = RUN_STEPS[name] ?? ACCEPT_STEPS[name];
  if (kind) return kind;
  throw new Refusal(`This release has no step ${name}.`);
}
