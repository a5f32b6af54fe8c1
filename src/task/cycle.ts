import { UsageError } from "../base/errors.ts";
import { isEnded, type Task } from "./task.ts";

/** For a wake that sends at every turn end with no bound: the thread that it watches and the one that it wakes. */
function endlessLink(task: Task): { from: string; to: string } | undefined {
  const { trigger, to, maxRuns } = task.spec;
  const isEndless = trigger.kind === "stop" && trigger.repeat && maxRuns === undefined && !isEnded(task);
  return isEndless && to ? { from: trigger.threadId, to } : undefined;
}

/** Refuses a wake whose message, by itself or through other wakes, would end a turn of the thread that it watches. */
export function requireNoEndlessCycle(task: Task, all: readonly Task[]): void {
  const link = endlessLink(task);
  if (!link) return;
  const links = [task, ...all].flatMap((other) => endlessLink(other) ?? []);
  // A set that grows while it is walked visits what is added.
  const woken = new Set([link.to]);
  for (const thread of woken) for (const { from, to } of links) if (from === thread) woken.add(to);
  if (!woken.has(link.from)) return;
  throw new UsageError(
    "Each message would lead to another turn of the watched thread and so to the next message, for ever. Bound it with --max-fires N.",
  );
}
