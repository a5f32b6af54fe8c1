import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { redact } from "../../base/redact.ts";
import { secretValues } from "../../sandbox/secrets.ts";
import { newestRuns } from "../../store/history.ts";
import { readEdge } from "../../system/files.ts";
import { asksForFix, onlyWatches } from "../../task/fix-it.ts";
import { answer } from "../../task/manage.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import type { Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import { canAsk, Keyboard } from "../review/keyboard.ts";
import type { Session } from "../session.ts";
import { runsAgain, showChanged } from "../views/task-view.ts";

export const reply = defineCommand({
  usage: "ID TEXT",
  about: [
    "Codex gets TEXT in the thread of the task's last run, and continues in the same directory and sandbox. While a task with --repeat or --plan is still working, its next run gets TEXT as a note.",
    'A task that only watches cannot edit files. If you reply "fix it" to one, reply offers to hand its finding to a new task that can.',
  ],
  schedules: true,
  words: [2, Infinity],
  flags: {},
  examples: ["reply fix-login 'Round half to even'", "reply deps 'Leave the lock file alone'", "reply ci fix it"],
  async run({ words: [typed = "", ...words], session }) {
    const text = words.join(" ");
    const task = session.store.require(typed);
    if (onlyWatches(task) && task.status.last && asksForFix(text)) {
      const { commandToFix, offerFix } = await import("../review/fix-offer.ts");
      if (session.json || !canAsk())
        throw new Refusal(
          `${task.id} only watches and cannot edit, so nothing was sent. Hand its finding to a task that can:\n${commandToFix(session, task, text)}`,
        );
      const choice = await offerFix(session, new Keyboard(), task, text);
      if (choice !== "reply") return choice === "handed-over" ? 0 : 1;
    }
    sendReply(session, task.id, text, (answered) =>
      showChanged(session, "answered", answered, () => [describeReply(answered)]),
    );
    return 0;
  },
});

function describeReply(task: Task): string {
  return task.status.unread?.notes ? `The next run of ${task.id} gets your note.` : runsAgain(task, "with your reply");
}

export function sendReply(session: Session, id: string, typed: string, show: (task: Task) => void): void {
  const { store } = session;
  const text = requireValidPrompt(typed);
  const asker = store.require(id);
  const { status } = asker;
  const path = newestRuns(store.root, store.read(), 1, id)[0]?.lastMessagePath;
  const said = [
    path && readEdge(join(store.root, path), "end", 4096),
    status.phase === "blocked" && describeReason(status.reason),
  ];
  const question =
    redact(said.filter(Boolean).join("\n\n"), [...session.config.secrets(), ...secretValues(asker, store)]) ||
    undefined;
  show(store.update((draft) => draft.change(id, (current) => answer(current, { text, question }, draft.now))));
  session.warnIfNoRunner();
}
