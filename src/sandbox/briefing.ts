// What `start` and `doctor` say about a job before it has run.
import { cleanEnvironment } from "../codex/environment.ts";
import { describeShell } from "../store/environments.ts";
import type { RunnerReport } from "../store/runner-report.ts";
import { whyCodexAllowsNoEdits } from "../task/needs.ts";
import type { Task } from "../task/task.ts";
import { isOfTheMachine } from "./environment.ts";
import type { Sandbox } from "./sandbox.ts";

export function describeSandbox(task: Task, { access, hasAllowRules, whyReadOnly }: Sandbox): string[] {
  if (!access) return ["Codex did not say which sandbox a job gets here."];
  const files = !access.canEdit
    ? "cannot edit files"
    : task.spec.worktree
      ? "can edit files in its own worktree"
      : "can edit files here";
  const network = access.network
    ? "has the network"
    : `has no network${hasAllowRules ? " beyond what your Codex rules allow" : ""}`;
  return [
    `The job ${files} and ${network}.`,
    ...(access.canEdit || task.spec.readOnly ? [] : [whyReadOnly ?? whyCodexAllowsNoEdits(task)]),
  ];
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
