import { type Checked, isNumber, isObject, isString, listOf, optional, recordOf, shape } from "../base/shape.ts";
import { DAY } from "../schedule/duration.ts";
import { waitsForItsThread } from "./closed-thread.ts";
import type { Hold } from "./hold.ts";
import { isCursor } from "./notification.ts";
import { describeReason } from "./reasons/reason.ts";
import type { Outcome, RunRecord } from "./run.ts";
import type { EndedPhase } from "./status.ts";
import { isEnded, isItem, type Task } from "./task.ts";
import type { TaskKind } from "./trigger.ts";

/** What the state holds for a reader that never comes back. */
const UNREAD_EVENTS_KEPT = 1000;

export type EventDetail =
  | { type: "task.added" | "task.edited" | "task.paused" | "task.resumed" }
  /** `recovered`: the gate was broken until now. */
  | { type: "gate.closed"; recovered: boolean }
  | { type: "item.claimed"; workerId: string; attempt: number }
  | { type: "item.requeued"; attempts: number; lastError?: string }
  | { type: "task.blocked" | "item.blocked"; status: "blocked"; reason: string }
  /** Its message is ready, and the thread that it is for is closed. */
  | { type: "task.waiting"; status: "active"; reason: string }
  /** `byItsRun`: the run's own event says as much. */
  | { type: "task.ended"; status: EndedPhase; reason: string; byItsRun: boolean }
  | { type: "run.started"; runId: string }
  /** `blocksTask`: an event of the same commit says that the task is blocked. */
  | ({ type: "run.finished"; record: RunRecord; retried: boolean; blocksTask?: boolean } & Pick<
      Outcome,
      "cause" | "summary" | "sentFinding"
    >)
  | { type: "hold.started"; hold: Hold };

/** A change, stored with its commit. `number` counts the root's events from 1. */
export type LoopEvent = EventDetail & { number: number; at: number; taskId: string; kind: TaskKind };

export type RunFinished = Extract<LoopEvent, { type: "run.finished" }>;

export const isEventLog = shape({
  count: isNumber,
  /** The last commit's events, and the earlier news that some cursor has yet to pass. */
  events: listOf((event): event is LoopEvent => isObject(event) && isNumber(event.number) && isString(event.type)),
  /** The notification channels, by name. */
  cursors: recordOf(isCursor),
  /** The registry had read this far, and had this size, before the last commit. */
  registry: optional(shape({ read: isNumber, bytes: isNumber })),
});

export type EventLog = Checked<typeof isEventLog>;

function isNews(event: LoopEvent): boolean {
  return event.type === "gate.closed" ? event.recovered : /^(run|hold)\.|\.(blocked|waiting|ended)$/.test(event.type);
}

export function newsAfter({ events }: EventLog, read: number): LoopEvent[] {
  return events.filter((event) => event.number > read && isNews(event));
}

/** The earlier events that outlive a commit. */
export function eventsToKeep(log: EventLog, now: number): LoopEvent[] {
  const readByAll = Math.min(...Object.values(log.cursors).map(({ read }) => read));
  return newsAfter(log, readByAll)
    .filter(({ at }) => now - at < DAY)
    .slice(-UNREAD_EVENTS_KEPT);
}

/** Two failures are equal when they differ only in request ids, times and other long numbers. */
export function failureSignature(reason: string | null): string {
  return (reason ?? "").replace(/\b(?=[\w:.-]*\d)[\w:.-]{5,}/g, "#");
}

/** The events that the step from `before` to `after` amounts to. */
export function changesBetween(earlier: Task, after: Task): EventDetail[] {
  const before = earlier.status;
  const { phase, run, lease, last, lastError, streak } = after.status;
  const attempts = streak?.attempts ?? 0;
  const reason = describeReason(after.status.reason) ?? "";
  const changes: EventDetail[] = [];
  if (phase !== before.phase && isEnded(after)) {
    const byItsRun =
      run?.reported !== undefined || (last !== before.last && !["interrupted", "skipped"].includes(last!.status));
    changes.push({ type: "task.ended", status: phase as EndedPhase, reason, byItsRun });
  } else if (phase !== before.phase && phase !== "active") {
    changes.push(
      phase === "paused"
        ? { type: "task.paused" }
        : { type: isItem(after) ? "item.blocked" : "task.blocked", status: "blocked", reason },
    );
  } else if (phase !== before.phase && (before.phase === "paused" || !isItem(after))) {
    changes.push({ type: "task.resumed" });
  } else if (phase !== before.phase || (before.lease && !lease)) {
    changes.push({ type: "item.requeued", attempts, lastError });
  }
  if (waitsForItsThread(after) && !waitsForItsThread(earlier))
    changes.push({ type: "task.waiting", status: "active", reason });
  if (lease && lease.id !== before.lease?.id)
    changes.push({ type: "item.claimed", workerId: lease.workerId, attempt: attempts });
  if (run && run.kind !== "unstarted" && run.id !== before.run?.id)
    changes.push({ type: "run.started", runId: run.id });
  return changes;
}
