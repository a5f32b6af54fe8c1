import { printable } from "../../base/text.ts";
import { paint, type Style } from "../terminal.ts";

const PATCH_STYLES: Record<string, Style | undefined> = { "+": "green", "-": "red", "@": "cyan" };

/** The colours are added after the text was made printable, so that no file can hide a line with escape codes. */
export function paintPatch(patch: string): string {
  let isHeader = false;
  const paintLine = (line: string) => {
    isHeader = line.startsWith("diff --git ") || (isHeader && !line.startsWith("@@"));
    return paint(isHeader ? "bold" : PATCH_STYLES[line.charAt(0)], line);
  };
  return printable(patch).split("\n").map(paintLine).join("\n");
}
