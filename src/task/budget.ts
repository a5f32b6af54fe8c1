import type { Reason } from "./reasons/reason.ts";
import { defaultRunLimit, endingOfWork, keepsOrDrops, unearnedGoal } from "./repeat.ts";
import type { EndedPhase } from "./status.ts";
import { halt, isEnded, isItem, isSeries, type Task } from "./task.ts";

interface BudgetEnd {
  phase: EndedPhase;
  reason: Reason;
}

/** How a task must end because one of its own limits is reached, if one is. A person's reply is still answered. */
export function spentBudget(task: Task, now: number): BudgetEnd | undefined {
  const { phase, reason, last, next, totals, streak } = task.status;
  const ending = next?.answer ? undefined : limitReached(task, now);
  if (ending?.phase !== "done") return ending;
  const budget = ending.reason;
  // The open items of a plan wait for a person, however long that takes.
  if (task.spec.plan !== undefined) return phase === "blocked" ? undefined : endingOfWork(task, budget);
  if (phase === "blocked" || last?.status === "blocked")
    return failed({ code: "spent-while-blocked", budget, because: phase === "blocked" ? reason : last?.reason });
  const isHalfDone = Boolean(next?.cutOff || next?.repair) && !keepsOrDrops(task);
  if (isHalfDone || (next?.retry && !totals?.runs))
    return failed({ code: "spent-before-retry", budget, because: last?.reason ?? reason });
  if (task.spec.repeat) return endingOfWork(task, budget);
  const unearned = unearnedGoal(task);
  if (unearned) return failed(unearned);
  if (task.spec.until === undefined || streak?.checkStatus === 0) return ending;
  return failed({ code: "still-red", runs: totals?.runs ?? 0, because: budget });
}

function failed(reason: Reason): BudgetEnd {
  return { phase: "failed", reason };
}

function limitReached(task: Task, now: number): BudgetEnd | undefined {
  const { maxRuns, maxTokens, maxFailures, expires, wake } = task.spec;
  const { totals, streak, last } = task.status;
  const { runs = 0, tokens = 0 } = totals ?? {};
  const phase = isItem(task) ? "failed" : "done";
  if (maxFailures !== undefined && (streak?.failures ?? 0) >= maxFailures)
    return failed({ code: "max-failures", limit: maxFailures, because: last?.reason });
  if (maxRuns !== undefined && runs >= maxRuns)
    return { phase, reason: { code: wake ? "max-fires" : "max-runs", limit: maxRuns } };
  const limit = defaultRunLimit(task.spec);
  if (limit !== undefined && (streak?.runs ?? 0) >= limit) return { phase, reason: { code: "default-runs", limit } };
  if (maxTokens !== undefined && tokens >= maxTokens)
    return { phase, reason: { code: "max-tokens", limit: maxTokens, used: tokens } };
  if (expires === undefined || now < expires.at) return undefined;
  if (runs === 0 && !isSeries(task)) return failed({ code: "expired-unused", at: expires.at });
  return { phase, reason: { code: "expired", at: expires.at } };
}

/** Ends a task whose budget is spent. A run or a lease that is going finishes first. */
export function enforceBudget(task: Task, now: number): Task {
  const spent = task.status.run || task.status.lease || isEnded(task) ? undefined : spentBudget(task, now);
  return spent ? halt(task, spent.phase, spent.reason) : task;
}
