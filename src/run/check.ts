import type { WorktreePlan } from "../changes/git/worktree.ts";
import { HOUR } from "../schedule/duration.ts";
import { runOnHost } from "../system/host-command.ts";
import { throughPipes } from "../system/shell.ts";
import type { Task } from "../task/task.ts";
import type { CodexSetting } from "../runner/context.ts";
import { sandboxOf } from "../sandbox/sandbox.ts";

const KEPT_CHARACTERS = 8192;

/** Runs a task's check outside any run, under its job's own policy. `output` is the end of what it printed. */
export async function runCheck(task: Task, command: string, worktree: WorktreePlan, setting: CodexSetting) {
  const { checkCommand, codex } = await sandboxOf(task, setting, worktree);
  return runKeepingEnd(task, [...checkCommand, "/bin/sh", "-c", command], worktree.directory, codex.env, setting);
}

export async function runKeepingEnd(
  task: Task,
  argv: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  setting: CodexSetting,
) {
  let output = "";
  const { exitCode, problem } = await runOnHost({
    argv: throughPipes(argv, "merged"),
    cwd,
    env,
    timeoutMs: task.spec.timeoutMs ?? setting.config.get("scheduler.timeout") ?? 24 * HOUR,
    signal: setting.signal,
    onOutput: (chunk) => (output = (output + chunk.toString()).slice(-KEPT_CHARACTERS)),
  });
  return { exitCode, problem, output };
}
