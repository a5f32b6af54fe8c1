// JSON-RPC to `codex app-server`.
import manifest from "../../../package.json" with { type: "json" };
import { errorCode, errorMessage, Refusal } from "../../base/errors.ts";
import { dig, isObject, isString, tryParseJson } from "../../base/shape.ts";
import { ReasonedRefusal } from "../../task/reasons/reason.ts";
import { openWebSocket, type TextSocket } from "./websocket.ts";

const REQUEST_TIMEOUT_MS = 20_000;

/** No answer came, so a request may or may not have taken effect. */
export class ServerUnreachable extends ReasonedRefusal {
  /** The operating system forbade the connection, as Codex's sandbox does. */
  readonly denied: boolean;

  constructor(endpoint: string, cause: unknown) {
    const code = errorCode(cause) ?? "";
    super(
      ["ENOENT", "ECONNREFUSED"].includes(code)
        ? { code: "no-server", endpoint }
        : { code: "server-unreachable", endpoint, detail: errorMessage(cause) },
    );
    this.denied = code === "EPERM" || code === "EACCES";
  }
}

/** The server answered no, so the request took no effect. Nearly all share one code: match on the text. */
export class RequestRefused extends Refusal {}

/** A failure that lies with the server's state, and may be transient. */
export function isServerTrouble(error: unknown): error is ServerUnreachable | RequestRefused {
  return error instanceof ServerUnreachable || error instanceof RequestRefused;
}

interface Listener {
  onNotification(method: string, params: unknown): void;
  onClose(): void;
}

interface Pending {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
  timer: NodeJS.Timeout;
}

export class AppServer {
  readonly endpoint: string;
  /** The server's CODEX_HOME, which is a path on its own machine. */
  codexHome: string | undefined;
  readonly #listener: Listener | undefined;
  readonly #pending = new Map<unknown, Pending>();
  #socket: TextSocket | undefined;
  #nextId = 1;

  private constructor(endpoint: string, listener: Listener | undefined) {
    this.endpoint = endpoint;
    this.#listener = listener;
  }

  static async connect(endpoint: string, listener?: Listener): Promise<AppServer> {
    const server = new AppServer(endpoint, listener);
    try {
      server.#socket = await openWebSocket(endpoint, {
        onText: (text) => server.#receive(tryParseJson(text)),
        onClose: (error) => server.#closed(error),
      });
      const clientInfo = { name: manifest.name, version: manifest.version };
      const reply = await server.request("initialize", { clientInfo, capabilities: { experimentalApi: true } });
      server.codexHome = [dig(reply, "codexHome")].find(isString);
      server.#socket?.send(JSON.stringify({ method: "initialized" }));
      return server;
    } catch (error) {
      server.close();
      throw error instanceof ServerUnreachable ? error : new ServerUnreachable(endpoint, error);
    }
  }

  request<Result>(method: string, params: object): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (!this.#socket) return reject(new ServerUnreachable(this.endpoint, "the connection was closed"));
      const id = this.#nextId++;
      const timer = setTimeout(() => this.#closed(new Error(`it did not answer ${method}`)), REQUEST_TIMEOUT_MS);
      this.#pending.set(id, { resolve: (result) => resolve(result as Result), reject, timer });
      this.#socket.send(JSON.stringify({ id, method, params }));
    });
  }

  close(): void {
    this.#closed(undefined);
  }

  #receive(message: unknown): void {
    if (!isObject(message)) return;
    // The server's own requests have ids that collide with ours. Any answer, even an error, would reject an approval.
    if (isString(message.method)) return "id" in message ? undefined : this.#notified(message.method, message.params);
    const pending = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    clearTimeout(pending?.timer);
    if (message.error) pending?.reject(new RequestRefused(String(dig(message.error, "message"))));
    else pending?.resolve(message.result);
  }

  #notified(method: string, params: unknown): void {
    // Every client is subscribed to new subagents unasked, and would keep them loaded.
    if (method === "turn/started")
      this.request("thread/unsubscribe", { threadId: dig(params, "threadId") }).catch(() => {});
    this.#listener?.onNotification(method, params);
  }

  #closed(cause: Error | undefined): void {
    if (!this.#socket) return;
    this.#socket.close();
    this.#socket = undefined;
    for (const { reject, timer } of this.#pending.values()) {
      clearTimeout(timer);
      reject(new ServerUnreachable(this.endpoint, cause ?? "the connection was closed"));
    }
    this.#pending.clear();
    this.#listener?.onClose();
  }
}
