// `--protect`: paths whose edits are undone.
import { UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { isNone } from "./auto.ts";

interface Protecting {
  protect?: readonly string[];
  lower?: string;
  higher?: string;
}

/** Each line is a glob, from the task's directory. */
export function parseGlobs(text: string): string[] {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  return [...new Set(lines.map(parseGlob))];
}

function parseGlob(typed: string): string {
  const refuse = (problem: string) => new UsageError(`--protect: ${quoted(typed)} ${problem}`);
  if (/^[/~]|(^|\/)\.\.(\/|$)/.test(typed))
    throw refuse("is not a path within the task's directory. Write it from there, like 'test/**'.");
  if (/^!|\{.*,.*\}/.test(typed))
    throw refuse("has ! or {a,b}, and a glob has only *, ** and ?. Give --protect for each.");
  if (isNone(typed)) return "none";
  const parts = typed.split("/").filter((part) => part !== "" && part !== ".");
  return parts.join("/") || "*";
}

export function protectedGlobs({ protect = [] }: Protecting): string[] {
  return protect.filter((glob) => !isNone(glob));
}

/** Naming more paths never frees a metric's script. Only `none` does. */
export function protectsMetric({ protect = [], lower, higher }: Protecting): boolean {
  return (lower ?? higher) !== undefined && !protect.some(isNone);
}
