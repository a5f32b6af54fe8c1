// The layout of the inbox's rows.
import { printable } from "../../base/text.ts";
import type { InboxRow } from "../../task/inbox-rows.ts";
import { paint, terminalWidth } from "../terminal.ts";
import { projectNames } from "./project.ts";
import { fit, widthOf, wrap } from "./text-layout.ts";

export const GAP = "  ";
/** A longer id or hint gets a line of its own, and does not narrow the text of every other row. */
const WIDEST_ID = 20;
const WIDEST_HINT = 32;
const NARROWEST_TEXT = 32;

/** A row, with what there is to say of its task's change. `size` is how a READY row stands, without the warnings. */
export interface ShownRow extends InboxRow {
  title?: string;
  size?: string;
  isRed?: boolean;
  warnings: string[];
}

/** On a terminal, a change's subject and warnings have lines of their own, and so has all that follows a task's progress. */
function textOf({ text, title, size, remarks, work }: ShownRow): string {
  if (work && terminalWidth()) return work.progress;
  const whole = size && title ? `${title}: ${text}` : text;
  return printable(terminalWidth() ? (size ?? text) : whole) + remarksOf(remarks);
}

function remarksOf(remarks: readonly string[]): string {
  return remarks.length > 0 ? ` (${printable(remarks.join("; "))})` : "";
}

/** Several commands for one task are named by their verbs alone. */
function hintOf({ commands }: InboxRow): string {
  return printable(commands.map((command) => (commands.length > 1 ? command.split(" ")[0] : command)).join(" · "));
}

export function arrange(rows: readonly ShownRow[], otherIds: readonly string[]) {
  const widest = (texts: string[], limit: number) =>
    texts.map(widthOf).reduce((most, width) => (width > most && width <= limit ? width : most), 0);
  const columns = terminalWidth() ?? Infinity;
  const projects = projectNames(rows.map((row) => row.cwd));
  const ids = [...rows.map((row) => row.name), ...otherIds];
  const id = widest(ids, columns === Infinity ? Infinity : WIDEST_ID);
  const project = projects ? widest([...projects.values()], Infinity) + GAP.length : 0;
  const indent = id + project + 2 * GAP.length;
  const room = columns - indent;
  const besideHint = Math.max(NARROWEST_TEXT, room - GAP.length - widest(rows.map(hintOf), WIDEST_HINT));
  const hinted = rows.filter((row) => row.commands.length > 0).map(textOf);
  const text = columns === Infinity ? widest(hinted, 80) : Math.min(besideHint, widest(hinted, Infinity));
  return { projects, id, project, indent, room, text };
}

/** A row is one line in a pipe. */
export function rowLines(row: ShownRow, layout: ReturnType<typeof arrange>, mostLines: number): string[] {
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
  const isSetApart = row.size !== undefined && room < Infinity;
  const title = isSetApart && row.title ? wrap(printable(row.title), room) : [];
  const warnings = isSetApart ? row.warnings.flatMap((warning) => wrap(`! ${printable(warning)}`, room)) : [];
  const sizeStyle = isSetApart && row.isRed ? "red" : undefined;
  const [top, ...others] = [
    ...title,
    paint(row.work ? undefined : sizeStyle, first) + beside,
    ...rest,
    ...(row.work && room < Infinity
      ? [
          ...statement(row.size ?? row.work.standing, room).map((line) => paint(sizeStyle, line)),
          ...row.remarks.flatMap((remark) => statement(remark, room)),
        ]
      : []),
    ...warnings.map((line) => paint("bold", paint("yellow", line))),
  ];
  return [start + padding(project, layout.project) + top, ...others.map((line) => " ".repeat(indent) + line), ...below];
}

/** One of several under each other, so its later lines are indented. */
function statement(text: string, room: number): string[] {
  return wrap(printable(text), room - GAP.length).map((line, index) => (index === 0 ? line : GAP + line));
}

/** The text is cut where it must be, and the remarks never. */
function wrapWithin(row: ShownRow, width: number, mostLines: number): string[] {
  const whole = wrap(textOf(row), width);
  if (whole.length <= mostLines) return whole;
  const lines = wrap(printable(row.text), width);
  const remarks = remarksOf(row.remarks);
  const last = fit(lines.slice(mostLines - 1).join(" "), width - widthOf(remarks)) + remarks;
  return [...lines.slice(0, mostLines - 1), last];
}
