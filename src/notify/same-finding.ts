// What makes two findings the same, so that the second in a row needs no notification.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { UNREADABLE } from "../system/files.ts";
import type { LoopEvent, RunFinished } from "../task/event.ts";
import type { Task } from "../task/task.ts";
import { repeats } from "../task/trigger.ts";
import type { Message } from "./messages.ts";

export function findingSignature(event: LoopEvent, message: Message | undefined, task: Task, root: string) {
  if (event.type !== "run.finished" || message?.result !== "finding") return undefined;
  const text = event.record.status === "succeeded" ? repeatableReply(event, task, root) : event.sentFinding;
  if (!text) return undefined;
  // A gate that closed in between has seen the matter pass, so the same words then tell of a new one.
  return `${shortHash(text.replace(/\s+/g, " ").trim())}-${task.status.totals?.gateSkips ?? 0}`;
}

/** A run that has changed files is news whatever it says, and so is the one result of a task that runs once. */
function repeatableReply({ record }: RunFinished, { spec }: Task, root: string): string | undefined {
  const { outcome, lastMessagePath, note = "" } = record;
  if (outcome !== "reported" || !lastMessagePath || !repeats(spec.trigger)) return undefined;
  const reply = tolerating(UNREADABLE, () => readFileSync(join(root, lastMessagePath), "utf8"));
  return reply && `${reply} ${note}`;
}
