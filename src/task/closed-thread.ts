import type { Task } from "./task.ts";

/** The task has a message for a thread that is closed, or whose server is down. */
export function waitsForItsThread({ spec: { to, trigger }, status }: Task): boolean {
  const { phase, reason, dueAt, next } = status;
  if (to === undefined || phase !== "active") return false;
  // A server that is down also keeps a goal or a turn from being watched, and then there is no message yet.
  const hasMessage = dueAt !== null || next?.requestedAt !== undefined || trigger.kind === "cmd";
  return reason?.code === "thread-closed" || (hasMessage && reason?.code === "no-server");
}
