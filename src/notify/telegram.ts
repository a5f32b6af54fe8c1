import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import { errorCode, errorMessage } from "../base/errors.ts";
import { dig, isNumber, tryParseJson } from "../base/shape.ts";
import { formatDuration, SECOND } from "../schedule/duration.ts";
import { textOf } from "./notification.ts";
import { type Sender, TransientFailure } from "./sender.ts";

const TEXT_LIMIT = 4096;
const TIMEOUT_MS = 10 * SECOND;
/** Node's own 250 ms is less than one round trip on a slow link. */
const TIME_FOR_EACH_ADDRESS_MS = 3 * SECOND;

/** The message is plain text: with no `parse_mode`, nothing in it is markup. */
export const toTelegram: Sender = async (notification, { task, config, signal }) => {
  const usualChat = () => config.get("telegram.chat_id");
  const chatId = task.spec.chatId ?? usualChat();
  if (chatId === undefined) throw new Error("no chat is set. Set one with: codex-loop config set telegram.chat_id ID");
  const topicId = config.get("telegram.topic_id");
  const body = JSON.stringify({
    chat_id: chatId,
    // A topic belongs to one chat.
    message_thread_id: topicId !== undefined && chatId === (usualChat() ?? chatId) ? topicId : undefined,
    text: textOf(notification, TEXT_LIMIT),
    link_preview_options: { is_disabled: true },
  });
  const url = `${config.get("telegram.api_url")}/bot${config.get("telegram.bot_token")}/sendMessage`;
  const { status, reply } = await post(url, body, signal);
  if (status === 200 && dig(reply, "ok") === true) return;

  const movedTo = dig(reply, "parameters", "migrate_to_chat_id");
  const advice = isNumber(movedTo) ? `. The chat's id is now ${movedTo}` : "";
  const problem = `HTTP ${status}: ${JSON.stringify(dig(reply, "description") ?? "no description")}${advice}`;
  if (status !== 429 && status < 500) throw new Error(problem);
  const retryAfter = dig(reply, "parameters", "retry_after");
  throw new TransientFailure(problem, isNumber(retryAfter) ? retryAfter * SECOND : 0);
};

async function post(url: string, body: string, stop: AbortSignal) {
  setDefaultAutoSelectFamilyAttemptTimeout(TIME_FOR_EACH_ADDRESS_MS);
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
      // A redirect could hand the message to another host.
      redirect: "manual",
      signal: AbortSignal.any([stop, timeout]),
    });
    return { status: response.status, reply: tryParseJson(await response.text()) };
  } catch (error) {
    if (stop.aborted) throw new TransientFailure("the runner stopped first");
    if (timeout.aborted) throw new TransientFailure(`no answer in ${formatDuration(TIMEOUT_MS)}`);
    const cause = dig(error, "cause") ?? error;
    throw new TransientFailure(errorMessage(cause) || (errorCode(cause) ?? "the connection failed"));
  }
}
