// What `start` and `doctor` say about a job before it has run.
import { cleanEnvironment } from "../codex/environment.ts";
import { describeShell } from "../store/environments.ts";
import type { RunnerReport } from "../store/runner-report.ts";
import { HOW_TO_ALLOW_EDITS, howToTrust } from "../task/reasons/sandbox.ts";
import type { Task } from "../task/task.ts";
import { hasWorktree, workspaceOf } from "../task/workspace.ts";
import { isOfTheMachine } from "./environment.ts";
import type { Sandbox } from "./sandbox.ts";

export function describeSandbox(task: Task, { access, hasAllowRules }: Sandbox): string[] {
  if (!access) return ["Codex did not say which sandbox it gets here."];
  const files = !access.canEdit
    ? "cannot edit files"
    : hasWorktree(task)
      ? "can edit files in its own worktree"
      : "can edit files here";
  const network = access.network
    ? "has the network"
    : `has no network${hasAllowRules ? " beyond what your Codex rules allow" : ""}`;
  const fix = workspaceOf(task).writes ? howToTrust(task.spec.cwd) : HOW_TO_ALLOW_EDITS;
  return [`Codex ${files} and ${network}.`, ...(access.canEdit || task.spec.readOnly ? [] : [fix])];
}

/** The variables of this shell that the daemon does not have, or has with another value. */
export function variablesMissingFrom(
  { shell }: RunnerReport,
  secrets: readonly string[],
  given: readonly string[],
): string[] {
  const here = Object.entries(describeShell(cleanEnvironment(secrets)).marks);
  return here.flatMap(([name, mark]) =>
    shell.marks[name] === mark || isOfTheMachine(name) || given.includes(name) ? [] : name,
  );
}
