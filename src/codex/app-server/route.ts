import type { Reason } from "../../task/reasons/reason.ts";
import type { Stage } from "../../task/reasons/wake.ts";
import type { DeliveryMode } from "../../task/run.ts";
import { hasCompleted, isAtRest, QUEUE_CAPACITY, type QueuedMessage, type Thread, type ThreadInfo } from "./thread.ts";

export const MESSAGE_ID_PREFIX = "codex-loop:";

/** How a message can get into a thread right now. */
export interface Route {
  mode: DeliveryMode;
  afterTurnId: string | undefined;
  /** The running turn that a steer must hit. */
  expectedTurnId?: string;
}

type NoRoute = { obstacle: Reason; lasting: boolean };

export function threadClosed({ id }: Thread, stage: Stage): Reason {
  return { code: "thread-closed", threadId: id, stage };
}

export function refusesInput(thread: Thread, info: ThreadInfo): Reason | undefined {
  if (info.status.type === "notLoaded" || info.canAcceptDirectInput !== false) return undefined;
  return { code: "thread-is-subagent", threadId: thread.id };
}

/** An interrupt stalls a queue, and starting one message drains them all. The user's own messages must stay stopped. */
export function mayRestart(queue: readonly QueuedMessage[]): boolean {
  return queue.every(({ clientUserMessageId }) => clientUserMessageId?.startsWith(MESSAGE_ID_PREFIX));
}

interface RouteOptions {
  allowActive?: boolean;
  /** A goal that a usage limit has stopped is set active, since a message would give it only one turn. */
  resumesGoal?: boolean;
}

export async function findRoute(
  thread: Thread,
  { allowActive, resumesGoal }: RouteOptions = {},
): Promise<Route | NoRoute> {
  const [info, queue, lastEnded] = await Promise.all([thread.read(), thread.queue(), thread.newestTurn(hasCompleted)]);
  const refusal = refusesInput(thread, info);
  if (refusal !== undefined) return { obstacle: refusal, lasting: true };
  if (info.status.type === "notLoaded") return { obstacle: threadClosed(thread, "unsent"), lasting: false };

  const afterTurnId = lastEnded?.id;
  if (resumesGoal && (await thread.goal())?.status === "usageLimited") return { mode: "goal", afterTurnId };
  const running = allowActive && !isAtRest(info) ? await thread.newestTurn() : undefined;
  if (running && !hasCompleted(running)) return { mode: "steer", afterTurnId, expectedTurnId: running.id };
  if (queue?.length === QUEUE_CAPACITY)
    return { obstacle: { code: "queue-full", threadId: thread.id }, lasting: false };
  if (queue) return { mode: "queue", afterTurnId };
  // `turn/start` does not fail on a busy thread: it cuts into the running turn.
  return isAtRest(info)
    ? { mode: "start", afterTurnId }
    : { obstacle: { code: "thread-busy", threadId: thread.id }, lasting: false };
}
