// Which events are worth a notification, and what each one says.
import { oneLine } from "../base/text.ts";
import { formatDuration } from "../schedule/duration.ts";
import { describeChange } from "../task/change.ts";
import { failureSignature, type LoopEvent, type RunFinished } from "../task/event.ts";
import { withProgress } from "../task/inbox-rows.ts";
import type { PendingNotification } from "../task/notification.ts";
import { describeOpenItems } from "../task/progress.ts";
import { isFailure } from "../task/run.ts";
import { hasAsked, hasStoppedShort, type Task } from "../task/task.ts";
import { repeats } from "../task/trigger.ts";

const REASON_LIMIT = 1000;
/** This takes the place of a failure's signature, so that a thread which stays closed gives one alert. */
const THREAD_CLOSED = "(thread closed)";

export type Message = Pick<PendingNotification, "event" | "result" | "title" | "body" | "next" | "runId">;

interface Background {
  task: Task;
  /** The failure of this task that the user already knows of. */
  alerted: string | undefined;
  /** The task's run that ended in the same commit as the event. */
  run: RunFinished | undefined;
}

/** The failure that the user knows of once they have heard of the event. */
export function alertAfter(event: LoopEvent, alerted: string | undefined): string | undefined {
  if (event.type === "task.waiting") return THREAD_CLOSED;
  if (event.type === "run.started" || event.type === "hold.started") return alerted;
  if (event.type !== "run.finished") return undefined;
  if (isSilent(event)) return alerted;
  const { status, reason } = event.record;
  return isFailure(status) ? failureSignature(reason) : status === "succeeded" ? undefined : alerted;
}

/** A silent run is followed by another try, or by an event that says how its task ended. */
function isSilent({ retried, cause, record }: RunFinished): boolean {
  return retried || cause === "still-red" || record.status === "blocked" || record.kept !== undefined;
}

export function messageOf(event: LoopEvent, background: Background): Message | undefined {
  const { task, alerted, run } = background;
  const { id } = task;
  switch (event.type) {
    case "run.started":
      if (task.spec.repeat && task.status.totals?.runs) return undefined;
      return { event: "start", title: `${id} started`, next: [`logs ${id} --follow`], runId: event.runId };
    case "run.finished":
      return event.blocksTask
        ? messageOfRun(event, background)
        : withSentFinding(messageOfRun(event, background), event);
    case "gate.closed":
      if (alerted === undefined) return undefined;
      return { event: "recovery", title: `${id} recovered: its gate works again`, next: [`show ${id}`] };
    case "hold.started": {
      const { cause, reason } = event.hold;
      const body = cause === "login" ? reason : `${reason.replace(/\.$/, "")}. They resume by themselves.`;
      return { event: "held", title: "Codex runs are on hold", body, next: ["status"] };
    }
    case "task.waiting": {
      if (alerted === THREAD_CLOSED) return undefined;
      const title = `${id} waits for its thread, which is closed`;
      return { event: "failure", result: "blocked", title, body: brief(event.reason), next: [`show ${id}`] };
    }
    case "task.blocked":
    case "item.blocked": {
      const next = [run && hasAsked(task) ? `reply ${id} '…'` : `resume ${id}`];
      const body = brief([withProgress(task, event.reason), ...describeOpenItems(task)].join("; "));
      const title = `${id} is blocked`;
      const blocked: Message = { event: "failure", result: "blocked", title, body, next, runId: run?.record.id };
      return run?.blocksTask ? withSentFinding(blocked, run) : blocked;
    }
    case "task.ended": {
      // A task that runs once has just told all there is with its run.
      const isTold = !repeats(task.spec.trigger) && event.byItsRun && !(run && isSilent(run));
      if (isTold || event.status === "uncertain" || event.status === "cancelled") return undefined;
      const work = task.spec.repeat && (task.status.change?.pending ? "ready" : "finding");
      const result = event.status === "failed" ? "failed" : work || (hasStoppedShort(task) ? "finding" : undefined);
      const next = [
        `${task.status.change?.pending && result !== "failed" ? "diff" : task.status.last ? "logs" : "show"} ${id}`,
      ];
      const body = brief([withProgress(task, event.reason), ...describeOpenItems(task)].join("; "));
      return { event: "ended", result, title: `${id} ended as ${event.status}`, body, next };
    }
    default:
      return undefined;
  }
}

/** A plan goes on with its next item, so no event of the task says that Codex has asked something. */
function questionOnItem(id: string, { record }: RunFinished): Message {
  const title = `${id} has a question, and goes on with its next item`;
  const next = [`reply ${id} '…'`];
  return { event: "failure", result: "blocked", title, body: brief(record.reason ?? ""), next, runId: record.id };
}

/** A finding joins the notification of its run, or of the task that the run blocks. With neither, it gets its own. */
function withSentFinding(own: Message | undefined, { taskId, record, sentFinding }: RunFinished): Message | undefined {
  if (sentFinding === undefined) return own;
  if (own?.event === "failure") return { ...own, body: [own.body ?? record.reason, sentFinding].join("\n\n") };
  // The notification of a run that succeeded gets the whole reply, which starts with the finding.
  const body = record.status === "succeeded" ? undefined : sentFinding;
  const title = `${taskId} sent a finding`;
  return own ?? { event: "success", result: "finding", title, body, next: ["inbox"], runId: record.id };
}

function messageOfRun(finished: RunFinished, { task: { id, spec, status }, alerted }: Background): Message | undefined {
  if (finished.cause === "blocked" && finished.record.kept === false) return questionOnItem(id, finished);
  if (isSilent(finished)) return undefined;
  const { id: runId, status: ending, outcome, change, check, startedAt, finishedAt } = finished.record;
  const after = `after ${formatDuration(Date.parse(finishedAt) - Date.parse(startedAt), 2)}`;
  const toEdits = finished.record.edits ? [`diff ${id}`] : [];
  const logs = { next: [`logs ${id}`, ...toEdits], runId };
  if (ending !== "succeeded") {
    const isNew = alertAfter(finished, alerted) !== alerted || finished.cause === "uncertain";
    return isNew ? { event: "failure", result: "failed", title: `${id} ${ending} ${after}`, ...logs } : undefined;
  }
  const event = alerted === undefined || alerted === THREAD_CLOSED ? "success" : "recovery";
  const title = `${id} ${event === "success" ? ending : "recovered"} ${after}`;
  if (outcome === "quiet" && event === "success") return undefined;
  if (outcome === "quiet" || spec.to !== undefined) return { event, title, ...logs };
  if (outcome === "changed" && change?.commit) {
    const body = describeChange(change, check, status.change?.pending?.notes);
    const next = [`diff ${id}`, `accept ${id}`];
    return { event, result: "ready", title: `${id} is ready for review ${after}`, body, next, runId };
  }
  const body = change ? describeChange(change, check) : undefined;
  return { event, result: "finding", title: `${title}, with a finding`, body, next: ["inbox", ...toEdits], runId };
}

function brief(reason: string): string {
  return oneLine(reason, REASON_LIMIT);
}
