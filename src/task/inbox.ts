// The failures and findings since the last `inbox clear`. Each commit folds its events in, so no reader scans the history.
import { type Checked, isInstant, isNumber, isString, listOf, maybeNumber, nullable, shape } from "../base/shape.ts";
import { afterColon, oneLine } from "../base/text.ts";
import { describeChange } from "./change.ts";
import type { LoopEvent, RunFinished } from "./event.ts";
import { describeOpenItems, describeProgress } from "./progress.ts";
import { describeReason } from "./reasons/reason.ts";
import { billable, isFailure, type RunRecord } from "./run.ts";
import { hasStoppedShort, isItem, type Task } from "./task.ts";

/** These keep tasks.json small for someone who never clears the inbox. */
const NOTES_KEPT = 50;
const WORKSPACES_KEPT = 50;
/** A failure's text ends with its fix. */
const TEXT_LIMITS = { failed: 500, findings: 240 };

/** The latest of a task's `count` failures or findings. */
const isNote = shape({
  taskId: isString,
  cwd: isString,
  runId: nullable(isString),
  at: isInstant,
  text: isString,
  count: isNumber,
  /** How many runs have edited the user's checkout. Each of them is a finding, however it ended. */
  edited: maybeNumber,
});

const isTally = shape({
  /** Null for the directories that there was no room for. */
  cwd: nullable(isString),
  since: isInstant,
  quietRuns: isNumber,
  tokens: isNumber,
  /** The failures and findings of notes that there was no room for. */
  dropped: isNumber,
});

/** Each list has its latest entry last. */
export const isInbox = shape({ failed: listOf(isNote), findings: listOf(isNote), tallies: listOf(isTally) });

export type Note = Checked<typeof isNote>;
export type Tally = Checked<typeof isTally>;
export type Inbox = Checked<typeof isInbox>;

export const EMPTY_INBOX: Inbox = { failed: [], findings: [], tallies: [] };

type TaskEnded = Extract<LoopEvent, { type: "task.ended" }>;

/** `taskOf` gives a task as the commit leaves it. */
export function inboxAfter(
  before: Inbox | undefined,
  events: readonly LoopEvent[],
  taskOf: (id: string) => Task | undefined,
): Inbox | undefined {
  const lastRuns = new Map<string, string>();
  let inbox = before ?? EMPTY_INBOX;
  for (const event of events) {
    const task = taskOf(event.taskId);
    if (!task) continue;
    if (event.type === "gate.closed") {
      inbox = tallied(inbox, task.spec.cwd, event.at, { quietRuns: 1 });
      if (event.recovered) inbox = withoutFailure(inbox, event.taskId);
    } else if (event.type === "run.finished") {
      lastRuns.set(event.taskId, event.record.id);
      inbox = withEdits(withSentFinding(afterRun(inbox, event, task), event, task), event, task);
    } else if (event.type === "task.ended") {
      inbox = afterEnd(inbox, event, task, lastRuns.get(event.taskId));
    }
  }
  return inbox === EMPTY_INBOX ? before : inbox;
}

function afterRun(before: Inbox, event: RunFinished, task: Task): Inbox {
  const { record, cause, retried } = event;
  const { cwd } = task.spec;
  const quietRuns = Number(record.outcome === "quiet");
  const inbox = tallied(before, cwd, Date.parse(record.startedAt), { quietRuns, tokens: billable(record.tokens) });
  const about = { taskId: task.id, cwd, runId: record.id, at: Date.parse(record.finishedAt) };
  // The runs of `--repeat` are told together, when the work ends.
  if (retried || record.kept !== undefined) return inbox;
  if (cause === "still-red") return withoutFailure(inbox, task.id);
  // A loop waits for a person only after several blocked runs, which can be weeks apart.
  if (record.status === "blocked")
    return task.status.phase === "blocked"
      ? withoutFailure(inbox, task.id)
      : noted(inbox, "failed", { ...about, text: `blocked: ${record.reason}`, count: 1 });
  // An item has not failed until its attempts are used up.
  if (isFailure(record.status) && !isItem(task))
    return noted(inbox, "failed", { ...about, text: record.reason ?? record.status, count: 1 });
  if (record.status !== "succeeded") return inbox;
  const recovered = withoutFailure(inbox, task.id);
  const text = findingOf(event, task);
  return text === undefined ? recovered : noted(recovered, "findings", { ...about, text, count: 1 });
}

/** A run whose reply is a finding needs no second one, since that reply starts with what was sent. */
function withSentFinding(inbox: Inbox, { record, sentFinding }: RunFinished, { id, spec }: Task): Inbox {
  if (sentFinding === undefined || findingOfRun(inbox, record)) return inbox;
  const about = { taskId: id, cwd: spec.cwd, runId: record.id, at: Date.parse(record.finishedAt) };
  return noted(inbox, "findings", { ...about, text: sentFinding, count: 1 });
}

function findingOfRun({ findings }: Inbox, record: RunRecord): Note | undefined {
  return findings.find(({ taskId, runId }) => taskId === record.taskId && runId === record.id);
}

function withEdits(inbox: Inbox, { record }: RunFinished, { id, spec }: Task): Inbox {
  const { edits, change, note, finishedAt } = record;
  if (!edits) return inbox;
  const own = findingOfRun(inbox, record);
  const text = own?.text ?? [change && describeChange(change), note].filter(Boolean).join(", ");
  const about = { taskId: id, cwd: spec.cwd, runId: record.id, at: Date.parse(finishedAt) };
  return noted(inbox, "findings", { ...about, text, count: own ? 0 : 1, edited: 1 });
}

function findingOf({ record, summary }: RunFinished, task: Task): string | undefined {
  const { outcome, change, check, reason, deliveryMode, note } = record;
  const waitsForReview = task.status.change?.pending !== undefined && (outcome === "changed" || isItem(task));
  if (outcome === "quiet" || deliveryMode !== undefined || task.spec.wake || waitsForReview) return undefined;
  // Whatever an item's reply claims, it has fixed nothing if nothing changed.
  const measured =
    change || (change === null && (isItem(task) || note))
      ? describeChange(change, check, note ? [note] : [])
      : undefined;
  const said = [measured, summary || reason].filter(Boolean).join(": ") || "it succeeded";
  if (measured || !note) return said;
  // The note may hold a fix, so it is the reply that gives way.
  return `${oneLine(said, Math.max(60, TEXT_LIMITS.findings - note.length - 3))} (${note})`;
}

function afterEnd(inbox: Inbox, { status, reason, at }: TaskEnded, task: Task, runId: string | undefined): Inbox {
  if (status === "cancelled" || (status === "done" && isItem(task))) return withoutFailure(inbox, task.id);
  const progress = [describeProgress(task), ...describeOpenItems(task)].filter(Boolean).join("; ");
  const isUntold = task.spec.repeat ? !task.status.change?.pending : !task.spec.wake && hasStoppedShort(task);
  if (status === "done" && isUntold) {
    const known = inbox.findings.find(({ taskId }) => taskId === task.id);
    const text = `it has ended (${reason})${afterColon(progress)}${known ? `. Before that: ${known.text}` : ""}`;
    return noted(inbox, "findings", {
      taskId: task.id,
      cwd: task.spec.cwd,
      runId: known?.runId ?? null,
      at,
      text,
      count: 1,
    });
  }
  if (status !== "failed") return inbox;
  const known = inbox.failed.find(({ taskId }) => taskId === task.id);
  const about = { taskId: task.id, cwd: task.spec.cwd, runId: runId ?? known?.runId ?? null, at };
  const ending = task.status.reason;
  // The section's heading says that the run failed.
  const text = (ending?.code === "run-ended" && ending.status === "failed" && describeReason(ending.because)) || reason;
  // A task that ends because its runs failed has not failed once more.
  return noted(inbox, "failed", { ...about, text: progress ? `${text} (${progress})` : text, count: known ? 0 : 1 });
}

export function withoutFailure(inbox: Inbox, id: string): Inbox {
  const failed = inbox.failed.filter(({ taskId }) => taskId !== id);
  return failed.length === inbox.failed.length ? inbox : { ...inbox, failed };
}

function noted(inbox: Inbox, list: "failed" | "findings", note: Note): Inbox {
  const known = inbox[list].find(({ taskId }) => taskId === note.taskId);
  const [count, edited] = [note.count + (known?.count ?? 0), (note.edited ?? 0) + (known?.edited ?? 0) || undefined];
  const latest = { ...note, text: oneLine(note.text, TEXT_LIMITS[list]), count, ...(edited && { edited }) };
  const notes = [...inbox[list].filter((other) => other !== known), latest];
  const oldest = notes.length > NOTES_KEPT ? notes.shift() : undefined;
  const after = tallied({ ...inbox, [list]: notes }, note.cwd, note.at, {});
  return oldest ? tallied(after, oldest.cwd, oldest.at, { dropped: oldest.count }) : after;
}

function tallied(inbox: Inbox, workspace: string, at: number, more: Partial<Tally>): Inbox {
  const { tallies } = inbox;
  const hasRoom = tallies.length < WORKSPACES_KEPT || tallies.some((tally) => tally.cwd === workspace);
  const cwd = hasRoom ? workspace : null;
  const known = tallies.find((tally) => tally.cwd === cwd);
  const sum = totalOf([known ?? {}, { ...more, since: at }]);
  return { ...inbox, tallies: [...tallies.filter((tally) => tally !== known), { cwd, ...sum }] };
}

/** `since` is Infinity when there are none. */
export function totalOf(tallies: readonly Partial<Tally>[]): Omit<Tally, "cwd"> {
  const sum = (field: "quietRuns" | "tokens" | "dropped") =>
    tallies.reduce((total, tally) => total + (tally[field] ?? 0), 0);
  const since = Math.min(...tallies.map((tally) => tally.since ?? Infinity));
  return { since, quietRuns: sum("quietRuns"), tokens: sum("tokens"), dropped: sum("dropped") };
}

/** The notes and tallies that `keeps` picks. A tally belongs to no task. */
export function partOf(inbox: Inbox, keeps: (entry: { cwd: string | null; taskId?: string }) => boolean): Inbox {
  return {
    failed: inbox.failed.filter(keeps),
    findings: inbox.findings.filter(keeps),
    tallies: inbox.tallies.filter(keeps),
  };
}
