import { lstatSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { Refusal, tolerating } from "../base/errors.ts";
import { dig, tryParseJson } from "../base/shape.ts";
import { readTextIfPresent } from "../system/files.ts";
import { identify, liveness, pidOf } from "../system/identity.ts";
import { lookUp, startInstant } from "../system/process-table.ts";
import { evict, Lock, lockOwner, sweepStaging } from "./lock.ts";
import { createRoot, explainWriteFailure, LAYOUT } from "./root.ts";

export const HEARTBEAT_MS = 5000;
const SILENT_AFTER_MS = 6 * HEARTBEAT_MS;
/** The original runner reckons its own start from its uptime, which is only about right. */
const START_TOLERANCE_MS = 10_000;

export type RunnerRole = "daemon" | "run-due";

export interface RunnerHolder {
  entry: string;
  identity: string;
  pid: number;
  /** `original` is the loop runner whose version 1 state this program opens. */
  role: string;
  /** `stalled`: alive but doing no work. `stale`: gone, so the next runner takes the lock. */
  health: "running" | "stalled" | "stale";
  /** This is false for a runner on another host or in another PID namespace, where only its heartbeat tells of it. */
  visible: boolean;
  outdated: boolean;
  heartbeatAt: number | null;
}

/** Who holds the root's runner lock. It writes nothing. */
export function runnerHolder(root: string): RunnerHolder | undefined {
  const owner = lockOwner(join(root, LAYOUT.runnerLock));
  if (!owner) return undefined;
  if (basename(owner.entry) === "owner.json") return originalHolder(owner.entry);
  const heartbeatAt = lstatSync(owner.entry, { throwIfNoEntry: false })?.mtimeMs;
  if (heartbeatAt === undefined) return undefined;
  const silent = Date.now() - heartbeatAt > SILENT_AFTER_MS;
  const healths = {
    dead: "stale",
    stopped: "stalled",
    alive: silent ? "stalled" : "running",
    unknown: silent ? "stale" : "running",
  } as const;
  const { entry, identity, role, outdated } = owner;
  const visible = owner.liveness !== "unknown";
  return {
    entry,
    identity,
    pid: pidOf(identity),
    role,
    health: healths[owner.liveness],
    visible,
    outdated,
    heartbeatAt,
  };
}

/** The holder, unless its lock is stale. */
export function liveRunner(root: string): RunnerHolder | undefined {
  const holder = runnerHolder(root);
  return holder?.health === "stale" ? undefined : holder;
}

/** What is wrong when a runner of an earlier release holds the root, and how to put it right. */
export function outdatedRunner(root: string, holder = liveRunner(root)) {
  if (!holder?.outdated || holder.health === "stale") return undefined;
  const who = holder.role === "original" ? "the original loop runner" : `a ${holder.role} of an earlier release`;
  return {
    cause: `${who} (pid ${holder.pid}) still uses ${root}, and cannot read what this release writes`,
    fix: "Let its runs finish and stop it as below. Then start the new one with daemon --detach, or install your service again:",
    command: "codex-loop daemon stop --drain",
  };
}

function originalHolder(entry: string): RunnerHolder {
  const owner = tryParseJson(readTextIfPresent(entry) ?? "");
  const pid = Number(dig(owner, "pid"));
  const info = pid > 0 ? lookUp(pid) : "gone";
  const isSame =
    info === "unknown" ||
    (info !== "gone" && !(Math.abs(startInstant(info) - Number(dig(owner, "procStart"))) > START_TOLERANCE_MS));
  const identity = isSame ? identify(pid) : "";
  const health = isSame && liveness(identity) !== "dead" ? "running" : "stale";
  return {
    entry,
    identity,
    pid,
    role: "original",
    health,
    visible: info !== "unknown",
    outdated: true,
    heartbeatAt: null,
  };
}

/** Another runner holds the root. */
export class Busy extends Refusal {}

function busy(root: string, { role, pid, visible, health }: RunnerHolder): Refusal {
  const who = `${role === "original" ? "the original loop runner" : `a ${role}`} (pid ${pid}${visible ? "" : " on another host or container"})`;
  const fix = visible
    ? "Leave it to run the tasks, or end it with: codex-loop daemon stop"
    : "If it is gone, its lock is free 30s after its last heartbeat.";
  return new Busy(`busy: ${who} holds ${root}${health === "stalled" ? " and is stalled" : ""}. ${fix}`);
}

export function lockRunner(root: string, role: RunnerRole): Lock {
  const path = join(root, LAYOUT.runnerLock);
  createRoot(root);
  try {
    const lock = Lock.acquire(path, role, () => {
      const holder = runnerHolder(root);
      if (holder?.health === "stale") evict(holder.entry);
      else if (holder) throw busy(root, holder);
    });
    sweepStaging(path);
    sweepStaging(join(root, LAYOUT.stateLock));
    return lock;
  } catch (error) {
    throw explainWriteFailure(root, error);
  }
}

/** Marks the holder as alive. False when the lock is no longer its own. */
export function heartbeat(lock: Lock): boolean {
  const seconds = Date.now() / 1000;
  const touch = () => (utimesSync(lock.entry, seconds, seconds), true);
  return tolerating(["ENOENT", "EROFS", "ENOSPC"], touch) ?? lock.isHeld();
}
