// The words that stand in for a command in `--setup`, `--verify` and `--until`.
import { isString } from "../base/shape.ts";

export function isNone(text: string): boolean {
  return text.trim().toLowerCase() === "none";
}

export function isAuto(text: string): boolean {
  return text.trim().toLowerCase() === "auto";
}

/** The flags whose value is `auto`, which the command line replaces with the project's own command before it reads them. */
export function autoFlagsAmong(flags: Record<string, unknown>): string[] {
  return ["setup", "verify", "until"].filter((flag) => isString(flags[flag]) && isAuto(flags[flag]));
}
