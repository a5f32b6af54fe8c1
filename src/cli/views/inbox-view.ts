import { counted, oneLine, printable } from "../../base/text.ts";
import { DAY } from "../../schedule/duration.ts";
import { toIso } from "../../schedule/instant.ts";
import { Draft } from "../../store/draft.ts";
import { newestRuns } from "../../store/history.ts";
import { runnerHolder } from "../../store/runner-lock.ts";
import { isGeneratedId } from "../../system/ids.ts";
import { shortener } from "../../task/id.ts";
import { INBOX_SECTIONS, type InboxRow, inboxRows, type InboxRows, type InboxSection } from "../../task/inbox-rows.ts";
import { totalOf } from "../../task/inbox.ts";
import { isItem, type Task } from "../../task/task.ts";
import type { Session } from "../session.ts";
import { paint, type Style, terminalWidth } from "../terminal.ts";
import { inboxScope } from "./inbox-line.ts";
import { projectNames } from "./project.ts";
import { describeHold } from "./status-view.ts";
import { advice, fit, hanging, localTime, widthOf, wrap } from "./text-layout.ts";

export const SECTION_TITLES: Record<InboxSection, string> = {
  needsYou: "Needs you",
  ready: "Ready",
  failed: "Failed",
  findings: "Findings",
};
const SECTION_STYLES: Record<InboxSection, Style> = {
  needsYou: "yellow",
  ready: "green",
  failed: "red",
  findings: "cyan",
};
const GAP = "  ";
/** A longer id or hint gets a line of its own, and does not narrow the text of every other row. */
const WIDEST_ID = 20;
const WIDEST_HINT = 32;
const NARROWEST_TEXT = 32;
const LINES_OF_A_RESULT = 2;
const PROMPT_SHOWN = 28;

/** A sentence, and the command that it leads to. */
export interface Remark {
  text: string;
  command?: string;
}

export type InboxContents = ReturnType<typeof readInbox>;

export function readInbox(session: Session, here: boolean | undefined) {
  const { tasks, inbox } = inboxScope(session, here);
  const now = session.store.clock();
  const { queue, tasks: everywhere } = session.store.read();
  const noted = [...inbox.failed, ...inbox.findings].map(({ taskId }) => taskId);
  const rows = inboxRows(tasks, inbox, shortener([...everywhere.map(({ id }) => id), ...noted]));
  const totals = totalOf(inbox.tallies);
  const isRunnerNeeded = tasks.some(
    (task) =>
      task.status.phase === "active" &&
      (!isItem(task) || queue !== undefined || task.status.next?.answer !== undefined),
  );
  const dropped: Remark[] = [
    {
      text: `Left out for room: ${counted(totals.dropped, "earlier result")}. See:`,
      command: session.command(`runs --since ${Math.max(1, Math.ceil((now - totals.since) / DAY))}d`),
    },
  ];
  return {
    now,
    here,
    tasks,
    rows,
    totals,
    stoppages: [...stoppages(session, isRunnerNeeded, now), ...(queue ? [] : unservedItems(session, tasks))],
    omissions: totals.dropped > 0 ? dropped : [],
  };
}

/** Why nothing is running. */
function stoppages(session: Session, isRunnerNeeded: boolean, now: number): Remark[] {
  const { hold } = session;
  const health = isRunnerNeeded ? runnerHolder(session.store.root)?.health : "running";
  const runner =
    health === "stalled"
      ? { text: "Nothing is running: the runner is stalled. See:", command: session.command("doctor") }
      : { text: "Nothing is running: there is no runner. Run:", command: session.command("daemon --detach") };
  return [
    ...(health === "running" ? [] : [runner]),
    ...(hold ? [{ text: `On hold: ${describeHold(hold, now)}` }] : []),
  ];
}

/** Items that were never handed to a worker, or that one left behind on a hold or a passing fault. */
function unservedItems(session: Session, tasks: readonly Task[]): Remark[] {
  const items = tasks.filter(isItem);
  const waiting = items.filter(
    ({ status }) => status.phase === "active" && status.dueAt !== null && !status.reason && !status.next?.answer,
  );
  if (waiting.length === 0 || items.some(({ status }) => status.lease)) return [];
  const text = `No worker is at the queue, which has ${counted(waiting.length, "item")}. Run:`;
  return [{ text, command: session.command("workflow work --detach") }];
}

export function inboxJson({ store }: Session, { rows, totals }: InboxContents) {
  const state = store.read();
  const entries = (section: InboxSection) =>
    rows[section].map(({ taskId, runId, at, text, count }) => {
      const isFromStatus = section === "needsYou" || section === "ready";
      const recent = isFromStatus ? newestRuns(store.root, state, 20, taskId) : [];
      const run = recent.find(({ change }) => section === "ready" && change) ?? recent[0];
      return { taskId, runId: run?.id ?? runId, at: toIso(at), text, count };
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
  return `${counted(quietRuns, "quiet check")} · ${counted(tokens, "token")} since ${dayAndTime(since, now)}`;
}

/** A generated id does not tell a person which task it is. */
function withPrompts({ store }: Session, rows: InboxRows): InboxRows {
  const draft = new Draft(store.root, store.read(), store.clock());
  const described = (row: InboxRow) => {
    const prompt = isGeneratedId(row.taskId) ? draft.find(row.taskId)?.spec.prompt : undefined;
    return prompt ? { ...row, remarks: [`for "${oneLine(prompt, PROMPT_SHOWN)}"`, ...row.remarks] } : row;
  };
  return Object.fromEntries(INBOX_SECTIONS.map((section) => [section, rows[section].map(described)])) as InboxRows;
}

export function inboxLines(session: Session, contents: InboxContents): string[] {
  const { here } = contents;
  const rows = withPrompts(session, contents.rows);
  const all = INBOX_SECTIONS.flatMap((section) => rows[section]);
  const layout = arrange(all);
  const remarkLine = ({ text, command }: Remark) =>
    command === undefined ? hanging(0, { text, style: "yellow" }) : advice(0, text, printable(command));
  const sections = INBOX_SECTIONS.filter((section) => rows[section].length > 0).flatMap((section) => [
    paint("bold", paint(SECTION_STYLES[section], SECTION_TITLES[section].toUpperCase())),
    ...rows[section].flatMap((row) => rowLines(row, layout, section === "findings" ? LINES_OF_A_RESULT : Infinity)),
  ]);
  const totals = describeTotals(contents);
  const clear = { text: "Once read:", command: session.command(here ? "inbox clear --here" : "inbox clear") };
  return [
    ...contents.stoppages.flatMap((stoppage) => [remarkLine(stoppage), ""]),
    ...(all.length > 0 ? sections : [`Nothing waits for you${here ? " here" : ""}.`]),
    ...contents.omissions.map(remarkLine),
    ...(totals ? [hanging(0, { text: totals, style: "dim" })] : []),
    ...(rows.failed.length + rows.findings.length > 0 && terminalWidth() ? [remarkLine(clear)] : []),
  ];
}

function textOf({ text, remarks }: InboxRow): string {
  return printable(text) + remarksOf(remarks);
}

function remarksOf(remarks: readonly string[]): string {
  return remarks.length > 0 ? ` (${printable(remarks.join("; "))})` : "";
}

/** Several commands for one task are named by their verbs alone. */
function hintOf({ commands }: InboxRow): string {
  return printable(commands.map((command) => (commands.length > 1 ? command.split(" ")[0] : command)).join(" · "));
}

function arrange(rows: readonly InboxRow[]) {
  const widest = (texts: string[], limit: number) =>
    texts.map(widthOf).reduce((most, width) => (width > most && width <= limit ? width : most), 0);
  const columns = terminalWidth() ?? Infinity;
  const projects = projectNames(rows.map((row) => row.cwd));
  const ids = rows.map((row) => row.name);
  const id = widest(ids, columns === Infinity ? Infinity : WIDEST_ID);
  const project = projects ? widest([...projects.values()], Infinity) + GAP.length : 0;
  const indent = id + project + 2 * GAP.length;
  const room = columns - indent;
  const besideHint = Math.max(NARROWEST_TEXT, room - GAP.length - widest(rows.map(hintOf), WIDEST_HINT));
  const hinted = rows.filter((row) => row.commands.length > 0).map(textOf);
  const text = columns === Infinity ? widest(hinted, 80) : Math.min(besideHint, widest(hinted, Infinity));
  return { projects, id, project, indent, room, text };
}

/** In a pipe it is one line. */
function rowLines(row: InboxRow, layout: ReturnType<typeof arrange>, mostLines: number): string[] {
  const { indent, room } = layout;
  const padding = (text: string, width: number) => " ".repeat(Math.max(0, width - widthOf(text)));
  const hint = hintOf(row);
  const beforeHint = Math.min(layout.text, room - GAP.length - widthOf(hint));
  const isHintBeside = hint !== "" && beforeHint >= Math.min(layout.text, NARROWEST_TEXT);
  const width = isHintBeside && room < Infinity ? beforeHint : room;
  const [first = "", ...rest] = wrapWithin(row, width, mostLines);
  const id = printable(row.name);
  const project = layout.projects?.get(row.cwd) ?? "";
  const afterId = id.length > layout.id ? `\n${" ".repeat(GAP.length + layout.id)}` : padding(id, layout.id);
  const start = GAP + paint("bold", id) + afterId + GAP + (project && paint("dim", project));
  const beside = isHintBeside ? padding(first, beforeHint) + GAP + paint("cyan", hint) : "";
  const below =
    hint === "" || isHintBeside ? [] : [" ".repeat(widthOf(hint) <= room ? indent : 4) + paint("cyan", hint)];
  return [
    start + padding(project, layout.project) + first + beside,
    ...rest.map((line) => " ".repeat(indent) + line),
    ...below,
  ];
}

/** The text is cut where it must be, and the remarks never. */
function wrapWithin(row: InboxRow, width: number, mostLines: number): string[] {
  const whole = wrap(textOf(row), width);
  if (whole.length <= mostLines) return whole;
  const lines = wrap(printable(row.text), width);
  const remarks = remarksOf(row.remarks);
  const last = fit(lines.slice(mostLines - 1).join(" "), width - widthOf(remarks)) + remarks;
  return [...lines.slice(0, mostLines - 1), last];
}
