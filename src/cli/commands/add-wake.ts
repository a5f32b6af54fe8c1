// `skill install --allow-wakes` lets an agent run all of this file's commands but `add cmd` unasked.
// So none of their flags may make the host run a command or read a file into a message.
import { UsageError } from "../../base/errors.ts";
import { ifGiven, parseWhole } from "../../base/values.ts";
import { parseEndpoint, parseThreadId } from "../../codex/app-server/endpoint.ts";
import { ifReachable, withThread } from "../../runner/wake/threads.ts";
import { parseDuration } from "../../schedule/duration.ts";
import { parseAt } from "../../schedule/when.ts";
import { OPTIONS } from "../../task/options.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import { repeats, type Trigger } from "../../task/trigger.ts";
import { defineCommand, type Flags, type FlagValues } from "../command.ts";
import { checkSpec } from "../flags/check-spec.ts";
import {
  bindGoalIfReachable,
  ENDPOINT_FLAG,
  GOAL_FLAGS,
  PROBE_FLAG,
  readCommandCondition,
  readGoalCondition,
  readStopCondition,
  TURN_FLAG,
} from "../flags/conditions.ts";
import { CWD_FLAG, ID_FLAG, readId, readSpec, surroundings } from "../flags/task.ts";
import { ZONE_FLAG } from "../flags/timing.ts";
import { atMostOne, required } from "../flags/values.ts";
import type { Session } from "../session.ts";
import { showChanged, upcomingLines } from "../views/task-view.ts";

const WAKE_FLAGS = {
  to: { value: "THREAD|self", help: "the thread that gets the message" },
  "allow-active": { help: OPTIONS.allowActive.help },
  ...ENDPOINT_FLAG,
  ...ID_FLAG,
  expires: { value: "D|TIME|never", help: OPTIONS.expires.help },
} as const satisfies Flags;

const MAX_FIRES_FLAG = {
  "max-fires": { value: "N", help: "stop after sending the message this many times" },
} as const satisfies Flags;

type Given = FlagValues<typeof WAKE_FLAGS & typeof MAX_FIRES_FLAG & typeof CWD_FLAG & typeof ZONE_FLAG>;

async function addWake(
  session: Session,
  flags: Given,
  message: string[],
  readTrigger: (endpoint: string) => Trigger | Promise<Trigger>,
): Promise<void> {
  const { to, endpoint, expires, cwd } = flags;
  parseThreadId(required(to, "--to THREAD (or --to self)"), "--to");
  if (message.join("").trim() === "") throw new UsageError("The message is empty. Say what the thread should be told.");
  const [id, prompt] = [readId(flags), requireValidPrompt(message.join(" "))];
  const maxRuns = ifGiven(flags["max-fires"], (text) => parseWhole(text, "--max-fires"));
  const around = surroundings(session, () => session.zone(flags.tz));
  const trigger = await readTrigger(parseEndpoint(endpoint));
  if (maxRuns !== undefined && !repeats(trigger)) {
    throw new UsageError(
      "--max-fires applies only to a wake that repeats: --repeat, --tokens-used-every or --time-used-every.",
    );
  }
  const given = { to, endpoint, expires, cwd, "allow-active": flags["allow-active"] };
  const spec = { ...readSpec(session, given, trigger, prompt, around), wake: true, maxRuns };
  await checkSpec(session, spec);
  const task = session.store.update((draft) => draft.add({ id, spec }, around.now));
  showChanged(session, "added", task, () => upcomingLines(task, around.now));
  session.warnIfNoRunner();
}

export const addTime = defineCommand({
  usage: "(--after D | --at TIME) --to THREAD MESSAGE",
  schedules: true,
  words: [1, Infinity],
  flags: {
    after: { value: "D", help: "send the message this long from now" },
    at: { value: "TIME", help: "send the message at this time" },
    ...ZONE_FLAG,
    ...WAKE_FLAGS,
  },
  examples: [`add time --after 30m --to self "Self-scheduled reminder: review progress."`],
  run: ({ flags, words, session }) =>
    addWake(session, flags, words, () => {
      required(atMostOne(flags, ["after", "at"]), "--after D or --at TIME");
      const zone = session.zone(flags.tz);
      if (flags.after === undefined) return parseAt(flags.at!, zone, session.store.clock());
      return {
        kind: "once",
        at: session.store.clock() + parseDuration(flags.after, "--after"),
        text: `in ${flags.after.trim()}`,
        zone,
      };
    }),
});

export const addGoal = defineCommand({
  usage: "THREAD --to THREAD MESSAGE",
  about:
    "The first THREAD is the thread whose goal is watched. The message is sent when all the conditions that you give hold. If that goal is replaced by another, the task ends as superseded and sends nothing.",
  schedules: true,
  words: [2, Infinity],
  flags: { ...GOAL_FLAGS, ...MAX_FIRES_FLAG, ...WAKE_FLAGS },
  examples: [`add goal "$WORKER" --status complete,blocked --to self "Automated event: the worker's goal ended."`],
  run: ({ flags, words: [thread = "", ...message], session }) =>
    addWake(session, flags, message, (endpoint) => bindGoalIfReachable(readGoalCondition(thread, flags), endpoint)),
});

export const addStop = defineCommand({
  usage: "THREAD --to THREAD MESSAGE",
  about:
    "The first THREAD is the thread that is watched. The message is sent when its running turn ends, or its next turn if it is idle. --turn names another turn.",
  schedules: true,
  words: [2, Infinity],
  flags: {
    ...TURN_FLAG,
    repeat: { help: "send the message at the end of each turn" },
    ...MAX_FIRES_FLAG,
    ...WAKE_FLAGS,
  },
  examples: [`add stop "$WORKER" --to self "Automated event: the worker's turn ended."`],
  run: ({ flags, words: [thread = "", ...message], session }) =>
    addWake(session, flags, message, (endpoint) => readStopCondition(thread, flags, endpoint)),
});

export const addApproval = defineCommand({
  usage: "THREAD --to THREAD MESSAGE",
  about:
    "The first THREAD is the thread that is watched. codex-loop only sends the message, and never answers the approval.",
  schedules: true,
  words: [2, Infinity],
  flags: WAKE_FLAGS,
  examples: [`add approval "$WORKER" --to self "Automated event: the worker needs an approval."`],
  run: ({ flags, words: [thread = "", ...message], session }) =>
    addWake(session, flags, message, async (endpoint) => {
      const threadId = parseThreadId(thread, "THREAD");
      await ifReachable(withThread(endpoint, threadId, (watched) => watched.read()));
      return { kind: "approval", threadId };
    }),
});

export const addCmd = defineCommand({
  usage: "--to THREAD MESSAGE -- ARGV…",
  about:
    "The daemon runs ARGV again and again until it exits 0, as often as its --poll-ms says (default 5 seconds). ARGV runs outside the sandbox and with no shell, so keep it cheap and free of side effects.",
  schedules: true,
  words: [1, Infinity],
  flags: { ...PROBE_FLAG, ...CWD_FLAG, ...WAKE_FLAGS },
  examples: [`add cmd --to self "Automated event: the input is ready." -- test -f done.txt`],
  run: ({ flags, words, wordsBeforeDashes, session }) =>
    addWake(session, flags, words.slice(0, wordsBeforeDashes), () =>
      readCommandCondition(words.slice(wordsBeforeDashes), flags),
    ),
});
