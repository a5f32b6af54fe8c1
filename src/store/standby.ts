// A `run-due` or a draining daemon will not serve a task that is added now. One daemon may stand by to follow it.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal, tolerating } from "../base/errors.ts";
import { ownIdentity, pidOf } from "../system/identity.ts";
import { evict, Lock, lockOwner } from "./lock.ts";
import { LAYOUT } from "./root.ts";
import { liveRunner, type RunnerHolder } from "./runner-lock.ts";

/** This file lies in the runner's lock entry, so that it goes when the lock does. */
const DRAINING = "draining";

export function markDraining(root: string): void {
  const holder = liveRunner(root);
  if (holder?.identity !== ownIdentity()) return;
  tolerating(["ENOENT", "EROFS", "ENOSPC"], () => writeFileSync(join(holder.entry, DRAINING), ""));
}

export function isLeaving(holder: RunnerHolder | undefined): boolean {
  return holder !== undefined && (holder.role === "run-due" || existsSync(join(holder.entry, DRAINING)));
}

export function standbyDaemon(root: string): { pid: number; identity: string } | undefined {
  const owner = lockOwner(join(root, LAYOUT.standbyLock));
  if (owner?.liveness !== "alive" && owner?.liveness !== "stopped") return undefined;
  return { pid: pidOf(owner.identity), identity: owner.identity };
}

/** The daemon that will serve a task that is added now. */
export function servingDaemon(root: string): { pid: number } | undefined {
  // The standby is read first, because it lets go of its own lock only once it has the runner's.
  const standby = standbyDaemon(root);
  const holder = liveRunner(root);
  return holder?.role === "daemon" && !isLeaving(holder) ? holder : standby;
}

export function lockStandby(root: string): Lock {
  const path = join(root, LAYOUT.standbyLock);
  return Lock.acquire(path, "daemon", () => {
    const owner = lockOwner(path);
    const other = standbyDaemon(root);
    if (other)
      throw new Refusal(`busy: a daemon (pid ${other.pid}) already waits for ${root}. Leave it to run the tasks.`);
    if (owner) evict(owner.entry);
  });
}
