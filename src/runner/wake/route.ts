import { hasCompleted, isAtRest, QUEUE_CAPACITY, type Thread, type ThreadInfo } from "../../codex/app-server/thread.ts";
import { threadIsNotLoaded } from "../../task/closed-thread.ts";
import type { DeliveryMode } from "../../task/run.ts";

/** How a message can get into a thread right now. */
export interface Route {
  mode: DeliveryMode;
  afterTurnId: string | undefined;
  /** The running turn that a steer must hit. */
  expectedTurnId?: string;
}

export type NoRoute = { obstacle: string; lasting: boolean };

export function refusesInput(thread: Thread, info: ThreadInfo): string | undefined {
  if (info.status.type === "notLoaded" || info.canAcceptDirectInput !== false) return undefined;
  return `thread ${thread.id} is a v2 subagent, which takes input only from its parent; wake the parent instead`;
}

export async function findRoute(thread: Thread, allowActive?: boolean): Promise<Route | NoRoute> {
  const [info, queue, lastEnded] = await Promise.all([thread.read(), thread.queue(), thread.newestTurn(hasCompleted)]);
  const refusal = refusesInput(thread, info);
  if (refusal !== undefined) return { obstacle: refusal, lasting: true };
  if (info.status.type === "notLoaded") return { obstacle: threadIsNotLoaded(thread.id), lasting: false };

  const afterTurnId = lastEnded?.id;
  const running = allowActive && !isAtRest(info) ? await thread.newestTurn() : undefined;
  if (running && !hasCompleted(running)) return { mode: "steer", afterTurnId, expectedTurnId: running.id };
  if (queue?.length === QUEUE_CAPACITY) return { obstacle: `the queue of thread ${thread.id} is full`, lasting: false };
  if (queue) return { mode: "queue", afterTurnId };
  // `turn/start` does not fail on a busy thread: it cuts into the running turn.
  return isAtRest(info)
    ? { mode: "start", afterTurnId }
    : { obstacle: `thread ${thread.id} is busy and has no queue`, lasting: false };
}
