// The transitions that a person asks for.
import { Refusal } from "../base/errors.ts";
import { nextSlot } from "../schedule/schedule.ts";
import { spentBudget } from "./budget.ts";
import { remember } from "./memory.ts";
import {
  type Answer,
  type EndedPhase,
  halt,
  isClosed,
  isEnded,
  isItem,
  isSchedule,
  isSeries,
  repeats,
  type Task,
  withStatus,
} from "./task.ts";

/** `--all` leaves wakes and queue items, which may belong to others. */
export function isCoveredByAll(task: Task): boolean {
  return !task.spec.wake && !isItem(task);
}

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
  return withStatus(task, {
    phase: "paused",
    reason: undefined,
    requestedAt: undefined,
    waiting: undefined,
    run: withdrawn,
  });
}

/** Continues a task that is paused, blocked or cancelled, or a repeating one or an item that has ended. */
export function resume(task: Task, now: number): Task {
  const { phase, dueAt, run, answer: owed, requestedAt } = task.status;
  const { trigger } = task.spec;
  if (phase === "active") return task;
  if (phase === "cancelled" && run) throw new Refusal(`${task.id} is still being stopped. Try again in a moment.`);
  // Slots that passed in the meantime are not made up.
  const upcoming = (isSchedule(trigger) && repeats(trigger) ? nextSlot(trigger, now) : null) ?? now;
  const kept = !run && dueAt !== null && dueAt < now ? upcoming : dueAt;
  if (phase === "paused")
    return withStatus(task, { phase: "active", dueAt: kept, requestedAt: owed ? now : requestedAt });
  if (phase === "cancelled" || phase === "blocked") return reopen(task, phase === "blocked" ? now : kept, now);
  if (isSeries(task) || isItem(task)) return reopen(task, trigger.kind === "after" ? null : upcoming, now);
  throw new Refusal(`${task.id} is ${phase}. To run it once more: codex-loop run-now ${task.id}`);
}

/** `reply`: one run that goes on in the thread of the last, whatever has become of the task since. */
export function answer(task: Task, given: Answer, now: number): Task {
  const { phase, reason = "", run, lease, last, dueAt, answer: unread } = requireNotCancelled(task).status;
  if (task.spec.to !== undefined)
    throw new Refusal(`${task.id} runs in a live thread. Answer it there: codex resume ${task.spec.to}`);
  if (run ?? lease)
    throw new Refusal(`${task.id} is running. Reply when it has finished: codex-loop logs ${task.id} --follow`);
  if (!last && phase !== "blocked")
    throw new Refusal(`${task.id} has not run yet, so there is nothing to answer. Change its prompt with edit.`);
  const ending = isEnded(task) && isSeries(task) ? { phase: phase as EndedPhase, reason } : unread?.ending;
  const text = unread ? `${unread.text}\n\n${given.text}` : given.text;
  const asked = withStatus(task, { answer: { ...given, text, ending }, continues: undefined, retry: undefined });
  const open =
    phase === "active" || phase === "paused"
      ? asked
      : reopen(asked, isSeries(task) && isEnded(task) ? dueAt : now, now);
  return remember(withStatus(open, { requestedAt: now, requestHeld: undefined }), {
    at: now,
    kind: "answer",
    text: given.text,
  });
}

/** `run-now`: one run beside the schedule. A one-shot or wake that has ended is armed again. */
export function requestRun(task: Task, now: number): Task {
  const { phase, reason, requestedAt = now, runCount = 1 } = requireNotCancelled(task).status;
  if (isItem(task))
    throw new Refusal(
      `${task.id} is a queue item, which a worker runs. Move it up with: codex-loop edit ${task.id} --priority N`,
    );
  if (phase === "blocked") return withStatus(reopen(task, now, now), { requestedAt, requestHeld: undefined });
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
    stoppedShort: undefined,
    dueAt,
    failuresInARow: undefined,
    blockedInARow: undefined,
    idleInARow: undefined,
    checkStatus: undefined,
    attempts: undefined,
  });
  const spent = spentBudget(reopened, now);
  if (!spent) return reopened;
  throw new Refusal(`${task.id} has ${spent.reason}. Raise that limit first with: codex-loop edit ${task.id} …`);
}

export function requireNotCancelled(task: Task): Task {
  if (task.status.phase === "cancelled")
    throw new Refusal(`${task.id} was cancelled. Bring it back with: codex-loop resume ${task.id}`);
  return task;
}
