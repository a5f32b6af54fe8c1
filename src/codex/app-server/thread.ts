// One thread on an app-server, with Codex's misleading errors put right.
import { Refusal } from "../../base/errors.ts";
import { type AppServer, RequestRefused } from "./client.ts";

export interface ThreadInfo {
  status: { type: "notLoaded" | "idle" | "active" | "systemError"; activeFlags?: string[] };
  /** This is false for a v2 subagent, which takes no messages. */
  canAcceptDirectInput?: boolean | null;
  ephemeral?: boolean;
  /** The thread's session file, on the server's machine. */
  path?: string | null;
  cwd?: string;
  name?: string | null;
  /** The start of its first message. */
  preview?: string;
  /** Only a subagent has a parent. */
  parentThreadId?: string | null;
}

export interface Turn {
  id: string;
  status: "inProgress" | "completed" | "interrupted" | "failed";
  completedAt: number | null;
  error?: { message?: string; codexErrorInfo?: unknown } | null;
}

export interface Goal {
  status: string;
  tokenBudget: number | null;
  tokensUsed: number;
  timeUsedSeconds: number;
  createdAt: number;
}

export interface QueuedMessage {
  id: string;
  clientUserMessageId?: string | null;
}

interface Item {
  type: string;
  clientId?: string | null;
}

/** A turn whose only items are the message that began it and its last reply. */
export interface SummarizedTurn extends Turn {
  items: Item[];
}

interface HistoryEntry {
  turnId: string;
  item: Item;
}

interface Page<Entry> {
  data: Entry[];
  nextCursor?: string | null;
}

/** Codex queues no more messages than this for one thread. */
export const QUEUE_CAPACITY = 100;

export class UnknownThread extends Refusal {}

/** A turn that is only starting, or runs in another process, lists as `interrupted` too, but with no end time. */
export function hasCompleted(turn: Turn): boolean {
  return turn.status !== "inProgress" && typeof turn.completedAt === "number";
}

/** The message that began a turn. The turns of a goal have none. */
export function openingMessage({ items }: SummarizedTurn): Item | undefined {
  return items.find(({ type }) => type === "userMessage");
}

export function isAtRest({ status }: ThreadInfo): boolean {
  return status.type === "idle" || status.type === "systemError";
}

function refusedWith(error: unknown, pattern: RegExp): boolean {
  return error instanceof RequestRefused && pattern.test(error.message);
}

/** The threads that are open on the server. */
export async function loadedThreads(server: AppServer): Promise<Thread[]> {
  const { data } = await server.request<Page<string>>("thread/loaded/list", {});
  return data.map((id) => new Thread(server, id));
}

export class Thread {
  readonly id: string;
  readonly #server: AppServer;

  constructor(server: AppServer, id: string) {
    this.#server = server;
    this.id = id;
  }

  get codexHome(): string | undefined {
    return this.#server.codexHome;
  }

  async read(): Promise<ThreadInfo> {
    return (await this.#request<{ thread: ThreadInfo }>("thread/read")).thread;
  }

  /** Newest first. A thread with no first message yet has none, and an ephemeral one shows none. */
  turns(): AsyncGenerator<Turn> {
    return this.#turns("notLoaded");
  }

  async newestTurn(matches: (turn: Turn) => boolean = () => true): Promise<Turn | undefined> {
    for await (const turn of this.turns()) if (matches(turn)) return turn;
    return undefined;
  }

  async newestSummary(matches: (turn: SummarizedTurn) => boolean): Promise<SummarizedTurn | undefined> {
    for await (const turn of this.#turns("summary")) if (matches(turn)) return turn;
    return undefined;
  }

  /** The oldest turn after `afterTurnId` for which `matches` holds. */
  async firstTurnAfter(afterTurnId: string | undefined, matches: (turn: SummarizedTurn) => boolean) {
    let first: SummarizedTurn | undefined;
    for await (const turn of this.#turns("summary")) {
      if (turn.id === afterTurnId) break;
      if (matches(turn)) first = turn;
    }
    return first;
  }

  /** Whether the model has said or done anything in a turn. The search ends at `afterTurnId`. */
  async hasAnswered(wanted: string, afterTurnId?: string): Promise<boolean> {
    for await (const { turnId, item } of this.#items()) {
      if (turnId === afterTurnId) break;
      if (turnId === wanted) return item.type !== "userMessage" && item.type !== "hookPrompt";
    }
    return false;
  }

  /** The turn that holds a message, and whether another message began it. The search ends at `afterTurnId`. */
  async findMessage(clientId: string, afterTurnId?: string): Promise<{ turnId: string; joined: boolean } | undefined> {
    let found: string | undefined;
    for await (const { turnId, item } of this.#items()) {
      if (found === undefined ? turnId === afterTurnId : turnId !== found) break;
      if (found !== undefined && item.type === "userMessage") return { turnId, joined: true };
      if (item.clientId === clientId) found = turnId;
    }
    return found === undefined ? undefined : { turnId: found, joined: false };
  }

  async goal(): Promise<Goal | null> {
    try {
      return (await this.#request<{ goal: Goal | null }>("thread/goal/get")).goal;
    } catch (error) {
      if (!refusedWith(error, /^thread not found/)) throw error;
      await this.read();
      throw new RequestRefused(`thread ${this.id} is archived`);
    }
  }

  /** Codex starts the goal's next turn by itself. */
  async activateGoal(): Promise<void> {
    await this.#request("thread/goal/set", { status: "active" });
  }

  /** The meter of the account that the server works under. It costs no tokens. */
  rateLimits(): Promise<unknown> {
    return this.#server.request("account/rateLimits/read", { excludeResetCreditDetails: true });
  }

  /** The result is undefined where Codex has no queue: on an older server, or for an ephemeral thread. */
  async queue(): Promise<QueuedMessage[] | undefined> {
    try {
      return (await this.#request<Page<QueuedMessage>>("thread/queue/list", { limit: QUEUE_CAPACITY })).data;
    } catch (error) {
      if (refusedWith(error, /unknown variant|not found|ephemeral|experimentalApi|no rollout found|is archived/i))
        return undefined;
      throw error;
    }
  }

  async send(
    method: "thread/queue/add" | "turn/start" | "turn/steer",
    text: string,
    clientId: string,
    expectedTurnId?: string,
  ): Promise<void> {
    await this.#request(method, { input: [{ type: "text", text }], clientUserMessageId: clientId, expectedTurnId });
  }

  async startQueued({ id }: QueuedMessage): Promise<void> {
    await this.#request("thread/queue/start", { queuedSubmissionId: id });
  }

  /** The result is false when the message has already been dispatched. */
  async deleteQueued({ id }: QueuedMessage): Promise<boolean> {
    return (await this.#request<{ deleted: boolean }>("thread/queue/delete", { queuedSubmissionId: id })).deleted;
  }

  async *#turns(itemsView: "notLoaded" | "summary" | "full"): AsyncGenerator<Turn & { items: Item[] }> {
    try {
      yield* this.#pages("thread/turns/list", { itemsView });
    } catch (error) {
      if (!refusedWith(error, /not materialized|ephemeral/)) throw error;
    }
  }

  /** Newest first. A thread in the older history format, or with no first message, lists only whole turns. */
  async *#items(): AsyncGenerator<HistoryEntry> {
    try {
      yield* this.#pages("thread/items/list", { sortDirection: "desc" });
    } catch (error) {
      if (!refusedWith(error, /not supported|not materialized|unknown variant/)) throw error;
      for await (const turn of this.#turns("full"))
        yield* turn.items.reverse().map((item) => ({ turnId: turn.id, item }));
    }
  }

  /** Pages grow, because what is sought is nearly always among the newest few. */
  async *#pages<Entry>(method: string, params: object): AsyncGenerator<Entry> {
    let cursor: string | null | undefined;
    for (let limit = 5; ; limit = Math.min(100, limit * 4)) {
      const page: Page<Entry> = await this.#request(method, { ...params, limit, cursor });
      yield* page.data;
      cursor = page.nextCursor;
      if (!cursor) return;
    }
  }

  async #request<Result>(method: string, params: object = {}): Promise<Result> {
    try {
      return await this.#server.request<Result>(method, { threadId: this.id, ...params });
    } catch (error) {
      if (!refusedWith(error, /^thread not loaded/)) throw error;
      throw new UnknownThread(
        `the app-server at ${this.#server.endpoint} knows no thread ${this.id}; check the id with /status in Codex, and --endpoint`,
      );
    }
  }
}
