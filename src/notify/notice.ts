// A notification in full, as it is put together for sending.
import { redact } from "../base/redact.ts";
import { counted, shellWord } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { toIso } from "../schedule/instant.ts";
import { readEdge } from "../system/files.ts";
import type { Gist, Owed } from "../task/owed.ts";
import { type RunRecord, withAbsolutePaths } from "../task/run.ts";
import { kindOf, type Task } from "../task/task.ts";

/** More than any channel's limit in any script, so that a cut is always the marked one. */
const REPLY_BYTES = 40_000;

export interface Notice {
  event: Gist["event"];
  result: Gist["result"] | null;
  at: string;
  taskId: string;
  kind: string;
  cwd: string;
  title: string;
  /** The cause or Codex's reply. It is the only part that a job can write. */
  body: string;
  /** What to type next. */
  commands: string[];
  /** Its paths are absolute. */
  run: RunRecord | null;
}

export interface Details {
  task: Task;
  record: RunRecord | undefined;
  /** How many notifications before this one were given up on. */
  dropped: number | undefined;
  /** The task's own, beside those of the config. */
  secrets: readonly string[];
  config: Config;
  root: string;
}

export function noticeFor(owed: Owed, { task, record, dropped, secrets, config, root }: Details): Notice {
  const { event, result = null, at, taskId, title, next } = owed;
  const run = record ? withAbsolutePaths(root, record) : null;
  const hasReply = run?.status === "succeeded" && run.outcome !== "quiet";
  const parts = [
    dropped && `(${counted(dropped, "earlier notification")} could not be sent. The results are in the inbox.)`,
    owed.body ?? run?.reason,
    run?.note,
    hasReply && run.lastMessagePath && readEdge(run.lastMessagePath, "start", REPLY_BYTES),
  ];
  const body = redact(parts.filter(Boolean).join("\n\n").trimEnd(), [...config.secrets(), ...secrets]);
  const scope = config.isFoundUnaided(root) ? "" : ` --state-root ${shellWord(root)}`;
  const commands = next.map((words) => `codex-loop ${words}${scope}`);
  return { event, result, at: toIso(at), taskId, kind: kindOf(task), cwd: task.spec.cwd, title, body, commands, run };
}

/** The title, the body and the commands in `limit` UTF-16 units. Only the body is ever cut. */
export function textOf({ title, body, commands }: Notice, limit: number): string {
  const ending = commands.join("\n");
  const room = limit - `${title}\n\n\n\n${ending}`.length;
  return [title, fitted(body, room), ending].filter(Boolean).join("\n\n");
}

/** Cut between two characters as a reader sees them, so that no flag or joined emoji is split. */
export function fitted(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, new Intl.Segmenter().segment(text).containing(limit - 1)?.index ?? 0)}…`;
}
