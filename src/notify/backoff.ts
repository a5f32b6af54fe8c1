// When a destination is tried again after a failure.
import { MINUTE, SECOND } from "../schedule/duration.ts";
import { TransientFailure } from "./sender.ts";

/** A runner whose work is done waits for the retries after 1, 2 and 4 seconds, or for fewer if each try is slow. */
const RETRIES_BEFORE_EXIT = 3;
const LAST_RETRY_BEFORE_EXIT_MS = 15 * SECOND;
const LONGEST_WAIT_MS = { transient: MINUTE, refused: 15 * MINUTE };

/** A row of failed tries for one destination. Its times are on the `elapsed` clock. */
export interface Backoff {
  kind: "transient" | "refused";
  since: number;
  tries: number;
  retryAt: number;
  /** The server named that time, so nothing may bring it forward. */
  isBinding: boolean;
  /** A runner whose work is done still waits for the next try. */
  delaysExit: boolean;
}

interface Try {
  startedAt: number;
  failedAt: number;
  /** Some notification that waits has never been late before. */
  hasNew: boolean;
}

export function backoffAfter(earlier: Backoff | undefined, error: unknown, latest: Try): Backoff {
  const isTransient = error instanceof TransientFailure;
  const kind = isTransient ? "transient" : "refused";
  const askedMs = isTransient ? error.retryAfterMs : 0;
  const tries = (earlier?.tries ?? 0) + 1;
  const since = earlier?.since ?? latest.startedAt;
  const waitMs = Math.min((isTransient ? 2 ** (tries - 1) : 4 ** tries) * SECOND, LONGEST_WAIT_MS[kind]);
  const retryAt = latest.failedAt + Math.max(askedMs, waitMs);
  const isSoon = askedMs > 0 ? askedMs <= MINUTE : retryAt - since <= LAST_RETRY_BEFORE_EXIT_MS;
  // What an earlier runner could not send gets one try, or a dead channel would slow every `run-due`.
  const isFresh = latest.hasNew || earlier?.delaysExit === true;
  const delaysExit = isTransient && isFresh && isSoon && tries <= RETRIES_BEFORE_EXIT;
  return { kind, since, tries, retryAt, isBinding: askedMs > 0, delaysExit };
}
