// Makes a process signal itself at a chosen step of its own work, which no timer outside it could aim at.
import { fileURLToPath } from "node:url";
import { processInfo } from "../../src/system/process-table.ts";
import { ENTRY, type Scratch, type Started } from "../support/scratch.ts";
import { until } from "../support/until.ts";

export interface Trip {
  signal: "SIGKILL" | "SIGSTOP";
  /** How many steps to let pass since the last trip. */
  skip?: number;
  /** Counts only the steps whose "function firstArgument secondArgument" matches this pattern. */
  only?: string;
}

/** What the process writes to stderr as it trips. */
export const TRIPPED = /^tripwire: (\w+) (in|outside) a transaction\n/gm;

const PRELOAD = fileURLToPath(new URL("tripwire-preload.cjs", import.meta.url));

export interface Wiring {
  /** Another build of scripts/loop.mjs. */
  entry?: string;
  /** Starting a program ("spawn", then "spawned") and sending a request ("fetch") are steps too. */
  outward?: boolean;
}

export function startWired(
  scratch: Scratch,
  args: string[],
  trips: Trip[],
  { entry = ENTRY, outward }: Wiring = {},
): Started {
  const env = { TRIPWIRE: JSON.stringify({ root: scratch.root, trips, outward }) };
  return scratch.spawn(process.execPath, ["--require", PRELOAD, entry, ...args], { env });
}

export function untilStopped({ pid }: Started): Promise<unknown> {
  return until("the process has stopped itself", () => processInfo(pid)?.stopped);
}
