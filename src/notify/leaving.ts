// A notification between the commit that takes it and the channel's answer. Beside the state, a mark says how far it
// got: none before it leaves, an empty one from then on, and a word once the channel has it. A mark takes one system
// call where a commit takes many, so a kill has next to no time in which to leave a doubt.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../schedule/duration.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { isLocal, liveness } from "../system/identity.ts";
import { type Cursor, forgetAlerts, type Leaving, type Owed, withOwed } from "../task/owed.ts";

const MARK_PREFIX = "leaving_";
const ARRIVED = "arrived";
/** Longer than any channel's timeout. It ends the wait for a sender that is stopped, or on another host. */
const LONGEST_SENDING_MS = 5 * MINUTE;
const MOST_UNCONFIRMED = 100;

export const SENDER_DIED = "its runner was killed as it left, so it may not have arrived";

function markPath(root: string, { mark }: Leaving): string {
  return join(root, MARK_PREFIX + mark);
}

export function markLeft(root: string, leaving: Leaving): void {
  writeFileSync(markPath(root, leaving), "", { mode: PRIVATE_FILE });
}

export function markArrived(root: string, leaving: Leaving): void {
  writeFileSync(markPath(root, leaving), ARRIVED, { mode: PRIVATE_FILE });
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
    if (!isDead && Date.now() - leaving.since < LONGEST_SENDING_MS) continue;
    const mark = readTextIfPresent(markPath(root, leaving));
    if (mark === ARRIVED) cursor = withoutLeaving(cursor, leaving);
    // After a reboot a missing mark proves nothing: it may never have reached the disk.
    else if (mark === undefined && isDead && isLocal(leaving.sender)) cursor = owedAgain(cursor, leaving);
    else {
      cursor = inDoubt(cursor, leaving);
      doubted.push(leaving.notice);
    }
  }
  return { cursor, doubted };
}
