// What all tasks share: today's spending and the usage-limit hold.
import { withCommas } from "../base/text.ts";
import { MINUTE } from "../schedule/duration.ts";
import { toIso } from "../schedule/instant.ts";
import { type Outcome, type Run, STATUS_OF } from "./run.ts";
import { isItem, type Task } from "./task.ts";

export interface Spending {
  runs: number;
  tokens: number;
  /** Model calls that a closed gate saved. */
  saved: number;
}

export interface DayUsage {
  day: string;
  tasks: Record<string, Spending>;
}

/** It stays after `until` has passed, until a run gets through, so that one limit gives one notification. */
export interface UsageLimit {
  since: number;
  until: number;
}

export interface Ledger {
  limit?: UsageLimit;
  usage?: DayUsage;
}

/** Queue items share one row, which keeps a day's usage small however many there are. */
const QUEUE_ROW = "(queue)";
export const NO_SPENDING: Spending = { runs: 0, tokens: 0, saved: 0 };
const HOLD_WITHOUT_RESET_TIME = 30 * MINUTE;

export function addSpending(total: Spending, more: Partial<Spending>): Spending {
  const { runs = 0, tokens = 0, saved = 0 } = more;
  return { runs: total.runs + runs, tokens: total.tokens + tokens, saved: total.saved + saved };
}

function totalSpending(usage: DayUsage): Spending {
  return Object.values(usage.tasks).reduce(addSpending, NO_SPENDING);
}

export function spend(usage: DayUsage, task: Task, spending: Partial<Spending>): DayUsage {
  const row = isItem(task) ? QUEUE_ROW : task.id;
  const before = Object.hasOwn(usage.tasks, row) ? usage.tasks[row]! : NO_SPENDING;
  return { ...usage, tasks: { ...usage.tasks, [row]: addSpending(before, spending) } };
}

/** The machine's calendar day, as YYYY-MM-DD. */
export function dayOf(instant: number): string {
  return toIso(instant - new Date(instant).getTimezoneOffset() * MINUTE).slice(0, 10);
}

export function limitAfter(limit: UsageLimit | undefined, run: Run, outcome: Outcome): UsageLimit | undefined {
  const { cause, finishedAt, limitResetsAt = finishedAt + HOLD_WITHOUT_RESET_TIME } = outcome;
  if (cause === "limit") return { since: finishedAt, until: Math.max(limitResetsAt, finishedAt + MINUTE) };
  const gotThrough = STATUS_OF[cause] === "succeeded" && run.kind === "exec" && limit && run.startedAt >= limit.since;
  return gotThrough ? undefined : limit;
}

export interface Hold {
  cause: "usage-limit" | "daily-tokens" | "reserve" | "login";
  until: number;
  reason: string;
}

/** Why no Codex run may start now, if there is a reason. */
export function currentHold({ limit, usage }: Ledger, dailyTokens: number | undefined, now: number): Hold | undefined {
  if (dailyTokens !== undefined && usage?.day === dayOf(now) && totalSpending(usage).tokens >= dailyTokens) {
    const reason = `limits.daily_tokens (${withCommas(dailyTokens)}) is spent for today`;
    return { cause: "daily-tokens", until: new Date(now).setHours(24, 0, 0, 0), reason };
  }
  if (limit && now < limit.until) {
    return {
      cause: "usage-limit",
      until: limit.until,
      reason: `held by Codex's usage limit until ${toIso(limit.until)}`,
    };
  }
  return undefined;
}

/** Wakes are notices that must not be late, and `run-now` overrides a usage limit but not the user's own budget. */
export function isHeldBy(task: Task, current: Hold | undefined): current is Hold {
  if (!current || task.spec.wake) return false;
  return current.cause === "daily-tokens" || task.status.requestedAt === undefined || task.status.requestHeld === true;
}
