// What the inbox shows: one row for a task, in the most pressing section that it belongs to.
import { counted, oneLine, withCommas } from "../base/text.ts";
import { canGoOnAnyway } from "./after-task.ts";
import { describeChange, type PendingChange, someOf } from "./change.ts";
import { waitsForItsThread } from "./closed-thread.ts";
import type { Inbox, Note } from "./inbox.ts";
import { describeOpenItems, describeProgress } from "./progress.ts";
import { describeReason } from "./reasons/reason.ts";
import { hasAsked, isEnded, isItem, isSeries, type Task } from "./task.ts";

export const INBOX_SECTIONS = ["needsYou", "ready", "failed", "findings"] as const;
export type InboxSection = (typeof INBOX_SECTIONS)[number];

/** Long enough for a question, or for a reason with its fix. */
const REASON_LIMIT = 2400;

export interface InboxRow extends Note {
  /** The task's id as people read and type it. */
  name: string;
  /** What else there is to know of the task, since it gets no second row. */
  remarks: string[];
  /** What to type next, after `codex-loop`. */
  commands: string[];
  /** For a task that works run after run, the two parts of `text`: how far it has come, and how it stands. */
  work?: { progress: string; standing: string };
}

export type InboxRows = Record<InboxSection, InboxRow[]>;

/** What waits for a person has the oldest first, and the rest the newest. */
export function inboxRows(tasks: readonly Task[], inbox: Inbox, nameOf = (id: string) => id): InboxRows {
  const rows: InboxRows = { needsYou: [], ready: [], failed: [], findings: [] };
  const failures = new Map(inbox.failed.map((note) => [note.taskId, note]));
  const findings = new Map(inbox.findings.map((note) => [note.taskId, note]));
  const unreviewed = new Map<string, PendingChange>();
  const stuckByReason = new Map<string, InboxRow>();
  const remarksOn = (id: string) => {
    const [change, failure, finding] = [take(unreviewed, id), take(failures, id), take(findings, id)];
    return [
      change && `unreviewed: ${describePending(change)}`,
      failure && `failed: ${failure.text}`,
      finding && `${counted(finding.count, "finding")}: ${finding.text}`,
    ].filter((remark) => remark !== undefined);
  };
  const rowOf = ({ id, spec }: Task, at: number, text: string, commands: string[]): InboxRow => {
    const about = { taskId: id, name: nameOf(id), cwd: spec.cwd, runId: null, count: 1 };
    return { ...about, at, text: oneLine(text, REASON_LIMIT), remarks: remarksOn(id), commands };
  };
  const rowWithProgress = (task: Task, at: number, text: string, commands: string[]): InboxRow => {
    const progress = describeProgress(task);
    const work = progress ? { progress, standing: oneLine(text, REASON_LIMIT) } : undefined;
    return { ...rowOf(task, at, withProgress(task, text), commands), work };
  };

  let going: Set<string> | undefined;
  const waitsItsTurn = ({ spec, status }: Task) =>
    status.dueAt === null &&
    (going ??= new Set(
      tasks
        .filter((task) => !isEnded(task) || (task.status.phase === "done" && task.status.change?.pending))
        .map((task) => task.id),
    )).has(spec.afterTask ?? "");

  const followers = tasks.filter(
    ({ status: { reason } }) => reason?.code === "waits-for-parent" && reason.state === "unaccepted",
  );

  for (const task of tasks.filter(({ status }) => status.reason !== undefined || status.change?.pending)) {
    const { id, status } = task;
    const { phase, updatedAt, change } = status;
    const pending = change?.pending;
    const reason = describeReason(status.reason) ?? phase;
    if (pending?.files) unreviewed.set(id, pending);
    if (phase === "blocked" || phase === "uncertain" || canGoOnAnyway(task)) {
      const row = rowWithProgress(task, updatedAt, reason, [commandToContinue(task, nameOf(id))]);
      row.remarks.unshift(...describeOpenItems(task));
      rows.needsYou.push(row);
    } else if (waitsForItsThread(task)) {
      rows.needsYou.push(rowOf(task, updatedAt, reason, [`show ${nameOf(id)}`]));
    } else if (isKeptQueued(task) && !waitsItsTurn(task)) {
      const first = stuckByReason.get(reason);
      if (first) first.count++;
      else stuckByReason.set(reason, rowOf(task, updatedAt, reason, [commandToContinue(task, nameOf(id))]));
    } else if (pending?.files && !isUnfinished(task) && !(phase === "failed" && failures.has(id))) {
      unreviewed.delete(id);
      const commands = ["diff", "accept", "discard"].map((verb) => `${verb} ${nameOf(id)}`);
      const row = rowWithProgress(task, pending.at, describePending(pending), commands);
      if (task.spec.repeat) row.remarks.push(reason, ...describeOpenItems(task));
      if (phase === "failed") row.remarks.push("the task failed");
      if (status.run) row.remarks.push("a run is in flight");
      const next = followers.filter(({ spec }) => spec.afterTask === id).map((follower) => nameOf(follower.id));
      if (next.length > 0) row.remarks.push(`${someOf(next)} will run once it is accepted`);
      rows.ready.push(row);
    }
  }
  for (const row of stuckByReason.values()) {
    if (row.count > 1) row.remarks.unshift(`and ${counted(row.count - 1, "more item")}`);
    rows.needsYou.push(row);
  }
  for (const note of failures.values()) {
    failures.delete(note.taskId);
    const repeats = note.count > 1 ? [counted(note.count, "failure")] : [];
    const name = nameOf(note.taskId);
    const verbs = [note.runId === null ? "show" : "logs", ...(unreviewed.has(note.taskId) ? ["diff"] : [])];
    const commands = verbs.map((verb) => `${verb} ${name}`);
    rows.failed.unshift({ ...note, name, remarks: [...repeats, ...remarksOn(note.taskId)], commands });
  }
  for (const note of findings.values()) {
    const remarks = note.count > 1 ? [`${withCommas(note.count - 1)} more`] : [];
    const name = nameOf(note.taskId);
    rows.findings.unshift({ ...note, name, remarks, commands: note.count > 1 ? [`runs ${name}`] : [] });
  }
  markEdits(rows, inbox);
  for (const waiting of [rows.needsYou, rows.ready]) waiting.sort((first, second) => first.at - second.at);
  return rows;
}

/** Edits to the user's checkout are marked on the task's row, in whichever section that is. */
function markEdits(rows: InboxRows, { findings }: Inbox): void {
  const runs = new Map(findings.map(({ taskId, edited }) => [taskId, edited]));
  for (const row of Object.values(rows).flat()) {
    const count = runs.get(row.taskId);
    if (!count) continue;
    row.remarks.unshift(`edited your files${count > 1 ? ` in ${counted(count, "run")}` : ""}`);
    row.commands = [...new Set([...row.commands, `diff ${row.name}`])];
  }
}

function take<T>(map: Map<string, T>, key: string): T | undefined {
  const value = map.get(key);
  map.delete(key);
  return value;
}

/** `6 kept, 2 dropped; 3 files +41 −7`. */
export function withProgress(task: Task, text: string): string {
  const progress = describeProgress(task);
  return progress ? `${progress}; ${text}` : text;
}

export function describePending(pending: PendingChange): string {
  return oneLine(describeChange(pending, pending.check, pending.notes));
}

/** A task that is done once has no change to review until its last run or attempt has ended. */
function isUnfinished(task: Task): boolean {
  return !isSeries(task) && (task.status.phase === "active" || task.status.run !== undefined);
}

function isKeptQueued(task: Task): boolean {
  const { phase, reason, lease, run, next } = task.status;
  return reason !== undefined && phase === "active" && isItem(task) && !lease && !run && !next?.retry;
}

function commandToContinue(task: Task, name: string): string {
  const { phase, reason, thread } = task.status;
  if (canGoOnAnyway(task)) return `resume ${name}`;
  if (reason?.code === "waits-for-parent") return `resume ${reason.parentId}`;
  if (phase === "active") return "workflow work";
  if (phase === "uncertain") return `run-now ${name}`;
  if (task.status.streak?.openItems) return `reply ${name} '…'`;
  return thread && hasAsked(task) ? `reply ${name} '…'` : `resume ${name}`;
}
