// Each result reaches each channel. It may be repeated only after a kill, and then with the same id.
import { type Channel, CHANNEL_NAMES } from "../../../src/notify/channels.ts";
import type { RunRecord } from "../../../src/task/run.ts";
import { isNews, replyOf } from "./audit-steps.ts";
import type { Heard } from "./listeners.ts";

/** A runner sends one notification at a time on a channel, so each of `runnerKills` explains one repeat there. */
export function auditAlerts(heard: Heard, records: readonly RunRecord[], runnerKills: number) {
  const problems: string[] = [];
  // No two failures are worded alike, so each is an alert. Only the turns that follow a cut-off one all reply "ok".
  const due = records
    .filter((record) => isNews(record) || (record.status === "failed" && !record.retryAt))
    .map((record) => ({ taskId: record.taskId, words: isNews(record) ? replyOf(record) : record.reason! }));
  let repeatsInAll = 0;
  for (const [channel, messages] of Object.entries(heard)) {
    const name = CHANNEL_NAMES[channel as Channel];
    const taken = new Set<string | undefined>();
    let repeats = 0;
    for (const [index, { taskId, words }] of due.entries()) {
      const alike = due.filter((other) => other.taskId === taskId && other.words === words);
      if (alike[0] !== due[index]) continue;
      const own = messages.filter(({ text }) => text.startsWith(`${taskId} `) && text.includes(`\n\n${words}\n\n`));
      if (own.length === 0) problems.push(`lost alert: ${name} never heard ${taskId} say ${words}`);
      else repeats += Math.max(0, own.length - alike.length);
      if (channel !== "command" || !own[0]) continue;
      const ids = [...new Set(own.map(({ id }) => id))];
      if (ids.length > alike.length || ids.some((id) => !id || taken.has(id)))
        problems.push(`wrong id: ${taskId} said ${words} as ${own.map((message) => message.id).join(" and ")}`);
      for (const id of ids) taken.add(id);
    }
    if (repeats > runnerKills)
      problems.push(`doubled alert: ${name} heard ${repeats} repeats for ${runnerKills} kills`);
    repeatsInAll += repeats;
  }
  const counts = { "notifications due": due.length * Object.keys(heard).length, "sent again": repeatsInAll };
  return { counts, problems };
}
