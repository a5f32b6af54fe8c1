import { ifGiven, parseWhole } from "../../base/values.ts";
import { requireAllowedArguments } from "../../codex/allowlist.ts";
import type { ServeOptions } from "../../runner/serve.ts";
import { ownIdentity } from "../../system/identity.ts";
import { isItem } from "../../task/task.ts";
import type { Flags, FlagValues } from "../command.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";

export const DEFAULT_POLL_MS = 5000;

export const CODEX_BIN_FLAG = {
  "codex-bin": { value: "PATH", help: "the Codex binary (default: codex on PATH)" },
} as const satisfies Flags;

export const RUNNER_FLAGS = {
  ...CODEX_BIN_FLAG,
  "codex-arg": {
    value: "ARG",
    repeats: true,
    help: "an argument for codex exec; only --model and its value are allowed",
  },
  concurrency: { value: "N", help: "how many runs may be in flight at once (default 4)" },
} as const satisfies Flags;

export const MAX_RUNS_FLAG = { "max-runs": { value: "N", help: "exit after this many runs" } } as const satisfies Flags;

export const NOW_FLAG = { now: { value: "ISO", help: "act as if it were this time" } } as const satisfies Flags;

/** Everything is checked here, before any lock is taken or any task is claimed. */
export function runnerOptions(
  session: Session,
  flags: FlagValues<typeof RUNNER_FLAGS & typeof MAX_RUNS_FLAG>,
  isDaemon = false,
): Omit<ServeOptions, "once" | "onEvent"> {
  const { config, store } = session;
  const binary = flags["codex-bin"];
  return {
    store,
    config: config.requireRunnable(),
    warn,
    // An item is a worker's, unless a person has replied to it or the queue has been handed to the daemon.
    serves: (task, { queue }) =>
      !isItem(task) ||
      (task.status.next?.answer ?? (isDaemon ? queue : undefined)) !== undefined ||
      task.status.run?.supervisor === ownIdentity(),
    pollMs: DEFAULT_POLL_MS,
    codexBinary: binary && config.codexBinary(binary),
    codexArguments: requireAllowedArguments(flags["codex-arg"] ?? []),
    concurrency: ifGiven(flags.concurrency, (text) => parseWhole(text, "--concurrency", 1, 1000)),
    maxRuns: ifGiven(flags["max-runs"], (text) => parseWhole(text, "--max-runs")),
  };
}
