import { counted, withCommas } from "../base/text.ts";
import { toIso } from "../schedule/instant.ts";
import { type EndedPhase, halt, isEnded, isItem, isSeries, type Task } from "./task.ts";

type BudgetEnd = { phase: EndedPhase; reason: string; stoppedShort?: boolean };

/** How a task must end because one of its own limits is reached, if one is. A person's reply is still answered. */
export function spentBudget(task: Task, now: number): BudgetEnd | undefined {
  const ending = task.status.answer ? undefined : limitReached(task, now);
  if (ending?.phase !== "done") return ending;
  const { phase, reason, last, retry, continues, runCount } = task.status;
  if (phase === "blocked" || last?.status === "blocked")
    return {
      phase: "failed",
      reason: `${ending.reason} while blocked: ${phase === "blocked" ? reason : last?.reason}`,
    };
  if (continues || (retry && !runCount))
    return {
      phase: "failed",
      reason: `${ending.reason} before its run could be tried again: ${last?.reason ?? reason}`,
    };
  if (task.spec.until === undefined || task.status.checkStatus === 0) return ending;
  return { phase: "failed", reason: `still red after ${counted(task.status.runCount ?? 0, "run")}: ${ending.reason}` };
}

function limitReached(task: Task, now: number): BudgetEnd | undefined {
  const { maxRuns, maxTokens, maxFailures, expires, wake } = task.spec;
  const { runCount = 0, tokensUsed = 0, failuresInARow = 0, last } = task.status;
  const phase = isItem(task) ? "failed" : "done";
  if (maxFailures !== undefined && failuresInARow >= maxFailures)
    return { phase: "failed", reason: `reached --max-failures ${maxFailures}: ${last?.reason ?? "failed"}` };
  if (maxRuns !== undefined && runCount >= maxRuns)
    return { phase, reason: `reached ${wake ? "--max-fires" : "--max-runs"} ${maxRuns}` };
  if (maxTokens !== undefined && tokensUsed >= maxTokens)
    return {
      phase,
      reason: `reached --max-tokens ${withCommas(maxTokens)} with ${counted(tokensUsed, "token")}`,
      stoppedShort: true,
    };
  if (expires === undefined || now < expires.at) return undefined;
  const reason = `expired at ${toIso(expires.at)}`;
  return runCount === 0 && !isSeries(task)
    ? { phase: "failed", reason: `${reason} before it ran` }
    : { phase, reason, stoppedShort: true };
}

/** Ends a task whose budget is spent. A run or a lease that is going finishes first. */
export function enforceBudget(task: Task, now: number): Task {
  const spent = task.status.run || task.status.lease || isEnded(task) ? undefined : spentBudget(task, now);
  return spent ? halt(task, spent.phase, spent.reason, spent.stoppedShort) : task;
}
