import { errorMessage } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { oneLine } from "../base/text.ts";
import { SECOND } from "../schedule/duration.ts";
import { runOnHost } from "../system/host-command.ts";
import type { LoopEvent } from "../task/event.ts";
import { alertAfter, type Audience, type Notice, noticeFor } from "./notice.ts";
import { sendTelegram } from "./telegram.ts";

const COMMAND_TIMEOUT_MS = 30 * SECOND;

type Sending = Audience & { channel: string; signal: AbortSignal };

/** `alert` is the failure that the user knows of afterwards. `problem` is safe to store and print. */
export async function announce(event: LoopEvent, sending: Sending): Promise<{ alert?: string; problem?: string }> {
  const { channel, alerted, config } = sending;
  const alert = alertAfter(event, alerted);
  try {
    const notice = noticeFor(event, sending);
    if (notice) await (channel === "telegram" ? toTelegram : toCommand)(notice, sending);
    return { alert };
  } catch (error) {
    const name = channel === "telegram" ? "Telegram" : "notifications.command";
    return { alert, problem: `${name}: ${oneLine(redact(errorMessage(error), config.secrets()))}` };
  }
}

async function toTelegram({ text }: Notice, { task, config, signal }: Sending): Promise<void> {
  const chatId = task.spec.chatId ?? config.get("telegram.chat_id");
  if (chatId === undefined) return;
  await sendTelegram(
    { apiUrl: config.get("telegram.api_url"), token: config.get("telegram.bot_token")!, chatId },
    text,
    signal,
  );
}

async function toCommand(notice: Notice, { config, root, signal }: Sending): Promise<void> {
  const [program = "", ...args] = config.get("notifications.command") ?? [];
  const { exitCode, problem, stderr } = await runOnHost({
    argv: [config.programFrom(program), ...args],
    // Never a workspace, where a job could have left a program of the same name.
    cwd: root,
    env: process.env,
    input: `${JSON.stringify(notice)}\n`,
    timeoutMs: COMMAND_TIMEOUT_MS,
    signal,
  });
  if (exitCode !== 0) throw new Error(`it ${problem ?? `exited with status ${exitCode}`} ${stderr}`);
}
