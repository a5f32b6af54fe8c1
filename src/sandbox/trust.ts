// Codex records trust by path, so a task's copy has none until it is given that of its checkout.
import { basename, dirname, join, relative } from "node:path";
import { isWithin } from "../base/paths.ts";

/** Codex's `trust_level` for each directory that has one. */
export type Trust = Record<string, string>;

export interface Copy {
  path: string;
  repository: { top: string; commonDirectory: string; subdirectory: string };
}

/** A linked worktree inherits from its main checkout. A submodule and a checkout of a bare repository inherit nothing. */
export function trustOfCopy(recorded: Trust, { path, repository: { top, commonDirectory } }: Copy): Trust {
  const inherited = basename(commonDirectory) === ".git" ? recorded[dirname(commonDirectory)] : undefined;
  const twins = Object.entries(recorded)
    .filter(([directory]) => isWithin(directory, top))
    .map(([directory, level]) => [join(path, relative(top, directory)), level]);
  return { ...(inherited && { [path]: inherited }), ...Object.fromEntries(twins) };
}
