// The run registry: a line for each event, for operators' tools. It holds no prompt, reply or command.
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { oneLine } from "../base/text.ts";
import { toIso } from "../schedule/instant.ts";
import { appendRotating, makeDirectory } from "../system/files.ts";
import { absolutePath } from "../system/paths.ts";
import type { EventLog, LoopEvent } from "../task/event.ts";
import type { Task } from "../task/task.ts";
import type { Draft } from "./draft.ts";
import { LAYOUT } from "./root.ts";

const ROTATE_AT_BYTES = 10 * 1024 * 1024;
/** A shorter line of a prompt, such as "go", would match ordinary words. */
const SHORTEST_QUOTED_LINE = 12;

export function isRegistryOff(): boolean {
  return /^\s*(0|off|false|no)\s*$/i.test(process.env.CODEX_LOOP_RUN_LOG ?? "");
}

/** The result is undefined when the registry is turned off. */
export function registryPath(root: string): string | undefined {
  const setting = process.env.CODEX_LOOP_RUN_LOG?.trim();
  if (isRegistryOff()) return undefined;
  return setting ? absolutePath(setting) : join(root, LAYOUT.registry);
}

/** An error can quote the request that caused it. */
function scrub(text: string | null | undefined, task: Task | undefined): string | undefined {
  if (!text) return undefined;
  const lines = (task?.spec.prompt ?? "").split("\n").map((line) => oneLine(line, 2000));
  const quotable = lines.filter((line) => line.length >= SHORTEST_QUOTED_LINE);
  return oneLine(redact(text, [...quotable, ...quotable.map((line) => JSON.stringify(line).slice(1, -1))]), 500);
}

function details(event: LoopEvent, clean: (text?: string | null) => string | undefined): object | undefined {
  if (event.type === "run.started") return { runId: event.runId };
  if (event.type === "hold.started") return { cause: event.hold.cause, until: toIso(event.hold.until) };
  if (event.type === "run.finished") {
    const { id, status, reason, note, exitCode, tokens, threadId } = event.record;
    return { runId: id, status, reason: clean(reason), note: clean(note), exitCode, tokens, threadId };
  }
  if (event.type === "item.requeued") return { attempts: event.attempts, lastError: clean(event.lastError) };
  if (event.type === "item.claimed") return { workerId: redact(event.workerId), attempt: event.attempt };
  return "reason" in event ? { status: event.status, reason: clean(event.reason) } : undefined;
}

/** A registry that cannot be written costs only its own lines. */
export function appendToRegistry(root: string, events: readonly LoopEvent[], draft: Draft): void {
  const path = registryPath(root);
  if (path === undefined || events.length === 0) return;
  const lines = events.map((event) => {
    const { at, type, taskId, kind } = event;
    const more = details(event, (text) => scrub(text, draft.find(taskId)));
    return `${JSON.stringify({ at: toIso(at), event: type, taskId, kind, ...more })}\n`;
  });
  try {
    if (dirname(path) !== root) makeDirectory(dirname(path));
    appendRotating(path, lines.join(""), ROTATE_AT_BYTES);
  } catch {}
}

/**
 * Lines follow their commit, and the cursor is stored with it. So a file that has not grown since then shows that its
 * writer was killed in between, and the lines are made up here. Gives the cursor for the next commit.
 */
export function catchUpRegistry(root: string, { events, count, registry }: EventLog, draft: Draft) {
  const path = registryPath(root);
  const size = () => {
    const stats =
      path === undefined
        ? undefined
        : tolerating(["ENOTDIR", "EACCES", "ELOOP"], () => statSync(path, { throwIfNoEntry: false }));
    return path === undefined || stats?.isFile() === false ? undefined : (stats?.size ?? 0);
  };
  if (registry && registry.bytes === size())
    appendToRegistry(
      root,
      events.filter(({ number }) => number > registry.read),
      draft,
    );
  const bytes = size();
  return bytes === undefined ? undefined : { read: count, bytes };
}
