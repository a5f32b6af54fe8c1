// Each result reaches each channel once, or else the user is shown that it may not have.
import { type Channel, CHANNEL_NAMES } from "../../../src/notify/channels.ts";
import type { RunRecord } from "../../../src/task/run.ts";
import { isNews, replyOf } from "./audit-steps.ts";
import type { Heard } from "./listeners.ts";

/** From `status --json`. */
export interface Shown {
  owedNotifications: { channel: Channel; count: number }[];
  unconfirmedNotifications?: { channel: Channel; taskId: string }[];
}

export function auditAlerts(heard: Heard, records: readonly RunRecord[], shown: Shown) {
  const { owedNotifications, unconfirmedNotifications: unconfirmed = [] } = shown;
  const problems = owedNotifications.map(({ channel, count }) => `lost alert: ${channel} is still owed ${count}`);
  // No two failures are worded alike, so each is an alert.
  const due = records
    .filter((record) => isNews(record) || (record.status === "failed" && !record.retryAt))
    .map((record) => ({ taskId: record.taskId, words: isNews(record) ? replyOf(record) : record.reason! }));
  let missing = 0;
  for (const [channel, texts] of Object.entries(heard)) {
    const doubts = unconfirmed.filter((doubt) => doubt.channel === channel).map(({ taskId }) => taskId);
    const name = CHANNEL_NAMES[channel as Channel];
    if (channel === "command") problems.push(...doubts.map((taskId) => `needless doubt: ${name} about ${taskId}`));
    const left = [...texts];
    const tells = ({ taskId, words }: (typeof due)[number], text: string) =>
      text.startsWith(`${taskId} `) && text.includes(`\n\n${words}\n\n`);
    for (const alert of due) {
      if (takeOne(left, (text) => tells(alert, text))) continue;
      if (takeOne(doubts, (taskId) => taskId === alert.taskId)) missing++;
      else problems.push(`lost alert: ${name} never heard ${alert.taskId} say ${alert.words}, and nothing shows it`);
    }
    for (const text of left.filter((other) => due.some((alert) => tells(alert, other))))
      problems.push(`doubled alert: ${name} heard ${text.split("\n")[0]} again`);
  }
  const counts = {
    "notifications due": due.length * Object.keys(heard).length,
    "notifications shown as unconfirmed": unconfirmed.length,
    "of those did not arrive": missing,
  };
  return { counts, problems };
}

function takeOne(list: string[], matches: (item: string) => boolean): boolean {
  const position = list.findIndex(matches);
  return position >= 0 && list.splice(position, 1).length > 0;
}
