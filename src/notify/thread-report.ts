// `--report-to`: a result as one short message in a live thread.
import { printable } from "../base/text.ts";
import { AppServer, RequestRefused, ServerUnreachable } from "../codex/app-server/client.ts";
import { findRoute, mayRestart, MESSAGE_ID_PREFIX } from "../codex/app-server/route.ts";
import { isAtRest, Thread } from "../codex/app-server/thread.ts";
import { asData } from "../task/prompt.ts";
import { fitted, type Notification } from "./notification.ts";
import type { Sender } from "./sender.ts";

const BODY_LIMIT = 1500;

/** A thread that is closed, or has no server, gets no report later on: the result is in the inbox. */
export const toThread: Sender = async (notification, { task: { spec }, signal }) => {
  let server: AppServer | undefined;
  const hangUp = () => server?.close();
  signal.addEventListener("abort", hangUp);
  try {
    server = await AppServer.connect(spec.endpoint!);
    await report(new Thread(server, spec.reportTo!), notification);
  } catch (error) {
    if (signal.aborted || server || !(error instanceof ServerUnreachable)) throw error;
  } finally {
    signal.removeEventListener("abort", hangUp);
    hangUp();
  }
};

async function report(thread: Thread, notification: Notification): Promise<void> {
  const route = await findRoute(thread);
  if ("obstacle" in route) return;
  const ownPrefix = `${MESSAGE_ID_PREFIX}report:${notification.taskId}/`;
  if (route.mode === "start")
    return thread.send("turn/start", messageFor(notification, false), ownPrefix + notification.at);
  let replaces = false;
  for (const queued of (await thread.queue()) ?? [])
    if (queued.clientUserMessageId?.startsWith(ownPrefix) && (await thread.deleteQueued(queued))) replaces = true;
  await thread.send("thread/queue/add", messageFor(notification, replaces), ownPrefix + notification.at);
  await restartQueue(thread);
}

async function restartQueue(thread: Thread): Promise<void> {
  const [info, queue = [], turn] = await Promise.all([thread.read(), thread.queue(), thread.newestTurn()]);
  const isStalled = isAtRest(info) && turn?.status === "interrupted";
  if (!isStalled || !mayRestart(queue) || !queue[0]) return;
  // The server refuses when it has started a turn by itself in the meantime.
  await thread
    .startQueued(queue[0])
    .catch((error: unknown) => error instanceof RequestRefused || Promise.reject(error));
}

function messageFor({ taskId, title, body, commands }: Notification, replaces: boolean): string {
  // Codex loads a skill for `$name`, and a plugin for `[@name](…)`, wherever in a message they stand.
  const inert = fitted(printable(body), BODY_LIMIT)
    .replace(/\$(?=[\w:-])/g, "＄")
    .replaceAll("[@", "[＠");
  const lines = [
    `codex-loop report: ${title}.`,
    replaces &&
      `It replaces an unread report of the same task, and may not repeat it. Read that with: codex-loop runs ${taskId}`,
    inert && asData("This is what the run said.", inert),
    "Tell the user in a line or two, and do no more unless they have asked for it. They can type, or ask you to run:",
    ...commands,
  ];
  return lines.filter(Boolean).join("\n");
}
