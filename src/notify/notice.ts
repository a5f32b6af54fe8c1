import { redact } from "../base/redact.ts";
import { oneLine, truncate } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { formatDuration } from "../schedule/duration.ts";
import { toIso } from "../schedule/instant.ts";
import { readEdge } from "../system/files.ts";
import { failureSignature, type LoopEvent } from "../task/event.ts";
import { isFailure, type RunRecord, withAbsolutePaths } from "../task/run.ts";
import { type NotifyOn, repeats, type Task } from "../task/task.ts";

const TEXT_LIMIT = 10_000;
/** More than the limit in any script, so that a cut is always the marked one. */
const REPLY_BYTES = 4 * TEXT_LIMIT;

/** What `notifications.command` gets as JSON. Telegram gets `text`. */
export interface Notice {
  event: "start" | "success" | "failure" | "recovery" | "ended" | "held";
  at: string;
  taskId: string;
  kind: string;
  cwd: string;
  title: string;
  /** The title, then the cause or Codex's reply. */
  text: string;
  /** Its paths are absolute. */
  run: RunRecord | null;
}

interface Gist {
  event: Notice["event"];
  /** The switch that turns it on. */
  needs: keyof NotifyOn;
  title: string;
  body?: string | null;
}

export interface Audience {
  task: Task;
  /** The failure of this task that the user already knows of. */
  alerted: string | undefined;
  config: Config;
  root: string;
}

/** The notice for an event, or undefined when the user does not want to hear of it. */
export function noticeFor(event: LoopEvent, { task, alerted, config, root }: Audience): Notice | undefined {
  const gist = gistOf(event, task, alerted, alertAfter(event, alerted));
  const wants = (name: keyof NotifyOn) => task.spec.notifyOn?.[name] ?? config.get(`notifications.send_on_${name}`);
  // A task that has stopped for good is news to anyone who hears of its runs at all.
  const concernsAll = gist?.event === "recovery" || gist?.event === "ended";
  if (!gist || !(wants(gist.needs) || (concernsAll && wants("success")))) return undefined;
  const run = event.type === "run.finished" ? withAbsolutePaths(root, event.record) : null;
  const reply =
    run?.status === "succeeded" && run.lastMessagePath && readEdge(run.lastMessagePath, "start", REPLY_BYTES);
  const whole = [gist.title, gist.body, run?.note, reply].filter(Boolean).join("\n\n").trimEnd();
  const text = truncate(redact(whole, config.secrets()), TEXT_LIMIT);
  const about = { event: gist.event, at: toIso(event.at), taskId: task.id, kind: event.kind, cwd: task.spec.cwd };
  return { ...about, title: gist.title, text, run };
}

export function alertAfter(event: LoopEvent, alerted: string | undefined): string | undefined {
  if (event.type === "gate.closed" || event.type === "task.ended") return undefined;
  if (event.type !== "run.finished" || event.retried) return alerted;
  const { status, reason } = event.record;
  return isFailure(status) ? failureSignature(reason) : status === "succeeded" ? undefined : alerted;
}

function gistOf(event: LoopEvent, { id, spec }: Task, alerted?: string, alert?: string): Gist | undefined {
  if (event.type === "run.started") return { event: "start", needs: "start", title: `${id} started` };
  if (event.type === "gate.closed" && alerted !== undefined)
    return { event: "recovery", needs: "failure", title: `${id} recovered: its gate works again` };
  if (event.type === "hold.started") {
    const body = `${event.hold.reason}. They resume by themselves.`;
    return { event: "held", needs: "failure", title: "Codex runs are on hold", body };
  }
  if (event.type === "run.finished") {
    const { status, reason: body, startedAt, finishedAt } = event.record;
    const title = (word: string) =>
      `${id} ${word} after ${formatDuration(Date.parse(finishedAt) - Date.parse(startedAt), 2)}`;
    if (status !== "succeeded")
      return alert !== alerted || event.cause === "uncertain"
        ? { event: "failure", needs: "failure", title: title(status), body }
        : undefined;
    if (alerted !== undefined) return { event: "recovery", needs: "failure", title: title("recovered"), body };
    return event.record.outcome === "quiet"
      ? undefined
      : { event: "success", needs: "success", title: title(status), body };
  }
  // A task that fires once has just told all there is with its run.
  if (event.type !== "task.ended" || event.status === "uncertain" || (!repeats(spec.trigger) && event.byItsRun))
    return undefined;
  return {
    event: "ended",
    needs: "failure",
    title: `${id} ended as ${event.status}`,
    body: oneLine(event.reason, 600),
  };
}
