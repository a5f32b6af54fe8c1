// What `status` and `doctor` say of notifications that have yet to leave, or may not have arrived.
import { counted } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { CHANNEL_NAMES, type Channel, CHANNELS, configuredChannels } from "./channels.ts";
import { collect } from "./collect.ts";
import { afterDeadSenders } from "./leaving.ts";
import { formatElapsed } from "../schedule/duration.ts";
import { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";
import type { Unconfirmed } from "../task/owed.ts";

export interface OwedOnChannel {
  channel: Channel;
  count: number;
  since: number;
  /** Null when no runner has tried yet. */
  problem: string | null;
}

/** It counts the events that no runner has read yet too, and writes nothing. */
export function owedNotices(store: Store, config: Config): OwedOnChannel[] {
  const state = store.read();
  const now = store.clock();
  const { log } = state;
  let draft: Draft | undefined;
  const find = (id: string) => (draft ??= new Draft(store.root, state, now)).find(id);
  // Only a runner that had a desktop can have left a cursor for it.
  return configuredChannels(config, () => true).flatMap((channel) => {
    const cursor = log.cursors[channel] && afterDeadSenders(store.root, log.cursors[channel]).cursor;
    const { owed, problem = null } = cursor ? collect(channel, cursor, { log, find, config, now }) : {};
    return owed?.[0] ? { channel, count: owed.length, since: owed[0].at, problem } : [];
  });
}

export type UnconfirmedOnChannel = Unconfirmed & { channel: Channel };

/** Oldest first, with those of a sender whose death no runner has seen yet. */
export function unconfirmedNotices(store: Store): UnconfirmedOnChannel[] {
  const { cursors } = store.read().log;
  return CHANNELS.flatMap((channel) => {
    const { unconfirmed = [] } = cursors[channel] ? afterDeadSenders(store.root, cursors[channel]).cursor : {};
    return unconfirmed.map((notice) => ({ ...notice, channel }));
  }).sort((one, other) => one.number - other.number);
}

export function forgetUnconfirmed(draft: Draft, root: string): void {
  for (const [channel, stored] of Object.entries(draft.state.log.cursors)) {
    const { unconfirmed, ...cursor } = afterDeadSenders(root, stored).cursor;
    if (unconfirmed) draft.setCursors({ ...draft.state.log.cursors, [channel]: cursor });
  }
}

/** Undefined when there are none. */
export function describeUnconfirmed(all: readonly UnconfirmedOnChannel[]): string | undefined {
  const latest = all.at(-1);
  const more = all.length > 1 ? ` and ${counted(all.length - 1, "earlier notification")}` : "";
  return latest && `"${latest.title}" to ${CHANNEL_NAMES[latest.channel]}${more} may not have arrived`;
}

export function describeOwed({ channel, count, since, problem }: OwedOnChannel, now: number): string {
  const owed = `${counted(count, "notification")} owed to ${CHANNEL_NAMES[channel]} for ${formatElapsed(since, now)}`;
  return problem === null ? owed : `${owed}: ${problem}`;
}
