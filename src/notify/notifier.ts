// Each channel reads the stored events from its own cursor, where its notifications wait until they have been sent.
// Any runner may do the reading and the sending.
import type { Config } from "../config/config.ts";
import { MINUTE } from "../schedule/duration.ts";
import type { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";
import type { State } from "../store/tasks-file.ts";
import { newsAfter } from "../task/event.ts";
import type { Cursor } from "../task/notification.ts";
import { type Channel, CHANNELS, configuredChannels } from "./channels.ts";
import { collect, hasExpired } from "./collect.ts";
import { hasDesktop } from "./desktop.ts";
import type { Outbox, OutboxContext } from "./outbox.ts";

/** How long a runner that was told to stop still waits for its notifications. */
const HURRIED_MS = 1500;
/** How long any runner waits for them when its work is done. A dead channel costs its timeout for each one. */
const PATIENT_MS = 90_000;

export class Notifier {
  readonly #context: OutboxContext;
  readonly #outboxes = new Map<Channel, Promise<Outbox>>();
  readonly #giveUp = new AbortController();
  #seen: { state: State; config: Config } | undefined;

  constructor(store: Store, config: () => Config, warn: (message: string) => void) {
    this.#context = { store, config, warn, signal: this.#giveUp.signal };
  }

  /** The sending goes on in the background. A new channel hears of what happens from now on. */
  sendUnread(): void {
    const { store } = this.#context;
    const config = this.#context.config();
    let state = store.read();
    const cursors = Object.values(state.log.cursors);
    const hasOld = cursors.some(({ pending }) => pending?.[0] && hasExpired(pending[0], store.clock()));
    if (state === this.#seen?.state && config === this.#seen.config && !hasOld) return;

    const channels = configuredChannels(config, () => hasDesktop(process.platform, process.env));
    if (state.log.cursors.thread?.pending || state.tasks.some(({ spec }) => spec.reportTo !== undefined))
      channels.push("thread");
    if (channels.length + cursors.length > 0) {
      store.transact((draft) => readEvents(draft, channels, config, store.root));
      state = store.read();
    }
    // What another writer committed just now is still unread, and the next call must look again.
    const isAllRead = channels.every((name) => newsAfter(state.log, state.log.cursors[name]?.read ?? 0).length === 0);
    this.#seen = isAllRead ? { state, config } : undefined;
    for (const channel of CHANNELS) {
      const isOn = channels.includes(channel);
      if (isOn && state.log.cursors[channel]?.pending && !this.#outboxes.has(channel))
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

  /** The senders load Node's HTTP and crypto modules, which a pass with nothing to send should not wait for. */
  async #open(channel: Channel): Promise<Outbox> {
    const { Outbox } = await import("./outbox.ts");
    return new Outbox(channel, this.#context);
  }
}

function readEvents(draft: Draft, channels: readonly Channel[], config: Config, root: string): void {
  const { log } = draft.state;
  const sources = { log, find: (id: string) => draft.find(id), config, root, now: draft.now };
  const cursors = { ...log.cursors };
  for (const channel of CHANNELS) {
    const cursor = cursors[channel];
    if (channels.includes(channel)) cursors[channel] = cursor ? collect(channel, cursor, sources) : { read: log.count };
    else if (cursor && isAbandoned(cursor, draft)) delete cursors[channel];
  }
  if (CHANNELS.some((channel) => cursors[channel] !== log.cursors[channel])) draft.setCursors(cursors);
}

/** Another runner may have a channel that this one lacks, such as a desktop. It would have read its events by now. */
function isAbandoned({ read, pending }: Cursor, { state: { log }, now }: Draft): boolean {
  if (pending?.[0]) return hasExpired(pending[0], now);
  return newsAfter(log, read).some(({ at }) => now - at > MINUTE);
}
