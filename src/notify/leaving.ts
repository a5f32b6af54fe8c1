// A notification between the commit that takes it and the channel's answer. Beside the state, a mark says how far it
// got: there is none before it leaves, and it ends in a word once the answer is known. A mark takes one system call where
// a commit takes many, so a kill has next to no time in which to leave a doubt. Where a process of its own carries the
// notification, the mark names that, and it adds the word itself, so a kill of the runner leaves no doubt at all.
import { appendFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../schedule/duration.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { isLocal, isRunning, liveness } from "../system/identity.ts";
import { type Cursor, forgetAlerts, type Leaving, type Owed, withOwed } from "../task/owed.ts";

const MARK_PREFIX = "leaving_";
export const ARRIVED = "arrived";
export const NOT_SENT = "not-sent";
/** Longer than any channel's timeout. It ends the wait for a sender that is stopped, or on another host. */
const LONGEST_SENDING_MS = 5 * MINUTE;
const MOST_UNCONFIRMED = 100;

export const SENDER_DIED = "its runner was killed as it left, so it may not have arrived";

export function markPath(root: string, { mark }: Leaving): string {
  return join(root, MARK_PREFIX + mark);
}

export function markLeft(root: string, leaving: Leaving, carrier = ""): void {
  writeFileSync(markPath(root, leaving), `${carrier} `, { mode: PRIVATE_FILE });
}

export function markArrived(root: string, leaving: Leaving): void {
  appendFileSync(markPath(root, leaving), ARRIVED, { mode: PRIVATE_FILE });
}

export function unmark(root: string, leaving: Leaving): void {
  rmSync(markPath(root, leaving), { force: true });
}

/** A mark is made after its commit, so one that a later look at the state does not name is done with. */
export function sweepMarks(root: string, readCursors: () => Record<string, Cursor>): void {
  const names = readdirSync(root).filter((name) => name.startsWith(MARK_PREFIX));
  const leaving = Object.values(readCursors()).flatMap((cursor) => cursor.leaving ?? []);
  for (const name of names)
    if (!leaving.some(({ mark }) => name === MARK_PREFIX + mark)) rmSync(join(root, name), { force: true });
}

/** Also withdraws a doubt about it, for a sender that was only slow. */
export function withoutLeaving(cursor: Cursor, { mark, notice }: Leaving): Cursor {
  const leaving = cursor.leaving?.filter((other) => other.mark !== mark);
  const unconfirmed = cursor.unconfirmed?.filter(({ number }) => number !== notice.number);
  return {
    ...cursor,
    leaving: leaving?.length ? leaving : undefined,
    unconfirmed: unconfirmed?.length ? unconfirmed : undefined,
  };
}

/** For one that provably did not leave. */
export function owedAgain(cursor: Cursor, leaving: Leaving): Cursor {
  const owed = [leaving.notice, ...(cursor.owed ?? [])].sort((one, other) => one.number - other.number);
  const dropped = (cursor.dropped ?? 0) + (leaving.dropped ?? 0) || undefined;
  return withOwed({ ...withoutLeaving(cursor, leaving), dropped }, owed);
}

/** For one that may have left. It is never sent again, and the user is shown it instead. */
export function inDoubt(cursor: Cursor, leaving: Leaving): Cursor {
  const rest = withoutLeaving(cursor, leaving);
  const { number, at, taskId, title } = leaving.notice;
  const unconfirmed = [...(rest.unconfirmed ?? []), { number, at, taskId, title }].slice(-MOST_UNCONFIRMED);
  return forgetAlerts({ ...rest, unconfirmed }, [leaving.notice]);
}

/** Settles what dead senders had taken. It is the cursor itself when there is none. */
export function afterDeadSenders(root: string, before: Cursor): { cursor: Cursor; doubted: Owed[] } {
  let cursor = before;
  const doubted: Owed[] = [];
  for (const leaving of before.leaving ?? []) {
    const isDead = liveness(leaving.sender) === "dead";
    const readMark = () => readTextIfPresent(markPath(root, leaving));
    const carrier = readMark()?.split(" ")[0];
    if (Date.now() - leaving.since < LONGEST_SENDING_MS && (!isDead || (carrier && isRunning(carrier)))) continue;
    const mark = readMark();
    // After a reboot a missing mark proves nothing: it may never have reached the disk.
    const hasStayed = isDead && (mark === undefined ? isLocal(leaving.sender) : mark.endsWith(NOT_SENT));
    if (mark?.endsWith(ARRIVED)) cursor = withoutLeaving(cursor, leaving);
    else if (hasStayed) cursor = owedAgain(cursor, leaving);
    else {
      cursor = inDoubt(cursor, leaving);
      doubted.push(leaving.notice);
    }
  }
  return { cursor, doubted };
}
