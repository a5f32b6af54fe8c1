// A loopback stand-in for the model, so that the real Codex binary runs with no account.
//
// The newest user message is its script. Each line "@model VERB ARGUMENT" answers one request of that turn:
//
//   reply TEXT       a final message (\n stands for a line break)      run COMMAND       a shell command
//   tool NAME JSON   any other tool call                               escalate COMMAND  one that asks to leave the sandbox
//   hold NAME        waits for release(NAME), then replies             status CODE       an HTTP error
//   limit SECONDS    a usage limit that resets so much later           fail CODE         a response that fails
//   empty            no message at all                                 drop              a stream that ends early
//   refuse JSON      a 429 with this {error, headers}                  comment TEXT      commentary, and no final message
//
// Past the end of the script it repeats the last tool's output, or says "ok".
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { splitNote } from "./scratch.ts";

type Content = string | { text?: string }[];

interface InputItem {
  type?: string;
  role?: string;
  content?: Content;
  output?: Content;
}

export interface ModelRequest {
  /** On the `performance.now()` clock. */
  at: number;
  prompt: string;
  note: string | undefined;
  body: { model: string; input: InputItem[] };
}

/** What each request costs: 70 tokens as budgets count them. */
const USAGE = { input_tokens: 100, input_tokens_details: { cached_tokens: 40 }, output_tokens: 10, total_tokens: 110 };

export const BUNDLED_MODEL = "gpt-6.2-sol";

export function plainText(content: Content = ""): string {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}

export class Model {
  readonly requests: ModelRequest[] = [];
  /** Of the responses that were completed, as budgets count them. */
  tokensServed = 0;
  /** Gives the script for a prompt, for tests that cannot put it in the prompt itself. */
  scriptFor = (prompt: string) => prompt;
  /** Sent with every response, as the plan's meter is. */
  headers: Record<string, string> = {};
  /** Answers any other request, such as one for the plan's usage. */
  other = (_: IncomingMessage, response: ServerResponse): unknown => response.writeHead(404).end();
  readonly #server = createServer((request, response) => {
    if (!request.url?.endsWith("/responses")) this.other(request, response);
    else
      json(request).then(
        (body) => this.#answer(body as ModelRequest["body"], response),
        () => response.destroy(),
      );
  });
  readonly #holds = new Map<string, { released: Promise<void>; release: () => void }>();

  url = "";

  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return `${this.url}/v1`;
  }

  release(name: string): void {
    this.#hold(name).release();
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #hold(name: string) {
    if (!this.#holds.has(name)) {
      let release = () => {};
      const released = new Promise<void>((resolve) => (release = resolve));
      this.#holds.set(name, { released, release });
    }
    return this.#holds.get(name)!;
  }

  async #answer(body: ModelRequest["body"], response: ServerResponse): Promise<void> {
    // Codex adds context of its own as user messages, in tags or under an AGENTS.md heading.
    const position = body.input.findLastIndex(
      (item) => item.role === "user" && !/^(<|# AGENTS)/.test(plainText(item.content)),
    );
    const { prompt, note } = splitNote(plainText(body.input[position]?.content));
    const id = this.requests.push({ at: performance.now(), prompt, note, body });
    const results = body.input.slice(position + 1).filter((item) => item.type?.endsWith("call_output"));
    const script = [...this.scriptFor(prompt).matchAll(/@model (\w+) ?(.*)/g)];
    const [, verb = "reply", argument = plainText(results.at(-1)?.output ?? "ok")] = script[results.length] ?? [];

    if (verb === "refuse") {
      const { error, headers } = JSON.parse(argument);
      return void response
        .writeHead(429, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ error }));
    }
    if (verb === "status" || verb === "limit") {
      const limit = {
        type: "usage_limit_reached",
        plan_type: "plus",
        resets_at: Math.floor(Date.now() / 1000) + Number(argument),
      };
      const error = verb === "limit" ? limit : { message: `the stand-in model answered ${argument}` };
      response.writeHead(verb === "limit" ? 429 : Number.parseInt(argument), { "content-type": "application/json" });
      return void response.end(JSON.stringify({ error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream", ...this.headers }).flushHeaders();
    if (verb === "hold") await this.#hold(argument).released;
    const events: { type: string; [field: string]: unknown }[] = [
      { type: "response.output_item.done", item: asModelSends(outputItem(verb, argument, `call_${id}`), body.model) },
      { type: "response.completed", response: { id: `response_${id}`, usage: USAGE } },
    ];
    if (verb === "empty") events.shift();
    if (verb === "drop") events.length = 0;
    if (verb === "fail")
      events.splice(0, 2, { type: "response.failed", response: { id, error: { code: argument, message: argument } } });
    if (events.at(-1)?.type === "response.completed")
      this.tokensServed += USAGE.total_tokens - USAGE.input_tokens_details.cached_tokens;
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  }
}

/** Codex's own models mark their final messages, and run commands from a script. */
function asModelSends(item: Record<string, unknown>, model: string): object {
  if (model !== BUNDLED_MODEL) return item;
  if (item.type === "message") return { ...item, phase: item.phase ?? "final_answer" };
  if (item.name !== "exec_command") return item;
  const input = `text((await tools.exec_command(${String(item.arguments)})).output)`;
  return { type: "custom_tool_call", call_id: item.call_id, name: "exec", input };
}

function outputItem(verb: string, argument: string, callId: string): Record<string, unknown> {
  const call = (name: string, args: string) => ({ type: "function_call", call_id: callId, name, arguments: args });
  const command = { cmd: argument, yield_time_ms: 30_000 };
  if (verb === "run") return call("exec_command", JSON.stringify(command));
  if (verb === "escalate") {
    return call(
      "exec_command",
      JSON.stringify({
        ...command,
        sandbox_permissions: "require_escalated",
        justification: "May this run outside the sandbox?",
      }),
    );
  }
  if (verb === "tool") {
    const [, namespace, name = "", args = ""] = /^(?:(\w+)\.)?(\w+) (.*)/.exec(argument) ?? [];
    return { ...call(name, args), namespace };
  }
  return {
    type: "message",
    role: "assistant",
    phase: verb === "comment" ? "commentary" : undefined,
    content: [{ type: "output_text", text: argument.replaceAll("\\n", "\n") }],
  };
}
