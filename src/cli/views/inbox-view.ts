import { counted, oneLine, printable } from "../../base/text.ts";
import { formatElapsed } from "../../schedule/duration.ts";
import { toIso } from "../../schedule/instant.ts";
import { newestRuns } from "../../store/history.ts";
import { isGeneratedId } from "../../system/ids.ts";
import { someOf } from "../../task/change.ts";
import { INBOX_SECTIONS, type InboxSection } from "../../task/inbox-rows.ts";
import type { Session } from "../session.ts";
import { paint, type Style, terminalWidth } from "../terminal.ts";
import { type InboxContents, mapRows, readInbox, type Remark, type ShownRows } from "./inbox-contents.ts";
import { describeWaiting } from "./inbox-line.ts";
import { arrange, GAP, rowLines } from "./inbox-row-view.ts";
import { advice, dayAndTime, fit, hanging } from "./text-layout.ts";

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

export function inboxJson({ store }: Session, { rows, totals }: InboxContents) {
  const state = store.read();
  const entries = (section: InboxSection) =>
    rows[section].map(({ taskId, runId, at, text, count, title = null, remarks, warnings }) => {
      const isFromStatus = section === "needsYou" || section === "ready";
      const recent = isFromStatus ? newestRuns(store.root, state, 20, taskId) : [];
      const run = recent.find(({ change }) => section === "ready" && change) ?? recent[0];
      return { taskId, runId: run?.id ?? runId, at: toIso(at), text, count, title, remarks, warnings };
    });
  const lists = Object.fromEntries(INBOX_SECTIONS.map((section) => [section, entries(section)]));
  return { ...lists, quietRuns: totals.quietRuns, tokens: totals.tokens };
}

export function describeTotals({ totals: { quietRuns, tokens, since }, now }: InboxContents): string | undefined {
  if (since === Infinity) return undefined;
  return `${counted(quietRuns, "quiet run")} · ${counted(tokens, "token")} since ${dayAndTime(since, now)}`;
}

/** A generated id does not tell a person which task it is. */
function withPrompts({ store }: Session, rows: ShownRows): ShownRows {
  const draft = store.view();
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
