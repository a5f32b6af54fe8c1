// The transitions that a person asks for.
import { Refusal } from "../base/errors.ts";
import { nextSlot } from "../schedule/schedule.ts";
import { spentBudget } from "./budget.ts";
import { halt, isClosed, isEnded, isItem, isSchedule, isSeries, repeats, type Task, withStatus } from "./task.ts";

/** A run in flight stays on the task until it has been stopped and settled. */
export function cancel(task: Task): Task {
  return isClosed(task) || task.status.phase === "cancelled" ? task : halt(task, "cancelled", "cancelled by the user");
}

/** It also withdraws a `run-now`, even one in flight that turns out to need another try. */
export function pause(task: Task): Task {
  const { phase, run, requestedAt } = requireNotCancelled(task).status;
  if (phase !== "active" && phase !== "paused")
    throw new Refusal(`${task.id} is ${phase}, so there is nothing to pause.`);
  if (phase === "paused" && requestedAt === undefined && !run?.requested) return task;
  const withdrawn = run?.requested ? { ...run, requested: undefined } : run;
  return withStatus(task, { phase: "paused", reason: undefined, requestedAt: undefined, run: withdrawn });
}

/** Continues a paused task, or a repeating one or an item that has stopped. Slots that passed are not made up. */
export function resume(task: Task, now: number): Task {
  const { phase, dueAt, run } = requireNotCancelled(task).status;
  const { trigger } = task.spec;
  if (phase === "active") return task;
  const upcoming = (isSchedule(trigger) && repeats(trigger) ? nextSlot(trigger, now) : null) ?? now;
  if (phase === "paused")
    return withStatus(task, { phase: "active", dueAt: !run && dueAt !== null && dueAt < now ? upcoming : dueAt });
  if (isSeries(task) || isItem(task)) return reopen(task, upcoming, now);
  throw new Refusal(`${task.id} is ${phase}. To run it once more: codex-loop run-now ${task.id}`);
}

/** `run-now`: one run beside the schedule. A one-shot or wake that has ended is armed again. */
export function requestRun(task: Task, now: number): Task {
  const { phase, reason, requestedAt = now, runCount = 1 } = requireNotCancelled(task).status;
  if (isItem(task))
    throw new Refusal(
      `${task.id} is a queue item, which a worker runs. Move it up with: codex-loop edit ${task.id} --priority N`,
    );
  if (!isEnded(task)) return withStatus(task, { requestedAt, requestHeld: undefined, retry: undefined });
  if (isSeries(task)) {
    const first = spentBudget(withStatus(task, { failuresInARow: 0 }), now) ? `raise the limit with edit, then ` : "";
    throw new Refusal(`${task.id} is ${phase} (${reason}). To continue it, ${first}run: codex-loop resume ${task.id}`);
  }
  // The fire that was in doubt has been counted, and this one stands in for it.
  const counted = phase === "uncertain" ? withStatus(task, { runCount: runCount - 1 }) : task;
  return withStatus(reopen(counted, now, now), { requestedAt: now, requestHeld: undefined });
}

/** Makes a task that has stopped active again, with its failures forgiven and all of its attempts. */
export function reopen(task: Task, dueAt: number | null, now: number): Task {
  const reopened = withStatus(task, {
    phase: "active",
    reason: undefined,
    dueAt,
    failuresInARow: undefined,
    attempts: undefined,
  });
  const spent = spentBudget(reopened, now);
  if (!spent) return reopened;
  throw new Refusal(`${task.id} has ${spent.reason}. Raise that limit first with: codex-loop edit ${task.id} …`);
}

function requireNotCancelled(task: Task): Task {
  if (task.status.phase === "cancelled") throw new Refusal(`${task.id} was cancelled, which is final. Add a new task.`);
  return task;
}
