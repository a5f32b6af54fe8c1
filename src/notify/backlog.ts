// What `status` and `doctor` say of notifications that have yet to be sent.
import { counted } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { formatElapsed } from "../schedule/duration.ts";
import { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";
import { type Channel, CHANNEL_NAMES, configuredChannels } from "./channels.ts";
import { collect } from "./collect.ts";

interface Backlog {
  channel: Channel;
  count: number;
  since: number;
  /** The problem is null when no runner has tried yet. */
  problem: string | null;
}

/** The counts include events that no runner has read yet. Nothing is written. */
export function readBacklogs(store: Store, config: Config): Backlog[] {
  const state = store.read();
  const now = store.clock();
  const { log } = state;
  let draft: Draft | undefined;
  const find = (id: string) => (draft ??= new Draft(store.root, state, now)).find(id);
  // Only a runner that had a desktop can have left a cursor for it.
  return configuredChannels(config, () => true).flatMap((channel) => {
    const cursor = log.cursors[channel];
    const { pending, problem = null } = cursor
      ? collect(channel, cursor, { log, find, config, root: store.root, now })
      : {};
    return pending?.[0] ? { channel, count: pending.length, since: pending[0].at, problem } : [];
  });
}

export function describeBacklog({ channel, count, since, problem }: Backlog, now: number): string {
  const text = `${counted(count, "notification")} to ${CHANNEL_NAMES[channel]} pending for ${formatElapsed(since, now)}`;
  return problem === null ? text : `${text}: ${problem}`;
}
