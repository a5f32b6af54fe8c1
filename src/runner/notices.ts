// Each notification channel reads the stored events from its own cursor. Any runner may do the sending.
import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import type { Store } from "../store/store.ts";
import { makeDirectory, PRIVATE_FILE } from "../system/files.ts";
import { type Cursor, isNews, type LoopEvent } from "../task/event.ts";
import { EVIDENCE, evidenceStem } from "../task/run.ts";

/** How long a runner that was told to stop still waits for its notifications. */
const HURRIED_MS = 1500;
/** How long any runner waits for them when its work is done. A dead channel costs its timeout for each one. */
const PATIENT_MS = 90_000;

export class Notices {
  readonly #store: Store;
  readonly #config: () => Config;
  readonly #warn: (message: string) => void;
  readonly #sending = new Map<string, Promise<void>>();
  readonly #giveUp = new AbortController();

  constructor(store: Store, config: () => Config, warn: (message: string) => void) {
    this.#store = store;
    this.#config = config;
    this.#warn = warn;
  }

  /** Starts on whatever is unsent, in the background. A new channel hears of what happens from now on. */
  sendUnread(): void {
    const { channels } = this.#config();
    if (Object.keys(this.#store.read().log.cursors).sort().join() !== channels.join()) {
      this.#store.transact((draft) => {
        const { cursors, count } = draft.state.log;
        draft.setCursors(Object.fromEntries(channels.map((name) => [name, cursors[name] ?? { read: count }])));
      });
    }
    for (const channel of channels.filter((name) => !this.#sending.has(name) && this.#next(name))) {
      const sending = this.#sendAll(channel)
        .catch((error: unknown) => this.#warn(`notification failed: ${errorMessage(error)}`))
        .finally(() => this.#sending.delete(channel));
      this.#sending.set(channel, sending);
    }
  }

  hurry(patienceMs = HURRIED_MS): void {
    setTimeout(() => this.#giveUp.abort(), patienceMs).unref();
  }

  async flush(): Promise<void> {
    this.hurry(PATIENT_MS);
    await Promise.all(this.#sending.values());
  }

  #next(channel: string, { log } = this.#store.read()): LoopEvent | undefined {
    return log.events.find((event) => event.number > (log.cursors[channel]?.read ?? Infinity) && isNews(event));
  }

  async #sendAll(channel: string): Promise<void> {
    const { announce } = await import("../notify/notifier.ts");
    const { root } = this.#store;
    const { signal } = this.#giveUp;
    while (!signal.aborted) {
      // The cursor moves first, so that a crash from here on cannot send a notice twice.
      const taken = this.#moveCursor(channel, (cursor, event) => event && { ...cursor, read: event.number });
      if (!taken?.event) return;
      const { event, cursor } = taken;
      const task = this.#store.require(event.taskId);
      const { [task.id]: alerted, ...others } = cursor.alerted ?? {};
      const { alert, problem } = await announce(event, {
        channel,
        task,
        alerted,
        config: this.#config(),
        root,
        signal,
      });
      if (problem) this.#record(event, problem);
      // An alert that reached nobody must not silence the next equal failure.
      if (alert !== alerted && !(problem && alert !== undefined))
        this.#moveCursor(channel, (now) => ({
          ...now,
          alerted: alert === undefined ? others : { ...others, [task.id]: alert },
        }));
    }
  }

  #moveCursor(channel: string, move: (cursor: Cursor, next: LoopEvent | undefined) => Cursor | undefined) {
    return this.#store.transact((draft) => {
      const { cursors } = draft.state.log;
      const [cursor, event] = [cursors[channel], this.#next(channel, draft.state)];
      const moved = cursor && move(cursor, event);
      if (moved) draft.setCursors({ ...cursors, [channel]: moved });
      return moved && { event, cursor };
    }).result;
  }

  #record(event: LoopEvent, problem: string): void {
    this.#warn(`${event.taskId}: notification failed: ${problem}`);
    const runId =
      event.type === "run.started" ? event.runId : event.type === "run.finished" ? event.record.id : undefined;
    if (runId === undefined) return;
    const path = join(this.#store.root, evidenceStem(event.taskId, runId) + EVIDENCE.notifyError);
    makeDirectory(dirname(path));
    appendFileSync(path, `${problem}\n`, { mode: PRIVATE_FILE });
  }
}
