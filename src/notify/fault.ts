// When a notification that did not leave is tried again.
import { MINUTE, SECOND } from "../schedule/duration.ts";
import { elapsed } from "../system/time.ts";
import type { NotSent } from "./sender.ts";

/** After 1, 2 and 4 seconds. */
const RETRIES_BEFORE_LEAVING = 3;
/** Fewer fit in when each one runs into a timeout. */
const LAST_RETRY_BEFORE_LEAVING_MS = 15 * SECOND;
export const LONGEST_WAIT_MS = MINUTE;
/** A try that gets as far as taking its notification costs two commits. */
const LONGEST_WAIT_AFTER_TAKING_MS = 15 * MINUTE;

/** A row of failed tries for one destination. Its times are on the `elapsed` clock. */
export interface Fault {
  since: number;
  tries: number;
  retryAt: number;
  /** The server named that time. */
  isBinding: boolean;
  /** A runner whose work is done still waits for the next try. */
  isWorthWaiting: boolean;
}

interface Try {
  startedAt: number;
  wasTaken: boolean;
  /** Some notification that waits has never been late before. */
  hasNew: boolean;
}

export function faultAfter(earlier: Fault | undefined, { passes, retryAfterMs }: NotSent, latest: Try): Fault {
  const tries = (earlier?.tries ?? 0) + 1;
  const since = earlier?.tries ? earlier.since : latest.startedAt;
  const backOff = (passes ? 2 ** (tries - 1) : 4 ** tries) * SECOND;
  const longest = latest.wasTaken ? LONGEST_WAIT_AFTER_TAKING_MS : LONGEST_WAIT_MS;
  const retryAt = elapsed() + Math.max(retryAfterMs, Math.min(backOff, longest));
  const isBinding = retryAfterMs > 0;
  const isSoon = isBinding ? retryAfterMs <= LONGEST_WAIT_MS : retryAt - since <= LAST_RETRY_BEFORE_LEAVING_MS;
  // What an earlier runner could not send gets one try, or a dead channel would slow every `run-due`.
  const isFresh = latest.hasNew || earlier?.isWorthWaiting === true;
  const isWorthWaiting = passes && isFresh && isSoon && tries <= RETRIES_BEFORE_LEAVING;
  return { since, tries, retryAt, isBinding, isWorthWaiting };
}
