import { dig, isString } from "../../base/shape.ts";
import { AppServer, ServerUnreachable } from "../../codex/app-server/client.ts";
import { type Goal, Thread } from "../../codex/app-server/thread.ts";

/** A failure is remembered this long, so that a thousand wakes on a server that is down share one attempt. */
const FAILURE_REMEMBERED_MS = 200;
const GOAL_UPDATES_KEPT = 1000;

/** One connection to each endpoint, made on first use and again after it drops. */
export class Connections {
  readonly #servers = new Map<string, Promise<AppServer>>();
  /** For each watcher, what the goal has been since its last look. Null is a cleared goal. */
  readonly #goalUpdates = new Map<string, { threadId: string; goals: (Goal | null)[] }>();
  readonly #onChange: (endpoint: string, threadId?: string) => void;

  /** `onChange` gets no thread when the connection dropped, since any of them may have changed unseen. */
  constructor(onChange: (endpoint: string, threadId?: string) => void) {
    this.#onChange = onChange;
  }

  async thread(endpoint: string, threadId: string): Promise<Thread> {
    return new Thread(await this.#server(endpoint), threadId);
  }

  /** The result is undefined when the server answers. */
  whyUnreachable(endpoint: string): Promise<string | undefined> {
    return this.#server(endpoint)
      .then((server) => server.request("thread/loaded/list", { limit: 1 }))
      .then(
        () => undefined,
        (error: unknown) => (error instanceof ServerUnreachable ? error.message : undefined),
      );
  }

  /** A goal can reach a status and be replaced between two looks, so its broadcasts are kept from the first call on. */
  takeGoalUpdates(watcher: string, threadId: string): (Goal | null)[] {
    const goals = this.#goalUpdates.get(watcher)?.goals ?? [];
    this.#goalUpdates.set(watcher, { threadId, goals: [] });
    return goals;
  }

  /** Closes and forgets whatever no endpoint or watcher in these sets needs. */
  keepOnly(endpoints: ReadonlySet<string>, watchers: ReadonlySet<string>): void {
    for (const watcher of this.#goalUpdates.keys()) if (!watchers.has(watcher)) this.#goalUpdates.delete(watcher);
    for (const [endpoint, server] of this.#servers) {
      if (endpoints.has(endpoint)) continue;
      this.#servers.delete(endpoint);
      server.then(
        (open) => open.close(),
        () => {},
      );
    }
  }

  closeAll(): void {
    this.keepOnly(new Set(), new Set());
  }

  #server(endpoint: string): Promise<AppServer> {
    return this.#servers.get(endpoint) ?? this.#connect(endpoint);
  }

  #connect(endpoint: string): Promise<AppServer> {
    const forget = () => this.#servers.get(endpoint) === server && this.#servers.delete(endpoint);
    let isOpen = false;
    const server = AppServer.connect(endpoint, {
      onNotification: (method, params) => this.#notified(endpoint, method, params),
      onClose: () => isOpen && forget() && this.#onChange(endpoint),
    });
    server.then(
      () => (isOpen = true),
      () => setTimeout(forget, FAILURE_REMEMBERED_MS).unref(),
    );
    this.#servers.set(endpoint, server);
    return server;
  }

  #notified(endpoint: string, method: string, params: unknown): void {
    const threadId = dig(params, "threadId") ?? dig(params, "thread", "id");
    if (!isString(threadId) || !/^thread\/(status|goal|started|closed|(un)?archived|deleted|reverted)/.test(method))
      return;
    if (method.startsWith("thread/goal/")) {
      const goal = (dig(params, "goal") ?? null) as Goal | null;
      for (const kept of this.#goalUpdates.values()) {
        if (kept.threadId === threadId && kept.goals.push(goal) > GOAL_UPDATES_KEPT) kept.goals.shift();
      }
    }
    this.#onChange(endpoint, threadId);
  }
}
