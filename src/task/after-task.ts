// `--after-task`: what becomes of a task when the one that it follows has run or ended.
import { Refusal } from "../base/errors.ts";
import { isSameReason, type Reason } from "./reasons/reason.ts";
import type { ParentState } from "./reasons/task.ts";
import { amend, isEnded, isItem, type Task, withStatus } from "./task.ts";
import { needsEdits } from "./workspace.ts";

/** A task that is paused or slow keeps this many replies, and then drops the oldest. */
const MOST_REPLIES = 100;
const PARENT_ENDINGS = ["done", "failed", "cancelled"] as const;

/** The child is an item that has its parent's reply, and waits only for the change to be accepted. */
export function holdsReplyOf(child: Task, parent: Task): boolean {
  return (
    isItem(child) && child.status.dueAt === null && child.status.unread?.replies !== undefined && follows(child, parent)
  );
}

export function follows(child: Task, parent: Task): boolean {
  return child.spec.afterTask?.toLowerCase() === parent.id.toLowerCase();
}

/** `reply` comes from a run of the parent that has just succeeded and was not quiet. */
export function afterParentMoved(child: Task, parent: Task, reply: string | undefined, now: number): Task {
  const { phase, dueAt, unread, reason } = child.status;
  if (isEnded(child) || (isItem(child) && dueAt !== null)) return child;
  const replies = [...(unread?.replies ?? []), reply ?? ""].slice(isItem(child) ? -1 : -MOST_REPLIES);
  const given = reply === undefined ? child : amend(child, { unread: { replies } });
  const hasItsTurn = isItem(child)
    ? given.status.unread?.replies !== undefined || parent.status.phase === "done"
    : reply !== undefined;
  const missing = isItem(child) && hasItsTurn ? whyChangeIsMissing(parent) : undefined;
  if (hasItsTurn && !missing)
    return withStatus(given, { ...(phase === "active" && { reason: undefined }), dueAt: dueAt ?? now });
  const state = missing ?? PARENT_ENDINGS.find((ending) => ending === parent.status.phase);
  const waiting: Reason | undefined =
    state || isItem(child) ? { code: "waits-for-parent", parentId: parent.id, state } : undefined;
  const isNews = phase === "active" && dueAt === null && !isSameReason(reason, waiting);
  return isNews ? withStatus(given, { reason: waiting }) : given;
}

/** An item builds on its parent's work, which must exist, and which it cannot see until that has been accepted. */
function whyChangeIsMissing(parent: Task): ParentState | undefined {
  const { change, phase, reason, unread } = parent.status;
  if (change?.pending?.files) return "unaccepted";
  if (phase !== "done") return undefined;
  if (unread?.discarded !== undefined) return "discarded";
  return reason?.code === "no-changes" && needsEdits(parent) ? "unchanged" : undefined;
}

/** Whether an item is due, or waits for something that can still come about with no parent being revived. */
export function canStillRun(item: Task, live: ReadonlyMap<string, Task>): boolean {
  const parent = live.get(item.spec.afterTask ?? "");
  if (item.status.dueAt !== null) return true;
  if (!parent || isEnded(parent))
    return parent?.status.phase === "done" && Boolean(parent.status.change?.pending?.files);
  return !isItem(parent) || canStillRun(parent, live);
}

export function requireNoCycle(task: Task, find: (id: string) => Task): void {
  const chain = [task.id];
  for (let id = task.spec.afterTask; id !== undefined; id = find(id).spec.afterTask) {
    const isRepeated = chain.some((earlier) => earlier.toLowerCase() === id!.toLowerCase());
    chain.push(id);
    if (isRepeated)
      throw new Refusal(
        `--after-task would make a cycle: ${chain.join(" after ")}. Give one of them a schedule instead.`,
        "after-task",
      );
  }
}
