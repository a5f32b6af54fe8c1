// The commands that apply one transition to one task.
import { isHeldBy } from "../../task/ledger.ts";
import { pause as pauseTask, requestRun, resume as resumeTask } from "../../task/manage.ts";
import type { Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";
import { showChanged } from "../views/task-view.ts";

function apply(session: Session, id: string, verb: string, transition: (task: Task, now: number) => Task): Task {
  const task = session.store.update((draft) => draft.change(id, (current) => transition(current, draft.now)));
  showChanged(session, verb, task);
  return task;
}

export const pause = defineCommand({
  usage: "ID",
  words: [1, 1],
  flags: {},
  examples: ["pause review"],
  run: ({ words: [id = ""], session }) => void apply(session, id, "paused", pauseTask),
});

export const resume = defineCommand({
  usage: "ID",
  about:
    "Slots that passed in the meantime are not made up. An overdue loop or one-shot runs at once. An item goes back to the queue.",
  schedules: true,
  words: [1, 1],
  flags: {},
  examples: ["resume review"],
  run({ words: [id = ""], session }) {
    apply(session, id, "resumed", resumeTask);
    session.warnIfNoRunner();
  },
});

export const runNow = defineCommand({
  usage: "ID",
  about: "The runner makes the run. It overrides a usage-limit hold and resends an uncertain wake. Gates still apply.",
  schedules: true,
  words: [1, 1],
  flags: {},
  examples: ["run-now review"],
  run({ words: [id = ""], session }) {
    const task = apply(session, id, "requested", requestRun);
    const held = session.hold;
    if (isHeldBy(task, held)) warn(`the run will wait: ${held.reason}`);
    session.warnIfNoRunner();
  },
});
