// The real `codex app-server` in a scratch home, with a client that plays the person who owns its threads.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { openWebSocket, type TextSocket } from "../../src/codex/app-server/websocket.ts";
import type { Model, ModelRequest } from "./model.ts";
import { useRealCodex } from "./real-codex.ts";
import { type Owner, Scratch, type Started } from "./scratch.ts";
import { until } from "./until.ts";

// oxlint-disable-next-line typescript/no-explicit-any -- As from JSON.parse: the tests assert on what Codex sends.
type Json = any;

export interface RpcMessage {
  id?: number;
  method?: string;
  params?: Json;
  result?: Json;
  error?: { message: string };
}

export class RealAppServer {
  readonly home: Scratch;
  readonly model: Model;
  /** The notifications and requests that the owner has been sent. */
  readonly received: RpcMessage[] = [];
  endpoint: string;
  readonly #listen: string;
  readonly #replies = new Map<number | undefined, (reply: RpcMessage) => void>();
  #process!: Started;
  #socket!: TextSocket;

  private constructor(home: Scratch, model: Model, listen: string) {
    this.home = home;
    this.model = model;
    this.#listen = listen;
    this.endpoint = `unix://${join(home.codexHome, "app-server-control/app-server-control.sock")}`;
  }

  static async start(
    owner: Owner,
    listen = "unix://",
    prepare?: (home: Scratch, model: Model) => void,
  ): Promise<RealAppServer> {
    const home = new Scratch(owner);
    const server = new RealAppServer(home, await useRealCodex(home), listen);
    prepare?.(home, server.model);
    await server.boot();
    return server;
  }

  /** Starts the process, or starts it again after it has ended. No thread is loaded then. */
  async boot(): Promise<void> {
    this.#process = this.home.spawn("codex", ["app-server", "--listen", this.#listen]);
    const { output } = this.#process;
    if (this.#listen.startsWith("ws:"))
      [this.endpoint] = await until("the app-server names its port", () => /ws:\/\/[\d.]+:\d+/.exec(output.stderr));
    const onText = (text: string) => {
      const message: RpcMessage = JSON.parse(text);
      if (message.method) this.received.push(message);
      else this.#replies.get(message.id)?.(message);
    };
    this.#socket = await until("the app-server listens", () => openWebSocket(this.endpoint, { onText, onClose() {} }));
    await this.request("initialize", {
      clientInfo: { name: "owner", version: "1" },
      capabilities: { experimentalApi: true },
    });
  }

  /** The signal goes to the group, since the npm package runs the server as a child. */
  signal(signal: NodeJS.Signals): void {
    process.kill(-this.#process.pid, signal);
  }

  async crash(): Promise<void> {
    this.signal("SIGKILL");
    await this.#process.done;
  }

  /** Resolves once the running turns have ended and the server has exited. */
  async drain(): Promise<void> {
    this.#process.child.kill("SIGTERM");
    await this.#process.done;
  }

  request(method: string, params: object): Promise<Json> {
    const id = this.#replies.size;
    this.#socket.send(JSON.stringify({ id, method, params }));
    return new Promise((resolve, reject) => {
      this.#replies.set(id, ({ result, error }) =>
        error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result),
      );
    });
  }

  answer({ id }: RpcMessage, result: object): void {
    this.#socket.send(JSON.stringify({ id, result }));
  }

  /** A state root of its own, whose commands find this server at the default endpoint. */
  user(owner: Owner): Scratch {
    const scratch = new Scratch(owner);
    scratch.env.CODEX_HOME = this.home.codexHome;
    return scratch;
  }

  async thread(params: object = {}): Promise<LiveThread> {
    const { thread } = await this.request("thread/start", { cwd: this.home.work, ...params });
    return new LiveThread(this, thread.id);
  }
}

export class LiveThread {
  readonly id: string;
  readonly #server: RealAppServer;

  constructor(server: RealAppServer, id: string) {
    this.#server = server;
    this.id = id;
  }

  request(method: string, params: object = {}): Promise<Json> {
    return this.#server.request(method, { threadId: this.id, ...params });
  }

  async startTurn(text: string): Promise<string> {
    return (await this.request("turn/start", { input: [{ type: "text", text }] })).turn.id;
  }

  /** A whole turn of its own, whose id it returns. Text that is sent during another turn would join that one. */
  async say(text = "hello"): Promise<string> {
    const { ephemeral } = await until("the thread is idle", async () => {
      const { thread } = await this.request("thread/read");
      return thread.status.type !== "active" && thread;
    });
    const turnId = await this.startTurn(text);
    await this.ended(turnId);
    // Codex's list of turns trails its events.
    const isListed = (turn: Json) => turn.id === turnId && turn.completedAt;
    if (!ephemeral)
      await until("the turn is listed", async () => (await this.request("thread/turns/list")).data.some(isListed));
    return turnId;
  }

  /** A turn that is with the model, and stays there until `end` or `interrupt`. */
  async busy() {
    const name = randomUUID();
    const turnId = await this.startTurn(`@model hold ${name}`);
    const { model } = this.#server;
    await until("the turn reaches the model", () => model.requests.some(({ prompt }) => prompt.includes(name)));
    return {
      turnId,
      release: () => model.release(name),
      end: () => (model.release(name), this.ended(turnId)),
      interrupt: () => this.request("turn/interrupt", { turnId }).then(() => this.ended(turnId)),
    };
  }

  /** The status that the turn ends with. */
  async ended(turnId: string): Promise<string> {
    const isEnd = ({ method, params }: RpcMessage) => method === "turn/completed" && params.turn.id === turnId;
    return (await until("the turn ends", () => this.#server.received.find(isEnd))).params.turn.status;
  }

  /** The user messages of each turn, oldest first. */
  async history(): Promise<string[][]> {
    const { data } = await this.request("thread/turns/list", { itemsView: "full", sortDirection: "asc", limit: 100 });
    return data.map((turn: Json) =>
      turn.items.flatMap((item: Json) => (item.type === "userMessage" ? item.content[0].text : [])),
    );
  }

  /** How often the history holds exactly this message. */
  async count(text: string): Promise<number> {
    return (await this.history()).flat().filter((message) => message === text).length;
  }

  async queued(): Promise<string[]> {
    return (await this.request("thread/queue/list")).data.map((entry: Json) => entry.input[0].text);
  }

  /** The model requests that this thread has made. */
  modelRequests(): ModelRequest[] {
    return this.#server.model.requests.filter(
      ({ body }) => "prompt_cache_key" in body && body.prompt_cache_key === this.id,
    );
  }
}
