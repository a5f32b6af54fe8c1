// A task's reason tells that its thread is out of reach, so the words are written and read in one place.
import type { Task } from "./task.ts";

const NO_SERVER = "no Codex app-server is listening";

export function threadIsNotLoaded(threadId: string): string {
  return `thread ${threadId} is not loaded on the app-server; open it with: codex resume ${threadId}`;
}

export function noServerAt(endpoint: string): string {
  return `${NO_SERVER} at ${endpoint}; open Codex, or start one with: codex app-server --listen ${endpoint}`;
}

/** A server that is down also stops a goal or a turn from being watched. */
export function waitsForItsThread({ spec: { to, trigger }, status }: Task): boolean {
  const { phase, reason, dueAt, requestedAt } = status;
  if (to === undefined || phase !== "active" || reason === undefined) return false;
  const hasMessage = dueAt !== null || requestedAt !== undefined || trigger.kind === "cmd";
  return reason.includes(threadIsNotLoaded(to)) || (hasMessage && reason.startsWith(NO_SERVER));
}
