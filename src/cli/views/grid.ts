// Aligned tables that fit the terminal.
import { paint, type Style, terminalWidth } from "../terminal.ts";
import { fit, hanging, isAscii, type Span, widthOf } from "./text-layout.ts";

/** Its text is one printable line. */
export type Cell = string | (Span & { /** In the last column, it is wrapped and not cut. */ wraps?: true }) | Span[];

export interface Row {
  cells: Cell[];
  /** On a terminal it goes under the row; in a pipe a row stays one line. */
  note?: string | null;
}

export interface Column {
  title: string;
  /** `id`: never cut, since people copy it; a long one gets a line of its own. */
  holds?: "id" | "number";
  /** When the terminal is too narrow, columns are left out in this order. */
  dropped?: number;
}

const GAP = 2;
const NOTE_INDENT = 2;
const NARROWEST_LAST_COLUMN = 10;
/** Long ids widen their column only if that leaves this much for the last. */
const ROOMY_LAST_COLUMN = 60;

const paddings: string[] = [];
const spaces = (count: number) => (paddings[count] ??= " ".repeat(count));

function textOf(cell: Cell = ""): string {
  if (typeof cell === "string") return cell;
  return Array.isArray(cell) ? cell.map(textOf).join("") : cell.text;
}

/** `content` is the cell's text, or what is left of it. */
function painted(cell: Cell | undefined, content: string): string {
  if (typeof cell !== "object") return content;
  if (!Array.isArray(cell)) return paint(cell.style, content);
  return content === textOf(cell) ? cell.map(({ style, text }) => paint(style, text)).join("") : content;
}

/** The columns that fit, each with its width. The last takes what is left. */
function arrange(columns: readonly Column[], rows: readonly Row[], available: number) {
  const widest = (index: number, limit = Infinity) =>
    rows.reduce((most, { cells }) => {
      const width = widthOf(textOf(cells[index]));
      return width > most && width <= limit ? width : most;
    }, columns[index]!.title.length);
  const last = columns.length - 1;
  let shown = columns.map((column, index) => ({ ...column, index, width: index === last ? 0 : widest(index) }));
  const left = () => shown.reduce((rest, { width }) => rest - width - GAP, available + GAP);
  const id = shown.find(({ holds }) => holds === "id");
  if (id && left() < ROOMY_LAST_COLUMN) id.width = widest(id.index, Math.max(16, available / 4));
  for (let rank = 1; rank < last && left() < NARROWEST_LAST_COLUMN; rank++)
    shown = shown.filter(({ dropped }) => dropped !== rank);
  return shown;
}

/** The usual case in a pipe, where no cell has to be measured, cut or painted. Undefined if one has to be measured. */
function asciiGrid(columns: readonly Column[], rows: readonly Row[]): string[] | undefined {
  const table = [{ cells: columns.map(({ title }) => title) } as Row].concat(rows);
  const last = columns.length - 1;
  const widths = columns.map(() => 0);
  table.forEach(({ cells }) => {
    for (let index = 0; index < last; index++) widths[index] = Math.max(widths[index]!, textOf(cells[index]).length);
  });
  let isPlain = true;
  const lines = table.map(({ cells, note }) => {
    let start = "";
    for (let index = 0; index < last; index++) {
      const text = textOf(cells[index]);
      const spare = widths[index]! - text.length;
      start += columns[index]!.holds === "number" ? spaces(spare) + text + spaces(GAP) : text + spaces(spare + GAP);
    }
    isPlain &&= isAscii(start);
    const end = textOf(cells[last]);
    const line = end === "" ? start.trimEnd() : start + end;
    return note ? `${line}  (${note})` : line;
  });
  return isPlain ? lines : undefined;
}

/** The header, and then one string for each row. */
export function grid(titles: readonly (string | Column)[], rows: readonly Row[]): string[] {
  const available = terminalWidth() ?? Infinity;
  const columns = titles.map((title) => (typeof title === "string" ? { title } : title));
  const plain = available === Infinity && asciiGrid(columns, rows);
  if (plain) return plain;
  const shown = arrange(columns, rows, available);

  // It runs for every row of a list of thousands, so it allocates as little as it can.
  const line = (cells: readonly Cell[]) => {
    let text = "";
    let start = 0;
    for (let position = 0; ; position++) {
      const { index, width, holds } = shown[position]!;
      const cell = cells[index];
      if (typeof cell === "object" && "wraps" in cell) return text + hanging(start, cell);
      const content = holds === "id" ? textOf(cell) : fit(textOf(cell), available - start);
      start += width + GAP;
      if (index === columns.length - 1 || start >= available)
        return content === "" ? text.trimEnd() : text + painted(cell, content);
      const spare = width - widthOf(content);
      if (holds === "number") text += spaces(spare) + painted(cell, content) + spaces(GAP);
      else text += painted(cell, content) + (spare < 0 ? `\n${spaces(start)}` : spaces(spare + GAP));
    }
  };
  const header = [line(columns.map(({ title }) => title && { text: title, style: "bold" }))];
  const body = rows.map(({ cells, note }) => {
    if (!note) return line(cells);
    if (available === Infinity) return `${line(cells)}  (${note})`;
    const text = fit(note, 3 * available);
    return `${line(cells)}\n${spaces(NOTE_INDENT)}${paint("dim", "└")} ${hanging(NOTE_INDENT + 2, { text, style: "dim" })}`;
  });
  return header.concat(body);
}

/** A value is printable text, or draws itself from the column that it is given. */
export type Field = readonly [string, string | Span | ((indent: number) => string) | null | undefined | false];

/** Names and values, one pair to a line. A pair with no value is left out. */
export function fields(pairs: readonly Field[]): string[] {
  const indent = Math.max(...pairs.map(([name, value]) => (value ? name.length : 0))) + GAP;
  return pairs.flatMap(([name, value]) => {
    if (!value) return [];
    const text =
      typeof value === "function"
        ? value(indent)
        : hanging(indent, typeof value === "string" ? { text: value } : value);
    return paint("dim", name.padEnd(indent)) + text;
  });
}

const STATUS_STYLES: Record<string, Style | undefined> = {
  running: "cyan",
  succeeded: "green",
  done: "green",
  failed: "red",
  "timed-out": "red",
  uncertain: "red",
  paused: "yellow",
  blocked: "yellow",
  interrupted: "yellow",
  limited: "yellow",
  skipped: "dim",
  cancelled: "dim",
  superseded: "dim",
};

export function statusCell(status: string, text = status): Span {
  return { text, style: STATUS_STYLES[status] };
}
