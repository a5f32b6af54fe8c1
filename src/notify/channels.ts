// The channels, and what each of them is to hear.
import type { Config } from "../config/config.ts";
import type { NotifyOn, Task } from "../task/task.ts";
import type { Message } from "./messages.ts";

/** `thread` serves the tasks that have `--report-to`. */
export const CHANNELS = ["telegram", "command", "desktop", "thread"] as const;
export type Channel = (typeof CHANNELS)[number];

export const CHANNEL_NAMES: Record<Channel, string> = {
  telegram: "Telegram",
  command: "notifications.command",
  desktop: "the desktop",
  thread: "--report-to",
};

/** A task that has recovered or stopped for good is news to anyone who hears of its runs at all. */
const SWITCHES: Record<Message["event"], (keyof NotifyOn)[]> = {
  start: ["start"],
  success: ["success"],
  failure: ["failure"],
  held: ["failure"],
  recovery: ["failure", "success"],
  ended: ["failure", "success"],
};

/** `hasDesktop` is asked only when the config leaves the choice to it. */
export function configuredChannels(config: Config, hasDesktop: () => boolean): Channel[] {
  const channels: Channel[] = [];
  if (config.source("telegram.bot_token")) channels.push("telegram");
  if (config.source("notifications.command")) channels.push("command");
  const isChosen = config.source("notifications.desktop") !== undefined;
  if (isChosen ? isOnOrUnreadable(() => config.get("notifications.desktop")) : channels.length === 0 && hasDesktop())
    channels.push("desktop");
  return channels;
}

export function isWanted(channel: Channel, { event, result }: Message, { spec }: Task, config: Config): boolean {
  if (channel === "thread") return spec.reportTo !== undefined && result !== undefined;
  return SWITCHES[event].some((name) => spec.notifyOn?.[name] ?? config.get(`notifications.send_on_${name}`));
}

/** A switch whose variable cannot be read counts as on, so that no notification is lost until it can be. */
export function isOnOrUnreadable(read: () => boolean | undefined): boolean {
  try {
    return read() === true;
  } catch {
    return true;
  }
}

export function destinationOf(channel: Channel, { spec }: Task): string | undefined {
  return channel === "telegram" ? spec.chatId : channel === "thread" ? spec.reportTo : undefined;
}
