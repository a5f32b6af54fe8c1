// What makes two findings the same, so that the second in a row needs no notification.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { UNREADABLE } from "../system/files.ts";
import type { LoopEvent } from "../task/event.ts";
import type { Task } from "../task/task.ts";
import { repeats } from "../task/trigger.ts";
import type { Message } from "./messages.ts";

/** A run that has changed files is news whatever it says, so it has no signature. */
export function findingSignature(event: LoopEvent, message: Message | undefined, task: Task, root: string) {
  if (event.type !== "run.finished" || message?.result !== "finding" || !repeats(task.spec.trigger)) return undefined;
  const { outcome, lastMessagePath, note = "" } = event.record;
  if (outcome !== "reported" || !lastMessagePath) return undefined;
  const reply = tolerating(UNREADABLE, () => readFileSync(join(root, lastMessagePath), "utf8"));
  if (!reply) return undefined;
  // A gate that closed in between has seen the matter pass, so the same words then tell of a new one.
  return `${shortHash(`${reply} ${note}`.replace(/\s+/g, " ").trim())}-${task.status.totals?.gateSkips ?? 0}`;
}
