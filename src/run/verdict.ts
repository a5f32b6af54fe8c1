// From a run's logs to its result. Nothing here reads the disk, so the engine and every runner come to the same.
import { lastLine, oneLine } from "../base/text.ts";
import { signalBehind } from "../system/shell.ts";
import { isCheckName, RECHECK_STEP } from "../task/checks.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { type Result, STATUS_OF, type Step } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import type { RunLogs } from "./logs.ts";
import type { StepRun } from "./run-plan.ts";
import { type EndedStep, failWith, type RunSoFar } from "./step.ts";
import { kindOfStep } from "./steps.ts";
import { ENGINE } from "./wrapper.ts";

const MOST_PATHS_STORED = 100;

/** Goes through the steps that have ended. `next` is the first step that should run and has not ended. */
export function readSoFar(task: Task, run: StepRun, logs: RunLogs): RunSoFar & { next?: Step } {
  let result: Result = { cause: "succeeded" };
  const soFar = () => ({ task, run, logs, result: withFindings(result, task, run, logs) });
  for (const step of run.steps) {
    const log = logs.steps.get(step.name);
    const { runsIf = hasSucceededSoFar } = kindOfStep(step.name);
    if (log) result = judgeStep({ ...step, ...log }, soFar());
    else if (runsIf(soFar())) return { ...soFar(), next: step };
  }
  return soFar();
}

/** The result of a run that is over. `stop` says why it did not end by itself, if it did not. */
export function readVerdict(task: Task, run: StepRun, logs: RunLogs, stop?: Result): Result {
  const { next, ...soFar } = readSoFar(task, run, logs);
  const ending = (result: Result) => withFindings(result, task, run, logs);
  if (stop?.cause === "cancelled") return ending(stop);
  if (!next) return soFar.result;
  const cutShort = stop ?? judgeLostStep(next, logs);
  return ending(kindOfStep(next.name).judgeStop?.(cutShort, soFar) ?? cutShort);
}

/** The step has no exit status, since the engine died or never started. */
function judgeLostStep({ name }: Step, { steps }: RunLogs): Result {
  const { exitCode = 0, output = "" } = steps.get(ENGINE) ?? {};
  if (signalBehind(exitCode)) return { cause: "interrupted", reason: { code: "killed" } };
  const reason: Reason = { code: "step-unfinished", step: name, detail: lastError(output) };
  return { cause: "failed", reason, stack: output || undefined };
}

function hasSucceededSoFar({ result }: RunSoFar): boolean {
  return result.cause === "succeeded";
}

function judgeStep(ended: EndedStep, soFar: RunSoFar): Result {
  const { name, exitCode, output } = ended;
  const { judge } = kindOfStep(name);
  const error = soFar.logs.facts.errors?.[name];
  if (judge && !error) return judge(ended, soFar);
  if (exitCode === 0) return soFar.result;
  const detail = error ? oneLine(error.message, 500) : lastLine(output) || `status ${exitCode}`;
  return failWith(soFar.result, {
    cause: error?.cause ?? "failed",
    reason: { code: "step-failed", step: name, detail },
  });
}

/** Node ends its report of a crash with a stack trace and its own version, so the last line says nothing. */
function lastError(output: string): string {
  return lastLine(/^\w*Error\b.*/m.exec(output)?.[0] ?? output);
}

/** Adds what the run did and cost, which holds however it ended. */
function withFindings(result: Result, { spec, status }: Task, run: StepRun, { steps, facts, turn }: RunLogs): Result {
  // Another try starts from the red that the first try made, which is not how the check stood before the work.
  const isAnotherTry = status.next?.repair !== undefined && spec.until === undefined;
  const { before = isAnotherTry ? null : (status.streak?.checkStatus ?? null), pending, tips, errors = {} } = facts;
  const cutOff = status.next?.cutOff?.change;
  const change = facts.change === null && cutOff ? { ...cutOff, commit: pending?.commit ?? null } : facts.change;
  const checks = run.steps.filter(({ name }) => isCheckName(name));
  const exits = checks.flatMap(({ name }) => steps.get(name)?.exitCode ?? []);
  const isUnproven = run.steps.some(({ name }) => name === RECHECK_STEP) && steps.get(RECHECK_STEP)?.exitCode !== 0;
  const isGreen = exits.length > 0 ? !isUnproven : result.cause === "goal-met";
  const after = exits.find((exitCode) => exitCode !== 0) ?? (isGreen ? 0 : null);
  // A goal, or another try, rests on what the runs before it have edited too.
  const earlier = (spec.until ?? status.next?.repair) === undefined ? [] : (status.streak?.editedChecks ?? []);
  const editedChecks = [...new Set([...earlier, ...(facts.editedChecks ?? [])])].slice(0, MOST_PATHS_STORED);
  const hasChanged = change === undefined ? turn.madeEdit : change !== null;
  const isQuiet = result.directive?.kind === "quiet" || !steps.has("codex");
  const sent = turn.sent?.filter(
    (text) => !(result.awaitsAnswer && turn.questions?.some((one) => one.trim() === text)),
  );
  const outcome = hasChanged ? "changed" : isQuiet ? "quiet" : "reported";
  return {
    ...result,
    outcome: STATUS_OF[result.cause] === "succeeded" ? outcome : undefined,
    exitCode: steps.get("codex")?.exitCode,
    threadId: turn.threadId,
    threadUsage: turn.usage,
    tokens: turn.tokens,
    tokensPartial: turn.tokensPartial,
    meter: turn.meter,
    sandbox: turn.sandbox,
    calledTool: turn.calledTool,
    madeNoProgress: facts.dropped?.isAsBefore ?? (change === undefined ? !turn.calledTool : change === null),
    dropped: facts.dropped,
    measured: facts.measured,
    check: checks.length > 0 ? { before, after } : undefined,
    reply: turn.reply,
    summary: turn.summary,
    sentFinding: sent?.join("\n\n") || undefined,
    change,
    pending,
    tips,
    edits: facts.edits,
    editedChecks: editedChecks.length > 0 ? editedChecks : undefined,
    undone: facts.undone,
    notes: [...new Set([...(facts.notes ?? []), ...(result.notes ?? [])])],
    stack: result.stack ?? Object.values(errors).find(({ stack }) => stack)?.stack,
  };
}
