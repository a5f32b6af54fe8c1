import { projectOf } from "../views/project.ts";
import type { Task } from "../../task/task.ts";
import type { Flags } from "../command.ts";

export const HERE_FLAG = {
  here: { help: "only this project: the current directory, or anywhere in its repository" },
} as const satisfies Flags;

export function isWorkspaceHere(): (cwd: string) => boolean {
  const here = projectOf(process.cwd());
  return (cwd) => projectOf(cwd) === here;
}

export function isHere(): (task: Task) => boolean {
  const belongs = isWorkspaceHere();
  return ({ spec }) => belongs(spec.cwd);
}
