import { once } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import { setDefaultAutoSelectFamilyAttemptTimeout, type Socket } from "node:net";
import { text as readText } from "node:stream/consumers";
import { errorCode, errorMessage } from "../base/errors.ts";
import { dig, isNumber, tryParseJson } from "../base/shape.ts";
import { formatDuration, SECOND } from "../schedule/duration.ts";
import { textOf } from "./notice.ts";
import { NotSent, type Sender, type Sending } from "./sender.ts";

const TEXT_LIMIT = 4096;
const TIMEOUT_MS = 10 * SECOND;
/** Node's own 250 ms is less than one round trip on a slow link. */
const TIME_FOR_EACH_ADDRESS_MS = 3 * SECOND;

/** Sends plain text: with no `parse_mode`, nothing in it is markup. */
export const toTelegram: Sender = async (notice, sending) => {
  const { task, config } = sending;
  const usualChat = () => config.get("telegram.chat_id");
  const chatId = task.spec.chatId ?? usualChat();
  if (chatId === undefined)
    throw new NotSent("no chat is set. Set one with: codex-loop config set telegram.chat_id ID");
  const topicId = config.get("telegram.topic_id");
  const body = JSON.stringify({
    chat_id: chatId,
    // A topic belongs to one chat.
    message_thread_id: topicId !== undefined && chatId === (usualChat() ?? chatId) ? topicId : undefined,
    text: textOf(notice, TEXT_LIMIT),
    link_preview_options: { is_disabled: true },
  });
  const url = `${config.get("telegram.api_url")}/bot${config.get("telegram.bot_token")}/sendMessage`;
  const answer = await post(url, body, sending);
  if (answer && !(answer.status === 200 && dig(answer.reply, "ok") === true)) throw refusal(answer);
};

interface Answer {
  status: number;
  reply: unknown;
}

/** A 3xx or a 4xx says that the message was not taken. After anything else another try could double it. */
function refusal({ status, reply }: Answer): Error {
  const movedTo = dig(reply, "parameters", "migrate_to_chat_id");
  const advice = isNumber(movedTo) ? `. The chat's id is now ${movedTo}` : "";
  const problem = `HTTP ${status}: ${JSON.stringify(dig(reply, "description") ?? "no description")}${advice}`;
  if (status < 300 || status >= 500) return new Error(problem);
  const retryAfter = dig(reply, "parameters", "retry_after");
  return new NotSent(problem, { passes: status === 429, retryAfterMs: isNumber(retryAfter) ? retryAfter * SECOND : 0 });
}

/** It follows no redirect, which would hand the token to another host. */
async function post(url: string, body: string, { signal, take }: Sending): Promise<Answer | undefined> {
  const isSecure = /^https:/i.test(url);
  const { request } = isSecure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
  setDefaultAutoSelectFamilyAttemptTimeout(TIME_FOR_EACH_ADDRESS_MS);
  // Only the global agent follows Node's proxy settings. It must keep no connection, since one that has gone stale
  // fails in a way that cannot be retried.
  const headers = { "content-type": "application/json", connection: "close" };
  const outgoing = request(url, { method: "POST", headers, timeout: TIMEOUT_MS, signal }).on("error", () => {});
  const describe = (error: unknown) =>
    signal.aborted ? "the runner stopped first" : errorMessage(error) || (errorCode(error) ?? "the connection failed");
  const timeOut = () => outgoing.destroy(new Error(`no answer in ${formatDuration(TIMEOUT_MS)}`));
  const timer = setTimeout(timeOut, TIMEOUT_MS);
  try {
    await connected(outgoing, isSecure).catch((error: unknown) => {
      throw new NotSent(describe(error), { passes: true });
    });
    if (!take()) return undefined;
    timer.refresh();
    return await answerTo(outgoing.end(body)).catch((cause: unknown) => {
      throw new Error(describe(cause), { cause });
    });
  } finally {
    clearTimeout(timer);
    outgoing.destroy();
  }
}

/** A socket through a proxy's tunnel is handed over with its handshake done. */
function connected(outgoing: ClientRequest, isSecure: boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    outgoing.once("error", reject).once("socket", (socket: Socket) => {
      if (socket.connecting) socket.once(isSecure ? "secureConnect" : "connect", resolve);
      else resolve();
    });
  });
}

async function answerTo(outgoing: ClientRequest): Promise<Answer> {
  const [response] = (await once(outgoing, "response")) as [IncomingMessage];
  return { status: response.statusCode!, reply: tryParseJson(await readText(response)) };
}
