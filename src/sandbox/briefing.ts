// What `start` and `doctor` say about a task before it has run.
import { redact } from "../base/redact.ts";
import { oneLine } from "../base/text.ts";
import { cleanEnvironment } from "../codex/environment.ts";
import { describeShell } from "../store/environments.ts";
import type { RunnerReport } from "../store/runner-report.ts";
import { projectTop, realDirectory } from "../system/paths.ts";
import { HOW_TO_ALLOW_EDITS, howToTrust } from "../task/reasons/sandbox.ts";
import type { Task } from "../task/task.ts";
import { hasWorktree, workspaceOf } from "../task/workspace.ts";
import { isOfTheMachine } from "./environment.ts";
import { mayRunTreeFiles } from "./host-programs.ts";
import type { Sandbox } from "./sandbox.ts";

const SANDBOX_OFF =
  "Your Codex config turns the sandbox off, so Codex can change any file of yours, this checkout included, and has the network. --read-only turns it on.";

export function describeSandbox(task: Task, { access, policy, isOff, hasAllowRules }: Sandbox): string[] {
  const { writes } = workspaceOf(task);
  if (isOff) return [SANDBOX_OFF];
  if (!access) return [`Codex did not say which sandbox it gets here${writes ? "" : ", so it gets a read-only one"}.`];
  const files = !access.canEdit
    ? "cannot edit files"
    : hasWorktree(task)
      ? "can edit files in its own worktree"
      : "can edit files here";
  const network = access.network
    ? "has the network"
    : `has no network${hasAllowRules ? " beyond what your Codex rules allow" : ""}`;
  const fix = writes ? howToTrust(task.spec.cwd) : HOW_TO_ALLOW_EDITS;
  const needsNoFix = access.canEdit || task.spec.readOnly || policy?.forbidsEdits;
  return [`Codex ${files} and ${network}.`, ...(needsNoFix ? [] : [fix])];
}

/** Names the user's hooks and MCP servers that could run on the host what the task has Codex write. */
export function describeHostPrograms(task: Task, { access, policy, isOff }: Sandbox): string[] {
  if (!policy || !access?.canEdit || isOff) return [];
  const workspace = realDirectory(task.spec.cwd);
  const edited = hasWorktree(task) ? undefined : projectTop(workspace);
  const programs = [...policy.hooks, ...policy.servers].filter((program) =>
    mayRunTreeFiles(program, workspace, edited),
  );
  if (programs.length === 0) return [];
  const titles = [...new Set(programs.map(({ title }) => oneLine(redact(title), 100)))];
  return [
    `Your Codex config may run files that Codex has edited outside the sandbox, through ${titles.join(" and ")}.`,
  ];
}

/** What a user must hear even from a command that says little: that Codex's work may not stay in a sandbox. */
export function describeExposure(task: Task, sandbox: Sandbox): string[] {
  return sandbox.isOff ? [SANDBOX_OFF] : describeHostPrograms(task, sandbox);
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
