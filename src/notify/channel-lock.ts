// One runner at a time sends on a channel. A lock that is taken from its holder costs at most a repeated notification.
import { statSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../schedule/duration.ts";
import { evict, Lock, lockOwner, sweepStaging } from "../store/lock.ts";
import { Busy } from "../store/runner-lock.ts";
import type { Channel } from "./channels.ts";

/** The lock is held for one try, and every channel's timeout is shorter than this. */
const LONGEST_TRY_MS = MINUTE;

/** The result is undefined while another runner is sending. */
export function lockChannel(root: string, channel: Channel): Lock | undefined {
  const path = join(root, `notify-${channel}.lock`);
  sweepStaging(path);
  try {
    return Lock.acquire(path, "sender", () => {
      const owner = lockOwner(path);
      if (!owner) return;
      const heldForMs = Math.abs(Date.now() - (statSync(owner.entry, { throwIfNoEntry: false })?.mtimeMs ?? 0));
      if (owner.liveness !== "dead" && heldForMs < LONGEST_TRY_MS) throw new Busy("another runner is sending");
      evict(owner.entry);
    });
  } catch (error) {
    if (error instanceof Busy) return undefined;
    throw error;
  }
}
