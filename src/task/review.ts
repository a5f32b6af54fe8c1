// What becomes of a task once a person has judged its change.
import { remember } from "./memory.ts";
import { withItemsLanded, withoutProgress } from "./plan.ts";
import { amend, halt, isSeries, type Task, withStatus } from "./task.ts";

/** A task that runs once has done its work when its work is taken, whatever its check had said. */
export function afterAccept(task: Task): Task {
  const landed = withItemsLanded(task, () => true);
  const { phase, reason } = task.status;
  const waitedForThat = phase === "blocked" && reason?.code === "green-unearned";
  return waitedForThat || (phase === "failed" && !isSeries(task)) ? halt(landed, "done", { code: "accepted" }) : landed;
}

/** Neither its thread, a try that was cut off nor the items that depend on it may go on as if its work were there. */
export function afterDiscard(task: Task, reason: string, now: number): Task {
  const { phase } = task.status;
  // A task that runs once has no question left when the work that it asked about is gone.
  const ending = phase === "done" ? phase : phase === "blocked" && !isSeries(task) ? "cancelled" : undefined;
  const ended = ending ? halt(task, ending, { code: "discarded" }) : task;
  const told = amend(withStatus(withoutProgress(ended), { landedTip: undefined }), {
    unread: { discarded: reason, ...(task.status.next?.repair && { feedback: undefined }) },
    next: { cutOff: undefined, repair: undefined },
  });
  return remember(told, { at: now, kind: "discarded", text: reason });
}
