// `--after-task`: what becomes of a task when the one that it follows has run or ended.
import { Refusal } from "../base/errors.ts";
import { isEnded, isItem, type Task, withStatus } from "./task.ts";

/** A task that is paused or slow keeps this many replies, and then drops the oldest. */
const MOST_INPUTS = 100;

/** An item that has its parent's reply, and waits only for the change to be accepted. */
export function holdsReplyOf(child: Task, parent: Task): boolean {
  return isItem(child) && child.status.dueAt === null && child.status.inputs !== undefined && follows(child, parent);
}

export function follows(child: Task, parent: Task): boolean {
  return child.spec.afterTask?.toLowerCase() === parent.id.toLowerCase();
}

/** `reply` is that of a run that has just succeeded and was not quiet. */
export function afterParentMoved(child: Task, parent: Task, reply: string | undefined, now: number): Task {
  const { phase, dueAt, inputs = [], reason } = child.status;
  if (isEnded(child) || (isItem(child) && dueAt !== null)) return child;
  const given =
    reply === undefined
      ? child
      : withStatus(child, { inputs: [...inputs, reply].slice(isItem(child) ? -1 : -MOST_INPUTS) });
  const hasItsTurn = isItem(child)
    ? given.status.inputs !== undefined || parent.status.phase === "done"
    : reply !== undefined;
  const notYet = isItem(child) && hasItsTurn ? whyChangeIsMissing(parent) : undefined;
  if (hasItsTurn && !notYet)
    return withStatus(given, { ...(phase === "active" && { reason: undefined }), dueAt: dueAt ?? now });
  const ending = { done: "has ended", failed: "has failed for good", cancelled: "was cancelled" }[
    parent.status.phase as string
  ];
  const why = notYet ?? (ending && `which ${ending}`);
  const waiting = why ? `it waits for ${parent.id}, ${why}` : isItem(child) ? `it waits for ${parent.id}` : undefined;
  return phase === "active" && dueAt === null && reason !== waiting ? withStatus(given, { reason: waiting }) : given;
}

/** An item builds on its parent's work, which it cannot see until that has been accepted. */
function whyChangeIsMissing({ status: { pending, phase, discarded } }: Task): string | undefined {
  if (pending?.files) return "whose change has not been accepted yet";
  return phase === "done" && discarded !== undefined ? "whose change was discarded" : undefined;
}

/** Whether an item is due, or waits for something that can still come about with no parent being revived. */
export function canStillRun(item: Task, live: ReadonlyMap<string, Task>): boolean {
  const parent = live.get(item.spec.afterTask ?? "");
  if (item.status.dueAt !== null) return true;
  if (!parent || isEnded(parent)) return parent?.status.phase === "done" && Boolean(parent.status.pending?.files);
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
      );
  }
}
