// How one daemon hands the state root to the next.
import type { Lock } from "../store/lock.ts";
import { Busy, liveRunner } from "../store/runner-lock.ts";
import { isLeaving, lockStandby, markDraining } from "../store/standby.ts";
import { DRAIN_SIGNAL, STOP_SIGNALS } from "../system/signals.ts";
import { sleep } from "../system/time.ts";

const ENDING_SIGNALS = [...STOP_SIGNALS, DRAIN_SIGNAL];
const POLL_MS = 100;

/** Lets `start` tell, once this daemon is asked to stop, that it must not count on it. */
export function announceLeaving(root: string): void {
  for (const signal of ENDING_SIGNALS) process.on(signal, () => markDraining(root));
}

/** Runs `work` once no runner that is on its way out holds the root. Undefined when a signal ends the wait. */
export async function whenRootIsFree<T>(
  root: string,
  announce: (line: string) => void,
  work: (onLocked: () => void) => Promise<T>,
): Promise<T | undefined> {
  let standby: Lock | undefined;
  const signalled = new AbortController();
  for (const signal of ENDING_SIGNALS) process.on(signal, () => signalled.abort());
  try {
    for (; !signalled.signal.aborted; await sleep(POLL_MS)) {
      const holder = liveRunner(root);
      if (holder && isLeaving(holder)) {
        if (standby) continue;
        standby = lockStandby(root);
        announce(`daemon: waiting for the ${holder.role} (pid ${holder.pid}) to finish`);
        continue;
      }
      try {
        return await work(() => standby?.release());
      } catch (error) {
        // A run-due may have got in between the look and the lock.
        const winner = liveRunner(root);
        if (!(error instanceof Busy) || (winner && !isLeaving(winner))) throw error;
      }
    }
    return undefined;
  } finally {
    standby?.release();
  }
}
