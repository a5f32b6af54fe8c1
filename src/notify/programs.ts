// The two channels that are programs on the host: the user's own command, and the desktop's.
import { printable } from "../base/text.ts";
import { SECOND } from "../schedule/duration.ts";
import { runOnHost } from "../system/host-command.ts";
import { findExecutable } from "../system/paths.ts";
import { desktopCommand } from "./desktop.ts";
import { fitted, textOf } from "./notification.ts";
import { type Sender, type Sending, TransientFailure } from "./sender.ts";

const TIMEOUT_MS = 30 * SECOND;
const COMMAND_TEXT_LIMIT = 10_000;
const DESKTOP_BODY_LIMIT = 200;
/** These are curl's statuses for no host, no connection and a timeout, and EX_TEMPFAIL. */
const TRANSIENT_STATUSES = [6, 7, 28, 75];

export const toCommand: Sender = async (notification, sending) => {
  const { config } = sending;
  const [program = "", ...args] = config.get("notifications.command") ?? [];
  const { body: _, ...fields } = notification;
  const input = `${JSON.stringify({ ...fields, text: textOf(notification, COMMAND_TEXT_LIMIT) })}\n`;
  await run([config.programFrom(program), ...args], sending, input);
};

export const toDesktop: Sender = async ({ title, body, commands }, sending) => {
  // Reading the switch throws when its variable is missing.
  sending.config.get("notifications.desktop");
  const text = [fitted(printable(body).replace(/\s+/g, " "), DESKTOP_BODY_LIMIT), ...commands].filter(Boolean);
  await run(desktopCommand(process.platform, title, text.join("\n")), sending);
};

async function run([name = "", ...args]: string[], { root, env, signal }: Sending, input?: string): Promise<void> {
  const program = findExecutable(name, env.PATH);
  if (program === undefined) throw new Error(`${name} was not found`);
  // The directory is never a checkout, where Codex could have left a file that the program would run.
  const command = { argv: [program, ...args], cwd: root, env, input, timeoutMs: TIMEOUT_MS, signal };
  const { exitCode, problem = `exited with status ${exitCode}`, stderr } = await runOnHost(command);
  if (exitCode === 0) return;
  const message = `it ${problem} ${stderr}`;
  throw TRANSIENT_STATUSES.includes(exitCode ?? 0) ? new TransientFailure(message) : new Error(message);
}
