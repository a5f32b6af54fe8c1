// What an ended run's evidence says. Any runner reads the same outcome from it.
import { summariseTurn } from "../../codex/events.ts";
import { causeInStderr, isLoginRace, isThreadGone, isUsageLimit, limitResetTime } from "../../codex/failures.ts";
import { removeEvidence, tidyEvidence, wrapperFinishedAt, wrapperProgress } from "../../codex/wrapper.ts";
import { readEdge } from "../../system/files.ts";
import { readDirective } from "../../task/prompt.ts";
import { EVIDENCE, type ExecRun, outputSuffix, type Result } from "../../task/run.ts";
import type { Task } from "../../task/task.ts";
import { judgeStep } from "./steps.ts";

const EXCERPT_BYTES = 8192;

/** `stop` says why the run did not end by itself, if it did not. */
export async function readResult(task: Task, run: ExecRun, stem: string, stop: Result | undefined): Promise<Result> {
  const { threadId, usage, failure } = await summariseTurn(stem + EVIDENCE.events);
  const { finished, exits } = wrapperProgress(stem);
  const endOf = (suffix: string) => readEdge(stem + suffix, "end", EXCERPT_BYTES);
  const exitCode = exits.get("codex");
  let result: Result;
  if (stop || !finished) {
    result = stop ?? { cause: "interrupted", reason: "its evidence was removed" };
  } else if (exitCode === 0 && failure === undefined) {
    const directive = task.spec.adaptive ? readDirective(endOf(EVIDENCE.lastMessage)) : undefined;
    result = { cause: "succeeded", reason: null, directive };
    for (const step of run.steps.filter(({ name }) => exits.has(name)))
      result = judgeStep(result, { step, exitCode: exits.get(step.name)!, output: endOf(outputSuffix(step.name)) });
  } else if (run.resumes !== undefined && threadId === undefined && isThreadGone(endOf(EVIDENCE.stderr))) {
    removeEvidence(stem, run.steps);
    return { cause: "thread-gone", reason: null };
  } else {
    result = classify(failure ?? causeInStderr(endOf(EVIDENCE.stderr)) ?? `Codex exited with status ${exitCode}`, stem);
  }
  tidyEvidence(stem);
  return { ...result, exitCode, threadId, threadUsage: usage };
}

function classify(reason: string, stem: string): Result {
  if (!isUsageLimit(reason)) return { cause: isLoginRace(reason) ? "login-race" : "failed", reason };
  return { cause: "limit", reason, limitResetsAt: limitResetTime(reason, wrapperFinishedAt(stem)) };
}
