// What a finished `codex exec --json` says about its turn.
import { dig, isNumber, isString, tryParseJson } from "../base/shape.ts";
import { LineReader } from "../system/lines.ts";
import type { Tokens } from "../task/run.ts";

const NOT_TOOLS = ["agent_message", "reasoning", "error"];

export interface TurnSummary {
  threadId?: string;
  /** The tokens of the whole thread, earlier turns included. */
  usage?: Tokens;
  /** The message of `turn.failed`. */
  failure?: string;
  calledTool: boolean;
  madeEdit?: boolean;
  failedEdit?: boolean;
  /** Codex's last event said that it is waiting for the network. */
  isOffline?: boolean;
  /** Codex saves only a turn's last message, so these are set where that is not its one final message. */
  finalMessages?: string[];
}

interface Message {
  text: string;
  /** `final_answer` or `commentary`. Some models give none. */
  phase: unknown;
}

export function readTokens(usage: unknown): Tokens {
  const count = (field: string) => [dig(usage, field)].find(isNumber) ?? 0;
  return { input: count("input_tokens"), cachedInput: count("cached_input_tokens"), output: count("output_tokens") };
}

/** The JSON lines that hold one of the markers, in order. Other work gets to run between blocks of a large file. */
export async function* linesWith(path: string, markers: readonly string[], offset = 0): AsyncGenerator {
  let blocks = 0;
  for (const block of new LineReader(path, offset).blocks(true)) {
    const ends = new Map<number, number>();
    for (const marker of markers) {
      for (let found = block.indexOf(marker); found >= 0;) {
        const end = block.indexOf("\n", found) + 1 || block.length;
        ends.set(block.lastIndexOf("\n", found) + 1, end);
        found = block.indexOf(marker, end);
      }
    }
    const inOrder = [...ends].sort(([first], [second]) => first - second);
    yield* inOrder.map(([start, end]) => tryParseJson(block.toString("utf8", start, end)));
    if (blocks++ > 0) await new Promise(setImmediate);
  }
}

export async function summariseTurn(path: string): Promise<TurnSummary> {
  const summary: TurnSummary = { calledTool: false };
  const messages: Message[] = [];
  for await (const event of linesWith(path, ['"thread.started"', '"turn.', '"item.', '"error"'])) {
    const [type, threadId, message] = [dig(event, "type"), dig(event, "thread_id"), dig(event, "error", "message")];
    const item = dig(event, "item", "type");
    summary.isOffline = type === "error" && /^reconnecting/i.test(String(dig(event, "message")));
    if (type === "thread.started" && isString(threadId)) summary.threadId = threadId;
    if (type === "turn.completed" && dig(event, "usage")) summary.usage = readTokens(dig(event, "usage"));
    if (type === "turn.failed") summary.failure = isString(message) ? innerMessage(message) : "the turn failed";
    if (isString(item) && !NOT_TOOLS.includes(item)) summary.calledTool = true;
    if (type === "item.completed" && item === "file_change")
      summary[dig(event, "item", "status") === "failed" ? "failedEdit" : "madeEdit"] = true;
    const text = dig(event, "item", "text");
    if (type === "item.completed" && item === "agent_message" && isString(text))
      messages.push({ text, phase: dig(event, "item", "phase") });
  }
  return { ...summary, finalMessages: finalMessagesOf(messages, summary.usage !== undefined) };
}

/** A message with no phase is final when it ends a completed turn. */
function finalMessagesOf(messages: readonly Message[], isCompleted: boolean): string[] | undefined {
  const last = isCompleted ? messages.at(-1) : undefined;
  const finals = messages.filter((message) => message.phase === "final_answer" || (message === last && !message.phase));
  const isOnlyTheLast = finals.length <= 1 && finals[0] === last;
  return isOnlyTheLast ? undefined : finals.map(({ text }) => text);
}

/** For an HTTP 400, Codex passes on the response's raw body. */
function innerMessage(message: string): string {
  const body = tryParseJson(message);
  return [dig(body, "error", "message"), dig(body, "detail")].find(isString) ?? message;
}
