// From a channel's unread events to its pending notifications.
import type { Config } from "../config/config.ts";
import { DAY } from "../schedule/duration.ts";
import { type EventLog, newsAfter, type RunFinished } from "../task/event.ts";
import { type Cursor, type PendingNotification, withPending } from "../task/notification.ts";
import type { Task } from "../task/task.ts";
import { type Channel, destinationOf, isOnOrUnreadable, isWanted } from "./channels.ts";
import { alertAfter, messageOf } from "./messages.ts";
import { findingSignature } from "./same-finding.ts";

const MOST_PENDING = 500;
/** A channel that comes back should not bring a day of one loop's results with it. */
const MOST_ROUTINE_FOR_A_TASK = 20;

interface Sources {
  log: EventLog;
  find: (taskId: string) => Task | undefined;
  config: Config;
  root: string;
  now: number;
}

export function hasExpired({ at }: PendingNotification, now: number): boolean {
  return now - at >= DAY;
}

/** The result is the cursor itself when there is nothing to read and nothing to give up on. */
export function collect(channel: Channel, cursor: Cursor, { log, find, config, root, now }: Sources): Cursor {
  const unread = newsAfter(log, cursor.read);
  const pending = [...(cursor.pending ?? [])];
  if (unread.length === 0 && !pending.some((notification) => hasExpired(notification, now))) return cursor;

  const alerts = new Map(Object.entries(cursor.alerted ?? {}));
  const findings = new Map(Object.entries(cursor.findings ?? {}));
  const runs = new Map<string, RunFinished>();
  for (const event of unread) {
    const { number, at, taskId } = event;
    const task = find(taskId);
    if (!task || (channel === "thread" && task.spec.reportTo === undefined)) continue;
    const [alerted, run] = [alerts.get(taskId), runs.get(taskId)];
    const message = messageOf(event, { task, alerted, run: run?.at === at ? run : undefined });
    const finding = findingSignature(event, message, task, root);
    const isRepeat = message?.event === "success" && finding !== undefined && finding === findings.get(taskId);
    if (finding !== undefined) findings.set(taskId, finding);
    else if (event.type === "run.finished" ? !event.retried : event.type === "task.ended") findings.delete(taskId);
    if (message && !isRepeat && isOnOrUnreadable(() => isWanted(channel, message, task, config)))
      pending.push({ ...message, number, at, taskId, to: destinationOf(channel, task) });
    const alert = alertAfter(event, alerted);
    if (alert === undefined) alerts.delete(taskId);
    else alerts.set(taskId, alert);
    if (event.type === "run.finished") runs.set(taskId, event);
  }

  const kept = worthKeeping(pending, now);
  const lost = pending.filter((notification) => !kept.includes(notification));
  // An alert that reached nobody must not silence the next equal failure or finding.
  for (const { event, taskId } of lost) (event === "failure" ? alerts : findings).delete(taskId);
  const dropped = (cursor.dropped ?? 0) + lost.length || undefined;
  const known = {
    alerted: Object.fromEntries(alerts),
    findings: findings.size > 0 ? Object.fromEntries(findings) : undefined,
  };
  return withPending({ ...cursor, read: log.count, ...known, dropped }, kept);
}

/** Where there is no room for all, alerts come before routine news, and the newer before the older. */
function worthKeeping(pending: readonly PendingNotification[], now: number): PendingNotification[] {
  const alerts: PendingNotification[] = [];
  const routine: PendingNotification[] = [];
  const counts = new Map<string, number>();
  for (const notification of pending.toReversed()) {
    const { event, taskId } = notification;
    if (hasExpired(notification, now)) continue;
    if (event !== "start" && event !== "success") alerts.push(notification);
    else {
      const count = (counts.get(taskId) ?? 0) + 1;
      counts.set(taskId, count);
      if (count <= MOST_ROUTINE_FOR_A_TASK) routine.push(notification);
    }
  }
  return [...alerts, ...routine].slice(0, MOST_PENDING).sort((one, other) => one.number - other.number);
}
