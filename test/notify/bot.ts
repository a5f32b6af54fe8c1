// A loopback stand-in for Telegram's Bot API.
import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Owner, Scratch } from "../support/scratch.ts";

export const SECRET = "stand-in_secret-part";
export const TOKEN = `123456:${SECRET}`;

export interface Call {
  /** On the `performance.now()` clock. */
  at: number;
  line: string;
  contentType: string | undefined;
  body: { chat_id: string; text: string; message_thread_id?: number };
}

export type Answer = (response: ServerResponse, call: Call) => void;

export function refusal(code: number, description: string, parameters?: object): Answer {
  return (response) =>
    response.writeHead(code).end(JSON.stringify({ ok: false, error_code: code, description, parameters }));
}

export class Bot {
  url = "";
  readonly calls: Call[] = [];
  /** The messages that it took. */
  readonly texts: string[] = [];
  /** Each answers one call. After them it takes every message. */
  readonly answers: Answer[] = [];

  #port = 0;
  readonly #server: Server = createServer(async (request, response) => {
    const body = (await json(request)) as Call["body"];
    const line = `${request.method} ${request.url}`;
    const call = { at: performance.now(), line, contentType: request.headers["content-type"], body };
    this.calls.push(call);
    const answer = this.answers.shift();
    if (answer) return answer(response, call);
    response.end(JSON.stringify({ ok: true, result: { message_id: this.texts.push(body.text) } }));
  })
    // As a proxy, it answers what is sent through a tunnel itself.
    .on("connect", (_, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      this.#server.emit("connection", socket);
    });

  static async listen(scratch: Scratch): Promise<Bot> {
    const bot = new Bot();
    scratch.after(() => bot.close());
    await bot.open();
    return bot;
  }

  /** After `close`, it comes back at the same address. */
  async open(): Promise<void> {
    await once(this.#server.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = (this.#server.address() as AddressInfo).port;
    this.url = `http://127.0.0.1:${this.#port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** The config's `telegram` section. A token never goes into a test's config without this address. */
  section(token = TOKEN) {
    return { api_url: this.url, bot_token: token, chat_id: -100123 };
  }

  /** The first line of each message, up to how long the run took. */
  get titles(): string[] {
    return this.texts.map((text) => text.split("\n")[0]!.replace(/ after .*/, ""));
  }
}

export async function withBot(owner: Owner, notifications = {}) {
  const scratch = new Scratch(owner);
  const bot = await Bot.listen(scratch);
  scratch.configure({ telegram: bot.section(), notifications });
  return { scratch, bot };
}
