// Sends what one channel is owed, oldest first, and tries again what provably did not leave.
import { errorMessage } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { oneLine } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { type Channel, CHANNEL_NAMES, isWanted } from "./channels.ts";
import { hasExpired } from "./collect.ts";
import { type Fault, faultAfter, LONGEST_WAIT_MS } from "./fault.ts";
import { inDoubt, markArrived, markLeft, markPath, owedAgain, unmark, withoutLeaving } from "./leaving.ts";
import { noticeFor } from "./notice.ts";
import { recordOnRun } from "./run-note.ts";
import { NotSent, type Sender } from "./sender.ts";
import { DAY } from "../schedule/duration.ts";
import { findRun } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { identify, ownIdentity } from "../system/identity.ts";
import { randomWord } from "../system/ids.ts";
import { elapsed, sleep } from "../system/time.ts";
import { type Cursor, type Leaving, type Owed, withOwed } from "../task/owed.ts";
import { dotenvSecrets } from "../sandbox/dotenv.ts";
import { hostEnvironment } from "../sandbox/writable.ts";

const SENDERS: Record<Channel, () => Promise<Sender>> = {
  telegram: async () => (await import("./telegram.ts")).toTelegram,
  command: async () => (await import("./programs.ts")).toCommand,
  desktop: async () => (await import("./programs.ts")).toDesktop,
  thread: async () => (await import("./thread-report.ts")).toThread,
};

export interface OutboxContext {
  store: Store;
  config: () => Config;
  warn: (message: string) => void;
  signal: AbortSignal;
}

export class Outbox {
  readonly #channel: Channel;
  readonly #context: OutboxContext;
  /** By destination. They are kept in memory, so that waiting writes nothing. */
  readonly #faults = new Map<string | undefined, Fault & { problem: string; config: Config }>();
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

  /** What is still owed after a few quick tries stays in the state for the next runner. */
  async finish(): Promise<void> {
    const { signal } = this.#context;
    for (await this.#sending; !signal.aborted && !this.#isPaused; await this.#sending) {
      const waitMs = this.#untilRetry(({ isWorthWaiting }) => isWorthWaiting);
      if (waitMs > LONGEST_WAIT_MS) break;
      await sleep(waitMs, signal);
      this.send();
    }
    this.pause();
  }

  async #sendDue(): Promise<void> {
    const { signal, warn } = this.#context;
    const isOn = () => !signal.aborted && !this.#isPaused;
    const sender = await SENDERS[this.#channel]();
    clearTimeout(this.#timer);
    let waitMs = LONGEST_WAIT_MS;
    try {
      for (let owed; isOn() && (owed = this.#nextDue());) await this.#try(owed, sender);
      waitMs = this.#untilRetry();
    } catch (error) {
      // The state cannot be read or written, and a retry that stayed due would never rest.
      this.#faults.clear();
      warn(`notification failed: ${errorMessage(error)}`);
    }
    if (isOn() && waitMs < DAY) this.#timer = setTimeout(() => this.send(), waitMs).unref();
  }

  #untilRetry(counts: (fault: Fault) => boolean = () => true): number {
    return Math.min(...[...this.#faults.values()].filter(counts).map(({ retryAt }) => retryAt)) - elapsed();
  }

  #owed(): Owed[] {
    const { store } = this.#context;
    return store.read().log.cursors[this.#channel]?.owed?.filter((owed) => !hasExpired(owed, store.clock())) ?? [];
  }

  /** A new notification or a new config ends the wait after a fault. */
  #nextDue(): Owed | undefined {
    const owed = this.#owed();
    for (const [to, fault] of this.#faults) {
      const newest = owed.findLast((notice) => notice.to === to);
      if (!newest) this.#faults.delete(to);
      else if (fault.config !== this.#context.config() || (!fault.isBinding && !newest.late))
        this.#faults.set(to, { ...fault, tries: 0, retryAt: 0 });
    }
    return owed.find(({ to }) => (this.#faults.get(to)?.retryAt ?? 0) <= elapsed());
  }

  async #try(owed: Owed, sender: Sender): Promise<void> {
    const { store, signal } = this.#context;
    const { root } = store;
    const config = this.#context.config();
    let taken: Leaving | undefined;
    let hasLeft = false;
    const take = () => {
      taken ??= this.#take(owed);
      if (taken && !hasLeft) markLeft(root, taken);
      return (hasLeft = taken !== undefined);
    };
    const entrust = () => {
      const leaving = (taken = this.#take(owed));
      const noteCarrier = (pid: number) => {
        markLeft(root, leaving!, identify(pid));
        hasLeft = true;
      };
      return leaving && { markPath: markPath(root, leaving), noteCarrier };
    };
    const startedAt = elapsed();
    const earlier = this.#faults.get(owed.to);
    this.#faults.delete(owed.to);
    try {
      const state = store.read();
      const task = store.require(owed.taskId);
      if (!isWanted(this.#channel, owed, task, config)) return void this.#change((cursor) => without(cursor, owed));
      const hasRecord = owed.runId !== undefined && owed.event !== "start";
      const record = hasRecord ? findRun(root, state, task.id, owed.runId!) : undefined;
      const { dropped } = state.log.cursors[this.#channel] ?? {};
      const secrets = dotenvSecrets(task, store);
      const notice = noticeFor(owed, { task, record, dropped, secrets, config, root });
      const env = hostEnvironment(process.env, store, task);
      await sender(notice, { task, config, root, env, signal, take, entrust });
    } catch (error) {
      const problem = oneLine(redact(errorMessage(error), config.secrets()));
      if (taken && hasLeft && !(error instanceof NotSent)) return this.#doubt(taken, problem);
      if (taken) unmark(root, taken);
      const cause = error instanceof NotSent ? error : new NotSent(problem);
      // A dead link fails in ever new words, and the first of them will do.
      const isNews = !earlier?.tries || (taken !== undefined && problem !== earlier.problem);
      const newlyLate = this.#keep(owed, taken, problem, isNews);
      const fault = faultAfter(earlier, cause, {
        startedAt,
        wasTaken: taken !== undefined,
        hasNew: newlyLate.length > 0,
      });
      this.#faults.set(owed.to, { ...fault, problem, config });
      // A short wait that the server asked for is no failure.
      const isRoutine = fault.isBinding && fault.isWorthWaiting;
      if (!isRoutine && isNews) this.#warn(owed, problem, true);
      for (const notice of newlyLate) recordOnRun(root, this.#channel, notice, problem);
      return;
    }
    if (taken) this.#confirm(taken);
  }

  #take(notice: Owed): Leaving | undefined {
    const leaving = { notice, sender: ownIdentity(), since: Date.now(), mark: randomWord(8) };
    const before = this.#change((cursor) => {
      const { dropped, leaving: others = [] } = cursor;
      return without({ ...cursor, dropped: undefined, leaving: [...others, { ...leaving, dropped }] }, notice);
    });
    return before && { ...leaving, dropped: before.dropped };
  }

  #confirm(taken: Leaving): void {
    const { root } = this.#context.store;
    markArrived(root, taken);
    if (taken.notice.late) recordOnRun(root, this.#channel, taken.notice, undefined);
    this.#change((cursor) => withoutLeaving(cursor, taken));
    unmark(root, taken);
  }

  /** Leaves it owed, with all that wait behind it. Gives those that were not late before. */
  #keep(owed: Owed, taken: Leaving | undefined, problem: string, isNews: boolean): Owed[] {
    let newlyLate: Owed[] = [];
    this.#change((before) => {
      const cursor = taken ? owedAgain(before, taken) : before;
      const all = cursor.owed ?? [];
      newlyLate = all.filter(({ to, late }) => to === owed.to && !late);
      if (!taken && newlyLate.length === 0 && (!isNews || problem === cursor.problem)) return undefined;
      const marked = all.map((notice) => (notice.to === owed.to ? { ...notice, late: true } : notice));
      return withOwed({ ...cursor, problem }, marked);
    });
    return newlyLate;
  }

  #doubt(taken: Leaving, problem: string): void {
    const { root } = this.#context.store;
    this.#warn(taken.notice, problem, false);
    recordOnRun(root, this.#channel, taken.notice, problem);
    this.#change((cursor) => inDoubt(cursor, taken));
    unmark(root, taken);
  }

  /** Gives the cursor as it was, if it has changed. */
  #change(change: (cursor: Cursor) => Cursor | undefined): Cursor | undefined {
    return this.#context.store.transact((draft) => {
      const { cursors } = draft.state.log;
      const before = cursors[this.#channel];
      const after = before && change(before);
      if (after) draft.setCursors({ ...cursors, [this.#channel]: after });
      return after && before;
    }).result;
  }

  #warn({ taskId }: Owed, problem: string, isOwed: boolean): void {
    const what = `${CHANNEL_NAMES[this.#channel]}: ${problem}`;
    this.#context.warn(`${taskId}: notification failed: ${what}${isOwed ? " (it is still owed)" : ""}`);
  }
}

/** Undefined when the cursor is no longer owed it. */
function without(cursor: Cursor, { number }: Owed): Cursor | undefined {
  const rest = cursor.owed?.filter((notice) => notice.number !== number) ?? [];
  return rest.length === (cursor.owed?.length ?? 0) ? undefined : withOwed(cursor, rest);
}
