import type { Goal } from "../../codex/app-server/thread.ts";
import { SECOND } from "../../schedule/duration.ts";
import type { GoalCondition, Milestone, Observation } from "../../task/condition.ts";

function milestonesPassed({ counter, step }: Milestone, goal: Goal): number {
  return Math.floor((counter === "tokens" ? goal.tokensUsed : goal.timeUsedSeconds * SECOND) / step);
}

/** Ties a watch to the goal that it first sees. Milestones count from there. */
export function bindToGoal(condition: GoalCondition, goal: Goal | null): GoalCondition {
  if (!goal || condition.goalCreatedAt !== undefined) return condition;
  const { milestone } = condition;
  return {
    ...condition,
    goalCreatedAt: goal.createdAt,
    milestonesPassed: milestone && milestonesPassed(milestone, goal),
  };
}

/** Judges what the goal has been since the last look, oldest first. Several matches count as one, the newest. */
export function judgeGoals(watch: GoalCondition, goals: readonly (Goal | null)[]): Observation {
  let condition = watch;
  let result: Observation = { status: "waiting", reason: { code: "no-goal", threadId: watch.threadId }, condition };
  for (const goal of goals) {
    const seen = judgeGoal(condition, goal);
    const hasMatched: boolean = result.status === "ready";
    if (!("condition" in seen)) return hasMatched ? result : seen;
    condition = seen.condition as GoalCondition;
    result = hasMatched && seen.status === "waiting" ? { status: "ready", reason: result.reason, condition } : seen;
  }
  return result;
}

function judgeGoal(watch: GoalCondition, goal: Goal | null): Observation {
  if (!goal) {
    const condition = watch.goalCreatedAt === undefined ? watch : { ...watch, cleared: true };
    return { status: "waiting", reason: { code: "no-goal", threadId: watch.threadId }, condition };
  }
  const bound = bindToGoal(watch, goal);
  if (bound.cleared || bound.goalCreatedAt !== goal.createdAt) {
    return { status: "superseded", reason: { code: "goal-replaced", threadId: watch.threadId } };
  }

  const { statuses, tokensUsedGte = 0, tokensLeftLte, timeUsedGteMs = 0, milestone } = bound;
  const before = bound.milestonesPassed ?? 0;
  const passed = milestone && milestonesPassed(milestone, goal);
  const matches =
    (statuses?.includes(goal.status) ?? true) &&
    goal.tokensUsed >= tokensUsedGte &&
    goal.timeUsedSeconds * SECOND >= timeUsedGteMs &&
    (tokensLeftLte === undefined || (goal.tokenBudget ?? Infinity) - goal.tokensUsed <= tokensLeftLte) &&
    (passed === undefined || passed > before);
  if (matches) {
    return {
      status: "ready",
      reason: { code: "goal-matches", status: goal.status, tokens: goal.tokensUsed, ms: goal.timeUsedSeconds * SECOND },
      condition: { ...bound, milestonesPassed: passed },
    };
  }
  // A counter that falls starts the milestones over from there.
  const condition = passed !== undefined && passed < before ? { ...bound, milestonesPassed: passed } : bound;
  return { status: "waiting", reason: { code: "goal-differs", status: goal.status }, condition };
}
