import { UsageError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import { someOf } from "../../task/change.ts";
import { cancel as cancelTask, isCoveredByAll } from "../../task/manage.ts";
import { isEnded, type Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import { ALL_FLAGS, scopeOfAll } from "../flags/here.ts";
import { evenOnFullDisk } from "../full-disk.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";
import { taskJson } from "../views/task-view.ts";

export const cancel = defineCommand({
  usage: "ID… | --all [--here]",
  about:
    "cancel stops a run in flight, and withdraws a message that still waits in a thread's queue. To bring a cancelled task back, use resume.",
  words: [0, Infinity],
  flags: ALL_FLAGS,
  examples: ["cancel ci", "cancel --all --here"],
  async run({ flags, words, session }) {
    if (words.length > 0 === (flags.all === true))
      throw new UsageError("Name the tasks to cancel, or pass --all, but not both.");
    const belongs = scopeOfAll(flags);
    const { settled, left } = await evenOnFullDisk(session, () => cancelChosen(session, words, belongs));

    const leftAlone = `Left ${counted(left.length, "wake or queue item", "wakes or queue items")} alone, because other threads or workers may rely on them. Cancel those by id: ${someOf(left)}`;
    const line = ({ id, status }: Task) =>
      status.phase === "cancelled" ? `cancelled ${id}` : `${id} had already ended as ${status.phase}`;
    session.show(
      () => settled.map((task) => taskJson(task, undefined)),
      () => [
        ...(settled.length > 0 ? settled.map(line) : ["Nothing to cancel."]),
        ...(left.length > 0 ? [leftAlone] : []),
      ],
    );
    if (left.length > 0 && session.json) warn(leftAlone);
  },
});

/** In the result, `left` has the ids of the tasks that `--all` does not cover. */
async function cancelChosen(session: Session, words: readonly string[], belongs: (task: Task) => boolean) {
  const isAll = words.length === 0;
  const { tasks, left } = session.store.update((draft) => {
    const live = isAll ? draft.state.tasks.filter((task) => !isEnded(task) && belongs(task)) : [];
    const covered = live.filter(isCoveredByAll);
    const ids = isAll ? covered.map((task) => task.id) : [...new Set(words)];
    return {
      tasks: ids.map((id) => draft.change(id, cancelTask)),
      left: live.filter((task) => !isCoveredByAll(task)).map(({ id }) => id),
    };
  });
  const settled = tasks.some((task) => task.status.run) ? await stopRuns(session, tasks) : tasks;
  if (settled.some((task) => task.status.change?.worktree)) {
    const { tidyWorktrees } = await import("../../changes/tidy.ts");
    await tidyWorktrees({ store: session.store, config: () => session.config, warn }, settled);
  }
  return { settled, left };
}

/** The tasks as they are once their runs have ended. */
async function stopRuns(session: Session, tasks: readonly Task[]): Promise<Task[]> {
  const ids = new Set(tasks.filter((task) => task.status.run).map((task) => task.id));
  await session.stopRuns(ids);
  return tasks.map((task) => {
    const current = ids.has(task.id) ? session.store.require(task.id) : task;
    if (current.status.run?.kind === "delivery")
      warn(
        `${task.id}: its message may still be in the thread's queue. The daemon withdraws the message once Codex's app-server can be reached.`,
      );
    return current;
  });
}
