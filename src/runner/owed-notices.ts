// What `status` and `doctor` say of notifications that have yet to leave.
import { counted } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { CHANNEL_NAMES, type Channel, configuredChannels } from "../notify/channels.ts";
import { collect } from "../notify/collect.ts";
import { formatElapsed } from "../schedule/duration.ts";
import { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";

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
    const cursor = log.cursors[channel];
    const { owed, problem = null } = cursor ? collect(channel, cursor, { log, find, config, now }) : {};
    return owed?.[0] ? { channel, count: owed.length, since: owed[0].at, problem } : [];
  });
}

export function describeOwed({ channel, count, since, problem }: OwedOnChannel, now: number): string {
  const owed = `${counted(count, "notification")} owed to ${CHANNEL_NAMES[channel]} for ${formatElapsed(since, now)}`;
  return problem === null ? owed : `${owed}: ${problem}`;
}
