import { errorMessage, Refusal, UsageError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { detachDaemon, requireDaemonCanOutlive } from "../../runner/detach.ts";
import { DAY, formatDuration, formatRelative } from "../../schedule/duration.ts";
import { parseLoopSpec } from "../../schedule/loop-spec.ts";
import { liveRunner } from "../../store/runner-lock.ts";
import { servingDaemon } from "../../store/standby.ts";
import { requireApplicable } from "../../task/apply-spec.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import type { Spec, Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import {
  checkThreadIfAny,
  ID_FLAG,
  readId,
  readPrompt,
  readSpec,
  sandboxNote,
  surroundings,
  TASK_FLAGS,
  warnIfOutsideRepository,
} from "../flags/task.ts";
import type { Session } from "../session.ts";
import { showChanged } from "../views/task-view.ts";
import { withShortPaths } from "../views/text-layout.ts";

const LIFETIME = 7 * DAY;

export const start = defineCommand({
  usage: "[interval] PROMPT…",
  about: "The interval defaults to 10m. The loop expires after 7d unless --expires says otherwise.",
  schedules: true,
  words: [0, Infinity],
  flags: { ...ID_FLAG, ...TASK_FLAGS },
  examples: [
    "start 5m check CI",
    "start check the deploy every 2 hours --expires 1d",
    "start 10m --to self see if the build has finished",
  ],
  async run({ flags, words, session }) {
    const { store } = session;
    const around = surroundings(session);
    const { intervalMs, prompt } = readWords(words, readPrompt(flags));
    const expires = { at: around.now + LIFETIME, afterMs: LIFETIME };
    const spec: Spec = {
      expires,
      ...readSpec(session, flags, { kind: "interval", everyMs: intervalMs }, prompt, around),
    };
    const definition = { id: readId(flags), spec, dueAt: around.now };
    requireApplicable(spec);
    if (!servingDaemon(store.root)) requireDaemonCanOutlive();
    await checkThreadIfAny(spec);
    const task = store.update((draft) => draft.add(definition, around.now));

    const daemon = await ensureDaemon(session, task);
    showChanged(session, "added", task, () => [
      `It runs now and then ${formatDuration(intervalMs)} after each run ends, ${spec.to ? `in thread ${spec.to}` : `in ${printable(withShortPaths(spec.cwd))}`}.`,
      spec.expires === undefined ? "It never expires." : `It expires ${formatRelative(spec.expires.at, around.now)}.`,
      ...sandboxNote(task),
      printable(daemon),
      printable(`Watch it: ${session.command(spec.to ? `runs ${task.id}` : `logs ${task.id} --follow`)}`),
      printable(`Stop it:  ${session.command(`cancel ${task.id}`)}`),
    ]);
    warnIfOutsideRepository(task);
  },
});

/** With `--prompt` or `--prompt-file`, the words are only the interval. */
function readWords(words: string[], given: string | undefined): { intervalMs: number; prompt: string } {
  const placeholder = "prompt";
  const { intervalMs, prompt } = parseLoopSpec([...words, ...(given === undefined ? [] : [placeholder])].join(" "));
  if (given !== undefined && prompt !== placeholder)
    throw new UsageError("The prompt is given twice, as words and by a flag. Keep one.");
  return { intervalMs, prompt: given ?? requireValidPrompt(prompt) };
}

async function ensureDaemon(session: Session, task: Task): Promise<string> {
  const { root } = session.store;
  let daemon = servingDaemon(root);
  try {
    if (!daemon) {
      const { pid, logPath } = await detachDaemon(session.scope, ["--after-run-due"]);
      if (!task.spec.to) session.warnIfNoCodex();
      const started = `Started a daemon (pid ${pid}), which logs to ${withShortPaths(logPath)}.${takeOver(root, pid)}`;
      return `${started}\nIt stays up until: ${session.command("daemon stop")}`;
    }
  } catch (error) {
    // Another `start` may have got its daemon up first.
    daemon = servingDaemon(root);
    if (!daemon)
      throw new Refusal(`${task.id} was added, but no daemon could be started for it: ${errorMessage(error)}`);
  }
  if (liveRunner(root)) session.warnIfNoRunner();
  return `The daemon that is already up (pid ${daemon.pid}) serves it.${takeOver(root, daemon.pid)}`;
}

function takeOver(root: string, pid: number): string {
  const holder = liveRunner(root);
  return holder && holder.pid !== pid ? ` It first waits for the ${holder.role} (pid ${holder.pid}) to finish.` : "";
}
