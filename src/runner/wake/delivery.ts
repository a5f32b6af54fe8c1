// Follows one message from "maybe sent" to a known end. Codex acknowledges messages that it then loses, and stores
// duplicates, so only the thread's history counts.
import { RequestRefused } from "../../codex/app-server/client.ts";
import { mayRestart, threadClosed } from "../../codex/app-server/route.ts";
import {
  hasCompleted,
  isAtRest,
  openingMessage,
  type QueuedMessage,
  type SummarizedTurn,
  type Thread,
  type ThreadInfo,
  type Turn,
} from "../../codex/app-server/thread.ts";
import { classifyFailure } from "../../codex/failures.ts";
import { readSessionTurn } from "../../codex/session.ts";
import { SECOND } from "../../schedule/duration.ts";
import { elapsed } from "../../system/time.ts";
import type { Reason } from "../../task/reasons/reason.ts";
import type { Delivery, Result } from "../../task/run.ts";
import { hasEnded, SECOND_LOOK_MS } from "./stop-condition.ts";
import { isWork, limitMetBy } from "./usage-limits.ts";

/** How long a message may be in neither queue nor history of a busy thread before `run-due` stops waiting for it. */
const IN_TRANSIT_MS = 3000;
/** How long a message must be in neither before it counts as lost. A verdict that comes too soon sends it twice. */
const LOST_AFTER_MS = 1000;
/** A usage limit refuses a turn at once. One that has run this long has got through. */
const REFUSED_WITHIN_MS = 5000;

export type DeliveryState =
  /** `endedAgoMs` is set for a woken turn, which may have ended long before anyone looked. */
  | { kind: "settled"; outcome: Result; endedAgoMs?: number }
  /** The message is between the queue and the history, and another look in a moment will tell. */
  | { kind: "moving" }
  /** The message waits for something that the runner cannot bring about. */
  | { kind: "waiting"; reason: Reason; retryMs?: number };

export interface Wishes {
  /** The task was cancelled, so nothing is worth waiting for. */
  withdraw: boolean;
  /** Only a message that is still queued is taken back; one that has arrived runs on. */
  hasExpired: boolean;
}

const waiting = (reason: Reason): DeliveryState => ({ kind: "waiting", reason });
const settled = (outcome: Result): DeliveryState => ({ kind: "settled", outcome });
const MOVING: DeliveryState = { kind: "moving" };
/** The message was not sent, or was taken back unread. */
export const UNSENT: Result = { cause: "not-started" };
const TURN_RUNS: DeliveryState = waiting({ code: "turn-running" });

export function undecided(reason: Reason): DeliveryState {
  return settled({ cause: "uncertain", reason });
}

export class DeliveryTracker {
  readonly run: Delivery;
  /** A loop's run lasts until the woken turn ends; a wake's only until the model has taken it. */
  readonly #followsTurn: boolean;
  #absent: { since: number; newestTurnId: string | undefined } | undefined;
  /** Since when the message has been in the queue of a thread that is at rest, or of one that is not. */
  #queued: { since: number; atRest: boolean } | undefined;
  #refusedStarts = 0;
  #arrivedAt: number | undefined;

  constructor(run: Delivery, followsTurn: boolean) {
    this.run = { ...run };
    this.#followsTurn = followsTurn;
  }

  /** What earlier looks saw says nothing about a server that may have restarted since. */
  startOver(): void {
    this.#absent = this.#queued = undefined;
  }

  async look(thread: Thread, { withdraw, hasExpired }: Wishes): Promise<DeliveryState> {
    const { run } = this;
    const info = await thread.read();
    if (info.ephemeral) return this.#lookAtEphemeral(info, withdraw);
    if (run.turnId === undefined && run.mode === "goal") {
      run.turnId = await firstTurnOfGoal(thread, run);
      if (run.turnId === undefined) return this.#whileGoalHasNoTurn(thread, info, withdraw);
    } else if (run.turnId === undefined) {
      // The queue comes first: a message only ever moves from there to the history.
      const queue = (run.mode === "queue" && (await thread.queue())) || [];
      const queued = queue.find((message) => message.clientUserMessageId === run.messageId);
      if (queued && hasExpired && !withdraw) return (await thread.deleteQueued(queued)) ? settled(UNSENT) : MOVING;
      if (queued) return this.#whileQueued(thread, info, queue, queued, withdraw);
      if (!(await this.#isInHistory(thread))) return this.#whileAbsent(thread, info, withdraw);
    }
    if (!this.#followsTurn) return withdraw || run.mode === "steer" ? delivered(run) : this.#untilTaken(thread);
    if (!withdraw) return this.#whileTurnRuns(thread, info);
    // The turn runs on, and what it spends from here is nobody's to count.
    const { tokens, meter } = (await sessionTurn(thread, run)) ?? {};
    return settled({ ...success(run), tokens, meter, tokensPartial: true });
  }

  async #isInHistory(thread: Thread): Promise<boolean> {
    const { run } = this;
    const found = await thread.findMessage(run.messageId, run.afterTurnId);
    if (!found) return false;
    run.turnId = found.turnId;
    // `turn/start` steers, without saying so, when another turn has begun since the thread was seen idle.
    if (run.mode === "start" && found.joined) run.mode = "steer";
    this.startOver();
    return true;
  }

  /** A message that a usage limit has refused is in the history, but no model has read it. */
  async #untilTaken(thread: Thread): Promise<DeliveryState> {
    const { run } = this;
    this.#arrivedAt ??= elapsed();
    const turn = await thread.newestTurn(({ id }) => id === run.turnId);
    if (turn && hasCompleted(turn) && !limitMetBy(turn)) return delivered(run);
    if (await thread.hasAnswered(run.turnId!, run.afterTurnId)) return delivered(run);
    if (turn && limitMetBy(turn)) {
      const { model } = (await sessionTurn(thread, run)) ?? {};
      return settled(turnOutcome(run, turn, turn.completedAt! * SECOND, model));
    }
    return elapsed() - this.#arrivedAt < REFUSED_WITHIN_MS ? MOVING : delivered(run);
  }

  /** Setting a goal active twice does no harm, so one that is still stopped is simply tried again. */
  async #whileGoalHasNoTurn(thread: Thread, info: ThreadInfo, withdraw: boolean): Promise<DeliveryState> {
    const { run } = this;
    this.#absent ??= { since: elapsed(), newestTurnId: undefined };
    const absentFor = elapsed() - this.#absent.since;
    if (absentFor < LOST_AFTER_MS) return MOVING;
    const isActive = (await thread.goal())?.status === "active";
    if (!run.acknowledged && !isActive) return settled(UNSENT);
    // Codex starts an active goal when its thread is opened, or when the running turn ends.
    if (withdraw || (isActive && !isAtRest(info))) return delivered(run);
    return absentFor < IN_TRANSIT_MS ? MOVING : settled({ cause: "failed", reason: { code: "goal-did-not-start" } });
  }

  async #whileQueued(
    thread: Thread,
    info: ThreadInfo,
    queue: QueuedMessage[],
    queued: QueuedMessage,
    withdraw: boolean,
  ): Promise<DeliveryState> {
    this.run.acknowledged = true;
    this.#absent = undefined;
    if (withdraw) return (await thread.deleteQueued(queued)) ? withdrawn({ code: "message-withdrawn" }) : MOVING;
    const atRest = isAtRest(info);
    if (this.#queued?.atRest !== atRest) this.#queued = { since: elapsed(), atRest };
    if (elapsed() - this.#queued.since < SECOND_LOOK_MS) return MOVING;
    if (!atRest) {
      return waiting(info.status.type === "active" ? { code: "message-queued" } : threadClosed(thread, "queued"));
    }
    if (!mayRestart(queue)) return waiting({ code: "queue-stopped" });
    this.#queued = undefined;
    try {
      await thread.startQueued(queue[0]!);
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
      // A slow server may have started it by itself in the meantime.
      if (this.#refusedStarts++ === 0) return MOVING;
      return waiting({ code: "queue-stuck", detail: error.message });
    }
    return MOVING;
  }

  async #whileAbsent(thread: Thread, info: ThreadInfo, withdraw: boolean): Promise<DeliveryState> {
    const { run } = this;
    if (info.status.type === "notLoaded" && !withdraw) {
      // After a crash the history can be stale until the thread is resumed.
      this.startOver();
      return waiting(threadClosed(thread, "sent"));
    }
    this.#absent ??= { newestTurnId: (await thread.newestTurn())?.id, since: elapsed() };
    const absent = this.#absent;
    const absentFor = elapsed() - absent.since;
    if (absentFor < SECOND_LOOK_MS) return MOVING;
    if (withdraw && run.mode === "steer" && !isAtRest(info)) return withdrawn({ code: "cancelled-after-steer" });
    if (withdraw) return withdrawn({ code: "cancelled-unseen" });
    // A turn can take its input late, after compacting or after a tool call. Two turns on, it never will.
    const turnsSince = await countTurnsAfter(thread, absent.newestTurnId);
    if (!isAtRest(info) && turnsSince < 2) {
      return absentFor < IN_TRANSIT_MS ? MOVING : waiting({ code: "message-in-transit" });
    }
    if (absentFor < LOST_AFTER_MS || (await this.#isInHistory(thread))) return MOVING;
    if (run.acknowledged) return undecided({ code: "message-lost" });
    const isIntact = run.afterTurnId === undefined || (await thread.newestTurn(({ id }) => id === run.afterTurnId));
    return isIntact ? settled(UNSENT) : undecided({ code: "history-rewritten" });
  }

  async #whileTurnRuns(thread: Thread, info: ThreadInfo): Promise<DeliveryState> {
    const turn = await thread.newestTurn(({ id }) => id === this.run.turnId);
    if (!turn) {
      this.#absent ??= { since: elapsed(), newestTurnId: undefined };
      if (elapsed() - this.#absent.since < 2 * SECOND_LOOK_MS) return MOVING;
      return settled({
        cause: "interrupted",
        reason: { code: "turn-removed" },
        tokensPartial: true,
      });
    }
    if (!(await hasEnded(thread, turn))) {
      if (info.status.type !== "notLoaded") return TURN_RUNS;
      return waiting(threadClosed(thread, "running"));
    }
    const ended = hasCompleted(turn) ? turn : ((await thread.newestTurn(({ id }) => id === turn.id)) ?? turn);
    // Codex cuts the end time to the second, and the next run must not come early.
    const endedAgoMs = ended.completedAt ? Math.max(0, Date.now() - (ended.completedAt + 1) * SECOND) : 0;
    const { tokens, meter, model, isComplete } = (await sessionTurn(thread, this.run)) ?? {};
    const tokensPartial = !isComplete || (!tokens && ended.status === "completed");
    const outcome = turnOutcome(this.run, ended, Date.now() - endedAgoMs, model);
    return { kind: "settled", outcome: { ...outcome, tokens, meter, tokensPartial }, endedAgoMs };
  }

  /** An ephemeral thread has no history to look in, so its acknowledgement is the only sign that it arrived. */
  #lookAtEphemeral(info: ThreadInfo, withdraw: boolean): DeliveryState {
    if (!this.run.acknowledged) return undecided({ code: "no-history" });
    this.#absent ??= { since: elapsed(), newestTurnId: undefined };
    if (!this.#followsTurn || withdraw) return delivered(this.run);
    if (info.status.type === "active") return TURN_RUNS;
    if (elapsed() - this.#absent.since < SECOND_LOOK_MS) return MOVING;
    const status = info.status.type === "systemError" ? "failed" : "completed";
    return settled({ ...turnOutcome(this.run, { status }), tokensPartial: true });
  }
}

async function countTurnsAfter(thread: Thread, turnId: string | undefined): Promise<number> {
  let count = 0;
  for await (const turn of thread.turns()) if (turn.id === turnId || ++count === 2) break;
  return count;
}

/** With no acknowledgement the goal may never have been set active, so a message or a `!command` proves nothing. */
async function firstTurnOfGoal(thread: Thread, { afterTurnId, acknowledged }: Delivery): Promise<string | undefined> {
  const counts = (turn: SummarizedTurn) => acknowledged === true || (isWork(turn) && !openingMessage(turn));
  return (await thread.firstTurnAfter(afterTurnId, counts))?.id;
}

/** The result is undefined when the session file cannot be read, as on another machine. */
async function sessionTurn({ codexHome, id }: Thread, { turnId }: Delivery) {
  return codexHome === undefined ? undefined : readSessionTurn(codexHome, id, { turnId });
}

function turnOutcome(
  run: Delivery,
  { status, error }: Pick<Turn, "status" | "error">,
  endedAt = Date.now(),
  model?: string,
): Result {
  if (status === "completed") return success(run);
  if (status !== "failed") return { cause: "interrupted", reason: { code: "turn-interrupted" } };
  if (error?.message === undefined) return { cause: "failed", reason: { code: "turn-failed" } };
  const result = classifyFailure(error.message, endedAt, model, error.codexErrorInfo);
  // A transient fault is not tried again, since the message stays in a thread that is not ours.
  return result.cause === "limit" || result.cause === "login" ? result : { cause: "failed", reason: result.reason };
}

function success({ mode }: Delivery): Result {
  return { cause: "succeeded", reason: { code: "delivered", mode } };
}

function delivered(run: Delivery): DeliveryState {
  return settled(success(run));
}

function withdrawn(reason: Reason): DeliveryState {
  return settled({ cause: "cancelled", reason });
}
