// The transitions that a person asks for.
import { Refusal } from "../base/errors.ts";
import { nextSlot } from "../schedule/schedule.ts";
import { canGoOnAnyway } from "./after-task.ts";
import { spentBudget } from "./budget.ts";
import { remember } from "./memory.ts";
import { requireValidPrompt } from "./prompt.ts";
import { describeReason, saying } from "./reasons/reason.ts";
import type { Answer, EndedPhase } from "./status.ts";
import { amend, halt, hasAsked, isClosed, isEnded, isItem, isSeries, type Task, withStatus } from "./task.ts";
import { isSchedule, repeats } from "./trigger.ts";

/** `--all` leaves wakes and queue items, which may belong to others. */
export function isCoveredByAll(task: Task): boolean {
  return !task.spec.wake && !isItem(task);
}

/** A run in flight stays on the task until it has been stopped and settled. */
export function cancel(task: Task): Task {
  return isClosed(task) || task.status.phase === "cancelled" ? task : halt(task, "cancelled", { code: "cancelled" });
}

/** A pause also withdraws a `run-now`, even one in flight that turns out to need another try. */
export function pause(task: Task): Task {
  const { phase, run, next } = requireNotCancelled(task).status;
  if (phase !== "active" && phase !== "paused")
    throw new Refusal(`${task.id} is ${phase}, so there is nothing to pause.`);
  if (phase === "paused" && next?.requestedAt === undefined && !run?.requested) return task;
  const withdrawn = run?.requested ? { ...run, requested: undefined } : run;
  const paused = withStatus(task, { phase: "paused", reason: undefined, run: withdrawn });
  return amend(paused, { next: { requestedAt: undefined, waiting: undefined } });
}

/** Continues a task that is paused, blocked or cancelled, or a repeating one or an item that has ended. */
export function resume(task: Task, now: number): Task {
  const { phase, dueAt, run, next } = task.status;
  const { trigger } = task.spec;
  if (canGoOnAnyway(task)) return reopen(amend(task, { unread: { parentTip: undefined } }), now, now);
  if (phase === "active") return task;
  if (phase === "cancelled" && run) throw new Refusal(`${task.id} is still being stopped. Try again in a moment.`);
  // Slots that passed in the meantime are not made up.
  const upcoming = (isSchedule(trigger) && repeats(trigger) ? nextSlot(trigger, now) : null) ?? now;
  const kept = !run && dueAt !== null && dueAt < now ? upcoming : dueAt;
  if (phase === "paused")
    return amend(withStatus(task, { phase: "active", dueAt: kept }), { next: next?.answer && { requestedAt: now } });
  if (phase === "cancelled" || phase === "blocked") return reopen(task, phase === "blocked" ? now : kept, now);
  if (isSeries(task) || isItem(task) || task.spec.repeat)
    return reopen(task, trigger.kind === "after" ? null : upcoming, now);
  throw new Refusal(`${task.id} is ${phase}. To run it once more: codex-loop run-now ${task.id}`);
}

/** `reply`: one run that goes on in the thread of the last, whatever has become of the task since. */
export function answer(task: Task, given: Answer, now: number): Task {
  const { phase, reason = saying(phase), run, lease, last, dueAt, next } = requireNotCancelled(task).status;
  if (task.spec.to !== undefined)
    throw new Refusal(`${task.id} runs in a live thread. Answer it there: codex resume ${task.spec.to}`);
  if (task.spec.repeat && !(phase === "blocked" && hasAsked(task) && task.spec.plan === undefined))
    return leaveNote(task, given.text, now);
  if (run ?? lease)
    throw new Refusal(`${task.id} is running. Reply when it has finished: codex-loop logs ${task.id} --follow`);
  if (!last && phase !== "blocked")
    throw new Refusal(`${task.id} has not run yet, so there is nothing to answer. Change its prompt with edit.`);
  const isOver = isEnded(task) && isSeries(task);
  const ending = isOver ? { phase: phase as EndedPhase, reason } : next?.answer?.ending;
  const text = next?.answer ? `${next.answer.text}\n\n${given.text}` : given.text;
  const asked = withStatus(task, { next: { answer: { ...given, text, ending }, requestedAt: now } });
  const open = phase === "active" || phase === "paused" ? asked : reopen(asked, isOver ? dueAt : now, now);
  return remember(open, { at: now, kind: "answer", text: given.text });
}

/** `reply` to work that goes run after run. The next run gets the note, and work that has stopped goes on. */
function leaveNote(task: Task, text: string, now: number): Task {
  const { phase, unread } = task.status;
  const notes = [...(unread?.notes ?? []), text];
  requireValidPrompt(notes.join("\n\n"));
  const noted = remember(amend(task, { unread: { notes } }), { at: now, kind: "answer", text });
  return phase === "active" || phase === "paused" ? noted : reopen(noted, now, now);
}

/** `run-now`: one run beside the schedule. A one-shot or wake that has ended is armed again. */
export function requestRun(task: Task, now: number): Task {
  const { phase, reason, next, totals } = requireNotCancelled(task).status;
  const request = { next: { requestedAt: next?.requestedAt ?? now, requestHeld: undefined, retry: undefined } };
  if (isItem(task))
    throw new Refusal(
      `${task.id} is a queue item, which a worker runs. Move it up with: codex-loop edit ${task.id} --priority N`,
    );
  if (!isEnded(task)) return amend(phase === "blocked" ? reopen(task, now, now) : task, request);
  if (isSeries(task)) {
    const first = spentBudget(withStatus(task, { streak: undefined }), now) ? `raise the limit with edit, then ` : "";
    throw new Refusal(
      `${task.id} is ${phase} (${describeReason(reason)}). To continue it, ${first}run: codex-loop resume ${task.id}`,
    );
  }
  // The message that was in doubt has been counted, and this one stands in for it.
  const counted = phase === "uncertain" ? amend(task, { totals: { runs: (totals?.runs ?? 1) - 1 } }) : task;
  return amend(reopen(counted, now, now), request);
}

/** Makes a task that has stopped active again, with its failures forgiven and all of its attempts. */
export function reopen(task: Task, dueAt: number | null, now: number): Task {
  const reopened = withStatus(task, { phase: "active", reason: undefined, dueAt, streak: undefined });
  const spent = spentBudget(reopened, now);
  if (!spent) return reopened;
  throw new Refusal(
    `${task.id} has ${describeReason(spent.reason)}. Raise that limit first with: codex-loop edit ${task.id} …`,
  );
}

export function requireNotCancelled(task: Task): Task {
  if (task.status.phase === "cancelled")
    throw new Refusal(`${task.id} was cancelled. Bring it back with: codex-loop resume ${task.id}`);
  return task;
}
