import { realDirectory } from "../../runner/world.ts";
import type { Task } from "../../task/task.ts";
import type { Flags } from "../command.ts";

export const HERE_FLAG = {
  here: { help: "only tasks whose workspace is the current directory" },
} as const satisfies Flags;

export function isHere(): (task: Task) => boolean {
  const here = process.cwd();
  const known = new Map<string, boolean>();
  return ({ spec: { cwd } }) => {
    if (!known.has(cwd)) known.set(cwd, realDirectory(cwd) === here);
    return known.get(cwd)!;
  };
}
