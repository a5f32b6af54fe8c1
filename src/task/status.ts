// What has come of a task. Fields that end together form a group, so that a reset drops the group.
import {
  type Checked,
  isInstant,
  isNumber,
  isString,
  listOf,
  maybeFlag,
  maybeInstant,
  maybeNumber,
  maybeText,
  nullable,
  oneOf,
  optional,
  shape,
} from "../base/shape.ts";
import { isChange, isPendingChange, isWorktree } from "./change.ts";
import { isWatchedCondition } from "./condition.ts";
import { isProgress } from "./progress.ts";
import { isReason } from "./reasons/reason.ts";
import { isCause, isRun, isTokens, RUN_STATUSES } from "./run.ts";

export const ENDED_PHASES = ["done", "failed", "cancelled", "uncertain", "superseded"] as const;
export type EndedPhase = (typeof ENDED_PHASES)[number];

const isLease = shape({ id: isString, workerId: isString, renewedAt: isInstant, expiresAt: isInstant });

/** `tries` counts those that have failed so far. */
const isRetry = shape({ at: isInstant, tries: isNumber });

const isAnswer = shape({
  text: isString,
  /** The question, for a thread that has not seen it. */
  question: maybeText,
  /** How a repeating task had ended. It ends like that again once it has answered. */
  ending: optional(shape({ phase: oneOf(...ENDED_PHASES), reason: isReason })),
});

/** A place in the line for a directory. `runner` is the process that will start the run. */
const isWaiting = shape({ since: isInstant, directory: isString, runner: isString });

/** `output` has the sections that follow the prompt. `baseline` is the hash of the `--on-change` output. */
const isOpenGate = shape({ output: listOf(isString), baseline: maybeText });

const isMemory = shape({ at: isInstant, kind: oneOf("result", "answer", "discarded"), text: isString });

const GROUPS = {
  /** How the next run comes about. The group goes when a run is used up, and when the task ends or blocks. */
  next: shape({
    /** When `run-now` or `reply` asked for a run. */
    requestedAt: maybeInstant,
    /** The requested run met a usage limit, so it no longer overrides the hold. */
    requestHeld: maybeFlag,
    retry: optional(isRetry),
    /** A turn was cut off after it had called a tool. The next turn goes on in its thread, and counts its change. */
    cutOff: optional(shape({ change: optional(isChange) })),
    /** The last run left the check red, and the next is this extra try, counted from 1, in the same thread. */
    repair: maybeNumber,
    /** What Codex said of the first of those tries. */
    subject: maybeText,
    /** The item of the plan that the run is for. */
    item: optional(shape({ key: isString, text: isString, heading: maybeText })),
    answer: optional(isAnswer),
    waiting: optional(isWaiting),
  }),
  /** What Codex has yet to be told. Each field stays, in any phase, until a run has used it. */
  unread: shape({
    /** A gate may have drained what it printed, so its output is stored. */
    gate: optional(isOpenGate),
    /** The replies of the task that this one follows, oldest first. */
    replies: optional(listOf(isString)),
    /** Later replies, which wait until the parent's change has been accepted. */
    heldReplies: optional(listOf(isString)),
    /** The last run blocked on the first reply, so the run that answers it works on that reply. */
    isBlockedOnReply: maybeFlag,
    /** The parent's change, which the task's files must hold before a run starts. */
    parentTip: maybeText,
    /** A red check's output. */
    feedback: maybeText,
    /** The names of the protected files whose edits were undone after the last turn. */
    undone: maybeText,
    /** What the user has replied while the work went on. */
    notes: optional(listOf(isString)),
    /** Why the user discarded the change. It is empty when they gave no reason. */
    discarded: maybeText,
    /** A thread that could not be resumed. */
    lostThreadId: maybeText,
  }),
  /** How the latest runs have gone. The group goes when a person reopens the task. */
  streak: shape({
    failures: maybeNumber,
    blocked: maybeNumber,
    /** Runs that changed nothing and left `--until` red. */
    idle: maybeNumber,
    attempts: maybeNumber,
    /** What the check last exited with. */
    checkStatus: maybeNumber,
    /** In place: the tests, settings and scripts of the checks that the work has edited. */
    editedChecks: optional(listOf(isString)),
    /** Under `--repeat`: all runs, those in a row that kept nothing, and those in a row whose turn did not finish. */
    runs: maybeNumber,
    misses: maybeNumber,
    faults: maybeNumber,
    /** The items of the plan that were tried and stay open. */
    openItems: optional(listOf(shape({ key: isString, title: isString, why: isString }))),
  }),
  /** What was kept and what was dropped. The group goes when the change is discarded. */
  progress: isProgress,
  /** The task's change. The group goes when that is accepted or discarded. */
  change: shape({ worktree: optional(isWorktree), pending: optional(isPendingChange) }),
  /** Hashes of `--on-change` output. The group goes when the gate or the task's directory is edited. */
  baseline: shape({
    /** The output that the last successful run saw. */
    seen: maybeText,
    /** The output of a run that blocked or gets another try. It counts as seen once the answer or the try has succeeded. */
    asked: maybeText,
  }),
  /** Counts over the task's whole life. */
  totals: shape({ runs: maybeNumber, tokens: maybeNumber, gateSkips: maybeNumber }),
};

/** An absent count is zero, and instants are epoch milliseconds. */
export const isStatus = shape({
  phase: oneOf("active", "paused", "blocked", ...ENDED_PHASES),
  /** Why the task has ended or is blocked, or what an active task waits for. */
  reason: optional(isReason),
  /** The next slot. It is null while the task waits for a condition or a parent. */
  dueAt: nullable(isInstant),
  createdAt: isInstant,
  updatedAt: isInstant,
  /** The run in flight. A task in any phase can have one to settle. */
  run: optional(isRun),
  lease: optional(isLease),
  /** The process that is accepting or discarding the change. No run starts while it lives. */
  reviewer: maybeText,
  /** The trigger's condition, with its cursor where the last look left it. */
  watch: optional(isWatchedCondition),
  /** The last run that left a record. One from an earlier format may have no `cause`. */
  last: optional(
    shape({ status: oneOf(...RUN_STATUSES), cause: optional(isCause), at: isInstant, reason: optional(isReason) }),
  ),
  /** Why an item's last failed attempt failed. */
  lastError: maybeText,
  /** The last run's thread, with the tokens that Codex has counted for all of it. */
  thread: optional(shape({ id: isString, usage: isTokens })),
  /** The tip of the last change that was accepted, merged or pushed. The task's followers must have it. */
  landedTip: maybeText,
  memory: optional(listOf(isMemory)),
  /** What the upgrade to format 4 decided for a task that no flag had given a place. `doctor` lists these. */
  upgraded: optional(oneOf("in-place", "no-edits")),
  /** What was checked out when the task was added: a branch's full ref, or a commit. `baseOf` reads it as HEAD. */
  pinned: maybeText,
  next: optional(GROUPS.next),
  unread: optional(GROUPS.unread),
  streak: optional(GROUPS.streak),
  progress: optional(GROUPS.progress),
  change: optional(GROUPS.change),
  baseline: optional(GROUPS.baseline),
  totals: optional(GROUPS.totals),
});

export type Status = Checked<typeof isStatus>;
export type Groups = Pick<Status, keyof typeof GROUPS>;
export type Phase = Status["phase"];
export type Lease = Checked<typeof isLease>;
export type Retry = Checked<typeof isRetry>;
export type Answer = Checked<typeof isAnswer>;
export type Waiting = Checked<typeof isWaiting>;
export type OpenGate = Checked<typeof isOpenGate>;
export type Memory = Checked<typeof isMemory>;
