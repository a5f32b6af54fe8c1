// `retry`: one word for "again", whatever the kind of task and however it stopped.
import { Refusal } from "../base/errors.ts";
import { requeue } from "./lease.ts";
import { requestRun, resume } from "./manage.ts";
import { isEnded, isItem, isSeries, type Task } from "./task.ts";

export function retry(task: Task, now: number): Task {
  const { id, spec, status } = task;
  const { phase, run, lease, last } = status;
  if (phase !== "cancelled" && (run ?? lease))
    throw new Refusal(`${id} is running. Follow it with: codex-loop logs ${id} --follow`);
  const isStoppedByUser = phase === "cancelled" || phase === "paused";
  if (isItem(task)) return isStoppedByUser || phase === "active" ? resume(task, now) : requeue(task, now);
  // A task that has never run has nothing to repeat, so it goes back to waiting for its time or its condition.
  if (!last && isStoppedByUser) return resume(task, now);
  if (!last && phase === "active") {
    const way = spec.wake ? "To send its message now" : "To run it now";
    throw new Refusal(`${id} has not run yet, so there is nothing to retry. ${way}: codex-loop run-now ${id}`);
  }
  const isReopened = phase === "cancelled" || (isEnded(task) && isSeries(task));
  return requestRun(isReopened ? resume(task, now) : task, now);
}
