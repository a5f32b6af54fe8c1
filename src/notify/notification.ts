// A notification in full, as it is put together for sending.
import { redact } from "../base/redact.ts";
import { counted, shellWord } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { toIso } from "../schedule/instant.ts";
import { readEdge } from "../system/files.ts";
import type { PendingNotification } from "../task/notification.ts";
import { type RunRecord, withAbsolutePaths } from "../task/run.ts";
import { kindOf, type Task } from "../task/task.ts";

/** This is more than any channel's limit in any alphabet, so a reply that is cut always gets its mark. */
const REPLY_BYTES = 40_000;

export interface Notification {
  /** The id is the same on every channel, and each time that the notification is sent. */
  id: string;
  event: PendingNotification["event"];
  result: PendingNotification["result"] | null;
  at: string;
  taskId: string;
  kind: string;
  cwd: string;
  title: string;
  /** The cause or Codex's reply. It is the only part that Codex can write. */
  body: string;
  /** What to type next. */
  commands: string[];
  /** The record's paths are absolute. */
  run: RunRecord | null;
}

interface Details {
  task: Task;
  record: RunRecord | undefined;
  /** How many notifications before this one were given up on. */
  dropped: number | undefined;
  /** The task's own secrets. Those of the config are masked as well. */
  secrets: readonly string[];
  config: Config;
  root: string;
}

export function notificationFor(pending: PendingNotification, details: Details): Notification {
  const { event, result = null, number, at, taskId, title, next } = pending;
  const { task, record, dropped, secrets, config, root } = details;
  const run = record ? withAbsolutePaths(root, record) : null;
  const hasReply = run?.status === "succeeded" && run.outcome !== "quiet";
  const parts = [
    dropped && `(${counted(dropped, "earlier notification")} could not be sent. The results are in the inbox.)`,
    pending.body ?? run?.reason,
    run?.note,
    hasReply && run.lastMessagePath && readEdge(run.lastMessagePath, "start", REPLY_BYTES),
  ];
  const body = redact(parts.filter(Boolean).join("\n\n").trimEnd(), [...config.secrets(), ...secrets]);
  const scope = config.isFoundUnaided(root) ? "" : ` --state-root ${shellWord(root)}`;
  const commands = next.map((words) => `codex-loop ${words}${scope}`);
  const about = { at: toIso(at), taskId, kind: kindOf(task), cwd: task.spec.cwd };
  return { id: `${at}-${number}`, event, result, ...about, title, body, commands, run };
}

/** The title, the body and the commands in `limit` UTF-16 units. Only the body is ever cut. */
export function textOf({ title, body, commands }: Notification, limit: number): string {
  const ending = commands.join("\n");
  const room = limit - `${title}\n\n\n\n${ending}`.length;
  return [title, fitted(body, room), ending].filter(Boolean).join("\n\n");
}

/** The cut falls between two characters as a reader sees them, so that no flag or joined emoji is split. */
export function fitted(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, new Intl.Segmenter().segment(text).containing(limit - 1)?.index ?? 0)}…`;
}
