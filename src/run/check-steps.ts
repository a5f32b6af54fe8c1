// The steps that run a task's checks in Codex's sandbox.
import { lastLine } from "../base/text.ts";
import { CANNOT_RUN, NOT_FOUND } from "../system/shell.ts";
import { CHECK_NAMES, type CheckName, CHECKS, checksOf } from "../task/checks.ts";
import { describeUnearned, withCheckOutput } from "../task/prompt.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { keepsOrDrops } from "../task/repeat.ts";
import { outputSuffix, type Result, STATUS_OF } from "../task/run.ts";
import { isItem, type Task } from "../task/task.ts";
import { greenRestsOn } from "../task/warnings.ts";
import { workspaceOf } from "../task/workspace.ts";
import { requireOwnSettings } from "./copy-settings.ts";
import { recordFacts } from "./facts.ts";
import { endOf } from "./logs.ts";
import { addToPrompt, type RunPlan } from "./run-plan.ts";
import type { EndedStep, RunSoFar, StepContext, StepKind } from "./step.ts";
import { apartFromChange, branchIn } from "./worktree-steps.ts";

// What the step `before` exits with when Codex is not to start.
const NOTHING_TO_DO = 3;
const NOT_INSTALLED = 4;
const DENIED_WRITE = /read-only file system|operation not permitted|no usable temporary directory/i;

/** One step for each entry of `CHECKS`. */
export const CHECK_STEPS = Object.fromEntries(CHECK_NAMES.map((name) => [name, checkStep(name)]));

function checkStep(name: CheckName): StepKind {
  return {
    wanted: ({ task }) => task.spec[name],
    runsIf: hasWorkToCheck,
    perform: (context) => runCheck(context, context.task.spec[name]!, "after"),
    judge(ended, soFar) {
      const { result } = soFar;
      const { isGoal } = CHECKS[name];
      if (ended.exitCode !== 0) return judgeRed(ended, soFar, isGoal);
      // A goal that is met needs no answer to Codex's question.
      const meetsGoal = isGoal && !isOwnCheckRed(soFar) && (result.cause === "succeeded" || result.cause === "blocked");
      return meetsGoal ? { ...result, cause: "goal-met", reason: undefined } : result;
    },
  };
}

/** Under `--repeat` a run is kept although the user's `--verify` is as red as before, but the work is not done. */
function isOwnCheckRed({ task: { spec }, logs }: RunSoFar): boolean {
  return !spec.isProjectCheck && Boolean(logs.steps.get("verify")?.exitCode);
}

/** The checks follow any turn that Codex finished, since their output helps the next. A red one that Codex must repair skips the rest. */
function hasWorkToCheck({ logs: { steps }, result }: RunSoFar): boolean {
  return (
    result.feedback === undefined &&
    (steps.has("codex") ? steps.get("codex")!.exitCode === 0 : result.cause === "succeeded")
  );
}

export async function runCheck(context: StepContext, command: string, when: "before" | "after"): Promise<number> {
  const { plan } = context;
  await requireOwnSettings(context);
  const check = () => execCheck(context, command);
  return plan.worktree && !plan.merged ? apartFromChange(context, when, check) : check();
}

/** Runs a check on the files as they are. The caller has seen to it that Codex's settings there are the user's own. */
export function execCheck({ plan, exec }: StepContext, command: string): Promise<number> {
  return exec([...plan.checkCommand, "/bin/sh", "-c", command], plan.directory);
}

function judgeRed({ name, command, exitCode, output }: EndedStep, soFar: RunSoFar, isGoal: boolean): Result {
  const { task, result } = soFar;
  if (name === "verify" && didNoHarm(soFar, exitCode)) {
    const state = CANNOT_RUN.includes(exitCode)
      ? `cannot be run (${lastLine(output, 150)})`
      : "was red before the work";
    return { ...result, notes: [...(result.notes ?? []), `the check ${state}, so it says nothing about this change`] };
  }
  const feedback = withCheckOutput(
    `After the last run, the check \`${command}\` exited with status ${exitCode}.`,
    output,
  );
  // Codex's own word on what it needs, or a fault of the turn, says more than the check that then fails.
  if (STATUS_OF[result.cause] !== "succeeded") return { ...result, feedback };
  const { place, writes } = workspaceOf(task);
  const exit = {
    check: name,
    exitCode,
    ...(name === "verify" && task.spec.isProjectCheck && { isProjectCheck: true }),
  };
  if (CANNOT_RUN.includes(exitCode)) {
    const about = { ...exit, detail: lastLine(output, 150), inWorktree: place === "worktree" };
    return { ...result, cause: "blocked", reason: { code: "check-cannot-run", ...about }, feedback };
  }
  // The check has the last word, so a reply cannot end a loop whose check still fails.
  const directive = result.directive?.kind === "next" ? result.directive : undefined;
  const lacksConsent = !writes && !task.spec.readOnly;
  const reason: Reason = { code: "check-red", ...exit, wasDenied: DENIED_WRITE.test(output), lacksConsent };
  return { ...result, cause: isGoal ? "still-red" : "failed", reason, feedback, directive };
}

/** Whether a red `--verify` is no fault of this run's, because it was red before and does not have to pass yet. */
function didNoHarm({ task: { spec, status }, result, logs }: RunSoFar, exitCode: number): boolean {
  // `accept` asks the base itself, which may have moved since.
  if (logs.steps.has("merge")) return false;
  // Under `--repeat`, a check that the user named must pass at the end, and not after each step.
  const { guardBefore } = logs.facts;
  if (guardBefore !== undefined)
    return guardBefore !== 0 && Boolean(spec.isProjectCheck || (spec.repeat && !CANNOT_RUN.includes(exitCode)));
  const pending = status.change?.pending;
  const wasRed = Boolean(result.check?.before) && (!pending || Boolean(pending.check?.before));
  return spec.isProjectCheck === true && wasRed && status.next?.repair === undefined;
}

/** Runs a check before Codex, to compare with. A goal that is met already saves the model call. */
export const CHECK_BEFORE: StepKind = {
  wanted: (plan) => checkWantedBefore(plan)?.command,
  perform: checkBefore,
  judge({ name, exitCode, output }, { task, result }) {
    if (exitCode === 0) return result;
    const inWorktree = workspaceOf(task).place === "worktree";
    if (exitCode === NOTHING_TO_DO) return { cause: "goal-met", reason: { code: "already-passes", inWorktree } };
    const detail = lastLine(output, 150);
    if (exitCode === NOT_INSTALLED) return { cause: "cannot-run", reason: { code: "check-not-installed", detail } };
    return { cause: "failed", reason: { code: "step-failed", step: name, detail } };
  },
};

/** A later run towards a goal, a later attempt at an item, or a repair, starts from what the last check found. */
function checkWantedBefore({ task, writes }: RunPlan) {
  const { streak, next } = task.status;
  const checks = checksOf(task.spec);
  const goal = checks.find(({ isGoal }) => isGoal);
  const isKnown = streak?.checkStatus !== undefined && (goal !== undefined || isItem(task));
  if (isKnown || next?.cutOff || next?.repair) return undefined;
  return goal ?? (writes && !keepsOrDrops(task) ? checks[0] : undefined);
}

async function checkBefore(context: StepContext): Promise<number> {
  const { plan } = context;
  const { spec, status } = plan.task;
  const { command, isGoal } = checkWantedBefore(plan)!;
  const before = await runCheck(context, command, "before");
  recordFacts(plan.stem, { before });
  const output = endOf(plan.stem, outputSuffix("before"));
  if (!isGoal) {
    // Conflict markers turn a check red, and Codex has been asked to remove those.
    const hasConflicts = plan.worktree && branchIn(context).record?.conflicts?.length;
    if (!spec.bare && !hasConflicts) addToPrompt(plan, describeCheckBefore(plan.task, command, before, output));
    return 0;
  }
  const restsOn = greenRestsOn(context.logs.facts.pending);
  if (before === 0 && restsOn !== undefined) {
    if (status.unread?.feedback === undefined) addToPrompt(plan, describeUnearned(restsOn));
    return 0;
  }
  if (before === 0) return status.next?.answer || status.unread?.notes ? 0 : NOTHING_TO_DO;
  // Repairing the check may be the task, so a person who has been told and says to go on is obeyed.
  const lacksSetup = plan.worktree !== undefined && spec.setup === undefined && status.last?.status !== "blocked";
  if (before === NOT_FOUND && lacksSetup) return NOT_INSTALLED;
  addToPrompt(plan, withCheckOutput(`The check \`${command}\` exits with status ${before}.`, output));
  return 0;
}

export function describeCheckBefore({ spec, status }: Task, command: string, exitCode: number, output: string): string {
  const check = `Before your turn, the check \`${command}\``;
  if (exitCode === 0) return `${check} passes. Keep it so.`;
  // The prompt holds the same output already.
  if (status.unread?.feedback !== undefined && spec.until === undefined) return `${check} still fails.`;
  const duty = spec.isProjectCheck
    ? "Break nothing more, and fix it only if that is your task."
    : `It must pass ${spec.repeat ? "when the whole task is done" : "afterwards"}.`;
  return withCheckOutput(`${check} exits with status ${exitCode}. ${duty}`, output);
}
