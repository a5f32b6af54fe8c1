// What the state holds for each notification channel.
import {
  type Checked,
  isInstant,
  isNumber,
  isString,
  listOf,
  maybeFlag,
  maybeNumber,
  maybeText,
  oneOf,
  optional,
  recordOf,
  shape,
} from "../base/shape.ts";

const isPendingNotification = shape({
  event: oneOf("start", "success", "failure", "recovery", "ended", "held"),
  result: optional(oneOf("blocked", "ready", "failed", "finding")),
  title: isString,
  /** A run's reply and reason are not stored here. They are read at sending, which keeps the state small. */
  body: maybeText,
  /** The commands to type next, without the program's name. */
  next: listOf(isString),
  runId: maybeText,
  /** The number of the event that it tells of. */
  number: isNumber,
  at: isInstant,
  taskId: isString,
  /** The task's own chat or thread. Notifications for one destination go in order, and hold up no others. */
  to: maybeText,
  /** A try has failed, for this notification or for one that it waits behind. */
  late: maybeFlag,
});

export const isCursor = shape({
  /** The number of the last event that the channel has read. */
  read: isNumber,
  /** For each task, the failure that the channel has already been told of. */
  alerted: optional(recordOf(isString)),
  /** For each task whose last run had a finding, the signature of that finding. */
  findings: optional(recordOf(isString)),
  /** A notification stays here until the channel has confirmed it. The oldest is first. */
  pending: optional(listOf(isPendingNotification)),
  /** Why the late notifications have not been sent. */
  problem: maybeText,
  /** How many notifications were given up on without the user being told yet. */
  dropped: maybeNumber,
});

export type PendingNotification = Checked<typeof isPendingNotification>;
export type Cursor = Checked<typeof isCursor>;

export function withPending(cursor: Cursor, pending: PendingNotification[]): Cursor {
  const problem = pending.some(({ late }) => late) ? cursor.problem : undefined;
  return { ...cursor, pending: pending.length > 0 ? pending : undefined, problem };
}
