// What the state holds for each notification channel.
import { isBoolean, isInstant, isNumber, isString, listOf, oneOf, optional, recordOf, shape } from "../base/shape.ts";

const NOTICE_EVENTS = ["start", "success", "failure", "recovery", "ended", "held"] as const;
const RESULTS = ["blocked", "ready", "failed", "finding"] as const;

/** What a notification says. A run's reply and reason are read when it is sent, which keeps the state small. */
export interface Gist {
  event: (typeof NOTICE_EVENTS)[number];
  result?: (typeof RESULTS)[number];
  title: string;
  body?: string;
  /** The commands to type next, without the program's name. */
  next: string[];
  runId?: string;
}

/** A notification that has yet to leave. */
export interface Owed extends Gist {
  /** The number of the event that it tells of. */
  number: number;
  at: number;
  taskId: string;
  /** The task's own chat or thread. Notifications for one place leave in order, and hold up no others. */
  to?: string;
  /** It has met a fault, or waited behind one that has. */
  late?: boolean;
}

/** A notification that a runner has taken, and has not yet said what came of. */
export interface Leaving {
  notice: Owed;
  /** That runner's identity. */
  sender: string;
  since: number;
  /** Names the file that says how far it got. */
  mark: string;
  /** The cursor's count, which it tells of. */
  dropped?: number;
}

export type Unconfirmed = Pick<Owed, "number" | "at" | "taskId" | "title">;

/** How far a channel has read the events, and what it has to remember. */
export interface Cursor {
  read: number;
  /** For each task, the failure that this channel has already been told of. */
  alerted?: Record<string, string>;
  owed?: Owed[];
  /** Why the late ones have not left. */
  problem?: string;
  /** How many were given up on since one last left. */
  dropped?: number;
  leaving?: Leaving[];
  /** Those that may or may not have arrived. They stay until `inbox clear`. */
  unconfirmed?: Unconfirmed[];
}

const isOwed = shape({
  event: oneOf(...NOTICE_EVENTS),
  result: optional(oneOf(...RESULTS)),
  title: isString,
  body: optional(isString),
  next: listOf(isString),
  runId: optional(isString),
  number: isNumber,
  at: isInstant,
  taskId: isString,
  to: optional(isString),
  late: optional(isBoolean),
});

export const isCursor = shape({
  read: isNumber,
  alerted: optional(recordOf(isString)),
  owed: optional(listOf(isOwed)),
  problem: optional(isString),
  dropped: optional(isNumber),
  leaving: optional(
    listOf(
      shape({
        notice: isOwed,
        sender: isString,
        since: isInstant,
        mark: isString,
        dropped: optional(isNumber),
      }),
    ),
  ),
  unconfirmed: optional(listOf(shape({ number: isNumber, at: isInstant, taskId: isString, title: isString }))),
});

export function withOwed(cursor: Cursor, owed: Owed[]): Cursor {
  const problem = owed.some(({ late }) => late) ? cursor.problem : undefined;
  return { ...cursor, owed: owed.length > 0 ? owed : undefined, problem };
}

/** An alert that reached nobody must not silence the next equal failure. */
export function forgetAlerts(cursor: Cursor, lost: readonly Owed[]): Cursor {
  const ids = new Set(lost.flatMap(({ event, taskId }) => (event === "failure" ? taskId : [])));
  if (ids.size === 0 || !cursor.alerted) return cursor;
  return { ...cursor, alerted: Object.fromEntries(Object.entries(cursor.alerted).filter(([id]) => !ids.has(id))) };
}
