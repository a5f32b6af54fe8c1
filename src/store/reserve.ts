// A file of zeros in the state root holds back disk space, so that `cancel`, `discard` and `prune` work on a full disk.
import { appendFileSync, statfsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { PRIVATE_FILE, UNREADABLE } from "../system/files.ts";
import { LAYOUT } from "./root.ts";

/** This is for a run's record and Git's small files. A tiny disk gives up an eighth of itself instead. */
const SPARE_BYTES = 512 * 1024;

function sizeOf(root: string, name: string): number {
  return statSync(join(root, name), { throwIfNoEntry: false })?.size ?? 0;
}

function measure(root: string): { missing: number; isFull: boolean } {
  const { blocks, bsize, bfree, bavail } = statfsSync(root);
  // The state's size is rounded up, so that the reserve seldom has to grow.
  const stateBytes = 2 ** Math.ceil(Math.log2(sizeOf(root, LAYOUT.tasks) + 1));
  const wanted = Math.min(SPARE_BYTES, (blocks * bsize) / 8) + 2 * stateBytes;
  const missing = Math.max(0, wanted - sizeOf(root, LAYOUT.reserve));
  const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  // Some network and FUSE file systems report no size at all.
  return { missing, isFull: blocks > 0 && free - missing < wanted / 2 };
}

/** The disk has too little room beside the reserve for a run to be started and recorded. */
export function isDiskFull(root: string): boolean {
  return tolerating(UNREADABLE, () => measure(root).isFull) ?? false;
}

/** New work must not take the room that is held back, nor what a `cancel` has just freed. */
export function requireReserve(root: string): void {
  const { missing, isFull } = measure(root);
  if (isFull) throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
  if (missing > 0) grow(root, missing);
}

/** Frees half of what is left, so that one step which takes all that it can leaves some for the next. */
export function spendReserve(root: string): boolean {
  const size = sizeOf(root, LAYOUT.reserve);
  if (size > 0) truncateSync(join(root, LAYOUT.reserve), Math.floor(size / 2));
  return size > 0;
}

/** Takes back as much as the disk gives, before whatever filled the disk can take it. */
export function restoreReserve(root: string): void {
  tolerating(["ENOSPC", "EDQUOT"], () => grow(root, measure(root).missing));
}

function grow(root: string, bytes: number): void {
  appendFileSync(join(root, LAYOUT.reserve), Buffer.alloc(bytes), { mode: PRIVATE_FILE });
}
