import { join } from "node:path";
import { redact } from "../../base/redact.ts";
import { dotenvSecrets } from "../../sandbox/dotenv.ts";
import { newestRuns } from "../../store/history.ts";
import { readEdge } from "../../system/files.ts";
import { answer } from "../../task/manage.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { defineCommand } from "../command.ts";
import { showChanged } from "../views/task-view.ts";

export const reply = defineCommand({
  usage: "ID TEXT",
  about: "It continues the thread of the task's last run, in the same directory and sandbox. Any runner makes the run.",
  schedules: true,
  words: [2, Infinity],
  flags: {},
  examples: ["reply fix-login 'Round half to even'", "reply deps 'Leave the lock file alone'"],
  run({ words: [typed = "", ...words], session }) {
    const { store } = session;
    const text = requireValidPrompt(words.join(" "));
    const asker = store.require(typed);
    const { id, status } = asker;
    const path = newestRuns(store.root, store.read(), 1, id)[0]?.lastMessagePath;
    const said = [
      path && readEdge(join(store.root, path), "end", 4096),
      status.phase === "blocked" && describeReason(status.reason),
    ];
    const question =
      redact(said.filter(Boolean).join("\n\n"), [...session.config.secrets(), ...dotenvSecrets(asker, store)]) ||
      undefined;
    const task = store.update((draft) => draft.change(id, (current) => answer(current, { text, question }, draft.now)));
    showChanged(session, "answered", task);
    session.warnIfNoRunner();
  },
});
