import { UsageError } from "../../base/errors.ts";
import { ifGiven } from "../../base/values.ts";
import { movedToZone, requireFutureSlot } from "../../schedule/when.ts";
import type { Surroundings } from "../../task/options.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { isEnded, type Spec, type Task } from "../../task/task.ts";
import { isCondition, isSchedule } from "../../task/trigger.ts";
import { defineCommand, type Flags, type FlagValues, GLOBAL_FLAGS } from "../command.ts";
import { checkSpec } from "../flags/check-spec.ts";
import {
  clearedOptions,
  optionFlags,
  readOptions,
  readPrompt,
  surroundings,
  TASK_FLAGS,
  warnIfOutsideRepository,
  withEndpoint,
} from "../flags/task.ts";
import {
  chosenDueAt,
  flagForCadence,
  readTiming,
  requireTimingApplies,
  type Timing,
  TIMING_FLAGS,
} from "../flags/timing.ts";
import { clearedFlags, parseWorkspace } from "../flags/values.ts";
import { warn } from "../terminal.ts";
import { commandToRunAgain, showChanged, upcomingLines } from "../views/task-view.ts";

const FLAGS = {
  ...TIMING_FLAGS,
  ...TASK_FLAGS,
  ...optionFlags(),
  clear: { value: "FLAG", repeats: true, help: "remove a flag from the task, as in --clear on-change" },
} as const satisfies Flags;

export const edit = defineCommand({
  usage: "ID",
  about: "edit changes only the settings that you name. A run in flight keeps the settings that it started with.",
  schedules: true,
  words: [1, 1],
  flags: FLAGS,
  flagForStrayWords: flagForCadence,
  examples: [
    "edit ci --interval 45m",
    `edit ci --when "daily 8:00"`,
    "edit ci --workspace ~/src/app",
    "edit ci --clear max-runs",
  ],
  async run({ flags, words: [id = ""], session }) {
    if (Object.keys(flags).every((name) => name in GLOBAL_FLAGS))
      throw new UsageError("Say what to change, for example: --interval 45m, or --prompt TEXT");
    const { store } = session;
    const before = store.require(id);
    const { trigger } = before.spec;
    const ownZone = flags.tz === undefined && isSchedule(trigger) ? trigger.zone : undefined;
    const around = surroundings(session, () => ownZone ?? session.zone(flags.tz));
    const changes = readChanges(before, flags, around);
    await checkSpec(session, withEndpoint({ ...before.spec, ...changes }), before.spec);
    const task = store.update((draft) => {
      const current = draft.require(id);
      const { dueAt, ...timing } = retime(current, flags, around);
      const spec = withEndpoint({ ...current.spec, ...changes, ...timing });
      const edited = draft.redefine({ id, spec, dueAt, repins: "base" in changes });
      draft.emit({ type: "task.edited" }, edited);
      return edited;
    });
    showChanged(session, "edited", task, () => upcomingLines(task, around.now));
    if (changes.cwd) warnIfOutsideRepository(task);
    const { run, phase, reason } = task.status;
    if (run?.kind === "delivery")
      warn("a message has already been sent with the earlier text. To take it back, cancel the task.");
    else if (run) warn("the run in flight keeps its earlier settings. The edit applies from the next run.");
    if (phase === "blocked") warn(`${task.id} is still blocked. To go on: ${session.command(`resume ${task.id}`)}`);
    if (isEnded(task))
      warn(`${task.id} is ${phase} (${describeReason(reason)}). To run it again: ${commandToRunAgain(session, task)}`);
  },
});

/** Only the fields that the flags name, so that two edits at once both hold. */
function readChanges(task: Task, flags: FlagValues<typeof FLAGS>, around: Surroundings): Partial<Spec> {
  const cleared = clearedFlags(flags.clear);
  const contested = cleared.find((name) => name in flags);
  if (contested) throw new UsageError(`--${contested} and --clear ${contested} do not go together. Choose one.`);
  if (task.spec.wake && cleared.includes("to"))
    throw new UsageError("A wake cannot do without --to, the thread that gets its message. Cancel the task instead.");
  if (task.spec.trigger.kind === "reset" && "to" in flags)
    throw new UsageError(
      `${task.id} waits for the usage limit of one thread, so --to cannot change. Cancel it, and run: codex-loop add reset --to THREAD`,
    );
  return {
    ...ifGiven(readPrompt(flags), (prompt) => ({ prompt })),
    ...ifGiven(flags.cwd, (cwd) => ({ cwd: parseWorkspace(cwd), shell: undefined })),
    // A task writes in one place, so naming a place takes the other back.
    ...("in-place" in flags && { worktree: undefined }),
    ...(("worktree" in flags || "read-only" in flags) && { inPlace: undefined }),
    ...("setup" in flags && { isProjectSetup: undefined }),
    ...("verify" in flags && { isProjectCheck: undefined }),
    ...readOptions(flags, around),
    ...clearedOptions(cleared),
  };
}

function retime(
  { id, spec }: Task,
  flags: FlagValues<typeof TIMING_FLAGS>,
  around: Surroundings,
): Partial<Spec> & { dueAt?: number } {
  const { trigger } = spec;
  const isRetimed = Object.keys(TIMING_FLAGS).some((name) => name in flags);
  if (!isRetimed)
    return "after-task" in flags && !spec.wake && trigger.kind !== "queue" ? { trigger: { kind: "after" } } : {};
  if (trigger.kind === "after") {
    const first = readTiming(flags, around);
    if (!first)
      throw new UsageError(
        `${id} runs after another task. Give it a schedule with --interval, --when, --cron or --at.`,
      );
    return {
      trigger: first,
      dueAt: chosenDueAt(flags, around),
      ...(!("after-task" in flags) && { afterTask: undefined }),
    };
  }
  if (isCondition(trigger) || trigger.kind === "queue") {
    const what = trigger.kind === "queue" ? "is a queue item" : "waits for a condition";
    throw new UsageError(`${id} ${what} and has no schedule. Cancel it and add another.`);
  }
  const timing = readTiming(flags, around) ?? inZone(trigger, around);
  requireTimingApplies(timing, flags);
  if (spec.wake && timing.kind !== "once")
    throw new UsageError(`${id} is a wake and runs once. Use --at or --when "in 30m".`);
  const isMoved = timing.kind === "once" && (trigger.kind !== "once" || (flags.when ?? flags.at) !== undefined);
  return { trigger: timing, dueAt: isMoved ? requireFutureSlot(timing, around.now) : chosenDueAt(flags, around) };
}

function inZone(timing: Timing, { zone }: Surroundings): Timing {
  return isSchedule(timing) ? movedToZone(timing, zone()) : timing;
}
