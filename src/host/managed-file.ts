// Files that this program writes among the user's own. A mark tells them apart, and a file without it is never touched.
import { dirname } from "node:path";
import { Refusal } from "../base/errors.ts";
import { makeDirectory, readTextIfPresent, replaceDurably } from "../system/files.ts";

export const MARK = "Written by codex-loop, which replaces this file when it is installed again.";

/** The file's text, or undefined when there is no such file. */
export function readManaged(path: string): string | undefined {
  const text = readTextIfPresent(path);
  if (text === undefined || text.includes(MARK)) return text;
  throw new Refusal(`${path} was not written by codex-loop, so nothing was changed. Move it away and try again.`);
}

export function isManaged(path: string): boolean {
  return readTextIfPresent(path)?.includes(MARK) ?? false;
}

export function writeManaged(path: string, text: string): void {
  makeDirectory(dirname(path));
  replaceDurably(path, `${path}.${process.pid}`, text);
}
