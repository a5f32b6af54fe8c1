// "Fix it", said to a task that only watches. Such a task cannot edit, so the fix has to be a task of its own.
import { asData } from "./prompt.ts";
import type { Task } from "./task.ts";
import { workspaceOf } from "./workspace.ts";

const COURTESY = "yes|yep|ok|okay|sure|thanks|please|now|then|just|go ahead|and|(?:can|could|would) you";
/** The pattern takes only an order to edit. "Go ahead" or "do it" may be leave to do something that needs no edit. */
const ORDER = "(?:fix|repair|patch|implement)(?![\\w'’:-])|(?:apply|make) (?:the|that|this|your) (?:fix|change|patch)";
const ASKS_FOR_FIX = new RegExp(`^\\s*(?:(?:${COURTESY})[\\s,.!]+)*(?:${ORDER})`, "i");

export function onlyWatches(task: Task): boolean {
  const { place, writes } = workspaceOf(task);
  return place !== "thread" && !writes;
}

export function asksForFix(reply: string): boolean {
  return ASKS_FOR_FIX.test(reply);
}

/** The prompt of the new task. A finding can quote any log or issue, so it is fenced as data. */
export function promptToFix({ id, spec }: Task, wish: string, finding: string): string {
  return [
    wish,
    `The task ${id} only watches. It was asked: ${spec.prompt}`,
    asData("This is what it found.", finding),
  ].join("\n\n");
}
