// Each notification channel reads the stored events from its own cursor, where what it is owed waits until it has left.
// Any runner may do the reading and the sending.
import type { Config } from "../config/config.ts";
import { type Channel, CHANNELS, configuredChannels } from "./channels.ts";
import { collect, hasExpired } from "./collect.ts";
import { hasDesktop } from "./desktop.ts";
import { afterDeadSenders, SENDER_DIED, sweepMarks } from "./leaving.ts";
import { recordOnRun } from "./run-note.ts";
import { DAY, MINUTE } from "../schedule/duration.ts";
import type { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";
import type { State } from "../store/tasks-file.ts";
import { newsAfter } from "../task/event.ts";
import type { Cursor } from "../task/owed.ts";
import type { Outbox } from "./outbox.ts";

/** How long a runner that was told to stop still waits for its notifications. */
const HURRIED_MS = 1500;
/** How long any runner waits for them when its work is done. A dead channel costs its timeout for each one. */
const PATIENT_MS = 90_000;

export class Notices {
  readonly #store: Store;
  readonly #config: () => Config;
  readonly #warn: (message: string) => void;
  readonly #outboxes = new Map<Channel, Promise<Outbox>>();
  readonly #giveUp = new AbortController();
  #seen: { state: State; config: Config } | undefined;
  #hasSwept = false;

  constructor(store: Store, config: () => Config, warn: (message: string) => void) {
    this.#store = store;
    this.#config = config;
    this.#warn = warn;
  }

  /** Starts on whatever is unsent, in the background. A new channel hears of what happens from now on. */
  sendUnread(): void {
    const store = this.#store;
    const config = this.#config();
    this.#followDeadSenders();
    let state = store.read();
    const cursors = Object.values(state.log.cursors);
    const hasOld = cursors.some(({ owed }) => owed?.[0] && hasExpired(owed[0], store.clock()));
    if (state === this.#seen?.state && config === this.#seen.config && !hasOld) return;

    const channels = configuredChannels(config, () => hasDesktop(process.platform, process.env));
    if (state.log.cursors.thread?.owed || state.tasks.some(({ spec }) => spec.reportTo !== undefined))
      channels.push("thread");
    if (channels.length + cursors.length > 0) {
      store.transact((draft) => readEvents(draft, channels, config));
      state = store.read();
    }
    // What another writer committed just now is still unread, and the next call must look again.
    const isAllRead = channels.every((name) => newsAfter(state.log, state.log.cursors[name]?.read ?? 0).length === 0);
    this.#seen = isAllRead ? { state, config } : undefined;
    for (const channel of CHANNELS) {
      const isOn = channels.includes(channel);
      if (isOn && state.log.cursors[channel]?.owed && !this.#outboxes.has(channel))
        this.#outboxes.set(channel, this.#open(channel));
      void this.#outboxes.get(channel)?.then((outbox) => (isOn ? outbox.send() : outbox.pause()));
    }
  }

  hurry(patienceMs = HURRIED_MS): void {
    setTimeout(() => this.#giveUp.abort(), patienceMs).unref();
  }

  async flush(): Promise<void> {
    this.hurry(PATIENT_MS);
    await Promise.all([...this.#outboxes.values()].map(async (outbox) => (await outbox).finish()));
  }

  #followDeadSenders(): void {
    const store = this.#store;
    const readCursors = () => store.read().log.cursors;
    let isSweepDue = !this.#hasSwept && Object.keys(readCursors()).length > 0;
    this.#hasSwept = true;
    for (const channel of CHANNELS.filter((name) => readCursors()[name]?.leaving)) {
      const { result: doubted } = store.transact((draft) => {
        const { cursors } = draft.state.log;
        const after = cursors[channel] && afterDeadSenders(store.root, cursors[channel]);
        if (!after || after.cursor === cursors[channel]) return undefined;
        draft.setCursors({ ...cursors, [channel]: after.cursor });
        return after.doubted;
      });
      for (const notice of doubted ?? []) recordOnRun(store.root, channel, notice, SENDER_DIED);
      isSweepDue ||= doubted !== undefined;
    }
    if (isSweepDue) sweepMarks(store.root, readCursors);
  }

  async #open(channel: Channel): Promise<Outbox> {
    const { Outbox } = await import("./outbox.ts");
    return new Outbox(channel, {
      store: this.#store,
      config: this.#config,
      warn: this.#warn,
      signal: this.#giveUp.signal,
    });
  }
}

function readEvents(draft: Draft, channels: readonly Channel[], config: Config): void {
  const { log } = draft.state;
  const sources = { log, find: (id: string) => draft.find(id), config, now: draft.now };
  const cursors = { ...log.cursors };
  for (const channel of CHANNELS) {
    const cursor = cursors[channel];
    if (channels.includes(channel)) cursors[channel] = cursor ? collect(channel, cursor, sources) : { read: log.count };
    else if (cursor && isAbandoned(cursor, draft)) delete cursors[channel];
  }
  if (CHANNELS.some((channel) => cursors[channel] !== log.cursors[channel])) draft.setCursors(cursors);
}

/** Another runner may have a channel that this one lacks, such as a desktop. It would have read its events by now. */
function isAbandoned({ read, owed, leaving, unconfirmed }: Cursor, { state: { log }, now }: Draft): boolean {
  if (leaving || unconfirmed?.some(({ at }) => now - at < DAY)) return false;
  if (owed?.[0]) return hasExpired(owed[0], now);
  return newsAfter(log, read).some(({ at }) => now - at > MINUTE);
}
