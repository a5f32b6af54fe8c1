// `cancel` and the runner that began a run may both find it stopped. Only one of them may work on its files at a time.
import { evict, Lock, lockOwner } from "../store/lock.ts";
import { Busy } from "../store/runner-lock.ts";
import { sleep } from "../system/time.ts";

const POLL_MS = 50;

export async function asOnlyRunner(stem: string, work: () => Promise<void>): Promise<void> {
  const path = `${stem}.lock`;
  let lock: Lock | undefined;
  while (!(lock = tryLock(path))) await sleep(POLL_MS);
  try {
    await work();
  } finally {
    lock.release();
  }
}

function tryLock(path: string): Lock | undefined {
  try {
    return Lock.acquire(path, "make-up", () => {
      const owner = lockOwner(path);
      if (owner?.liveness === "alive") throw new Busy("another runner is at work on this run");
      if (owner) evict(owner.entry);
    });
  } catch (error) {
    if (error instanceof Busy) return undefined;
    throw error;
  }
}
