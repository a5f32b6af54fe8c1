// `--after-task`: what becomes of a task when the one that it follows has run or ended.
import { Refusal } from "../base/errors.ts";
import { isSameReason, type Reason } from "./reasons/reason.ts";
import type { ParentState } from "./reasons/task.ts";
import type { Outcome, Run } from "./run.ts";
import { amend, isEnded, isItem, type Task, withStatus } from "./task.ts";
import { hasWorktree, needsEdits } from "./workspace.ts";

/** A task that is paused or slow keeps this many replies, and then drops the oldest. */
const MOST_REPLIES = 100;
const PARENT_ENDINGS = ["done", "failed", "cancelled"] as const;

export function follows(child: Task, parent: Task): boolean {
  return child.spec.afterTask?.toLowerCase() === parent.id.toLowerCase();
}

/** `reply` comes from a run of the parent that has just succeeded and was not quiet. */
export function afterParentMoved(child: Task, parent: Task, reply: string | undefined, now: number): Task {
  if (isEnded(child)) return child;
  const replies = reply === undefined ? [] : [reply];
  return isItem(child) ? itemAfter(child, parent, replies, now) : followerAfter(child, parent, replies, now);
}

/** An item runs once, with its parent's latest reply. */
function itemAfter(item: Task, parent: Task, newReplies: string[], now: number): Task {
  if (item.status.dueAt !== null) return item;
  const missing = whyChangeIsMissing(parent);
  // A reply that describes discarded work would mislead.
  const earlier = missing === "discarded" ? undefined : item.status.unread?.replies;
  const replies = newReplies.length > 0 ? newReplies : earlier;
  const given = replies === item.status.unread?.replies ? item : amend(item, { unread: { replies } });
  const hasItsTurn = parent.status.phase === "done" || (replies !== undefined && !isItem(parent));
  if (hasItsTurn && !missing) return due(given, parent, now);
  return waiting(given, parent, (hasItsTurn && missing) || endingOf(parent));
}

/** Any other follower runs once for each reply. A reply that comes with a change shares that change's fate. */
function followerAfter(follower: Task, parent: Task, newReplies: string[], now: number): Task {
  const { replies = [], heldReplies = [] } = follower.status.unread ?? {};
  const held = [...heldReplies, ...newReplies].slice(-MOST_REPLIES);
  if (held.length === 0) {
    const ending = endingOf(parent);
    return ending || follower.status.reason ? waiting(follower, parent, ending) : follower;
  }
  const missing = whyChangeIsMissing(parent);
  if (missing === "unaccepted") return waiting(amend(follower, { unread: { heldReplies: held } }), parent, missing);
  const unheld = amend(follower, { unread: { heldReplies: undefined } });
  if (missing === "discarded" && newReplies.length === 0) return waiting(unheld, parent, missing);
  return due(amend(unheld, { unread: { replies: [...replies, ...held].slice(-MOST_REPLIES) } }), parent, now);
}

function due(child: Task, parent: Task, now: number): Task {
  const { phase, dueAt } = child.status;
  const informed = amend(child, { unread: { parentTip: parent.status.landedTip } });
  return withStatus(informed, { ...(phase === "active" && { reason: undefined }), dueAt: dueAt ?? now });
}

function waiting(child: Task, parent: Task, state: ParentState | undefined): Task {
  const { phase, dueAt, reason } = child.status;
  const why: Reason | undefined =
    state || isItem(child) ? { code: "waits-for-parent", parentId: parent.id, state } : undefined;
  const isNews = phase === "active" && dueAt === null && !isSameReason(reason, why);
  return isNews ? withStatus(child, { reason: why }) : child;
}

function endingOf({ status }: Task): ParentState | undefined {
  return PARENT_ENDINGS.find((ending) => ending === status.phase);
}

/** A follower builds on its parent's work, which must exist, and which it cannot see until that has been accepted. */
function whyChangeIsMissing(parent: Task): ParentState | undefined {
  const { change, phase, reason, unread, landedTip } = parent.status;
  if (change?.pending?.files) return "unaccepted";
  if (unread?.discarded !== undefined) return "discarded";
  const madeNone =
    reason?.code === "no-changes" ||
    (reason?.code === "run-succeeded" && parent.spec.isHandedOver === true && hasWorktree(parent));
  return phase === "done" && madeNone && needsEdits(parent) && landedTip === undefined ? "unchanged" : undefined;
}

/** The follower waits for something that only a person can settle, and `resume` makes it go on all the same. */
export function canGoOnAnyway({ status: { reason } }: Task): boolean {
  return (
    reason?.code === "lacks-parent-change" || (reason?.code === "waits-for-parent" && reason.state === "unchanged")
  );
}

/** The parent's replies that are left after a run. A reply stays until Codex has worked on it without blocking. */
export function repliesAfter({ status: { unread } }: Task, run: Run, outcome: Outcome): string[] | undefined {
  const { cause, exitCode, calledTool } = outcome;
  const isPassedOver = cause === "gate-closed" || cause === "skipped";
  const wasWorkedOn = cause !== "blocked" && (run.kind === "delivery" || exitCode === 0 || calledTool === true);
  const left = unread?.replies?.slice(Number(run.hasParentReply === true && (isPassedOver || wasWorkedOn)));
  return left?.length ? left : undefined;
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
