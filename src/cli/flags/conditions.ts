// The conditions as `add` and `wait` take them on the command line.
import { UsageError } from "../../base/errors.ts";
import { didYouMean } from "../../base/suggest.ts";
import { quoted, shellWord } from "../../base/text.ts";
import { ifGiven, parseCount } from "../../base/values.ts";
import { parseThreadId } from "../../codex/app-server/endpoint.ts";
import { bindToGoal } from "../../runner/wake/goal-condition.ts";
import { bindToTurn } from "../../runner/wake/stop-condition.ts";
import { ifReachable, withThread } from "../../runner/wake/threads.ts";
import { parseDuration, SECOND } from "../../schedule/duration.ts";
import { type CommandCondition, GOAL_STATUSES, type GoalCondition, type StopCondition } from "../../task/condition.ts";
import { OPTIONS } from "../../task/options.ts";
import type { Flags, FlagValues } from "../command.ts";
import { atMostOne } from "./values.ts";

const PROBE_TIMEOUT_MS = 20 * SECOND;

export const GOAL_FLAGS = {
  status: { value: "A,B", help: `the goal's status is one of ${GOAL_STATUSES.join(", ")}` },
  "tokens-used-gte": { value: "N", help: "the goal has used at least this many tokens" },
  "tokens-left-lte": { value: "N", help: "the goal has a budget, and at most this many tokens are left" },
  "time-used-gte": { value: "D", help: "the goal has used at least this much time" },
  "tokens-used-every": { value: "N", help: "each time the goal has used another N tokens" },
  "time-used-every": { value: "D", help: "each time the goal has used another D of time" },
} as const satisfies Flags;

export const TURN_FLAG = {
  turn: { value: "ID|latest", help: "watch this turn, even if it has already ended" },
} as const satisfies Flags;

export const PROBE_FLAG = {
  timeout: { value: "D", help: "stop a try of the command after this long, and count it as failed (default 20s)" },
} as const satisfies Flags;

function parseStatuses(text: string): string[] {
  const statuses = (text.match(/[^\s,]+/g) ?? [text]).map((typed) => {
    const status = GOAL_STATUSES.find((known) => known.toLowerCase() === typed.toLowerCase().replace(/[-_]/g, ""));
    if (status) return status;
    throw new UsageError(
      `--status: ${quoted(typed)} is not a goal status.${didYouMean(typed, GOAL_STATUSES)} They are ${GOAL_STATUSES.join(", ")}.`,
    );
  });
  return [...new Set(statuses)];
}

export function readGoalCondition(thread: string, flags: FlagValues<typeof GOAL_FLAGS>): GoalCondition {
  if (!Object.keys(GOAL_FLAGS).some((name) => name in flags)) {
    throw new UsageError(
      "Say what the goal must match, for example --status complete,blocked or --tokens-used-gte 500000.",
    );
  }
  atMostOne(flags, ["tokens-used-every", "time-used-every"]);
  const tokens = (name: keyof typeof GOAL_FLAGS, least = 0, most?: number) =>
    ifGiven(flags[name], (text) => parseCount(text, `--${name}`, least, most));
  const time = (name: keyof typeof GOAL_FLAGS) => ifGiven(flags[name], (text) => parseDuration(text, `--${name}`));
  const step = tokens("tokens-used-every", 1, 1e12) ?? time("time-used-every");
  return {
    kind: "goal",
    threadId: parseThreadId(thread, "THREAD"),
    statuses: ifGiven(flags.status, parseStatuses),
    tokensUsedGte: tokens("tokens-used-gte"),
    tokensLeftLte: tokens("tokens-left-lte"),
    timeUsedGteMs: time("time-used-gte"),
    milestone: step === undefined ? undefined : { counter: flags["time-used-every"] ? "time" : "tokens", step },
  };
}

/** With the server down, the watch binds to the first goal that it sees later. */
export async function bindGoalIfReachable(watch: GoalCondition, endpoint: string): Promise<GoalCondition> {
  return bindToGoal(
    watch,
    (await ifReachable(withThread(endpoint, watch.threadId, (thread) => thread.goal()))) ?? null,
  );
}

/** This needs the server: a boundary taken later could miss the very turn that the user means. */
export function readStopCondition(
  thread: string,
  flags: FlagValues<typeof TURN_FLAG> & { repeat?: true },
  endpoint: string,
): Promise<StopCondition> {
  atMostOne(flags, ["turn", "repeat"]);
  const watch: StopCondition = { kind: "stop", threadId: parseThreadId(thread, "THREAD"), repeat: flags.repeat };
  return withThread(endpoint, watch.threadId, async (watched) => {
    if ((await watched.read()).ephemeral)
      throw new UsageError(
        `Thread ${watch.threadId} is ephemeral and has no turns to watch. Choose a thread that Codex saves.`,
      );
    return bindToTurn(watched, watch, flags.turn?.trim().toLowerCase());
  });
}

export function readCommandCondition(argv: string[], flags: FlagValues<typeof PROBE_FLAG>): CommandCondition {
  if (!argv[0]) throw new UsageError("Give the command after --, as in: -- test -f done.txt");
  if (argv.length === 1 && /^[^\s/]+\s/.test(argv[0])) {
    throw new UsageError(
      `No shell reads the command, so give its words without quotes, or write: -- sh -c ${shellWord(argv[0])}`,
    );
  }
  return {
    kind: "cmd",
    argv,
    timeoutMs: ifGiven(flags.timeout, (text) => parseDuration(text, "--timeout")) ?? PROBE_TIMEOUT_MS,
  };
}

export const ENDPOINT_FLAG = { endpoint: { value: "URL", help: OPTIONS.endpoint.help } } as const satisfies Flags;
