// What a wake waits for, and what became of its message.
import { counted } from "../../base/text.ts";
import { formatDuration } from "../../schedule/duration.ts";
import { toIso } from "../../schedule/instant.ts";
import type { DeliveryMode } from "../run.ts";

interface InThread {
  threadId: string;
}

/** How far a message has come whose thread is closed. */
export type Stage = "unsent" | "queued" | "sent" | "running";

const STAGES: Record<Stage, string> = {
  unsent: "",
  queued: "queued, but ",
  sent: "delivery cannot be checked while ",
  running: "the woken turn has not ended, and ",
};

const ROUTES: Record<DeliveryMode, string> = {
  queue: "through the thread's queue",
  start: "as a new turn",
  steer: "into the running turn",
  goal: "by setting the thread's goal active again",
};

export const WAKE_REASONS = {
  "no-server": ({ endpoint }: { endpoint: string }) =>
    `no Codex app-server is listening at ${endpoint}; open Codex, or start one with: codex app-server --listen ${endpoint}`,
  "server-unreachable": ({ endpoint, detail }: { endpoint: string; detail: string }) =>
    `the Codex app-server at ${endpoint} cannot be reached: ${detail}`,
  "thread-closed": ({ threadId, stage }: InThread & { stage: Stage }) =>
    `${STAGES[stage]}thread ${threadId} is not loaded on the app-server; open it with: codex resume ${threadId}`,
  "thread-is-subagent": ({ threadId }: InThread) =>
    `thread ${threadId} is a v2 subagent, which takes input only from its parent; wake the parent instead`,
  "queue-full": ({ threadId }: InThread) => `the queue of thread ${threadId} is full`,
  "thread-busy": ({ threadId }: InThread) => `thread ${threadId} is busy and has no queue`,

  "probe-ended": ({ exitCode, problem }: { exitCode: number | null; problem?: string }) =>
    `the command ${problem ?? `exited with status ${exitCode}`}`,
  approval: ({ threadId, isWaiting }: InThread & { isWaiting: boolean }) =>
    `thread ${threadId} ${isWaiting ? "is" : "is not"} waiting for a person`,
  "no-goal": ({ threadId }: InThread) => `thread ${threadId} has no goal`,
  "goal-replaced": ({ threadId }: InThread) => `the goal of thread ${threadId} was replaced`,
  "goal-matches": ({ status, tokens, ms }: { status: string; tokens: number; ms: number }) =>
    `the goal is ${status} after ${counted(tokens, "token")} and ${formatDuration(ms)}`,
  "goal-differs": ({ status }: { status: string }) => `the goal is ${status} and does not match yet`,
  "turn-forgotten": ({ threadId, turnId }: InThread & { turnId?: string }) =>
    `turn ${turnId} is no longer in the history of thread ${threadId}`,
  "turn-ended": ({ turnId }: { turnId: string }) => `turn ${turnId} ended`,
  "turn-awaited": ({ threadId }: InThread) => `waiting for a turn of thread ${threadId} to end`,
  "limit-awaited": ({ threadId }: InThread) => `waiting for thread ${threadId} to stop on a usage limit`,
  "thread-at-work": ({ threadId }: InThread) => `thread ${threadId} is at work, and may yet meet the usage limit again`,
  "thread-went-on": ({ threadId }: InThread) => `thread ${threadId} has gone on without this wake`,
  "goal-taken-over": ({ threadId }: InThread) =>
    `the goal of thread ${threadId} was paused, cleared or ended after the usage limit`,
  "limit-lasts": ({ until }: { until?: number }) =>
    `the thread's usage limit ${until === undefined ? "has no known end" : `lasts until ${toIso(until)}`} (to try sooner: codex-loop run-now ID)`,
  "reserve-kept": ({ percent, until }: { percent: number; until: number }) =>
    `limits.reserve_percent keeps the plan's last ${percent}% for you until ${toIso(until)} (to go on anyway: codex-loop run-now ID)`,
  "limit-over": () => "the usage limit is over",

  delivered: ({ mode }: { mode: DeliveryMode }) => `delivered ${ROUTES[mode]}`,
  "message-refused": ({ detail }: { detail: string }) => `Codex refused the message: ${detail}`,
  "message-queued": () => "queued behind the thread's running turn",
  "message-in-transit": () => "sent, and not yet in the thread's history",
  "message-withdrawn": () => "the message was withdrawn from the thread's queue",
  "message-lost": () => "Codex took the message, but it is in neither the thread's queue nor its history",
  "goal-did-not-start": () => "Codex set the goal active, but no turn followed",
  "cancelled-after-steer": () =>
    "the task was cancelled, but a steered message cannot be taken back and may still arrive",
  "cancelled-unseen": () => "the task was cancelled, and the message is in neither the thread's queue nor its history",
  "queue-stopped": () => "the thread's queue is stopped and holds other messages too; send or remove those in Codex",
  "queue-stuck": ({ detail }: { detail: string }) => `the thread's queue would not start: ${detail}`,
  "delivery-unknown": ({ detail }: { detail: string }) => `delivery cannot be checked: ${detail}`,
  "history-rewritten": () => "the thread's history was rewritten before delivery could be checked",
  "no-history": () => "the thread is ephemeral and keeps no history to check",
  "turn-running": () => "the woken turn is running",
  "turn-removed": () => "the woken turn was removed from the thread",
  "turn-interrupted": () => "the woken turn was interrupted",
  "turn-failed": () => "the woken turn failed",
};
