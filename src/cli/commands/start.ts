import { printable } from "../../base/text.ts";
import { DAY, formatDuration, formatRelative } from "../../schedule/duration.ts";
import type { Draft } from "../../store/draft.ts";
import { liveRunner } from "../../store/runner-lock.ts";
import { applySpec, requireApplicable } from "../../task/apply-spec.ts";
import { isHeldBy } from "../../task/hold.ts";
import { firstFreeId } from "../../task/id.ts";
import type { Spec, Task } from "../../task/task.ts";
import { isSchedule } from "../../task/trigger.ts";
import { requireSandbox } from "../ask-codex.ts";
import { defineCommand, type Flags } from "../command.ts";
import { dryRunLines } from "../dry-run.ts";
import { type Daemon, ensureDaemon, requireDaemonPossible } from "../ensure-daemon.ts";
import { checkSpec } from "../flags/check-spec.ts";
import { noCadence } from "../flags/lines-to-copy.ts";
import { readLoopWords } from "../flags/loop-words.ts";
import {
  HAND_OVER_FLAGS,
  ID_FLAG,
  readPrompt,
  readSpec,
  surroundings,
  TASK_FLAGS,
  warnIfOutsideRepository,
} from "../flags/task.ts";
import { chosenDueAt, requireTimingApplies, TIMING_FLAGS } from "../flags/timing.ts";
import { atMostOne, parseId } from "../flags/values.ts";
import { follow } from "../follow.ts";
import type { Session } from "../session.ts";
import { taskFacts } from "../task-facts.ts";
import { describeHold } from "../views/status-view.ts";
import { showChanged, taskJson, upcomingLines } from "../views/task-view.ts";
import { hanging, withShortPaths } from "../views/text-layout.ts";

const LIFETIME = 7 * DAY;

const FLAGS = {
  ...TIMING_FLAGS,
  id: { ...ID_FLAG.id, help: "the task's id (default: made from the prompt, or the recipe's name)" },
  ...TASK_FLAGS,
  ...HAND_OVER_FLAGS,
  "no-memory": { help: "keep earlier results and your replies out of the prompt" },
} as const satisfies Flags;

export const start = defineCommand({
  usage: "WHEN PROMPT…",
  about: [
    'WHEN is the cadence, such as 5m, "every weekday at 9" or "in 30m". It may come before, after or within the prompt. start starts the daemon and returns at once. Codex only reads the project, unless you add --worktree or --in-place.',
    "A task with an interval, such as 5m, runs at once. If the interval is under a day, the task expires after 7 days unless you give --expires. Any other task waits for its first time. To have work done once and now, use do.",
  ],
  schedules: true,
  words: [0, Infinity],
  flags: FLAGS,
  examples: [
    "start 5m check CI",
    "start every weekday at 9 summarise new issues",
    "start check the deploy every 2 hours --expires 1d",
    "start in 30m --to self see if the build has finished",
  ],
  async run({ flags, words, session }) {
    const { store } = session;
    const around = surroundings(session, () => session.zone(flags.tz));
    const { now } = around;
    atMostOne(flags, ["memory", "no-memory"]);
    atMostOne(flags, ["dry-run", "follow"]);
    const said = readLoopWords(words, readPrompt(flags), flags, around);
    const { timing } = said;
    if (!timing) throw noCadence(said.prompt, flags);
    requireTimingApplies(timing, flags);
    const given = readSpec(session, flags, timing, said.prompt, around);
    const isShortLived = timing.kind === "interval" && timing.everyMs < DAY && !("expires" in flags);
    const spec: Spec = {
      ...given,
      ...(isShortLived && { expires: { at: now + LIFETIME, afterMs: LIFETIME } }),
      ...(given.to === undefined && !flags["no-memory"] && { memory: true }),
    };
    const dueAt = chosenDueAt(flags, around) ?? (timing.kind === "interval" ? now : undefined);
    const define = (draft: Draft) => ({ id: chooseId(flags, spec, draft), spec, dueAt });
    requireApplicable(spec);
    if (!flags["dry-run"]) requireDaemonPossible(session);
    await checkSpec(session, spec);
    const planned = applySpec(undefined, define(store.view()), now);
    const sandbox = await requireSandbox(session, planned);
    const facts = await taskFacts(session, planned, sandbox);
    if (flags["dry-run"]) {
      const lines = dryRunLines([planned], sandbox, [whenAndWhere(planned, now), ...expiryLines(spec, now), ...facts]);
      return session.show(
        () => taskJson(planned, session.hold),
        () => lines,
      );
    }
    const task = store.update((draft) => draft.addAnew(define(draft), now));

    const daemon = await ensureDaemon(session, task.id);
    const lastsUntil = timing.kind === "once" ? timing.at : (spec.expires?.at ?? Infinity);
    const reboot = !isShortLived && lastsUntil > now + DAY ? await rebootHint(session) : [];
    const { hold } = session;
    showChanged(session, "added", task, () => [
      hanging(0, { text: printable(whenAndWhere(task, now)) }),
      ...upcomingLines(task, now),
      ...expiryLines(spec, now),
      ...facts.map((text) => hanging(0, { text })),
      ...(isHeldBy(task, hold) ? [printable(`But runs are on hold: ${describeHold(hold, now)}`)] : []),
      printable(daemonLine(session, daemon)),
      ...reboot.map(printable),
      printable(`Watch it: ${session.command(spec.to ? `runs ${task.id}` : `logs ${task.id} --follow`)}`),
      printable(`Stop it:  ${session.command(`cancel ${task.id}`)}`),
    ]);
    warnIfOutsideRepository(task);
    return flags.follow ? follow(session, [task], "first-run") : undefined;
  },
});

function chooseId(flags: { id?: string; recipe?: string }, { prompt }: Spec, draft: Draft): string {
  if (flags.id !== undefined) return parseId(flags.id);
  return idFromRecipe(flags.recipe, draft) ?? firstFreeId(prompt, (id) => draft.has(id));
}

/** The recipe's name, numbered if it is taken. An ended task keeps its id, since it may be another project's. */
function idFromRecipe(recipe: string | undefined, draft: Draft): string | undefined {
  const name = recipe?.trim().toLowerCase();
  if (name === undefined || /\/|\.md$/.test(name)) return undefined;
  for (let count = 1; ; count++) {
    const id = count === 1 ? name : `${name}-${count}`;
    if (!draft.has(id)) return id;
  }
}

function whenAndWhere({ spec, status }: Task, now: number): string {
  const { trigger } = spec;
  const where = spec.to ? `in thread ${spec.to}` : `in ${withShortPaths(spec.cwd)}`;
  if (isSchedule(trigger))
    return `It runs ${trigger.kind === "once" ? "once" : `on the schedule "${trigger.text}"`}, ${where}.`;
  if (trigger.kind !== "interval")
    return `It runs after each run of ${spec.afterTask} that succeeds and has something to report, ${where}.`;
  const first = formatRelative(Math.max(now, status.dueAt ?? now), now);
  return `It runs ${first} and then ${formatDuration(trigger.everyMs)} after each run ends, ${where}.`;
}

function expiryLines({ expires, trigger }: Spec, now: number): string[] {
  if (expires) return [`It expires ${formatRelative(expires.at, now)}.`];
  return trigger.kind === "once" ? [] : ["It never expires."];
}

/** A detached daemon ends with the machine, and only a service comes back. */
async function rebootHint(session: Session): Promise<string[]> {
  const [{ serviceName }, { isManaged }, { launchd }, { systemd }] = await Promise.all([
    import("./service.ts"),
    import("../../host/managed-file.ts"),
    import("../../host/launchd.ts"),
    import("../../host/systemd.ts"),
  ]);
  const [name, manager] = process.platform === "darwin" ? ["launchd", launchd] : ["systemd", systemd];
  if (manager(serviceName(session)).paths.some(isManaged)) return [];
  return [
    `After a reboot nothing runs until you start the daemon again. To have it start by itself: ${session.command(`${name} install`)}`,
  ];
}

function daemonLine(session: Session, { pid, logPath }: Daemon): string {
  const holder = liveRunner(session.store.root);
  const wait =
    holder && holder.pid !== pid ? ` It first waits for the ${holder.role} (pid ${holder.pid}) to finish.` : "";
  if (logPath === undefined) return `The daemon that is already up (pid ${pid}) serves it.${wait}`;
  return `Started a daemon (pid ${pid}), which logs to ${withShortPaths(logPath)}.${wait}\nIt stays up until: ${session.command("daemon stop")}`;
}
