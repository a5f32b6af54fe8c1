// What commands ask an app-server before they store or wait.
import { AppServer, isServerTrouble, ServerUnreachable } from "../../codex/app-server/client.ts";
import { refusesInput, threadClosed } from "../../codex/app-server/route.ts";
import { Thread } from "../../codex/app-server/thread.ts";
import { mayBeInSandbox, sandboxRefusal } from "../../system/sandbox.ts";
import { describeReason, ReasonedRefusal } from "../../task/reasons/reason.ts";

export function isDeniedBySandbox(error: unknown): boolean {
  return error instanceof ServerUnreachable && error.denied && mayBeInSandbox();
}

export function explainSandbox(error: unknown): unknown {
  return isDeniedBySandbox(error) ? sandboxRefusal("reach the app-server") : error;
}

export async function withServer<T>(endpoint: string, use: (server: AppServer) => Promise<T>): Promise<T> {
  const server = await AppServer.connect(endpoint).catch((error: unknown) => Promise.reject(explainSandbox(error)));
  try {
    return await use(server);
  } finally {
    server.close();
  }
}

export function withThread<T>(endpoint: string, threadId: string, use: (thread: Thread) => Promise<T>): Promise<T> {
  return withServer(endpoint, (server) => use(new Thread(server, threadId)));
}

/** The result is undefined when the server is down, since a wake is kept for when it is back. */
export function ifReachable<T>(question: Promise<T>): Promise<T | undefined> {
  return question.catch((error: unknown) => (error instanceof ServerUnreachable ? undefined : Promise.reject(error)));
}

/** Refuses a thread that can never take the message. One that may yet is only warned about. */
export async function checkTarget(endpoint: string, threadId: string, warn: (message: string) => void): Promise<void> {
  try {
    await withThread(endpoint, threadId, async (thread) => {
      const info = await thread.read();
      const refusal = refusesInput(thread, info);
      if (refusal !== undefined) throw new ReasonedRefusal(refusal);
      if (info.status.type === "notLoaded")
        warn(`the message will wait, because ${describeReason(threadClosed(thread, "unsent"))}`);
    });
  } catch (error) {
    if (!isServerTrouble(error)) throw error;
    warn(`the message will wait, because ${error.message}`);
  }
}
