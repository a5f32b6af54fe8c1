// What the inbox holds, gathered once for its text, its JSON, its page and `review`.
import { counted, shellWord } from "../../base/text.ts";
import { titleOf } from "../../changes/title.ts";
import { DAY } from "../../schedule/duration.ts";
import { isDiskFull } from "../../store/reserve.ts";
import { runnerHolder } from "../../store/runner-lock.ts";
import { liveness } from "../../system/identity.ts";
import { describeSize, warningsOn } from "../../task/change.ts";
import { isDue } from "../../task/claim.ts";
import { shortener } from "../../task/id.ts";
import {
  INBOX_SECTIONS,
  type InboxRow,
  inboxRows,
  type InboxRows,
  type InboxSection,
  withProgress,
} from "../../task/inbox-rows.ts";
import { totalOf } from "../../task/inbox.ts";
import { isItem, type Task } from "../../task/task.ts";
import type { Session } from "../session.ts";
import { inboxScope } from "./inbox-line.ts";
import type { ShownRow } from "./inbox-row-view.ts";
import { describeHold } from "./status-view.ts";

/** A sentence, and the command that it leads to. */
export interface Remark {
  text: string;
  command?: string;
}

export type ShownRows = Record<InboxSection, ShownRow[]>;

export type InboxContents = ReturnType<typeof readInbox>;

export function readInbox(session: Session, here: boolean | undefined) {
  const { tasks, inbox } = inboxScope(session, here);
  const now = session.store.clock();
  const { queue, tasks: everywhere } = session.store.read();
  const noted = [...inbox.failed, ...inbox.findings].map(({ taskId }) => taskId);
  const nameOf = shortener([...everywhere.map(({ id }) => id), ...noted]);
  const rows = withChanges(session.store.root, tasks, inboxRows(tasks, inbox, nameOf));
  const running = tasks.flatMap(({ id, spec, status, status: { run } }) =>
    run?.kind === "exec"
      ? {
          name: nameOf(id),
          prompt: withProgress({ id, spec, status }, spec.prompt),
          since: run.startedAt,
          hasEnded: liveness(run.wrapper) === "dead",
        }
      : [],
  );
  const totals = totalOf(inbox.tallies);
  const isRunnerNeeded = tasks.some(
    (task) =>
      task.status.phase === "active" &&
      (!isItem(task) || queue !== undefined || task.status.next?.answer !== undefined),
  );
  const dropped: Remark[] = [
    {
      text: `Not shown, to keep the inbox short: ${counted(totals.dropped, "earlier result")}. See:`,
      command: session.command(`runs --since ${Math.max(1, Math.ceil((now - totals.since) / DAY))}d`),
    },
  ];
  return {
    now,
    here,
    tasks,
    rows,
    running,
    due: tasks
      .filter((task) => isDue(task, now) && !task.spec.wake && (!isItem(task) || queue))
      .map(({ id }) => nameOf(id)),
    totals,
    stoppages: [...stoppages(session, isRunnerNeeded, now), ...(queue ? [] : unservedItems(session, tasks))],
    omissions: totals.dropped > 0 ? dropped : [],
  };
}

export function mapRows<Row extends InboxRow>(
  rows: Record<InboxSection, Row[]>,
  change: (row: Row, section: InboxSection) => ShownRow,
): ShownRows {
  const sections = INBOX_SECTIONS.map((section) => [section, rows[section].map((row) => change(row, section))]);
  return Object.fromEntries(sections) as ShownRows;
}

function withChanges(root: string, tasks: readonly Task[], rows: InboxRows): ShownRows {
  const changed = new Map(tasks.filter(({ status }) => status.change?.pending).map((task) => [task.id, task]));
  return mapRows(rows, (row, section) => {
    const task = changed.get(row.taskId);
    const pending = task?.status.change?.pending;
    if (!task || !pending) return { ...row, warnings: [] };
    const size = section === "ready" ? describeSize(pending) : undefined;
    return {
      ...row,
      title: titleOf(root, task),
      size,
      isRed: Boolean(pending.check?.after),
      warnings: warningsOn(pending),
    };
  });
}

/** The reasons why nothing is running. */
function stoppages(session: Session, isRunnerNeeded: boolean, now: number): Remark[] {
  const { hold } = session;
  const health = isRunnerNeeded ? runnerHolder(session.store.root)?.health : "running";
  const runner =
    health === "stalled"
      ? { text: "Nothing is running: the runner is stalled. See:", command: session.command("doctor") }
      : { text: "Nothing is running: there is no runner. Run:", command: session.command("daemon --detach") };
  const full = {
    text: "The disk is full, so no run can start or be recorded. You can still cancel, discard and prune. See what takes the room:",
    command: `du -h -d 2 ${shellWord(session.store.root)}`,
  };
  return [
    ...(isDiskFull(session.store.root) ? [full] : []),
    ...(health === "running" ? [] : [runner]),
    ...(hold ? [{ text: `On hold: ${describeHold(hold, now)}` }] : []),
  ];
}

/** Items that were never handed to a worker, or that one left behind on a hold or a transient fault. */
function unservedItems(session: Session, tasks: readonly Task[]): Remark[] {
  const items = tasks.filter(isItem);
  const waiting = items.filter(
    ({ status }) => status.phase === "active" && status.dueAt !== null && !status.reason && !status.next?.answer,
  );
  if (waiting.length === 0 || items.some(({ status }) => status.lease)) return [];
  const text = `No worker is running the queue, which has ${counted(waiting.length, "item")}. Run:`;
  return [{ text, command: session.command("workflow work --detach") }];
}
