// `do`, `start` and `add reset` make sure that a daemon is there to run what they add.
import { errorMessage, Refusal } from "../base/errors.ts";
import { detachDaemon, requireDaemonCanOutlive } from "../runner/detach.ts";
import { liveRunner } from "../store/runner-lock.ts";
import { servingDaemon } from "../store/standby.ts";
import type { Session } from "./session.ts";

export interface Daemon {
  pid: number;
  /** Set when this command has started it. */
  logPath?: string;
}

export function requireDaemonPossible({ store }: Session): void {
  if (!servingDaemon(store.root)) requireDaemonCanOutlive();
}

/** `added` names the tasks that are already stored, so that an error can say that they were kept. */
export async function ensureDaemon(session: Session, added: string): Promise<Daemon> {
  const { root } = session.store;
  let daemon = servingDaemon(root);
  try {
    if (!daemon) return await detachDaemon(session.scope, ["--after-run-due"], true);
  } catch (error) {
    // Another command may have got its daemon up first.
    daemon = servingDaemon(root);
    if (!daemon) throw new Refusal(`Added ${added}, but no daemon could be started: ${errorMessage(error)}`);
  }
  if (liveRunner(root)) session.warnIfNoRunner();
  return { pid: daemon.pid };
}
