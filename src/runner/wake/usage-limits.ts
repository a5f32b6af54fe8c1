// A message that is sent into a usage limit gets no answer, so it waits. Only the meter and the clock are asked.
import { isServerTrouble } from "../../codex/app-server/client.ts";
import { hasCompleted, type SummarizedTurn, type Thread, type Turn } from "../../codex/app-server/thread.ts";
import { classifyFailure } from "../../codex/failures.ts";
import { meterFromServer } from "../../codex/meter.ts";
import { SECOND } from "../../schedule/duration.ts";
import { currentHolds, currentWindows, type Meter, PLAN } from "../../task/hold.ts";
import type { Reason } from "../../task/reasons/reason.ts";

/** A turn's end on a usage limit. */
export interface LimitMet {
  turnId: string;
  at: number;
  /** The time that Codex named. */
  resetsAt?: number;
  /** `PLAN`, or the name of one model's own limit. */
  name: string;
}

/** A `!command`, such as the one that adds a wake, and `/compact` are turns too, with no message in them. */
export function isWork(turn: SummarizedTurn): boolean {
  return turn.status === "failed" || turn.items.length > 0;
}

export function limitMetBy(turn: Turn): LimitMet | undefined {
  if (!hasCompleted(turn) || turn.error?.message === undefined) return undefined;
  const at = turn.completedAt! * SECOND;
  const { cause, limit } = classifyFailure(turn.error.message, at, undefined, turn.error.codexErrorInfo);
  if (cause !== "limit") return undefined;
  return { turnId: turn.id, at, resetsAt: limit?.resetsAt, name: limit?.models?.[0] ?? PLAN };
}

/** The limit on which the thread has stopped, if it has. */
export async function limitOf(thread: Thread): Promise<LimitMet | undefined> {
  const turn = await thread.newestSummary(isWork);
  return turn && limitMetBy(turn);
}

export interface Caution {
  /** The task's last message was refused, so what said that the limit was over has been wrong once. */
  wasRefused: boolean;
  /** The message is worth sending only once the limit is known to be over. */
  needsProof: boolean;
  reservePercent?: number;
}

export interface LimitWait {
  reason: Reason;
  /** The time at which the wait may end with no other news. */
  until?: number;
}

function hasRoom(meter: Meter, name: string): boolean {
  return meter.roomIn?.includes(name) === true;
}

/** The result is undefined when a message can go. `wasSpent` says that an earlier reading has shown this very limit. */
export function judgeLimit(
  limit: (LimitMet & { wasSpent?: boolean }) | undefined,
  meter: Meter | undefined,
  { wasRefused, needsProof, reservePercent }: Caution,
  now: number,
): LimitWait | undefined {
  const lasts = (until?: number): LimitWait => ({ reason: { code: "limit-lasts", until }, until });
  if (limit) {
    // A time that had passed when Codex named it would have a refused message sent again without end.
    const named = wasRefused && (limit.resetsAt ?? 0) <= limit.at ? undefined : limit.resetsAt;
    const upcoming = named !== undefined && named > now ? named : undefined;
    if (meter && !hasRoom(meter, PLAN)) {
      const full = currentWindows(meter, now).filter(({ usedPercent }) => usedPercent >= 100);
      return lasts(full.length > 0 ? Math.max(...full.map(({ until }) => until)) : upcoming);
    }
    // A limit that names no time is one of credits or spending, which the meter may never have shown.
    const isMeterTrusted = limit.wasSpent || (named !== undefined && !wasRefused);
    const isOver = (meter && isMeterTrusted && hasRoom(meter, limit.name)) || (named !== undefined && named <= now);
    if (!isOver && (upcoming !== undefined || wasRefused || needsProof)) return lasts(upcoming);
  }
  const until = currentHolds({ meter }, { reservePercent }, now)[0]?.until;
  return until === undefined ? undefined : { reason: { code: "reserve-kept", percent: reservePercent!, until }, until };
}

interface Known {
  turnId: string | undefined;
  askedAt: number;
  meter: Meter | undefined;
  wasSpent: boolean;
}

/** Reads the meter through the thread's own server, which has the thread's account. */
export class UsageLimits {
  readonly #known = new Map<string, Known>();
  readonly #clock: () => number;
  readonly #freshMs: number;

  constructor(clock: () => number, freshMs: number) {
    this.#clock = clock;
    this.#freshMs = freshMs;
  }

  keepOnly(threadIds: ReadonlySet<string>): void {
    for (const id of this.#known.keys()) if (!threadIds.has(id)) this.#known.delete(id);
  }

  async whyWait(thread: Thread, limit: LimitMet | undefined, caution: Caution): Promise<LimitWait | undefined> {
    if (!limit && !caution.reservePercent) return undefined;
    const { meter, wasSpent } = await this.#read(thread, limit);
    return judgeLimit(limit && { ...limit, wasSpent }, meter, caution, this.#clock());
  }

  async #read(thread: Thread, limit: LimitMet | undefined): Promise<Known> {
    const now = this.#clock();
    const last = this.#known.get(thread.id);
    const earlier = last?.turnId === limit?.turnId ? last : undefined;
    if (earlier && this.#isFresh(earlier, now)) return earlier;
    // With an API key or no network there is no meter.
    const reply = await thread
      .rateLimits()
      .catch((error) => (isServerTrouble(error) ? undefined : Promise.reject(error)));
    const found = meterFromServer(reply);
    const meter = found.windows.length > 0 ? { ...found, readAt: now } : undefined;
    const wasSpent = Boolean(earlier?.wasSpent || (meter && limit && !hasRoom(meter, limit.name)));
    const known = { turnId: limit?.turnId, askedAt: now, meter, wasSpent };
    this.#known.set(thread.id, known);
    return known;
  }

  #isFresh({ askedAt, meter }: Known, now: number): boolean {
    const hasReset = currentWindows(meter, now).length < currentWindows(meter, askedAt).length;
    return Math.abs(now - askedAt) < this.#freshMs && !hasReset;
  }
}
