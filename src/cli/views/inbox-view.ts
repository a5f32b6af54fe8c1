import { counted, oneLine, printable, shellWord } from "../../base/text.ts";
import { titleOf } from "../../changes/title.ts";
import { DAY, formatElapsed } from "../../schedule/duration.ts";
import { toIso } from "../../schedule/instant.ts";
import { Draft } from "../../store/draft.ts";
import { newestRuns } from "../../store/history.ts";
import { isDiskFull } from "../../store/reserve.ts";
import { runnerHolder } from "../../store/runner-lock.ts";
import { liveness } from "../../system/identity.ts";
import { isGeneratedId } from "../../system/ids.ts";
import { describeSize, someOf, warningsOn } from "../../task/change.ts";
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
import { paint, type Style, terminalWidth } from "../terminal.ts";
import { describeWaiting, inboxScope } from "./inbox-line.ts";
import { arrange, GAP, rowLines, type ShownRow } from "./inbox-row-view.ts";
import { describeHold } from "./status-view.ts";
import { advice, fit, hanging, localTime } from "./text-layout.ts";

export const SECTION_TITLES: Record<InboxSection, string> = {
  needsYou: "Needs you",
  ready: "Ready",
  failed: "Failed",
  findings: "Findings",
};
export const SECTION_STYLES: Record<InboxSection, Style> = {
  needsYou: "yellow",
  ready: "green",
  failed: "red",
  findings: "cyan",
};
const LINES_OF_A_RESULT = 2;
const PROMPT_SHOWN = 28;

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

function mapRows<Row extends InboxRow>(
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

export function inboxJson({ store }: Session, { rows, totals }: InboxContents) {
  const state = store.read();
  const entries = (section: InboxSection) =>
    rows[section].map(({ taskId, runId, at, text, count, title = null, warnings }) => {
      const isFromStatus = section === "needsYou" || section === "ready";
      const recent = isFromStatus ? newestRuns(store.root, state, 20, taskId) : [];
      const run = recent.find(({ change }) => section === "ready" && change) ?? recent[0];
      return { taskId, runId: run?.id ?? runId, at: toIso(at), text, count, title, warnings };
    });
  const lists = Object.fromEntries(INBOX_SECTIONS.map((section) => [section, entries(section)]));
  return { ...lists, quietRuns: totals.quietRuns, tokens: totals.tokens };
}

/** `Fri 18:40` within the week, and else with the date. */
export function dayAndTime(instant: number, now: number): string {
  const day = new Date(instant).toDateString().slice(0, 3);
  const stamp = localTime(instant);
  return Math.abs(now - instant) < 6 * DAY ? `${day} ${stamp.slice(11, 16)}` : stamp.slice(0, 16);
}

export function describeTotals({ totals: { quietRuns, tokens, since }, now }: InboxContents): string | undefined {
  if (since === Infinity) return undefined;
  return `${counted(quietRuns, "quiet run")} · ${counted(tokens, "token")} since ${dayAndTime(since, now)}`;
}

/** A generated id does not tell a person which task it is. */
function withPrompts({ store }: Session, rows: ShownRows): ShownRows {
  const draft = new Draft(store.root, store.read(), store.clock());
  return mapRows(rows, (row) => {
    const prompt =
      isGeneratedId(row.taskId) && !(row.size && row.title) ? draft.find(row.taskId)?.spec.prompt : undefined;
    return prompt ? { ...row, remarks: [`for "${oneLine(prompt, PROMPT_SHOWN)}"`, ...row.remarks] } : row;
  });
}

export function inboxLines(session: Session, contents: InboxContents): string[] {
  const { here } = contents;
  const rows = withPrompts(session, contents.rows);
  const all = INBOX_SECTIONS.flatMap((section) => rows[section]);
  const layout = arrange(
    all,
    contents.running.map(({ name }) => name),
  );
  const sections = INBOX_SECTIONS.filter((section) => rows[section].length > 0).flatMap((section) => [
    paint("bold", paint(SECTION_STYLES[section], SECTION_TITLES[section].toUpperCase())),
    ...rows[section].flatMap((row) => rowLines(row, layout, section === "findings" ? LINES_OF_A_RESULT : Infinity)),
  ]);
  const totals = describeTotals(contents);
  const review = { text: "To go through them:", command: session.command(here ? "review --here" : "review") };
  const clear = { text: "Once read:", command: session.command(here ? "inbox clear --here" : "inbox clear") };
  return [
    ...contents.stoppages.flatMap((stoppage) => [remarkLine(stoppage), ""]),
    ...(all.length > 0 ? sections : [`Nothing waits for you${here ? " here" : ""}.`]),
    ...runningLines(contents, layout.id),
    ...contents.omissions.map(remarkLine),
    ...(totals ? [hanging(0, { text: totals, style: "dim" })] : []),
    ...(all.length > 0 && terminalWidth() ? [remarkLine(review)] : []),
    ...(rows.failed.length + rows.findings.length > 0 && terminalWidth() ? [remarkLine(clear)] : []),
  ];
}

/** What `review` ends with. */
export function closingLines(session: Session, here: boolean | undefined): string[] {
  const { rows, running, due, stoppages: reasons } = readInbox(session, here);
  const waiting = describeWaiting(rows);
  const names = running.map(({ name }) => name);
  return [
    waiting ? `Left in the inbox: ${waiting}.` : `Nothing waits for you${here ? " here" : ""}.`,
    ...(names.length > 0 ? [hanging(0, { text: `Still running: ${someOf(names)}.` })] : []),
    ...dueLines(0, due),
    ...reasons.map(remarkLine),
  ];
}

function remarkLine({ text, command }: Remark): string {
  return command === undefined ? hanging(0, { text, style: "yellow" }) : advice(0, text, printable(command));
}

function runningLines({ running, due, now }: InboxContents, idWidth: number): string[] {
  if (running.length === 0) return [];
  const line = ({ name, prompt, since, hasEnded }: (typeof running)[number]) => {
    const id = name.padEnd(idWidth);
    const room = (terminalWidth() ?? Infinity) - id.length - 2 * GAP.length;
    const state = hasEnded ? "has ended, but is not recorded yet" : `for ${formatElapsed(since, now)}`;
    return GAP + paint("bold", id) + GAP + fit(`${state}: ${oneLine(prompt, 80)}`, room);
  };
  return [paint("bold", "RUNNING"), ...running.map(line), ...dueLines(GAP.length, due)];
}

function dueLines(indent: number, due: readonly string[]): string[] {
  return due.length === 0 ? [] : [" ".repeat(indent) + hanging(indent, { text: `Due to start: ${someOf(due)}.` })];
}
