import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage, Refusal } from "../base/errors.ts";
import { makeDirectory, PRIVATE_FILE } from "../system/files.ts";
import { mayBeInSandbox, sandboxRefusal } from "../system/sandbox.ts";

/** The format of `tasks.json` that this release writes. */
export const FORMAT = 4;

/** The names in a state root. */
export const LAYOUT = {
  tasks: "tasks.json",
  stateLock: "state.lock",
  runnerLock: "scheduled_tasks.lock",
  standbyLock: "standby.lock",
  measureLock: "measure.lock",
  runs: "runs",
  history: "history.jsonl",
  /** This file lies in each task's directory under `runs`. It is no `.jsonl`, since those hold a run's events. */
  taskHistory: "history.log",
  ended: "ended",
  environments: "environments",
  projects: "projects",
  trials: "trials",
  usage: "usage",
  registry: "runs.jsonl",
  worktrees: "worktrees",
  trash: "trash",
  reserve: "reserve",
  retentionStamp: "retention.stamp",
  keptRefs: "kept-refs.json",
  daemonLog: "daemon.log",
} as const;

export function createRoot(root: string): void {
  const ignoreFile = join(root, ".gitignore");
  try {
    // An empty one is what a crash or a full disk leaves, and would let prompts and replies into git.
    if (statSync(ignoreFile, { throwIfNoEntry: false })?.size) return;
    makeDirectory(root);
    // A root at .codex/loop shares its directory with the project's config, which does belong in git.
    writeFileSync(ignoreFile, "*\n!/config.json\n", { mode: PRIVATE_FILE });
  } catch (error) {
    throw explainWriteFailure(root, error);
  }
}

export function explainWriteFailure(root: string, error: unknown): unknown {
  const code = errorCode(error);
  if (code === undefined) return error;
  // In the sandbox, a recursive mkdir reports ENOENT where it means EROFS.
  if (mayBeInSandbox() && ["EROFS", "EACCES", "EPERM", "ENOENT"].includes(code)) {
    return sandboxRefusal(`write the state root ${root}`);
  }
  const fix = ["ENOSPC", "EDQUOT"].includes(code)
    ? "The disk is full: free some space, for example with codex-loop prune --older-than 7d."
    : "Make it a writable directory, or choose another with --state-root.";
  return new Refusal(`Cannot write the state root ${root} (${errorMessage(error)}). ${fix}`);
}
