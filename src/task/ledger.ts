// What all tasks share: today's spending and what Codex has said of its limits.
import { MINUTE } from "../schedule/duration.ts";
import { toIso } from "../schedule/instant.ts";
import type { Limit, Meter } from "./hold.ts";
import { isItem, type Task } from "./task.ts";

export interface Spending {
  runs: number;
  tokens: number;
  /** Model calls that a closed gate saved. */
  saved: number;
  /** Runs whose tokens may be short. */
  partial?: number;
}

export interface DayUsage {
  day: string;
  tasks: Record<string, Spending>;
}

export interface Ledger {
  limits?: Limit[];
  meter?: Meter;
  usage?: DayUsage;
}

/** Queue items share one row, which keeps a day's usage small however many there are. */
const QUEUE_ROW = "(queue)";
export const NO_SPENDING: Spending = { runs: 0, tokens: 0, saved: 0 };

export function addSpending(total: Spending, more: Partial<Spending>): Spending {
  const { runs = 0, tokens = 0, saved = 0 } = more;
  const partial = (total.partial ?? 0) + (more.partial ?? 0) || undefined;
  return { runs: total.runs + runs, tokens: total.tokens + tokens, saved: total.saved + saved, partial };
}

export function totalSpending(usage: DayUsage): Spending {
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
