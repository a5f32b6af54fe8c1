import { UsageError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { ifGiven, parseWhole } from "../../base/values.ts";
import { parseDuration } from "../../schedule/duration.ts";
import { newestRuns } from "../../store/history.ts";
import { RUN_STATUSES, type RunStatus } from "../../task/run.ts";
import { defineCommand } from "../command.ts";
import { runJson, runTable } from "../views/run-view.ts";

export const runs = defineCommand({
  usage: "[ID]",
  onlyReads: true,
  words: [0, 1],
  flags: {
    limit: { value: "N", help: "how many runs to show (default 20, or all with --since)" },
    since: { value: "D", help: "only runs that finished within this long, such as 12h" },
    status: { value: "S", help: "only runs with this status, or one of several: failed,timed-out", repeats: true },
  },
  examples: ["runs", "runs --since 12h --status failed,blocked", "runs ci --limit 5 --json"],
  run({ flags, words: [id], session }) {
    const { store } = session;
    const since = ifGiven(flags.since, (text) => store.clock() - parseDuration(text, "--since"));
    const statuses = flags.status?.flatMap((list) => list.split(",").map(parseStatus));
    const limit = ifGiven(flags.limit, (text) => parseWhole(text, "--limit")) ?? (since === undefined ? 20 : Infinity);
    const taskId = ifGiven(id, (typed) => store.require(typed).id);
    const records = newestRuns(store.root, store.read(), limit, taskId, { since, statuses });
    const none = since === undefined && !statuses ? "No runs yet." : "No runs match.";
    session.show(
      () => records.map((record) => runJson(store.root, record)),
      () => (records.length === 0 ? [none] : runTable(store.root, records, store.clock())),
    );
  },
});

function parseStatus(text: string): RunStatus {
  const status = RUN_STATUSES.find((known) => known === text.trim().toLowerCase());
  if (status) return status;
  throw new UsageError(`--status: ${quoted(text)} is not a run's status. Choose from ${RUN_STATUSES.join(", ")}.`);
}
