// `--dry-run` on `do` and `start`: what would be added, and what Codex would be sent.
import { printable } from "../base/text.ts";
import { readPlanFile } from "../host/plan-file.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { hasCheck } from "../task/checks.ts";
import { afterReadingPlan } from "../task/plan.ts";
import { composePrompt, noteFor } from "../task/prompt.ts";
import { isGated, type Task } from "../task/task.ts";
import { hasWorktree } from "../task/workspace.ts";
import { paint } from "./terminal.ts";
import { describeFlags } from "./views/task-view.ts";

/** The tasks differ only in their ids and prompts. `facts` are the settings that their flags do not show. */
export function dryRunLines(tasks: readonly Task[], sandbox: Sandbox | undefined, facts: readonly string[]): string[] {
  const flags = tasks[0] ? describeFlags(tasks[0].spec).join(" ") : "";
  const later = [
    tasks.some(({ spec }) => hasCheck(spec)) && "whether the check passes before the work",
    tasks.some(({ spec }) => isGated(spec)) && "what the gate prints",
  ].filter(Boolean);
  return [
    ...[...facts, ...(flags ? [`Flags: ${flags}`] : [])].map(printable),
    ...tasks.flatMap((task) => ["", paint("bold", `The prompt of ${task.id}:`), printable(firstPrompt(task, sandbox))]),
    "",
    ...(later.length > 0 ? [`Codex will also be told ${later.join(", and ")}.`] : []),
    "This was a dry run, so nothing was added.",
  ];
}

function firstPrompt(added: Task, sandbox: Sandbox | undefined): string {
  const task = added.spec.plan === undefined ? added : afterReadingPlan(added, readPlanFile(added.spec.plan));
  if (task.spec.to !== undefined) return composePrompt(task);
  return composePrompt(task) + noteFor(task, { hasAllowRules: false, ...sandbox, inWorktree: hasWorktree(task) });
}
