// Sends one channel's pending notifications, oldest first. Each leaves the state only after the channel has confirmed it.
import { errorMessage } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { oneLine } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { secretValues } from "../sandbox/secrets.ts";
import { hostEnvironment } from "../sandbox/writable.ts";
import { DAY, MINUTE } from "../schedule/duration.ts";
import { findRun } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { elapsed, sleep } from "../system/time.ts";
import { type Cursor, type PendingNotification, withPending } from "../task/notification.ts";
import { type Backoff, backoffAfter } from "./backoff.ts";
import { lockChannel } from "./channel-lock.ts";
import { type Channel, CHANNEL_NAMES, isWanted } from "./channels.ts";
import { hasExpired } from "./collect.ts";
import { notificationFor } from "./notification.ts";
import { setNotifyError } from "./notify-error.ts";
import { toCommand, toDesktop } from "./programs.ts";
import { type Sender, TransientFailure } from "./sender.ts";
import { toTelegram } from "./telegram.ts";
import { toThread } from "./thread-report.ts";

const SENDERS: Record<Channel, Sender> = {
  telegram: toTelegram,
  command: toCommand,
  desktop: toDesktop,
  thread: toThread,
};
const LOCK_POLL_MS = 100;

export interface OutboxContext {
  store: Store;
  config: () => Config;
  warn: (message: string) => void;
  signal: AbortSignal;
}

export class Outbox {
  readonly #channel: Channel;
  readonly #context: OutboxContext;
  /** The backoffs by destination, with what they were made under. They are in memory, so that waiting commits nothing. */
  readonly #backoffs = new Map<string | undefined, Backoff & { config: Config; newest: number }>();
  /** The last notification that was sent. While the state cannot be written, it is not sent over and over. */
  #sent: PendingNotification | undefined;
  #sending: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isPaused = false;

  constructor(channel: Channel, context: OutboxContext) {
    this.#channel = channel;
    this.#context = context;
  }

  send(): void {
    this.#isPaused = false;
    this.#sending ??= this.#sendDue().finally(() => (this.#sending = undefined));
  }

  pause(): void {
    this.#isPaused = true;
    clearTimeout(this.#timer);
  }

  /** What is still pending after a few quick tries stays in the state for the next runner. */
  async finish(): Promise<void> {
    await this.#sending;
    while (this.#isOn() && this.#untilRetry(({ delaysExit }) => delaysExit) <= MINUTE) {
      await sleep(this.#untilRetry(), this.#context.signal);
      this.send();
      await this.#sending;
    }
    this.pause();
  }

  #isOn(): boolean {
    return !this.#context.signal.aborted && !this.#isPaused;
  }

  #untilRetry(counts: (backoff: Backoff) => boolean = () => true): number {
    return Math.min(...[...this.#backoffs.values()].filter(counts).map(({ retryAt }) => retryAt)) - elapsed();
  }

  async #sendDue(): Promise<void> {
    const { store, signal, warn } = this.#context;
    clearTimeout(this.#timer);
    let waitMs = MINUTE;
    try {
      while (this.#isOn() && this.#nextDue()) {
        const lock = lockChannel(store.root, this.#channel);
        // The lock's last holder may have sent what was due a moment ago.
        if (lock) await this.#tryNext().finally(() => lock.release());
        else await sleep(LOCK_POLL_MS, signal);
      }
      waitMs = this.#untilRetry();
    } catch (error) {
      // The state cannot be read or written, and a retry that stayed due would never rest.
      this.#backoffs.clear();
      warn(`notification failed: ${errorMessage(error)}`);
    }
    if (this.#isOn() && waitMs < DAY) this.#timer = setTimeout(() => this.send(), waitMs).unref();
  }

  #pending(): PendingNotification[] {
    const { store } = this.#context;
    return store.read().log.cursors[this.#channel]?.pending?.filter((one) => !hasExpired(one, store.clock())) ?? [];
  }

  /** A new notification or a new config ends a backoff. A refused notification keeps no other from its first try. */
  #nextDue(): PendingNotification | undefined {
    const pending = this.#pending();
    for (const [to, { config, newest, isBinding }] of this.#backoffs) {
      const last = pending.findLast((one) => one.to === to);
      if (!last || config !== this.#context.config() || (last.number > newest && !isBinding)) this.#backoffs.delete(to);
    }
    return pending.find(({ to, late }) => {
      const backoff = this.#backoffs.get(to);
      return !backoff || backoff.retryAt <= elapsed() || (backoff.kind === "refused" && !late);
    });
  }

  async #tryNext(): Promise<void> {
    const next = this.#nextDue();
    if (!next) return;
    const { root } = this.#context.store;
    const startedAt = elapsed();
    let droppedTold = 0;
    try {
      if (next.number !== this.#sent?.number) droppedTold = await this.#deliver(next);
    } catch (error) {
      return this.#postpone(next, error, startedAt);
    }
    // A crash from here to the commit leaves the notification pending, and the next runner sends it again.
    this.#sent = next;
    if (next.late) this.#backoffs.delete(next.to);
    if (next.late) setNotifyError(root, this.#channel, next, undefined);
    this.#change(({ pending = [], dropped = 0, ...cursor }) => {
      const rest = pending.filter(({ number }) => number !== next.number);
      return withPending({ ...cursor, dropped: Math.max(0, dropped - droppedTold) || undefined }, rest);
    });
  }

  /** The result is how many dropped notifications this one has told of. */
  async #deliver(pending: PendingNotification): Promise<number> {
    const { store, signal } = this.#context;
    const { root } = store;
    const [config, state, task] = [this.#context.config(), store.read(), store.require(pending.taskId)];
    if (!isWanted(this.#channel, pending, task, config)) return 0;
    const { runId, event } = pending;
    const record = runId === undefined || event === "start" ? undefined : findRun(root, state, task.id, runId);
    const { dropped = 0 } = state.log.cursors[this.#channel] ?? {};
    const secrets = secretValues(task, store);
    const notification = notificationFor(pending, { task, record, dropped, secrets, config, root });
    const env = hostEnvironment(process.env, store, task);
    await SENDERS[this.#channel](notification, { task, config, root, env, signal });
    return dropped;
  }

  #postpone(failed: PendingNotification, error: unknown, startedAt: number): void {
    const { store, warn } = this.#context;
    const config = this.#context.config();
    const problem = oneLine(redact(errorMessage(error), config.secrets()));
    const waiting = this.#pending().filter(({ to }) => to === failed.to);
    const isHeldUp = ({ number }: PendingNotification) => error instanceof TransientFailure || number === failed.number;
    const newlyLate = waiting.filter((one) => !one.late && isHeldUp(one));
    const earlier = this.#backoffs.get(failed.to);
    const backoff = backoffAfter(earlier, error, { startedAt, failedAt: elapsed(), hasNew: newlyLate.length > 0 });
    this.#backoffs.set(failed.to, { ...backoff, config, newest: waiting.at(-1)?.number ?? 0 });
    // A dead link fails in ever new words, and the first of them will do.
    if (earlier?.kind === backoff.kind && newlyLate.length === 0) return;

    const numbers = new Set(newlyLate.map(({ number }) => number));
    this.#change((cursor) => {
      if (numbers.size === 0 && problem === cursor.problem) return cursor;
      const marked = (cursor.pending ?? []).map((one) => (numbers.has(one.number) ? { ...one, late: true } : one));
      return withPending({ ...cursor, problem }, marked);
    });
    for (const one of newlyLate) setNotifyError(store.root, this.#channel, one, problem);
    // A short wait that the server asked for is no failure.
    if (backoff.isBinding && backoff.delaysExit) return;
    warn(`${failed.taskId}: notification failed: ${CHANNEL_NAMES[this.#channel]}: ${problem} (it stays pending)`);
  }

  #change(change: (cursor: Cursor) => Cursor): void {
    this.#context.store.transact((draft) => {
      const { cursors } = draft.state.log;
      const before = cursors[this.#channel];
      const after = before && change(before);
      if (after && after !== before) draft.setCursors({ ...cursors, [this.#channel]: after });
    });
  }
}
