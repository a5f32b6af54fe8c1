// From a channel's unread events to the notifications that it is owed.
import type { Config } from "../config/config.ts";
import { DAY } from "../schedule/duration.ts";
import { type EventLog, newsAfter, type RunFinished } from "../task/event.ts";
import { type Cursor, forgetAlerts, type Owed, withOwed } from "../task/owed.ts";
import type { Task } from "../task/task.ts";
import { type Channel, destinationOf, isWanted, unlessOff } from "./channels.ts";
import { alertAfter, gistOf } from "./gist.ts";

const MOST_OWED = 500;
/** A channel that comes back should not bring a day of one loop's results with it. */
const MOST_ROUTINE_FOR_A_TASK = 20;

export interface Sources {
  log: EventLog;
  find: (taskId: string) => Task | undefined;
  config: Config;
  now: number;
}

export function hasExpired({ at }: Owed, now: number): boolean {
  return now - at >= DAY;
}

/** The cursor itself when there is nothing to read and nothing to give up on. */
export function collect(channel: Channel, cursor: Cursor, { log, find, config, now }: Sources): Cursor {
  const unread = newsAfter(log, cursor.read);
  const owed = [...(cursor.owed ?? [])];
  if (unread.length === 0 && !owed.some((notice) => hasExpired(notice, now))) return cursor;

  const alerts = new Map(Object.entries(cursor.alerted ?? {}));
  const runs = new Map<string, RunFinished>();
  for (const event of unread) {
    const { number, at, taskId } = event;
    const task = find(taskId);
    if (!task || (channel === "thread" && task.spec.reportTo === undefined)) continue;
    const [alerted, run] = [alerts.get(taskId), runs.get(taskId)];
    const gist = gistOf(event, { task, alerted, run: run?.at === at ? run : undefined });
    if (gist && unlessOff(() => isWanted(channel, gist, task, config)))
      owed.push({ ...gist, number, at, taskId, to: destinationOf(channel, task) });
    const alert = alertAfter(event, alerted);
    if (alert === undefined) alerts.delete(taskId);
    else alerts.set(taskId, alert);
    if (event.type === "run.finished") runs.set(taskId, event);
  }

  const kept = worthKeeping(owed, now);
  const lost = owed.filter((notice) => !kept.has(notice));
  const dropped = (cursor.dropped ?? 0) + lost.length || undefined;
  const moved = { ...cursor, read: log.count, alerted: Object.fromEntries(alerts), dropped };
  return forgetAlerts(
    withOwed(
      moved,
      owed.filter((notice) => kept.has(notice)),
    ),
    lost,
  );
}

/** Where there is no room for all, alerts come before routine news, and the newer before the older. */
function worthKeeping(owed: readonly Owed[], now: number): Set<Owed> {
  const alerts: Owed[] = [];
  const routine: Owed[] = [];
  const counts = new Map<string, number>();
  for (const notice of owed.toReversed()) {
    if (hasExpired(notice, now)) continue;
    if (notice.event !== "start" && notice.event !== "success") alerts.push(notice);
    else {
      const count = (counts.get(notice.taskId) ?? 0) + 1;
      counts.set(notice.taskId, count);
      if (count <= MOST_ROUTINE_FOR_A_TASK) routine.push(notice);
    }
  }
  return new Set([...alerts, ...routine].slice(0, MOST_OWED));
}
