import { errorMessage } from "../../base/errors.ts";
import { oneLine, withCommas } from "../../base/text.ts";
import { type Overview, readOverview } from "../../runner/overview.ts";
import { formatElapsed } from "../../schedule/duration.ts";
import { newestRuns } from "../../store/history.ts";
import { STOP_SIGNALS } from "../../system/signals.ts";
import type { RunStatus } from "../../task/run.ts";
import { isEnded, isItem, nextRunAt, type Task } from "../../task/task.ts";
import type { Session } from "../session.ts";
import { paint, terminalWidth, write } from "../terminal.ts";
import { type Column, grid, statusCell } from "./grid.ts";
import { inboxFooter } from "./inbox-line.ts";
import { summaryLines } from "./status-view.ts";
import { isCurrent, taskRow } from "./task-view.ts";
import { fit, hanging } from "./text-layout.ts";

const STRIP_LENGTH = 12;
const MARKS: Record<RunStatus, string> = {
  succeeded: "✓",
  failed: "✗",
  "timed-out": "✗",
  interrupted: "!",
  limited: "~",
  blocked: "?",
  skipped: "-",
  cancelled: "-",
};
const LEGEND = "✓ ok  · quiet  ✗ failed  ? blocked  ! interrupted  ~ limited  - skipped  q quits";
const COLUMNS: Column[] = [
  { title: "ID", holds: "id" },
  { title: "STATUS" },
  { title: "NEXT", dropped: 1 },
  { title: "RECENT" },
  { title: "PROMPT" },
];
// The alternate screen, with no cursor and no line wrap.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";

/** Redraws every second until q or Ctrl-C. */
export async function watchStatus(session: Session): Promise<void> {
  const { stdin, stdout } = process;
  let onScreen: string[] = [];
  // Only lines that changed are written, so nothing flickers and a selection stays put.
  const draw = () => {
    const height = stdout.rows || 24;
    const lines = frame(session, height);
    const before = onScreen;
    onScreen = Array.from({ length: height }, (_, row) => lines[row] ?? "");
    write(1, onScreen.map((line, row) => (line === before[row] ? "" : `\x1b[${row + 1}H\x1b[2K${line}`)).join(""));
  };
  write(1, ENTER);
  const timer = setInterval(draw, 1000);
  // A state that cannot be read is for the next frame to report.
  const mergeTimer = setInterval(() => session.lookForMerges().catch(() => {}), 10_000);
  stdout.on("resize", () => {
    onScreen = [];
    draw();
  });
  await new Promise<void>((resolve) => {
    for (const signal of STOP_SIGNALS) process.once(signal, () => resolve());
    if (stdin.isTTY) stdin.setRawMode(true).on("data", (keys) => /[q\x03\x04]/i.test(keys.toString()) && resolve());
    draw();
  });
  clearInterval(timer);
  clearInterval(mergeTimer);
  if (stdin.isTTY) stdin.setRawMode(false).pause();
  write(1, LEAVE);
}

function screenLines(texts: string[]): string[] {
  return texts.join("\n").split("\n");
}

function frame(session: Session, height: number): string[] {
  try {
    const overview = readOverview(session.store, session.config);
    const head = screenLines([...summaryLines(session, overview), ""]);
    const footer = screenLines([...inboxFooter(session), "", hanging(0, { text: LEGEND, style: "dim" })]);
    return [...head, ...taskLines(session, overview, Math.max(3, height - head.length - footer.length)), ...footer];
  } catch (error) {
    return screenLines([hanging(0, { text: oneLine(errorMessage(error), 1000), style: "red" })]);
  }
}

function taskLines({ store }: Session, { state, now, running, overdue }: Overview, height: number): string[] {
  const urgency = (task: Task) =>
    task.status.run ? 0 : (nextRunAt(task) ?? (isEnded(task) ? 9e15 - task.status.updatedAt : 8e15));
  const tasks = state.tasks
    .filter((task) => (isItem(task) ? task.status.run : isCurrent(task, now)))
    .sort((first, second) => urgency(first) - urgency(second));
  if (tasks.length === 0) return ["No tasks."];
  const rows = tasks.slice(0, height).map((task) => {
    const { cells, note } = taskRow(task, now);
    const [, status = "", , next = "", , prompt = ""] = cells;
    const strip = newestRuns(store.root, state, STRIP_LENGTH, task.id)
      .map((record) => statusCell(record.status, record.outcome === "quiet" ? "·" : MARKS[record.status]))
      .reverse();
    const isIt = (entry: { task: Task }) => entry.task === task;
    const why = overdue.find(isIt)?.reason ?? running.find(isIt)?.note ?? note;
    const when = task.status.run ? `for ${formatElapsed(task.status.run.startedAt, now)}` : next;
    const id = fit(task.id, terminalWidth() ?? Infinity);
    return {
      cells: [id, task.status.run ? statusCell("running") : status, when, strip, prompt],
      note: why && oneLine(why),
    };
  });
  const table = grid(COLUMNS, rows);
  const hidden = () => tasks.length - (table.length - 1);
  while (screenLines(table).length + Math.sign(hidden()) > height && table.length > 2) table.pop();
  return [...screenLines(table), ...(hidden() > 0 ? [paint("dim", `and ${withCommas(hidden())} more`)] : [])];
}
