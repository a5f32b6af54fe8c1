// The step in which Codex takes its turn, and what that turn comes to.

import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { causeInStderr, classifyFailure, isThreadBusy, isThreadGone } from "../codex/failures.ts";
import { exitStatusOf } from "../system/child.ts";
import { admitsFailure } from "../task/prompt.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { HOW_TO_ALLOW_EDITS } from "../task/reasons/sandbox.ts";
import { type Result, RUN_FILES } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import { workspaceOf } from "../task/workspace.ts";
import { requireOwnSettings } from "./copy-settings.ts";
import type { TurnLog } from "./logs.ts";
import type { RunSoFar, StepContext, StepKind } from "./step.ts";

/** Where approvals are off, a refused patch leaves no event and shows only on Codex's stderr. */
const PATCH_REFUSED = /file change approval is not supported|error=patch rejected/;

export const CODEX: StepKind = {
  wanted: () => true,
  perform: runCodex,
  judge: ({ exitCode }, soFar) =>
    exitCode !== 0 || soFar.logs.turn.failure !== undefined ? judgeFailure(exitCode, soFar) : judgeReply(soFar),
  judgeStop: (stop, { logs }) =>
    stop.cause === "timed-out" && logs.turn.isOffline ? { cause: "transient", reason: { code: "offline" } } : stop,
};

/** Codex writes straight to files, because it dies at its next event if a pipe's reader has gone. */
async function runCodex(context: StepContext): Promise<number> {
  await requireOwnSettings(context);
  const { plan, env, signal } = context;
  const { codexCommand, directory, stem } = plan;
  const [program = "", ...args] = codexCommand;
  const stdio = [
    openSync(stem + RUN_FILES.prompt, "r"),
    openSync(stem + RUN_FILES.events, "w"),
    openSync(stem + RUN_FILES.stderr, "w"),
  ];
  try {
    return await exitStatusOf(spawn(program, args, { cwd: directory, env: { ...env, PWD: directory }, stdio }), signal);
  } finally {
    for (const descriptor of stdio) closeSync(descriptor);
  }
}

function judgeFailure(exitCode: number, { run, logs: { turn } }: RunSoFar): Result {
  const unresumed = turn.threadId === undefined ? run.resumes : undefined;
  if (unresumed && isThreadGone(turn.stderr)) return { cause: "thread-gone" };
  if (unresumed && isThreadBusy(turn.stderr))
    return { cause: "thread-busy", reason: { code: "thread-in-use", threadId: unresumed } };
  const message = turn.failure ?? causeInStderr(turn.stderr);
  if (message === undefined) return { cause: "failed", reason: { code: "codex-exited", exitCode } };
  return classifyFailure(message, turn.endedAt, turn.model, turn.errorInfo);
}

function judgeReply({ task, run, logs: { turn } }: RunSoFar): Result {
  const { directive, sandbox, reply, questions = [] } = turn;
  const lacksConsent = sandbox?.canEdit === false && !workspaceOf(task).writes && !task.spec.readOnly;
  const asks = (text: string): Result => ({
    cause: "blocked",
    reason: { code: "question", text, sandbox, lacksConsent },
  });
  const needs = directive?.kind === "blocked" ? [...questions, directive.reason] : questions;
  if (needs.length > 0) return { ...asks([...new Set(needs)].join("\n\n")), awaitsAnswer: questions.length > 0 };
  if (wasEditRefused(turn) && !task.spec.readOnly) return { cause: "blocked", reason: whyEditWasRefused(task, turn) };

  const hasLooked = turn.calledTool || run.hadInput === true;
  if (!hasLooked && !task.spec.bare && admitsFailure(turn.summary)) return asks(turn.summary.trim());
  const obeyed = directive?.kind === "quiet" && !hasLooked ? undefined : directive;
  if (!obeyed && reply.trim() === "")
    return directive
      ? { cause: "failed", reason: { code: "quiet-unearned" } }
      : { cause: "transient", reason: { code: "no-reply" } };
  const notes = lacksConsent && turn.wasDeniedWrite ? [`the sandbox denied it a write. ${HOW_TO_ALLOW_EDITS}`] : [];
  return { cause: "succeeded", directive: obeyed, notes };
}

function wasEditRefused({ sandbox, stderr, failedEdit, madeEdit }: TurnLog): boolean {
  const saidRefused = PATCH_REFUSED.test(stderr);
  return sandbox?.canEdit === false ? failedEdit === true || saidRefused : saidRefused && !madeEdit;
}

function whyEditWasRefused(task: Task, { sandbox }: TurnLog): Reason {
  if (sandbox?.canEdit) return { code: "edit-outside" };
  return workspaceOf(task).writes
    ? { code: "edit-not-trusted", directory: task.spec.cwd }
    : { code: "edit-not-allowed" };
}
