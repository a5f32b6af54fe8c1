import { Refusal } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { ifGiven, parseWhole } from "../../base/values.ts";
import { isServerTrouble } from "../../codex/app-server/client.ts";
import { parseEndpoint } from "../../codex/app-server/endpoint.ts";
import { Activity } from "../../runner/activity.ts";
import { evaluate } from "../../runner/wake/conditions.ts";
import { Connections } from "../../runner/wake/connections.ts";
import { explainSandbox } from "../../runner/wake/threads.ts";
import { parseDuration } from "../../schedule/duration.ts";
import { STOP_SIGNALS } from "../../system/signals.ts";
import { after } from "../../system/time.ts";
import type { Condition, Observation } from "../../task/condition.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { defineCommand, type Flags, type FlagValues } from "../command.ts";
import {
  ENDPOINT_FLAG,
  GOAL_FLAGS,
  PROBE_FLAG,
  readCommandCondition,
  readGoalCondition,
  readStopCondition,
  TURN_FLAG,
} from "../flags/conditions.ts";
import type { Session } from "../session.ts";

const OUT_OF_TIME = 124;
const ABOUT =
  "wait adds no task and sends no message. It exits 0 when the condition holds, and 124 when --max-wait runs out.";

const WAIT_FLAGS = {
  "max-wait": { value: "D", help: "give up after this long (default: never)" },
  "poll-ms": { value: "N", help: "milliseconds between looks at the condition (default 1000)" },
  ...ENDPOINT_FLAG,
} as const satisfies Flags;

async function wait(
  session: Session,
  flags: FlagValues<typeof WAIT_FLAGS>,
  readCondition: (endpoint: string) => Condition | Promise<Condition>,
): Promise<number> {
  const endpoint = parseEndpoint(flags.endpoint);
  const maxWaitMs = ifGiven(flags["max-wait"], (text) => parseDuration(text, "--max-wait")) ?? Infinity;
  const pollMs = ifGiven(flags["poll-ms"], (text) => parseWhole(text, "--poll-ms")) ?? 1000;
  let condition = await readCondition(endpoint);
  const activity = new Activity();
  const watched = "threadId" in condition ? condition.threadId : undefined;
  const connections = new Connections((_, threadId = watched) => threadId === watched && activity.notify());
  activity.signal.addEventListener("abort", () => connections.closeAll());
  const cancelTimer = after(maxWaitMs, () => activity.stop("cancelled"));
  // A probe runs in a process group of its own, which a signal to this one does not reach.
  for (const signal of STOP_SIGNALS) process.once(signal, () => activity.stop("interrupted"));

  const watcher = { id: "wait", connections, endpoint, cwd: process.cwd(), env: process.env, signal: activity.signal };
  let last: Observation | undefined;
  try {
    for (; !activity.stopCause; await activity.waitForNews(pollMs)) {
      // A server that was there once may be restarting; one that never was is a mistake.
      const seen = await evaluate(condition, watcher).catch((error: unknown) =>
        (last || activity.stopCause) && isServerTrouble(error) ? undefined : Promise.reject(explainSandbox(error)),
      );
      if (!seen || (activity.stopCause && seen.status === "waiting")) continue;
      if (!("condition" in seen)) throw new Refusal(`The wait ended as ${seen.status}: ${describeReason(seen.reason)}`);
      if (seen.cannotStart)
        throw new Refusal(`The wait ended because ${describeReason(seen.reason)}. Check its name and PATH.`);
      ({ condition } = last = seen);
      if (seen.status === "ready") break;
    }
  } finally {
    cancelTimer();
    connections.closeAll();
  }
  const status = last?.status === "ready" ? "ready" : "timed-out";
  if (status !== "ready" && activity.stopCause === "interrupted") throw new Refusal("The wait was interrupted.");
  const reason = describeReason(last?.reason) ?? "time ran out before the condition could be tested once";
  session.show(
    () => ({ status, reason }),
    () => [`${status}: ${oneLine(reason)}`],
  );
  return status === "ready" ? 0 : OUT_OF_TIME;
}

export const waitGoal = defineCommand({
  usage: "THREAD",
  about: ABOUT,
  words: [1, 1],
  flags: { ...GOAL_FLAGS, ...WAIT_FLAGS },
  examples: [`wait goal "$WORKER" --status complete,blocked --max-wait 30m`],
  run: ({ flags, words: [thread = ""], session }) => wait(session, flags, () => readGoalCondition(thread, flags)),
});

export const waitStop = defineCommand({
  usage: "THREAD",
  about: ABOUT,
  words: [1, 1],
  flags: { ...TURN_FLAG, ...WAIT_FLAGS },
  examples: [`wait stop "$WORKER" --turn latest --max-wait 30m`],
  run: ({ flags, words: [thread = ""], session }) =>
    wait(session, flags, (endpoint) => readStopCondition(thread, flags, endpoint)),
});

export const waitCmd = defineCommand({
  usage: "-- ARGV…",
  about: ABOUT,
  words: [1, Infinity],
  flags: { ...PROBE_FLAG, ...WAIT_FLAGS },
  examples: ["wait cmd --max-wait 10m -- test -f done.txt"],
  run: ({ flags, words, session }) => wait(session, flags, () => readCommandCondition(words, flags)),
});
