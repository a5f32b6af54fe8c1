// `--after-task`: what becomes of a task when the one that it follows has run or ended.
import { Refusal } from "../base/errors.ts";
import { isEnded, isItem, type Task, withStatus } from "./task.ts";

/** A task that is paused or slow keeps this many replies, and then drops the oldest. */
const MOST_INPUTS = 100;

export function follows(child: Task, parent: Task): boolean {
  return child.spec.afterTask?.toLowerCase() === parent.id.toLowerCase();
}

/** `reply` is that of a run that has just succeeded and was not quiet. */
export function afterParentMoved(child: Task, parent: Task, reply: string | undefined, now: number): Task {
  const { phase, dueAt, inputs = [], reason } = child.status;
  if (isEnded(child) || (isItem(child) && dueAt !== null)) return child;
  const cleared = phase === "active" ? { reason: undefined } : {};
  if (reply !== undefined)
    return withStatus(child, { ...cleared, inputs: [...inputs, reply].slice(-MOST_INPUTS), dueAt: dueAt ?? now });
  if (isItem(child) && parent.status.phase === "done") return withStatus(child, { ...cleared, dueAt: now });
  const ending = { done: "has ended", failed: "has failed for good", cancelled: "was cancelled" }[
    parent.status.phase as string
  ];
  const waiting = ending
    ? `it waits for ${parent.id}, which ${ending}`
    : isItem(child)
      ? `it waits for ${parent.id}`
      : undefined;
  return phase === "active" && dueAt === null && reason !== waiting ? withStatus(child, { reason: waiting }) : child;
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
