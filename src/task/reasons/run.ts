// Why a run went as it did. `detail` is the last line of what a command printed.
import { afterColon } from "../../base/text.ts";
import { formatDuration } from "../../schedule/duration.ts";
import type { Access } from "../run.ts";
import { describeAccess, HOW_TO_ALLOW_EDITS } from "./sandbox.ts";

interface Exit {
  exitCode: number;
  detail?: string;
}

/** `isProjectCheck`: the check was found or remembered, so the user has typed no flag for it. */
interface CheckExit extends Exit {
  check: string;
  isProjectCheck?: boolean;
}

function nameOf({ check, isProjectCheck }: CheckExit): string {
  return isProjectCheck ? "the project's check" : `the --${check} check`;
}

const STEP_FAILURES: Record<string, string> = {
  worktree: "no worktree could be set up",
  "catch-up": "no worktree could be set up",
  commit: "its work could not be committed",
};

export const RUN_REASONS = {
  late: ({ lateMs, limitMs }: { lateMs: number; limitMs: number }) =>
    `${formatDuration(lateMs, 2)} late, past --skip-if-late ${formatDuration(limitMs)}`,
  "gate-broke": ({ flag, problem, detail }: { flag: string; problem: string; detail?: string }) =>
    `the ${flag} command ${problem}${afterColon(detail)}`,

  "logs-unwritable": ({ detail }: { detail: string }) => `its logs cannot be written: ${detail}`,
  "logs-removed": () => "its logs were removed",
  rebooted: () => "it was started before a reboot, or on another host, and left no exit status",
  killed: () => "its process was killed",
  "run-cancelled": () => "the task was cancelled",
  "called-off": () => "the task was cancelled or taken over",
  "runner-stopped": () => "the runner was stopped",
  "accept-stopped": () => "accept was stopped",
  "timed-out": ({ ms }: { ms: number }) => `it ran past its timeout of ${formatDuration(ms)}`,

  "step-failed": ({ step, detail }: { step: string; detail: string }) =>
    `${STEP_FAILURES[step] ?? `the step ${step} failed`} (${detail})`,
  "step-unfinished": ({ step, detail }: { step: string; detail?: string }) =>
    `the process that runs its steps ended before the step ${step} had finished${afterColon(detail)}`,
  "setup-failed": ({ exitCode, detail }: Exit) =>
    `the --setup command exited with status ${exitCode}, so nothing else was run${afterColon(detail)}`,
  "then-failed": ({ exitCode, detail }: Exit) =>
    `the --then command exited with status ${exitCode}${afterColon(detail)}`,
  "conflict-markers": ({ files }: { files: string }) => `it left conflict markers in ${files}`,

  "already-passes": ({ inWorktree }: { inWorktree?: boolean }) =>
    `the --until check already passes, so the model was not called${inWorktree ? ". It ran on a copy of your commits. If it fails only with uncommitted edits, commit them or give --in-place" : ""}`,
  "check-not-installed": ({ detail }: { detail: string }) =>
    `the --until check cannot be run in a new worktree (${detail}), so the model was not called. Install what it needs with --setup, or resume to call it anyway`,
  "check-cannot-run": ({ inWorktree, ...exit }: CheckExit & { inWorktree: boolean }) =>
    `${nameOf(exit)} could not be run (status ${exit.exitCode}${afterColon(exit.detail)}). Install what it needs ${inWorktree ? "with --setup" : "(in a worktree, with --setup)"}, or correct it`,
  "green-unearned": ({ files }: { files: string }) => `the check passes only with its edits to ${files}`,
  "green-untried": ({ files }: { files: string }) =>
    `the --until check passes after its edits to ${files}, and cannot be tried without them in your checkout. Look at them with diff. If they are right, resume ends the task`,
  "check-red": (red: CheckExit & { wasDenied: boolean; lacksConsent: boolean; withBaseFiles?: string }) => {
    const fix = red.lacksConsent ? HOW_TO_ALLOW_EDITS : `See "Toolchains" in the manual's worktrees.md`;
    const hint = red.wasDenied ? `, and the sandbox denied it a write. ${fix}` : "";
    const files = red.withBaseFiles ? ` with ${red.withBaseFiles} as in the base` : "";
    return `${nameOf(red)} exited with status ${red.exitCode}${files}${hint}`;
  },

  "codex-exited": ({ exitCode }: Exit) => `Codex exited with status ${exitCode}`,
  offline: () => "it was offline: Codex could not reach the model before the timeout",
  "thread-in-use": ({ threadId }: { threadId: string }) =>
    `its thread ${threadId} is open in Codex, and it waits until that is closed`,
  "no-reply": () => "the model gave no reply",
  "quiet-unearned": () => "the model said that all is quiet without looking at anything",
  /** `lacksConsent`: no flag lets the task edit, and none forbids it. */
  question: ({ text, sandbox, lacksConsent }: { text: string; sandbox?: Access; lacksConsent?: boolean }) =>
    sandbox ? `${text} (Its sandbox ${describeAccess(sandbox, lacksConsent)}.)` : text,
};
