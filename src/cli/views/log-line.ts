// The labelled lines of `logs`, `--follow` and `init`.
import { counted, printable, truncate } from "../../base/text.ts";
import { paint, type Style } from "../terminal.ts";
import { hanging } from "./text-layout.ts";

const LABEL_WIDTH = 9;
const OUTPUT_LINES = 10;
const OUTPUT_LINE_LENGTH = 400;
export function logLine(label: string, labelStyle: Style, text: string, style?: Style): string {
  return (
    paint(labelStyle, label.padEnd(LABEL_WIDTH)) + hanging(LABEL_WIDTH, { text: printable(text.trimEnd()), style })
  );
}

/** `path` is the file that has the rest. */
export function tailOf(output: string, path?: string): string {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const hidden = lines.length - OUTPUT_LINES;
  const kept = lines.slice(-OUTPUT_LINES).map((line) => truncate(line, OUTPUT_LINE_LENGTH));
  return [...(hidden > 0 ? [`… ${counted(hidden, "earlier line")}${path ? ` in ${path}` : ""}`] : []), ...kept].join(
    "\n",
  );
}
