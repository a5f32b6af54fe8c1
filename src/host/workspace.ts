import { Refusal } from "../base/errors.ts";
import { isDirectory } from "../system/files.ts";
import type { Task } from "../task/task.ts";

export function requireWorkspace({ id, spec: { cwd } }: Task): void {
  if (isDirectory(cwd)) return;
  throw new Refusal(
    `the task's directory ${cwd} does not exist. Repair it with: codex-loop edit ${id} --workspace DIR`,
  );
}
