import { Refusal, UsageError } from "../../../base/errors.ts";
import { TASK_ID_VARIABLE } from "../../../codex/environment.ts";
import { isCheckName } from "../../../task/checks.ts";
import { report, requeue } from "../../../task/lease.ts";
import { isItem, type Task } from "../../../task/task.ts";
import { defineCommand } from "../../command.ts";
import { printJson } from "../../terminal.ts";
import { changeItem, HOLDER_FLAGS, readHolder, requireItem, storable, TASK_FLAG } from "./flags.ts";

/** An agent may block or fail the item that it is running as, but it is not the judge of its own success. */
function refuseInOwnRun(item: Task, why: string): void {
  if (process.env[TASK_ID_VARIABLE] !== item.id) return;
  throw new Refusal(`This command runs inside the run of ${item.id}, ${why}. Nothing was changed.`);
}

export const complete = defineCommand({
  usage: "--task ID",
  flags: { ...TASK_FLAG, ...HOLDER_FLAGS },
  examples: ["workflow complete --task fix-login --worker nightly"],
  run: ({ flags, session }) =>
    changeItem(session, flags.task, (item) => {
      const { run } = item.status;
      const isChecked = run?.kind === "exec" && run.steps.some(({ name }) => isCheckName(name));
      if (isChecked) refuseInOwnRun(item, "whose --verify check decides whether it is done");
      return report(item, readHolder(flags), { kind: "complete" });
    }),
});

export const fail = defineCommand({
  usage: "--task ID [--error TEXT]",
  about: "The item goes back to the queue if it has attempts left, and otherwise fails for good.",
  flags: {
    ...TASK_FLAG,
    error: { value: "TEXT", help: "what went wrong; the next attempt's prompt carries it" },
    ...HOLDER_FLAGS,
  },
  examples: [`workflow fail --task fix-login --error "Verification failed"`],
  run({ flags, session }) {
    const reason = storable(session, flags.error ?? "no error was given");
    return changeItem(session, flags.task, (item) => report(item, readHolder(flags), { kind: "fail", reason }));
  },
});

export const block = defineCommand({
  usage: "--task ID [--reason TEXT]",
  flags: { ...TASK_FLAG, reason: { value: "TEXT", help: "what the item needs from a person" }, ...HOLDER_FLAGS },
  examples: [`workflow block --task fix-login --reason "Needs a credential"`],
  run({ flags, session }) {
    const reason = storable(session, flags.reason ?? "no reason was given");
    return changeItem(session, flags.task, (item) => report(item, readHolder(flags), { kind: "block", reason }));
  },
});

export const retry = defineCommand({
  usage: "ID… | --all",
  about: "Each item goes back to the queue with all of its attempts, even an item that is done.",
  words: [0, Infinity],
  flags: { ...TASK_FLAG, all: { help: "retry every blocked or failed item" } },
  examples: ["workflow retry fix-login", "workflow retry --all"],
  run({ flags, words, session }) {
    const named = [...new Set([...words, ...(flags.task === undefined ? [] : [flags.task])])];
    if (named.length > 0 === (flags.all === true))
      throw new UsageError("Name the items to retry, or pass --all, but not both.");
    const taskIds = session.store.update((draft) => {
      const stopped = draft.state.tasks.filter(
        (task) => isItem(task) && ["blocked", "failed"].includes(task.status.phase),
      );
      const items = flags.all
        ? stopped
        : [...new Map(named.map((id) => draft.require(id)).map((item) => [item.id, requireItem(item)])).values()];
      for (const item of items) refuseInOwnRun(item, "which cannot give itself more attempts");
      return items.map(({ id }) => draft.change(id, (item) => requeue(item, draft.now)).id);
    });
    printJson(named.length === 1 ? { status: "queued", taskId: taskIds[0] } : { status: "queued", taskIds });
  },
});
