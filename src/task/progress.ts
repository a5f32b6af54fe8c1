// What a task that keeps or drops its runs has come to, for the user and for the next run.
import { type Checked, isNumber, isString, listOf, maybeNumber, maybeText, optional, shape } from "../base/shape.ts";
import { counted, oneLine, withCommas } from "../base/text.ts";
import { isMetricProgress, metricOf } from "./metric/metric.ts";
import { describeMetric } from "./metric/wording.ts";
import type { Task } from "./task.ts";

const JOURNAL_ENTRIES = 16;
/** Kept runs are in the branch's log too, so they give way to dropped ones down to this many. */
const FEWEST_KEPT_ENTRIES = 5;
const SUBJECT_LIMIT = 100;
const WHY_LIMIT = 200;
const MOST_OPEN_ITEMS_NAMED = 10;

/** A run's work in a line. `why` is set for work that was not kept, and `gain` for work that a metric has kept. */
const isJournalEntry = shape({ subject: isString, why: maybeText, gain: maybeText });
export type JournalEntry = Checked<typeof isJournalEntry>;

export const isProgress = shape({
  kept: maybeNumber,
  dropped: maybeNumber,
  journal: optional(listOf(isJournalEntry)),
  metric: optional(isMetricProgress),
  /** The plan's items, as it was last read. */
  plan: optional(shape({ done: isNumber, total: isNumber })),
  /** The items that runs have done. `commit` goes once it has landed. */
  doneItems: optional(listOf(shape({ key: isString, commit: maybeText }))),
});

export function withEntry(journal: readonly JournalEntry[] = [], { subject, why, gain }: JournalEntry): JournalEntry[] {
  const all = [...journal, { subject: oneLine(subject, SUBJECT_LIMIT), why: why && oneLine(why, WHY_LIMIT), gain }];
  if (all.length <= JOURNAL_ENTRIES) return all;
  const kept = all.filter((entry) => entry.why === undefined);
  const oldest = kept.length > FEWEST_KEPT_ENTRIES ? kept[0] : all.find((entry) => entry.why !== undefined);
  return all.filter((entry) => entry !== oldest);
}

export function formatJournal(journal: readonly JournalEntry[]): string {
  const line = ({ subject, why, gain }: JournalEntry) =>
    why ? `Not kept: ${subject} (${why})` : `Kept: ${subject}${gain ? ` (a gain: ${gain})` : ""}`;
  return journal.map(line).join("\n");
}

/** `5 of 9 items, 5 kept, 1 dropped`, for a task with `--repeat`. */
export function describeProgress({ spec, status }: Task): string | undefined {
  if (!spec.repeat) return undefined;
  const { kept = 0, dropped = 0, plan, metric } = status.progress ?? {};
  const parts = [
    metric && describeMetric(metric),
    plan && `${withCommas(plan.done)} of ${counted(plan.total, "item")}`,
    `${withCommas(kept)} kept`,
    dropped > 0 && `${withCommas(dropped)} dropped`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** A line for each item of the plan that was tried and is still open, with its reason. */
export function describeOpenItems({ status }: Task): string[] {
  const open = status.streak?.openItems ?? [];
  const more = open.length - MOST_OPEN_ITEMS_NAMED;
  const named = open.slice(0, MOST_OPEN_ITEMS_NAMED).map(({ title, why }) => `open: ${title} (${why})`);
  return more > 0 ? [...named, `and ${counted(more, "more open item")}`] : named;
}

export function progressJson({ spec, status }: Task) {
  const { kept = 0, dropped = 0, plan, metric } = status.progress ?? {};
  const numbers = metricOf(spec) && { first: metric?.first ?? null, best: metric?.standing.value ?? null };
  return spec.repeat ? { kept, dropped, ...plan, ...numbers } : null;
}
