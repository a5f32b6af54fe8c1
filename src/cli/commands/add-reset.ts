import { Refusal, UsageError } from "../../base/errors.ts";
import { oneLine, printable } from "../../base/text.ts";
import { ifGiven, parseWhole } from "../../base/values.ts";
import { parseEndpoint, parseThreadId } from "../../codex/app-server/endpoint.ts";
import { loadedThreads, type Thread } from "../../codex/app-server/thread.ts";
import { lookAtReset } from "../../runner/wake/reset-condition.ts";
import { ifReachable, withServer, withThread } from "../../runner/wake/threads.ts";
import { type LimitMet, limitOf } from "../../runner/wake/usage-limits.ts";
import { formatRelative } from "../../schedule/duration.ts";
import { realDirectory } from "../../system/paths.ts";
import type { ResetCondition } from "../../task/condition.ts";
import { cancel } from "../../task/manage.ts";
import { OPTIONS } from "../../task/options.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import { isEnded, type Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import { ensureDaemon, requireDaemonPossible } from "../ensure-daemon.ts";
import { checkSpec } from "../flags/check-spec.ts";
import { ENDPOINT_FLAG } from "../flags/conditions.ts";
import { ID_FLAG, readId, readSpec, surroundings } from "../flags/task.ts";
import { showChanged } from "../views/task-view.ts";
import { hanging, localTime, withShortPaths } from "../views/text-layout.ts";

export const addReset = defineCommand({
  usage: "[MESSAGE]",
  about: [
    'The task waits until a Codex thread has stopped on a usage limit and that limit has ended. Then it sets the thread\'s goal active again. A thread with no goal gets MESSAGE instead (default "continue").',
    "Leave the thread open in Codex. If you continue the thread yourself, the task sends nothing. add reset starts the daemon if none is running.",
  ],
  schedules: true,
  words: [0, Infinity],
  flags: {
    to: {
      value: "THREAD|self",
      help: "the thread (default: the open thread in this directory that has hit a usage limit)",
    },
    "max-fires": { value: "N", help: "continue the thread after each of this many limits (default 1)" },
    ...ENDPOINT_FLAG,
    ...ID_FLAG,
    expires: { value: "D|TIME|never", help: OPTIONS.expires.help },
  },
  examples: ["add reset", "add reset --to self --max-fires 3", `add reset "The limit is over. Finish the migration."`],
  async run({ flags, words, session }) {
    const around = surroundings(session);
    const [id, prompt] = [readId(flags), readMessage(words)];
    const fires = ifGiven(flags["max-fires"], (text) => parseWhole(text, "--max-fires")) ?? 1;
    const endpoint = parseEndpoint(flags.endpoint);
    const threadId = flags.to === undefined ? await findLimitedThread(endpoint) : parseThreadId(flags.to, "--to");
    const watch: ResetCondition = { kind: "reset", threadId, repeat: fires > 1 || undefined };
    const found = await ifReachable(withThread(endpoint, threadId, (thread) => bindToLimit(thread, watch)));
    const given = { to: threadId, endpoint: flags.endpoint, expires: flags.expires };
    const maxRuns = watch.repeat ? fires : undefined;
    const spec = { ...readSpec(session, given, found?.condition ?? watch, prompt, around), wake: true, maxRuns };
    requireDaemonPossible(session);
    await checkSpec(session, spec);

    // Two wakes on one thread would go on twice.
    const isEarlier = (task: Task) => task.spec.trigger.kind === "reset" && task.spec.to === threadId && !isEnded(task);
    const { task, replaced } = session.store.update((draft) => ({
      replaced: draft.state.tasks.filter(isEarlier).map((earlier) => draft.change(earlier.id, cancel).id),
      task: draft.add({ id, spec }, around.now),
    }));
    await ensureDaemon(session, task.id);
    const sentences = [
      describeWait(threadId, found?.limit, found?.condition.hadGoal, around.now),
      ...replaced.map((earlier) => `It replaces ${earlier}.`),
      "Leave the thread open in Codex.",
    ];
    showChanged(session, "added", task, () => [hanging(0, { text: sentences.join(" ") })]);
  },
});

function readMessage(words: readonly string[]): string {
  if (words.length === 0) return "continue";
  const message = words.join(" ");
  if (message.trim() === "") throw new UsageError(`The message is empty. Leave it out to send "continue".`);
  // The other wakes take a thread as their first word.
  if (/^(self|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/i.test(words[0]!.trim()))
    throw new UsageError(
      `${words[0]!.trim()} would be sent as the message. Name the thread with: --to ${words[0]!.trim()}`,
    );
  return requireValidPrompt(message);
}

/** Records the limit that the thread has already met, so that the user's next turn counts as going on. */
async function bindToLimit(thread: Thread, watch: ResetCondition) {
  if ((await thread.read()).ephemeral)
    throw new UsageError(
      `Thread ${thread.id} is ephemeral and has no turns to watch. Choose a thread that Codex saves.`,
    );
  const [seen, limit] = await Promise.all([lookAtReset(thread, watch), limitOf(thread)]);
  return { condition: "condition" in seen ? (seen.condition as ResetCondition) : watch, limit };
}

async function findLimitedThread(endpoint: string): Promise<string> {
  const limited = await withServer(endpoint, async (server) => {
    const threads = (await loadedThreads(server)).map(async (thread) => {
      const { cwd = "", name, preview, parentThreadId } = await thread.read();
      const hasMetLimit = !parentThreadId && (await limitOf(thread)) !== undefined;
      return hasMetLimit ? [{ id: thread.id, cwd: realDirectory(cwd), title: name || preview || "" }] : [];
    });
    return (await Promise.all(threads)).flat();
  });
  const directory = realDirectory(process.cwd());
  const here = limited.filter(({ cwd }) => cwd === directory);
  if (here.length === 1) return here[0]!.id;
  const row = (id: string, about: string) => `\n  --to ${id}  ${printable(about)}`;
  if (here.length > 1) {
    const rows = here.map(({ id, title }) => row(id, oneLine(title, 35)));
    throw new UsageError(`${here.length} open threads here have hit a usage limit. Choose one:${rows.join("")}`);
  }
  const rows = limited.map(({ id, cwd }) => row(id, withShortPaths(cwd)));
  const way =
    rows.length > 0
      ? `These threads in other directories have:${rows.join("")}`
      : "Open the thread in Codex, or give --to THREAD (or --to self) to wait for its next limit.";
  throw new Refusal(`No open thread in this directory has stopped on a usage limit. ${way}`);
}

function describeWait(
  threadId: string,
  limit: LimitMet | undefined,
  hasGoal: boolean | undefined,
  now: number,
): string {
  if (!limit) return `Thread ${threadId} will go on once it has stopped on a usage limit and that limit is over.`;
  const subject = `${hasGoal ? "The goal of thread" : "Thread"} ${threadId} will go on when its usage limit is over`;
  const { resetsAt } = limit;
  if (resetsAt === undefined)
    return `${subject}. Codex did not say when that is, so codex-loop watches your plan's usage meter.`;
  return `${subject}, which Codex puts at ${localTime(resetsAt)} (${formatRelative(resetsAt, now)}).`;
}
