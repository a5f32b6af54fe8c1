// A lock is a directory with one entry, named for its owner. It is built aside and renamed into place, so a held lock
// always has an owner. Release and eviction remove that unique entry, so a slow reclaimer cannot hit a successor.
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { PRIVATE_DIRECTORY } from "../system/files.ts";
import { type Liveness, liveness, ownIdentity } from "../system/identity.ts";
import { randomWord } from "../system/ids.ts";
import { FORMAT } from "./root.ts";

/** An entry is named `identity_role_inode_nonce_format`. */
export interface LockOwner {
  entry: string;
  identity: string;
  role: string;
  /** The owner is of a release that writes an earlier format. */
  outdated: boolean;
  liveness: Liveness;
}

export const ABANDONED_AFTER_MS = 60_000;
const TAKEN_OR_GONE = ["ENOTEMPTY", "EEXIST", "ENOENT"];

export class Lock {
  /** A private directory that exists exactly as long as the lock is held. It is never made again. */
  readonly entry: string;

  private constructor(entry: string) {
    this.entry = entry;
  }

  /** `whenTaken` runs each time the lock is found held, and may wait, evict the owner or throw. */
  static acquire(path: string, role: string, whenTaken: () => void): Lock {
    const nonce = randomWord(8);
    const staging = `${path}_${ownIdentity()}_${nonce}`;
    mkdirSync(staging, PRIVATE_DIRECTORY);
    try {
      const name = [ownIdentity(), role, inodeOf(staging), nonce, FORMAT].join("_");
      mkdirSync(join(staging, name), PRIVATE_DIRECTORY);
      // A rename replaces an empty directory, so a lock with no entry is free.
      const take = () => (renameSync(staging, path), true);
      while (!tolerating(["ENOTEMPTY", "EEXIST"], take)) whenTaken();
      return new Lock(join(path, name));
    } catch (error) {
      rmSync(staging, { recursive: true, force: true });
      throw error;
    }
  }

  isHeld(): boolean {
    return existsSync(this.entry);
  }

  release(): void {
    tolerating(TAKEN_OR_GONE, () => rmdirSync(this.entry));
    if (this.isHeld()) evict(this.entry);
    tolerating(TAKEN_OR_GONE, () => rmdirSync(dirname(this.entry)));
  }
}

function inodeOf(path: string): string | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino.toString(36);
}

export function lockOwner(path: string): LockOwner | undefined {
  // An owner's entry starts with a digit, so a stray file beside it (.DS_Store) is never taken for the owner.
  const names = tolerating(["ENOENT", "ENOTDIR"], () => readdirSync(path)) ?? [];
  const name = names.find((candidate) => /^\d/.test(candidate)) ?? names.at(-1);
  if (name === undefined) return undefined;
  const [identity = "", role = "", inode, , format = 2] = name.split("_");
  // A copy of a lock, in a backup or a CI cache, has another inode and no owner.
  const found = inode === inodeOf(path) ? liveness(identity) : "dead";
  return { entry: join(path, name), identity, role, outdated: Number(format) < FORMAT, liveness: found };
}

export function evict(entry: string): void {
  tolerating(TAKEN_OR_GONE, () => rmSync(entry, { recursive: true }));
}

/** Removes what processes that were killed while they waited for the lock have left beside it. */
export function sweepStaging(path: string, olderThanMs = -Infinity): void {
  const prefix = `${basename(path)}_`;
  for (const name of readdirSync(dirname(path)).filter((candidate) => candidate.startsWith(prefix))) {
    const staging = join(dirname(path), name);
    const age = Date.now() - (statSync(staging, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (age < olderThanMs) continue;
    const owner = liveness(name.slice(prefix.length).split("_")[0]!);
    if (owner === "dead" || (owner === "unknown" && age > ABANDONED_AFTER_MS)) evict(staging);
  }
}
