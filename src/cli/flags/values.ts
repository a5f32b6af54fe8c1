// Flag values that several commands read alike.
import { Refusal, UsageError } from "../../base/errors.ts";
import { oneLine, quoted } from "../../base/text.ts";
import { isDirectory } from "../../system/files.ts";
import { absolutePath } from "../../system/paths.ts";
import { syntaxErrorIn } from "../../system/shell.ts";
import { TASK_ID } from "../../task/id.ts";

export function required(text: string | undefined, flag: string): string {
  if (text === undefined) throw new UsageError(`${flag} is required.`);
  return text;
}

export function parseId(text: string): string {
  if (TASK_ID.test(text.trim())) return text.trim();
  throw new UsageError(
    `--id: ${quoted(text)} is not an id. Use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit.`,
  );
}

/** A syntax error is refused now, because at run time it would look like a closed gate or a failed check. */
export function parseShellCommand(text: string, flag: string): string {
  const problem = syntaxErrorIn(text);
  if (problem === undefined) return text;
  throw new UsageError(
    `${flag}: /bin/sh cannot read ${quoted(text)} (${oneLine(problem)}). Correct its quoting or syntax.`,
  );
}

export function parseWorkspace(text = "."): string {
  const path = absolutePath(text);
  if (isDirectory(path)) return path;
  throw new Refusal(`The directory ${path} does not exist. Create it, or choose another with --cwd.`, "cwd");
}

/** At most one of these flags, by name. */
export function atMostOne(flags: Record<string, unknown>, names: readonly string[]): string | undefined {
  const given = names.filter((name) => flags[name] !== undefined);
  if (given.length > 1)
    throw new UsageError(`--${given[0]} and --${given[1]} do not go together. Choose one.`, given[1]);
  return given[0];
}

export function promptGivenTwice(): UsageError {
  return new UsageError("The prompt is given twice, as words and by a flag. Keep one, and put quotes around it.");
}

/** The flags that `edit --clear` names, without their dashes. */
export function clearedFlags(typed: readonly string[] = []): string[] {
  return typed.map((name) => name.trim().toLowerCase().replace(/^--/, ""));
}
