import { basename, parse } from "node:path";
import { UsageError } from "../../base/errors.ts";
import { counted, printable, shellWord } from "../../base/text.ts";
import { DAY } from "../../schedule/duration.ts";
import { formatInZone } from "../../schedule/instant.ts";
import type { Schedule } from "../../schedule/schedule.ts";
import { atOnce, parseAt, requireFutureSlot } from "../../schedule/when.ts";
import type { Draft } from "../../store/draft.ts";
import { requireApplicable } from "../../task/apply-spec.ts";
import { isHeldBy } from "../../task/hold.ts";
import { firstFreeId } from "../../task/id.ts";
import { withImpliedRepeat } from "../../task/repeat.ts";
import type { Spec, Task } from "../../task/task.ts";
import { defineCommand, type Flags } from "../command.ts";
import { dryRunLines } from "../dry-run.ts";
import { ensureDaemon, requireDaemonPossible } from "../ensure-daemon.ts";
import { checkSpec } from "../flags/check-spec.ts";
import { doCannotFollow } from "../flags/lines-to-copy.ts";
import { type Piece, readList, readWords } from "../flags/pieces.ts";
import { HAND_OVER_FLAGS, optionFlags, readPrompt, readSpec, surroundings, TASK_FLAGS } from "../flags/task.ts";
import { requireOneZone, ZONE_FLAG } from "../flags/timing.ts";
import { atMostOne, parseId } from "../flags/values.ts";
import { follow } from "../follow.ts";
import { type HandOver, prepareHandOver } from "../hand-over.ts";
import type { Session } from "../session.ts";
import { print, printJson, warn } from "../terminal.ts";
import { describeHold } from "../views/status-view.ts";
import { taskJson } from "../views/task-view.ts";
import { hanging } from "../views/text-layout.ts";

const FLAGS = {
  each: { value: "FILE", help: "add a task for each open item of a Markdown list; - reads stdin" },
  at: { value: "TIME", help: 'when to start: 23:00, 7am, "in 2h" (default now)' },
  ...ZONE_FLAG,
  ...HAND_OVER_FLAGS,
  id: { value: "ID", help: "the task's id (default: made from the prompt)" },
  ...TASK_FLAGS,
  ...optionFlags("queue", "repeats", "thread", "parent", "schedule", "on-change"),
} as const satisfies Flags;

export const handOver = defineCommand({
  usage: "PROMPT…",
  about: [
    "Codex works on its own copy of the project (a worktree), and the change waits for your review. do starts the daemon and returns at once.",
    "do finds the project's set-up command and its check, or uses those that init has remembered. If Codex's work makes the check fail, Codex gets two more tries.",
    "With --plan, --until, --lower, --higher or --repeat, Codex works run after run. Each run that helps is kept as a commit, and each run that does harm is dropped.",
  ],
  schedules: true,
  words: [0, Infinity],
  flags: FLAGS,
  examples: [
    "do fix the rounding of negative fractions",
    "do --each TODO.md --at 23:00",
    "do --plan PLAN.md",
    "do make the parser faster --lower 'node bench.js' --expires 7am",
    "do make the parser accept tabs --verify 'make test' --follow",
  ],
  async run({ flags, words, session }) {
    const { store } = session;
    const around = surroundings(session, () => session.zone(flags.tz));
    const { now } = around;
    atMostOne(flags, ["each", "id"]);
    atMostOne(flags, ["each", "plan"]);
    atMostOne(flags, ["dry-run", "follow"]);
    if ("to" in flags)
      throw new UsageError("--to cannot apply to do, which starts Codex itself. Use start, or add time.");
    if (Object.hasOwn(flags, "after-task")) throw doCannotFollow(words.join(" "), flags);
    const trigger = flags.at === undefined ? atOnce(around.zone(), now) : parseAt(flags.at, around.zone(), now);
    requireOneZone(trigger, flags.tz);
    const startsAt = requireFutureSlot(trigger, now);
    const typed = withImpliedRepeat(readSpec(session, flags, trigger, "", around));
    const given: Spec = { ...typed, isHandedOver: true, ...(typed.until !== undefined && { repeat: true }) };
    if (flags.at === undefined) requireNoTimeIn(words);
    const pieces = readPieces(readWords(words, readPrompt(flags)), flags.each, given.plan);
    requireApplicable(given);
    if (!flags["dry-run"]) requireDaemonPossible(session);
    await checkSpec(session, given);
    const prepared = await prepareHandOver(session, given, flags, now);

    const known = flags.each === undefined ? [] : store.everyTask();
    const add = (draft: Draft) =>
      onlyNew(pieces, prepared.spec.cwd, [...known, ...draft.state.tasks]).map(({ title, ...piece }) => {
        const id = flags.id === undefined ? firstFreeId(title, (taken) => draft.has(taken)) : parseId(flags.id);
        return draft.addAnew({ id, spec: { ...prepared.spec, ...piece } }, now);
      });
    const tasks = flags["dry-run"] ? add(store.view()) : store.update(add);
    const when = startsAt > now ? atTime(trigger, startsAt, now) : undefined;
    const lines =
      flags.each === undefined
        ? [`${tasks[0]!.id}: ${when ? `will start ${when}` : "working"} ${prepared.place}. ${prepared.commands}`]
        : listLines(tasks, pieces.length, when, prepared);
    const json = (current: Task[]) => {
      const all = current.map((task) => taskJson(task, session.hold));
      return flags.each === undefined ? all[0] : all;
    };
    for (const warning of tasks.length > 0 ? prepared.warnings : []) warn(warning);
    if (flags["dry-run"])
      return session.show(
        () => json(tasks),
        () =>
          dryRunLines(
            tasks,
            prepared.sandbox,
            tasks.length > 0 ? [`It would start ${when ?? "now"}, ${prepared.place}. ${prepared.commands}`] : lines,
          ),
      );

    if (tasks.length > 0) await serve(session, tasks, now);
    if (!session.json) print(...lines.map((line) => hanging(0, { text: printable(line.trim()) })));
    const status = flags.follow ? await follow(session, tasks, "end") : 0;
    if (session.json) printJson(json(flags.follow ? tasks.map(({ id }) => store.require(id)) : tasks));
    return status;
  },
});

/** `do` reads a time only from `--at`, so work that seems meant for tonight is not started now in silence. */
function requireNoTimeIn(words: readonly string[]): void {
  const prompt = words.join(" ").trim();
  const rest = prompt.replace(/^(tonight|overnight)[,:]?\s+|,?\s+(tonight|overnight)[.!]?$/i, "");
  if (rest === prompt) return;
  const again = `codex-loop do ${shellWord(rest)} --at`;
  throw new UsageError(
    `The prompt seems to name a time, but do reads a time only from --at, so nothing was added. To start at 23:00: ${again} 23:00. To start now: ${again} now`,
  );
}

function readPieces(prompt: string | undefined, list: string | undefined, plan: string | undefined): Piece[] {
  if (list !== undefined) return readList(list, prompt);
  if (prompt !== undefined) return [{ prompt, title: prompt }];
  if (plan !== undefined) return [{ prompt: `Work through the plan ${basename(plan)}.`, title: parse(plan).name }];
  throw new UsageError("Say what Codex should do, as in: codex-loop do fix the rounding. For a list: --each TODO.md");
}

/** An item that already has a task in this project gets no second one, even if that task has failed. */
function onlyNew(pieces: readonly Piece[], cwd: string, tasks: readonly Task[]): Piece[] {
  const taken = new Set(tasks.flatMap(({ spec }) => (spec.cwd === cwd && spec.listItem) || []));
  return pieces.filter(({ listItem }) => listItem === undefined || !taken.has(listItem));
}

async function serve(session: Session, tasks: readonly Task[], now: number): Promise<void> {
  await ensureDaemon(session, tasks.length === 1 ? tasks[0]!.id : counted(tasks.length, "task"));
  const { hold } = session;
  if (isHeldBy(tasks[0]!, hold)) warn(`runs are on hold: ${describeHold(hold, now)}`);
}

/** Within a day, the time on the clock says enough. */
function atTime({ zone }: Schedule, at: number, now: number): string {
  const whole = formatInZone(at, zone);
  return `at ${(at - now < DAY && /\d\d:\d\d/.exec(whole)?.[0]) || whole}`;
}

function listLines(tasks: readonly Task[], open: number, when: string | undefined, prepared: HandOver): string[] {
  const old = open - tasks.length;
  if (open === 0) return ["Every item is ticked, so nothing was added."];
  if (tasks.length === 0) return ["Every open item already has a task, so nothing was added."];
  const started = `${counted(tasks.length, "task")} ${when ? `will start ${when}` : tasks.length === 1 ? "starts now" : "start now"}.`;
  return [`${started}${old > 0 ? ` ${counted(old, "other item")} had a task already.` : ""} ${prepared.commands}`];
}
