// The commands that apply one transition to tasks.
import { UsageError } from "../../base/errors.ts";
import { isHeldBy } from "../../task/hold.ts";
import { itemStatus } from "../../task/lease.ts";
import { isCoveredByAll, pause as pauseTask, requestRun, resume as resumeTask } from "../../task/manage.ts";
import { retry as retryTask } from "../../task/retry.ts";
import type { Phase } from "../../task/status.ts";
import { amend, isItem, type Task } from "../../task/task.ts";
import { defineCommand, type Input } from "../command.ts";
import { ALL_FLAGS, scopeOfAll } from "../flags/here.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";
import { runsAgain, showChanged, taskJson } from "../views/task-view.ts";

type Transition = (task: Task, now: number) => Task;

function apply(session: Session, id: string, verb: string, transition: Transition): Task {
  const task = session.store.update((draft) => draft.change(id, (current) => transition(current, draft.now)));
  showChanged(session, verb, task);
  return task;
}

/** Applies a transition to the task that is named, or with `--all` to those in the phase `from`. */
function applyToChosen(
  { flags, words: [id], session }: Input<typeof ALL_FLAGS>,
  verb: string,
  from: Phase,
  transition: Transition,
) {
  if ((id !== undefined) === (flags.all === true)) throw new UsageError("Name a task, or pass --all, but not both.");
  const belongs = scopeOfAll(flags);
  if (id !== undefined) return void apply(session, id, verb, transition);
  const tasks = session.store.update((draft) =>
    draft.state.tasks
      .filter((task) => task.status.phase === from && isCoveredByAll(task) && belongs(task))
      .map((task) => draft.change(task.id, (current) => transition(current, draft.now))),
  );
  session.show(
    () => tasks.map((task) => taskJson(task, session.hold)),
    () => (tasks.length > 0 ? tasks.map((task) => `${verb} ${task.id}`) : [`No task is ${from}.`]),
  );
}

export const pause = defineCommand({
  usage: "ID | --all [--here]",
  about: "A run in flight still finishes. To let the task run again, use resume.",
  words: [0, 1],
  flags: ALL_FLAGS,
  examples: ["pause ci", "pause --all --here"],
  run: (input) => applyToChosen(input, "paused", "active", pauseTask),
});

export const resume = defineCommand({
  usage: "ID | --all [--here]",
  about: [
    "resume ID also brings back a task that is blocked, cancelled or has ended. resume --all takes only paused tasks.",
    "A task with a calendar schedule does not make up the times that it missed. An overdue task that repeats at an interval, or that runs once, starts at once.",
  ],
  schedules: true,
  words: [0, 1],
  flags: ALL_FLAGS,
  examples: ["resume ci", "resume --all"],
  run(input) {
    applyToChosen(input, "resumed", "paused", resumeTask);
    input.session.warnIfNoRunner();
  },
});

export const runNow = defineCommand({
  usage: "ID",
  about: [
    "run-now asks for a run and returns. The daemon, or the next run-due, starts that run. The task's gates still apply. A task from do that waits for its time starts early, and does not run again then.",
    "The run starts even while other runs wait for a usage limit or for limits.reserve_percent, also for a queue item. A wake whose delivery is uncertain sends its message again.",
  ],
  schedules: true,
  words: [1, 1],
  flags: {},
  examples: ["run-now ci"],
  run({ words: [id = ""], session }) {
    // A worker takes a queue item in its turn, so the only thing to ask for is that it passes a hold.
    const request = (task: Task, now: number) =>
      isItem(task) && itemStatus(task) === "queued" && isHeldBy(task, session.hold)
        ? amend(task, { next: { requestedAt: now, requestHeld: undefined } })
        : requestRun(task, now);
    warnIfItWaits(session, apply(session, id, "requested", request));
  },
});

export const retry = defineCommand({
  usage: "ID",
  about: [
    "The task runs again now, and its count of failures starts from zero. If a change is waiting, the run builds on it.",
    "A repeating task that had ended goes back to its schedule. A queue item gets all of its attempts back. A wake sends its message again.",
  ],
  schedules: true,
  words: [1, 1],
  flags: {},
  examples: ["retry fix-login"],
  run: ({ words: [id = ""], session }) =>
    retryNow(session, id, (task) => showChanged(session, "retrying", task, () => [runsAgain(task)])),
});

export function retryNow(session: Session, id: string, show: (task: Task) => void): void {
  const task = session.store.update((draft) => draft.change(id, (current) => retryTask(current, draft.now)));
  show(task);
  warnIfItWaits(session, task);
}

function warnIfItWaits(session: Session, task: Task): void {
  const { hold, store } = session;
  if (isHeldBy(task, hold)) warn(`the run will wait: ${hold.reason}`);
  if (!isItem(task) || store.read().queue) session.warnIfNoRunner();
  else if (!store.read().tasks.some(({ status }) => status.lease))
    warn(`no worker is running the queue. Start one with: ${session.command("workflow work --detach")}`);
}
