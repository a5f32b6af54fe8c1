// The set-up and check that `init` has tried, kept in one file for each project.
import { dirname, join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { type Checked, isString, nullable, optional, shape, tryParseJson } from "../base/shape.ts";
import { makeDirectory, readTextIfPresent, replaceDurably } from "../system/files.ts";
import { createRoot, LAYOUT } from "./root.ts";

/** Null stands for `none`. An absent command is left to be found. */
const isCommand = optional(nullable(isString));
const isRemembered = shape({ directory: isString, setup: isCommand, verify: isCommand });

export type Remembered = Checked<typeof isRemembered>;

function pathFor(root: string, directory: string): string {
  return join(root, LAYOUT.projects, `${shortHash(directory).toString(36)}.json`);
}

/** `directory` is a real path. */
export function readRemembered(root: string, directory: string): Remembered | undefined {
  const path = pathFor(root, directory);
  const text = readTextIfPresent(path);
  if (text === undefined) return undefined;
  const stored = tryParseJson(text);
  if (!isRemembered(stored))
    throw new Refusal(`${path} is damaged. Remove it, and run codex-loop init in ${directory} again.`);
  return stored.directory === directory ? stored : undefined;
}

export function remember(root: string, remembered: Remembered): void {
  const path = pathFor(root, remembered.directory);
  createRoot(root);
  makeDirectory(dirname(path));
  replaceDurably(path, `${path}.${process.pid}`, `${JSON.stringify(remembered)}\n`);
}
