// Where Codex keeps the session file of a thread, and those of its subagents.
import { statSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { DAY } from "../schedule/duration.ts";
import { toIso } from "../schedule/instant.ts";
import { namesIn, readEdge, UNREADABLE } from "../system/files.ts";

/** A file names its root thread within this many bytes. */
const START_BYTES = 2048;

export interface SessionFile {
  path: string;
  threadId: string;
}

/** A version 7 UUID starts with a time, which says in which folder the thread's file lies. */
export function isDatedId(threadId: string): boolean {
  return /^[\da-f]{8}-[\da-f]{4}-7/.test(threadId);
}

/** A thread's id begins with the time at which it was made. */
export function createdAt(threadId: string): number {
  return Number.parseInt(threadId.replaceAll("-", "").slice(0, 12), 16) || 0;
}

/** The files of the threads made between two instants, give or take a day, since folders go by the local date. */
export function filesBetween(home: string, from: number, to: number, suffix = ".jsonl") {
  const files = [];
  for (let day = from - DAY; day <= Math.min(to, 8e12) + DAY; day += DAY) {
    const folder = join(home, "sessions", toIso(day).slice(0, 10).replaceAll("-", "/"));
    for (const name of namesIn(folder))
      if (name.endsWith(suffix))
        files.push({ path: join(folder, name), threadId: name.slice(-36 - suffix.length, -suffix.length) });
  }
  return files;
}

export function sessionPath(home: string, threadId: string): string | undefined {
  return filesBetween(home, createdAt(threadId), createdAt(threadId)).find((file) => file.threadId === threadId)?.path;
}

export function sessionSize(home: string, threadId: string): number {
  const path = sessionPath(home, threadId);
  return path === undefined ? 0 : (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
}

/** The thread that a subagent's file belongs to. Any other file gives its own thread. */
export function rootThreadOf({ path, threadId }: SessionFile): string {
  const start = tolerating(UNREADABLE, () => readEdge(path, "start", START_BYTES)) ?? "";
  return /"session_id":"([^"]+)"/.exec(start)?.[1] ?? threadId;
}

/** The files of the subagents that a thread has started. */
export function subagentFiles(home: string, threadId: string): SessionFile[] {
  const since = createdAt(threadId);
  return filesBetween(home, since, Date.now() + DAY).filter(
    (file) => file.threadId !== threadId && createdAt(file.threadId) >= since && rootThreadOf(file) === threadId,
  );
}
