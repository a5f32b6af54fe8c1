// `--repeat`: runs follow each other with no pause, and only those that help are kept.
import { metricOf } from "./metric/metric.ts";
import type { Reason } from "./reasons/reason.ts";
import type { EndedPhase } from "./status.ts";
import { halt, type Spec, type Task } from "./task.ts";
import { repeats } from "./trigger.ts";
import { greenRestsOn } from "./warnings.ts";
import { workspaceOf } from "./workspace.ts";

const DEFAULT_RUNS = 30;
const MISSES = 3;
/** Most ideas for improving a number come to nothing. */
const MISSES_OF_METRIC = 10;

/** A run's work stays on the branch only if it leaves the change no worse than it was. */
export function keepsOrDrops({ spec }: Pick<Task, "spec">): boolean {
  const { place, writes } = workspaceOf({ spec });
  const isGuarded = repeats(spec.trigger) && spec.verify !== undefined;
  return place === "worktree" && writes && (spec.repeat === true || isGuarded);
}

/** A plan is worked through, and a metric improved, run after run. */
export function withImpliedRepeat(spec: Spec): Spec {
  return (spec.plan ?? metricOf(spec)) !== undefined && !spec.repeat ? { ...spec, repeat: true } : spec;
}

export function hasOwnBound({ maxRuns, maxTokens, expires }: Spec): boolean {
  return (maxRuns ?? maxTokens ?? expires) !== undefined;
}

/** How many runs a task gets when the user has set no bound. A plan needs none, since each item gets three at most. */
export function defaultRunLimit(spec: Spec): number | undefined {
  return spec.repeat && spec.plan === undefined && !hasOwnBound(spec) ? DEFAULT_RUNS : undefined;
}

/** How many runs in a row may keep nothing before the work ends. */
export function missesAllowed(spec: Spec): number {
  if (!metricOf(spec)) return MISSES;
  return hasOwnBound(spec) ? Infinity : MISSES_OF_METRIC;
}

/** The work is over for `reason`. It has failed if a check that must pass is red, or if all that it made did harm. */
export function endingOfWork({ spec, status }: Task, reason: Reason): { phase: EndedPhase; reason: Reason } {
  const { streak, change, progress, totals } = status;
  const unearned = unearnedGoal({ spec, status });
  if (unearned) return { phase: "failed", reason: unearned };
  const isGoalRed = spec.until !== undefined && streak?.checkStatus !== 0;
  const isCheckRed = spec.verify !== undefined && !spec.isProjectCheck && Boolean(change?.pending?.check?.after);
  if (isGoalRed || isCheckRed)
    return { phase: "failed", reason: { code: "still-red", runs: totals?.runs ?? 0, because: reason } };
  const isAllDropped = progress?.dropped && !progress.kept && !metricOf(spec);
  return { phase: isAllDropped ? "failed" : "done", reason };
}

/** Why a goal whose check passes is not met. */
export function unearnedGoal({ spec, status }: Pick<Task, "spec" | "status">): Reason | undefined {
  const files = greenRestsOn(status.change?.pending);
  const passes = spec.until !== undefined && status.streak?.checkStatus === 0;
  return passes && files !== undefined ? { code: "green-unearned", files } : undefined;
}

export function endWork(task: Task, why: Reason): Task {
  const { phase, reason } = endingOfWork(task, why);
  return halt(task, phase, reason);
}
