// What a wake waits for. The copy in a task's status also carries the cursor that the last look left.
import {
  type Checked,
  isPeriod,
  isString,
  listOf,
  maybeFlag,
  maybeNumber,
  maybeText,
  oneOf,
  optional,
  shape,
  tagged,
} from "../base/shape.ts";
import type { Reason } from "./reasons/reason.ts";

export const GOAL_STATUSES = ["active", "paused", "blocked", "usageLimited", "budgetLimited", "complete"] as const;

const isMilestone = shape({ counter: oneOf("tokens", "time"), step: isPeriod });

export const CONDITION_SHAPES = {
  goal: shape({
    kind: oneOf("goal"),
    threadId: isString,
    statuses: optional(listOf(isString)),
    tokensUsedGte: maybeNumber,
    tokensLeftLte: maybeNumber,
    timeUsedGteMs: maybeNumber,
    milestone: optional(isMilestone),
    /** Codex gives a goal no id, so the watch binds to its creation time. */
    goalCreatedAt: maybeNumber,
    cleared: maybeFlag,
    milestonesPassed: maybeNumber,
  }),
  stop: shape({
    kind: oneOf("stop"),
    threadId: isString,
    repeat: maybeFlag,
    /** Only the boundary turn counts, not later ones. */
    exact: maybeFlag,
    /** The newest turn seen so far. It is absent while the thread has none. */
    turnId: maybeText,
    turnEnded: maybeFlag,
  }),
  approval: shape({ kind: oneOf("approval"), threadId: isString }),
  reset: shape({
    kind: oneOf("reset"),
    threadId: isString,
    repeat: maybeFlag,
    /** The newest turn that has been seen to end on a usage limit. */
    turnId: maybeText,
    /** That turn left the thread's goal `usageLimited`. */
    hadGoal: maybeFlag,
    /** The thread has gone on since that turn, so only a later limit counts. */
    hasGoneOn: maybeFlag,
  }),
  cmd: shape({ kind: oneOf("cmd"), argv: listOf(isString), timeoutMs: isPeriod }),
};

export const isWatchedCondition = tagged("kind", CONDITION_SHAPES);

export type Condition = Checked<typeof isWatchedCondition>;
export type Milestone = Checked<typeof isMilestone>;
export type GoalCondition = Checked<typeof CONDITION_SHAPES.goal>;
export type StopCondition = Checked<typeof CONDITION_SHAPES.stop>;
export type ResetCondition = Checked<typeof CONDITION_SHAPES.reset>;
export type CommandCondition = Checked<typeof CONDITION_SHAPES.cmd>;

/** What one look at a condition found. `condition` carries the moved cursor, and `cannotStart` marks a missing probe. */
export type Observation =
  | { status: "waiting" | "ready"; reason: Reason; condition: Condition; cannotStart?: boolean }
  | { status: "superseded" | "failed"; reason: Reason };
