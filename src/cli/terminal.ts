// Writes go straight to the descriptors: `process.stdout` would load Node's stream stack on every start.
import { fstatSync, writeSync } from "node:fs";
import { isatty } from "node:tty";
import { tolerating } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { whenReady } from "../system/files.ts";

/** A reader that has gone away, or a terminal that has, must not stop a runner. */
const READER_GONE = ["EPIPE", "EIO", "EBADF", "ECONNRESET", "ENOTCONN"];

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Style = keyof typeof STYLES;

function writeAll(descriptor: 1 | 2, text: string): true {
  const bytes = Buffer.from(text);
  for (let sent = 0; sent < bytes.length;) sent += whenReady(() => writeSync(descriptor, bytes, sent));
  return true;
}

/** For progress and warnings, which are not worth stopping for when the disk is full. Says whether the text was taken. */
export function write(descriptor: 1 | 2, text: string): boolean {
  return tolerating([...READER_GONE, "ENOSPC", "EDQUOT"], () => writeAll(descriptor, text)) ?? false;
}

/** For a command's result. Any user's text in `lines` has been through `printable`, `oneLine` or a view. */
export function print(...lines: string[]): void {
  tolerating(READER_GONE, () => writeAll(1, `${lines.join("\n")}\n`));
}

export function printJson(value: unknown): void {
  print(inertJson(value, isTerminal(1) ? 2 : undefined));
}

/** JSON escapes only the first block of control characters, and terminals obey the second too. */
export function inertJson(value: unknown, indent?: number): string {
  const json = JSON.stringify(value, null, indent);
  return isTerminal(1)
    ? json.replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`)
    : json;
}

export function warn(message: string): void {
  write(2, `warning: ${printable(message)}\n`);
}

const terminals: (boolean | undefined)[] = [];

export function isTerminal(descriptor: 1 | 2): boolean {
  return (terminals[descriptor] ??= fstatSync(descriptor).isCharacterDevice() && isatty(descriptor));
}

/** Undefined when stdout is not a terminal. */
export function terminalWidth(): number | undefined {
  return isTerminal(1) ? process.stdout.columns || 80 : undefined;
}

export function usesColour(): boolean {
  return isTerminal(1) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

export function paint(style: Style | undefined, text: string): string {
  return style === undefined || !usesColour() ? text : `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}
