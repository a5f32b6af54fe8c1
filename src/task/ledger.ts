// What all tasks share: today's spending and what Codex has said of its limits.
import { type Checked, isNumber, isString, maybeNumber, recordOf, shape } from "../base/shape.ts";
import { MINUTE } from "../schedule/duration.ts";
import { toIso } from "../schedule/instant.ts";
import type { Limit, Meter } from "./hold.ts";
import { isItem, type Task } from "./task.ts";

const isSpending = shape({
  runs: isNumber,
  tokens: isNumber,
  /** Model calls that a closed gate saved. */
  saved: isNumber,
  /** Runs whose tokens may be short. */
  partial: maybeNumber,
});

export const isDayUsage = shape({
  day: (value): value is string => isString(value) && /^\d{4}-\d\d-\d\d$/.test(value),
  tasks: recordOf(isSpending),
});

export type Spending = Checked<typeof isSpending>;
export type DayUsage = Checked<typeof isDayUsage>;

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
