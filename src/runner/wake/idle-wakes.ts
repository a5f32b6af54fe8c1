// Wakes that need no look until something happens. A few cheap checks, shared by all of them, stand in for their polls.
import { statSync } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import type { ThreadInfo } from "../../codex/app-server/thread.ts";
import type { Task } from "../../task/task.ts";
import type { Context } from "../context.ts";
import type { Connections } from "./connections.ts";

export const RECONNECT_MS = 1000;
/** An idle wake still gets a look of its own once in this many polls, in case something changed with no sign. */
const POLLS_PER_LOOK = 120;
/** Codex's lists trail its session file, so a look says nothing of what was written this shortly before it. */
const FRESH_WRITE_MS = 2000;

interface Idle {
  /** The task as it was when its last look began. */
  task: Task;
  /** The session file of a watched thread that is not on the server, and so gets no broadcasts. */
  file?: { path: string; modifiedAt: number };
  /** Why its server cannot be reached. */
  outage?: string;
}

function modifiedAt(path: string): number | undefined {
  return tolerating(["ENOENT", "ENOTDIR", "EACCES"], () => statSync(path).mtimeMs);
}

/** Each `until…` method returns how long the runner may leave the task alone. */
export class IdleWakes {
  readonly #context: Context;
  readonly #connections: Connections;
  readonly #idle = new Map<string, Idle>();
  #tasks: readonly Task[] = [];
  #poll: NodeJS.Timeout | undefined;
  #reconnect: NodeJS.Timeout | undefined;

  constructor(context: Context, connections: Connections) {
    this.#context = context;
    this.#connections = connections;
  }

  keepInStep(tasks: readonly Task[], ids: ReadonlySet<string>): void {
    this.#tasks = tasks;
    for (const id of this.#idle.keys()) if (!ids.has(id)) this.#idle.delete(id);
  }

  forget(taskId: string): void {
    this.#idle.delete(taskId);
  }

  untilThreadMoves(task: Task, { status, path }: ThreadInfo, lookedAt: number): number {
    if (status.type !== "notLoaded") return this.#add({ task });
    const at = path ? modifiedAt(path) : undefined;
    // With no file to go by, as on another machine, only the server can tell.
    if (!path || at === undefined || at > lookedAt - FRESH_WRITE_MS) return this.#context.pollMs;
    return this.#add({ task, file: { path, modifiedAt: at } });
  }

  untilServerIsBack(task: Task, outage: string): number {
    this.#reconnectSoon();
    return this.#add({ task, outage });
  }

  #add(idle: Idle): number {
    this.#idle.set(idle.task.id, idle);
    this.#pollSoon();
    return this.#context.pollMs * POLLS_PER_LOOK;
  }

  #wake(taskId: string): void {
    this.#idle.delete(taskId);
    this.#context.notify(taskId);
  }

  #pollSoon(): void {
    if (this.#poll) return;
    this.#poll = setTimeout(() => {
      this.#poll = undefined;
      this.#checkAll();
      if (this.#idle.size > 0) this.#pollSoon();
    }, this.#context.pollMs).unref();
  }

  #checkAll(): void {
    const now = this.#context.store.clock();
    const endpoints = new Set<string>();
    const times = new Map<string, number | undefined>();
    for (const { id, spec, status } of this.#tasks) {
      const idle = this.#idle.get(id);
      if (!idle) continue;
      const { task, file } = idle;
      if (file && !times.has(file.path)) times.set(file.path, modifiedAt(file.path));
      const hasMoved = file && times.get(file.path) !== file.modifiedAt;
      // The runner misses a change to the task that came during its look.
      if (hasMoved || status.updatedAt !== task.status.updatedAt || (spec.expires?.at ?? Infinity) <= now)
        this.#wake(id);
      else if (!idle.outage) endpoints.add(spec.endpoint!);
    }
    // A connection that has died in silence is closed by this, which every wake on it hears of.
    for (const endpoint of endpoints) void this.#connections.whyUnreachable(endpoint);
  }

  #reconnectSoon(): void {
    if (this.#reconnect) return;
    const delay = Math.min(this.#context.pollMs, RECONNECT_MS);
    this.#reconnect = setTimeout(() => {
      this.#reconnect = undefined;
      const endpoints = new Set<string>();
      for (const { task, outage } of this.#idle.values()) if (outage) endpoints.add(task.spec.endpoint!);
      for (const endpoint of endpoints) void this.#wakeIfOutageChanged(endpoint);
      if (endpoints.size > 0) this.#reconnectSoon();
    }, delay).unref();
  }

  async #wakeIfOutageChanged(endpoint: string): Promise<void> {
    const current = await this.#connections.whyUnreachable(endpoint);
    for (const [id, { task, outage }] of this.#idle)
      if (task.spec.endpoint === endpoint && outage !== current) this.#wake(id);
  }
}
