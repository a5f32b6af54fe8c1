import { UsageError } from "../../base/errors.ts";
import { projectOf } from "../views/project.ts";
import type { Task } from "../../task/task.ts";
import type { Flags, FlagValues } from "../command.ts";

export const HERE_FLAG = {
  here: { help: "only this project: the current directory, or anywhere in its repository" },
} as const satisfies Flags;

export const ALL_FLAGS = {
  all: { help: "every task, except wakes and queue items" },
  ...HERE_FLAG,
} as const satisfies Flags;

/** Which tasks `--all` is about: those of every project, or with `--here` those of this one. */
export function scopeOfAll({ all, here }: FlagValues<typeof ALL_FLAGS>): (task: Task) => boolean {
  if (here && !all) throw new UsageError("--here only narrows --all. Add --all, or leave --here out.");
  return here ? isHere() : () => true;
}

export function isWorkspaceHere(): (cwd: string) => boolean {
  const here = projectOf(process.cwd());
  return (cwd) => projectOf(cwd) === here;
}

export function isHere(): (task: Task) => boolean {
  const belongs = isWorkspaceHere();
  return ({ spec }) => belongs(spec.cwd);
}
