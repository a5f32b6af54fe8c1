import { UsageError } from "../../base/errors.ts";
import { DEFAULT_INTERVAL } from "../../schedule/duration.ts";
import { requireApplicable } from "../../task/apply-spec.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { isEnded } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import { checkSpec } from "../flags/check-spec.ts";
import {
  ID_FLAG,
  readId,
  readPrompt,
  readSpec,
  surroundings,
  TASK_FLAGS,
  warnIfOutsideRepository,
} from "../flags/task.ts";
import {
  chosenDueAt,
  flagForCadence,
  readTiming,
  requireTimingApplies,
  type Timing,
  TIMING_FLAGS,
} from "../flags/timing.ts";
import { required } from "../flags/values.ts";
import { warn } from "../terminal.ts";
import { showChanged, upcomingLines } from "../views/task-view.ts";

export const add = defineCommand({
  usage: "[--interval D | --when TEXT | --cron EXPR | --at TIME] --prompt TEXT",
  about:
    "With no schedule flag, the task repeats every 10m. add only stores the task: it runs once a daemon is running, or when you call run-due.",
  schedules: true,
  flags: {
    ...TIMING_FLAGS,
    ...ID_FLAG,
    upsert: { help: "if a task has this --id, update it and keep the time of its next run" },
    kind: { value: "loop", help: "optional, and allowed only for a task that repeats at an interval" },
    ...TASK_FLAGS,
  },
  flagForStrayWords: flagForCadence,
  examples: [
    `add --interval 5m --prompt "check CI" --on-change 'gh run list --json status,conclusion'`,
    `add --id morning --when "weekdays 09:30" --tz Europe/Paris --prompt "review the latest changes"`,
    `add --interval 1m --until 'npm test' --max-runs 10 --prompt "make the tests pass"`,
  ],
  async run({ flags, session }) {
    const { store } = session;
    const around = surroundings(session, () => session.zone(flags.tz));
    const timing: Timing = readTiming(flags, around) ?? { kind: "interval", everyMs: DEFAULT_INTERVAL };
    requireTimingApplies(timing, flags);
    if (flags.kind !== undefined && (flags.kind.trim().toLowerCase() !== "loop" || timing.kind !== "interval")) {
      throw new UsageError(
        "--kind can only be loop, with --interval. The schedule flag decides the kind, so leave it out.",
      );
    }
    if (flags.upsert && flags.id === undefined)
      throw new UsageError("--upsert needs --id, to know which task to update.");
    const spec = readSpec(session, flags, timing, required(readPrompt(flags), "--prompt or --prompt-file"), around);
    const definition = { id: readId(flags), spec, dueAt: chosenDueAt(flags, around), declared: true };
    requireApplicable(spec);
    await checkSpec(session, spec);
    const { task, verb } = store.update((draft) =>
      flags.upsert && draft.has(definition.id)
        ? { verb: "updated", task: draft.redefine(definition) }
        : { verb: "added", task: draft.add(definition, around.now) },
    );

    showChanged(session, verb, task, () => upcomingLines(task, around.now));
    warnIfOutsideRepository(task);
    if (task.spec.readOnly && !spec.readOnly)
      warn(`${task.id} stays --read-only. For a task that may write, use a new id.`);
    if (isEnded(task)) warn(`${task.id} stays ${task.status.phase}: ${describeReason(task.status.reason)}`);
    else session.warnIfNoRunner();
  },
});
