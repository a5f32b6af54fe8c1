// What an ended run's evidence says. Any runner reads the same outcome from it.
import { writeFileSync } from "node:fs";
import { summariseTurn, type TurnSummary } from "../codex/events.ts";
import { causeInStderr, classifyFailure, isThreadBusy, isThreadGone } from "../codex/failures.ts";
import { readSessionTurn } from "../codex/session.ts";
import { wrapperFinishedAt, wrapperProgress } from "./wrapper.ts";
import { inManual } from "../host/program.ts";
import { readEdge, readTextIfPresent } from "../system/files.ts";
import { whyCodexAllowsNoEdits } from "../task/needs.ts";
import { takeDirective } from "../task/prompt.ts";
import { type Directive, EVIDENCE, type ExecRun, outputSuffix, type Result, STATUS_OF } from "../task/run.ts";
import { isItem, type Task } from "../task/task.ts";
import { readFacts, recordFacts } from "./job.ts";
import { EXCERPT_BYTES, STEPS } from "./steps.ts";

type Turn = TurnSummary & Pick<Result, "sandbox"> & { model?: string };

/** The result of the steps that have ended. `stop` says why the run did not end by itself, if it did not. */
export async function readVerdict(task: Task, run: ExecRun, stem: string, stop?: Result): Promise<Result> {
  const summary = await summariseTurn(stem + EVIDENCE.events);
  const { threadId, usage } = summary;
  const session =
    threadId && run.codexHome
      ? await readSessionTurn(run.codexHome, threadId, { offset: run.sessionOffset })
      : undefined;
  // A command that the sandbox denies at once shows only in the session file.
  const calledTool = summary.calledTool || session?.calledTool === true;
  const turn = { ...summary, calledTool, sandbox: session?.sandbox ?? run.sandbox, model: session?.model };
  const { exits } = wrapperProgress(stem);
  const thenStep = run.steps.find(({ name }) => name === "then");
  // The job's part is over by then, and neither it nor --then may be done again.
  const isThenCutOff =
    stop !== undefined && stop.cause !== "cancelled" && thenStep?.runIf.every((name) => exits.get(name) === 0);
  let result: Result = { cause: "succeeded", reason: null };
  for (const { name, command } of stop && !isThenCutOff ? [] : run.steps.filter((step) => exits.has(step.name))) {
    const ended = { name, command, exitCode: exits.get(name)!, output: endOf(stem, outputSuffix(name)), task };
    result =
      name === "codex"
        ? judgeTurn(task, run, stem, turn, ended.exitCode)
        : (STEPS[name]?.judge?.(ended, result) ?? result);
  }
  if (isThenCutOff) {
    if (STATUS_OF[result.cause] === "succeeded" && !exits.has("then"))
      result = { ...result, cause: "then-failed", reason: `the --then command did not finish: ${stop.reason}` };
  } else if (stop) result = stop.cause === "timed-out" && turn.isOffline && !exits.has("codex") ? OFFLINE : stop;

  const { before = task.status.checkStatus ?? null, change: own, pending, notes } = readFacts(stem);
  const earlier = task.status.continues ? task.status.cutOffChange : undefined;
  const change = own === null && earlier ? { ...earlier, commit: pending?.commit ?? null } : own;
  const after = exits.get("until") ?? exits.get("verify") ?? (result.cause === "goal-met" ? 0 : null);
  const hasChanged = change === undefined ? turn.madeEdit : change !== null;
  const isQuiet = result.directive?.kind === "quiet" || !exits.has("codex");
  return {
    ...result,
    outcome:
      STATUS_OF[result.cause] !== "succeeded" ? undefined : hasChanged ? "changed" : isQuiet ? "quiet" : "reported",
    exitCode: exits.get("codex"),
    threadId,
    threadUsage: usage,
    tokens: session?.tokens,
    tokensPartial: threadId !== undefined && !(session?.isComplete && (session.tokens || !usage)),
    meter: session?.meter,
    sandbox: turn.sandbox,
    calledTool,
    madeNoProgress: change === undefined ? !calledTool : change === null,
    check: run.steps.some(({ name }) => name === "verify" || name === "until") ? { before, after } : undefined,
    reply: endOf(stem, EVIDENCE.lastMessage),
    summary: readEdge(stem + EVIDENCE.lastMessage, "start", 1000),
    change,
    pending,
    notes,
  };
}

const OFFLINE: Result = {
  cause: "passing-fault",
  reason: "it was offline: Codex could not reach the model before the timeout",
};

function endOf(stem: string, suffix: string): string {
  return readEdge(stem + suffix, "end", EXCERPT_BYTES);
}

function judgeTurn(task: Task, run: ExecRun, stem: string, turn: Turn, exitCode: number): Result {
  const stderr = endOf(stem, EVIDENCE.stderr);
  if (exitCode !== 0 || turn.failure !== undefined) {
    const couldNotResume = run.resumes !== undefined && turn.threadId === undefined;
    if (couldNotResume && isThreadGone(stderr)) return { cause: "thread-gone", reason: null };
    if (couldNotResume && isThreadBusy(stderr))
      return {
        cause: "thread-busy",
        reason: `its thread ${run.resumes} is open in Codex, and it waits until that is closed`,
      };
    const message = turn.failure ?? causeInStderr(stderr) ?? `Codex exited with status ${exitCode}`;
    return classifyFailure(message, wrapperFinishedAt(stem), turn.model);
  }

  const directive = withdrawDirective(task, stem);
  if (directive?.kind === "blocked")
    return { cause: "blocked", reason: blockedReason(directive.reason, task, run, turn), byTheJob: true };
  // Where approvals are off, a refused patch leaves no event and shows only on stderr.
  const saidRefused = /file change approval is not supported|error=patch rejected/.test(stderr);
  const wasRefused = turn.sandbox?.canEdit === false ? turn.failedEdit || saidRefused : saidRefused && !turn.madeEdit;
  if (wasRefused && !task.spec.readOnly) {
    const why = turn.sandbox?.canEdit
      ? "It lies outside what Codex lets the job write."
      : (run.whyReadOnly ?? whyCodexAllowsNoEdits(task));
    return { cause: "blocked", reason: `the sandbox refused its edit. ${why}` };
  }
  const hasLooked = turn.calledTool || run.hadInput === true;
  const obeyed = directive?.kind === "quiet" && !hasLooked ? undefined : directive;
  if (!turn.calledTool && !obeyed && endOf(stem, EVIDENCE.lastMessage).trim() === "")
    return directive
      ? { cause: "failed", reason: "the model said that all is quiet without looking at anything" }
      : { cause: "passing-fault", reason: "the model gave no reply and called no tool" };
  return { cause: "succeeded", reason: null, directive: obeyed };
}

function blockedReason(said: string, task: Task, { whyReadOnly }: ExecRun, { sandbox }: Turn): string {
  const start = said.slice(0, 220).replace(/\.$/, "");
  if (
    sandbox?.network !== true &&
    /network|internet|connect|online|offline|\bdns\b|resolve host|unreachable/i.test(said)
  ) {
    const gate = isItem(task) ? "--if" : "--on-change or --if";
    return `${start}. A job has no network by default. Fetch what it needs with a gate (${gate}), or allow it in Codex's config: see "The network" in ${inManual("sandbox.md")}`;
  }
  return whyReadOnly && /read-only|\b(writ|edit)/i.test(said) ? `${start}. ${whyReadOnly}` : said;
}

/** The line is for us, and not for the people and programs that read the reply. It is noted before it is taken out. */
function withdrawDirective(task: Task, stem: string): Directive | undefined {
  const path = stem + EVIDENCE.lastMessage;
  const noted = readFacts(stem).directive;
  const { directive } = takeDirective(endOf(stem, EVIDENCE.lastMessage), task.spec);
  if (!directive || (noted && JSON.stringify(noted) !== JSON.stringify(directive))) return noted;
  recordFacts(stem, { directive });
  writeFileSync(path, takeDirective(readTextIfPresent(path) ?? "", task.spec).reply);
  return directive;
}
