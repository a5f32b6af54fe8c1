import { errorMessage, Refusal } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { detachDaemon, requireDaemonCanOutlive } from "../../runner/detach.ts";
import { DAY, formatDuration, formatRelative } from "../../schedule/duration.ts";
import { DEFAULT_INTERVAL } from "../../schedule/loop-spec.ts";
import { Draft } from "../../store/draft.ts";
import { liveRunner } from "../../store/runner-lock.ts";
import { servingDaemon } from "../../store/standby.ts";
import { applySpec, requireApplicable } from "../../task/apply-spec.ts";
import { isHeldBy } from "../../task/hold.ts";
import type { Spec, Task } from "../../task/task.ts";
import { isSchedule } from "../../task/trigger.ts";
import { defineCommand, type Flags } from "../command.ts";
import { checkSpec } from "../flags/check-spec.ts";
import { readLoopWords } from "../flags/loop-words.ts";
import {
  ID_FLAG,
  readId,
  readPrompt,
  readSpec,
  surroundings,
  TASK_FLAGS,
  warnIfOutsideRepository,
} from "../flags/task.ts";
import { chosenDueAt, requireTimingApplies, type Timing, TIMING_FLAGS } from "../flags/timing.ts";
import { atMostOne } from "../flags/values.ts";
import type { Session } from "../session.ts";
import { taskFacts } from "../task-facts.ts";
import { print, write } from "../terminal.ts";
import { describeHold } from "../views/status-view.ts";
import { showChanged, upcomingLines } from "../views/task-view.ts";
import { withShortPaths } from "../views/text-layout.ts";

const LIFETIME = 7 * DAY;

const FLAGS = {
  ...TIMING_FLAGS,
  ...ID_FLAG,
  ...TASK_FLAGS,
  "no-memory": { help: "keep earlier results and your replies out of the prompt" },
} as const satisfies Flags;

export const start = defineCommand({
  usage: "[CADENCE] PROMPT…",
  about:
    "The cadence may come first, last or in mid-sentence, and defaults to 10m. A loop runs at once, and expires after 7d if its interval is under a day. Anything else waits for its time.",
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
    const said = readLoopWords(words, readPrompt(flags), flags, around);
    const timing: Timing = said.timing ?? { kind: "interval", everyMs: DEFAULT_INTERVAL };
    requireTimingApplies(timing, flags);
    const given = readSpec(session, flags, timing, said.prompt, around);
    const isShortLived = timing.kind === "interval" && timing.everyMs < DAY && !("expires" in flags);
    const spec: Spec = {
      ...given,
      ...(isShortLived && { expires: { at: now + LIFETIME, afterMs: LIFETIME } }),
      ...(given.to === undefined && !flags["no-memory"] && { memory: true }),
    };
    const dueAt = chosenDueAt(flags, around) ?? (timing.kind === "interval" ? now : undefined);
    const definition = { id: readId(flags), spec, dueAt };
    requireApplicable(spec);
    if (!servingDaemon(store.root)) requireDaemonCanOutlive();
    await checkSpec(session, spec);
    const facts = await taskFacts(session, applySpec(undefined, definition, now));
    const task = store.update((draft) =>
      draft.addAnew(
        { ...definition, id: flags.id ? definition.id : (idFromRecipe(flags.recipe, draft) ?? definition.id) },
        now,
      ),
    );

    if (!said.timing) sayDefault(session);
    const daemon = await ensureDaemon(session, task);
    const lastsUntil = timing.kind === "once" ? timing.at : (spec.expires?.at ?? Infinity);
    const reboot = !isShortLived && lastsUntil > now + DAY ? await rebootHint(session) : [];
    const { hold } = session;
    showChanged(session, "added", task, () => [
      printable(whenAndWhere(task, now)),
      ...upcomingLines(task, now),
      ...expiryLines(spec, now),
      ...facts,
      ...(isHeldBy(task, hold) ? [printable(`But runs are on hold: ${describeHold(hold, now)}`)] : []),
      printable(daemon),
      ...reboot.map(printable),
      printable(`Watch it: ${session.command(spec.to ? `runs ${task.id}` : `logs ${task.id} --follow`)}`),
      printable(`Stop it:  ${session.command(`cancel ${task.id}`)}`),
    ]);
    warnIfOutsideRepository(task);
  },
});

/** The recipe's name, numbered if it is taken. An ended task keeps its id, since it may be another project's. */
function idFromRecipe(recipe: string | undefined, draft: Draft): string | undefined {
  const name = recipe?.trim().toLowerCase();
  if (name === undefined || /\/|\.md$/.test(name)) return undefined;
  for (let count = 1; ; count++) {
    const id = count === 1 ? name : `${name}-${count}`;
    if (!draft.has(id)) return id;
  }
}

function sayDefault({ json }: Session): void {
  const line = `No cadence was given, so it runs every ${formatDuration(DEFAULT_INTERVAL)}, the default.`;
  if (json) write(2, `${line}\n`);
  else print(line);
}

function whenAndWhere({ spec, status }: Task, now: number): string {
  const { trigger } = spec;
  const where = spec.to ? `in thread ${spec.to}` : `in ${withShortPaths(spec.cwd)}`;
  if (isSchedule(trigger))
    return `It runs ${trigger.kind === "once" ? "once" : `on the schedule "${trigger.text}"`}, ${where}.`;
  if (trigger.kind !== "interval")
    return `It runs after each run of ${spec.afterTask} that succeeds and is not quiet, ${where}.`;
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
    `After a reboot nothing runs until a daemon does. To have one start by itself: ${session.command(`${name} install`)}`,
  ];
}

async function ensureDaemon(session: Session, task: Task): Promise<string> {
  const { root } = session.store;
  let daemon = servingDaemon(root);
  try {
    if (!daemon) {
      const { pid, logPath } = await detachDaemon(session.scope, ["--after-run-due"], true);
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
