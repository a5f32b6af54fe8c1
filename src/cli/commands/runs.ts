import { ifGiven, parseWhole } from "../../base/values.ts";
import { newestRuns } from "../../store/history.ts";
import { defineCommand } from "../command.ts";
import { runJson, runTable } from "../views/run-view.ts";

export const runs = defineCommand({
  usage: "[ID]",
  words: [0, 1],
  flags: { limit: { value: "N", help: "how many runs to show (default 20)" } },
  examples: ["runs", "runs review --limit 5 --json"],
  run({ flags, words: [id], session }) {
    const { store } = session;
    const limit = ifGiven(flags.limit, (text) => parseWhole(text, "--limit")) ?? 20;
    const records = newestRuns(
      store.root,
      store.read(),
      limit,
      ifGiven(id, (typed) => store.require(typed).id),
    );
    session.show(
      () => records.map((record) => runJson(store.root, record)),
      () => (records.length === 0 ? ["No runs yet."] : runTable(store.root, records, store.clock())),
    );
  },
});
