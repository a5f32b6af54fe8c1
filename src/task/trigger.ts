// What starts a task's runs, and all that follows from the kind of trigger.
import { type Checked, isPeriod, oneOf, shape, tagged } from "../base/shape.ts";
import { type Schedule, SCHEDULE_SHAPES } from "../schedule/schedule.ts";
import { type Condition, CONDITION_SHAPES } from "./condition.ts";

export const isTrigger = tagged("kind", {
  interval: shape({ kind: oneOf("interval"), everyMs: isPeriod }),
  ...SCHEDULE_SHAPES,
  ...CONDITION_SHAPES,
  queue: shape({ kind: oneOf("queue") }),
  after: shape({ kind: oneOf("after") }),
});

export type Trigger = Checked<typeof isTrigger>;
export type TaskKind = "loop" | "schedule" | "once" | "wake" | "item" | "after";

interface Traits {
  /** What users see the task as. */
  taskKind: TaskKind;
  /** Where the time of the next run comes from. */
  source: "interval" | "schedule" | "condition" | "queue" | "parent";
  repeats?: true;
  /** The task exists to change files, so it gets a worktree unless a flag says otherwise. */
  makesChange?: true;
  /** The pool whose concurrency limit its runs count against. */
  pool: "tasks" | "items";
}

const WAKE: Traits = { taskKind: "wake", source: "condition", pool: "tasks" };

const TRAITS: Record<Trigger["kind"], Traits> = {
  interval: { taskKind: "loop", source: "interval", repeats: true, pool: "tasks" },
  grid: { taskKind: "schedule", source: "schedule", repeats: true, pool: "tasks" },
  calendar: { taskKind: "schedule", source: "schedule", repeats: true, pool: "tasks" },
  once: { taskKind: "once", source: "schedule", pool: "tasks" },
  after: { taskKind: "after", source: "parent", repeats: true, pool: "tasks" },
  queue: { taskKind: "item", source: "queue", makesChange: true, pool: "items" },
  goal: WAKE,
  stop: WAKE,
  approval: WAKE,
  reset: WAKE,
  cmd: WAKE,
};

export function traitsOf({ kind }: Trigger): Traits {
  return TRAITS[kind];
}

export function isSchedule(trigger: Trigger): trigger is Schedule {
  return traitsOf(trigger).source === "schedule";
}

export function isCondition(trigger: Trigger): trigger is Condition {
  return traitsOf(trigger).source === "condition";
}

/** The clock brings its next run: it is on an interval or a calendar. */
export function isPeriodic(trigger: Trigger): boolean {
  return trigger.kind === "interval" || (isSchedule(trigger) && repeats(trigger));
}

export function repeats(trigger: Trigger): boolean {
  if (trigger.kind === "goal") return trigger.milestone !== undefined;
  if (trigger.kind === "stop" || trigger.kind === "reset") return trigger.repeat === true;
  return traitsOf(trigger).repeats === true;
}
