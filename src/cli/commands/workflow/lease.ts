import { newLeaseId } from "../../../system/ids.ts";
import { spentBudget } from "../../../task/budget.ts";
import { claim } from "../../../task/claim.ts";
import { claimOrder, expireLease, hasStaleLease, itemStatus, newLease, renew } from "../../../task/lease.ts";
import { isItem, type Task } from "../../../task/task.ts";
import { defineCommand } from "../../command.ts";
import { NOW_FLAG } from "../../flags/runner.ts";
import { required } from "../../flags/values.ts";
import { printJson } from "../../terminal.ts";
import { itemJson } from "../../views/item-view.ts";
import { changeItem, HOLDER_FLAGS, readHolder, readTtl, TASK_FLAG, TTL_FLAG } from "./flags.ts";

export const schedule = defineCommand({
  usage: "--worker NAME",
  about:
    "Use this command to write a worker of your own. It claims the item with the highest priority, and the oldest among equals. A lease keeps other workers off the item until the lease expires.",
  flags: { worker: { value: "NAME", help: "who holds the lease" }, ...TTL_FLAG, ...NOW_FLAG },
  examples: ["workflow schedule --worker nightly"],
  async run({ flags, session }) {
    const worker = required(flags.worker, "--worker NAME").trim();
    const ttlMs = readTtl(flags);
    const item = session.store.update((draft) => {
      const { now } = draft;
      for (const { id } of draft.state.tasks.filter((task) => hasStaleLease(task, now)))
        draft.change(id, (task) => expireLease(task, now));
      let first: Task | undefined;
      for (const task of draft.state.tasks) {
        const isFree =
          isItem(task) && itemStatus(task) === "queued" && task.status.dueAt !== null && !spentBudget(task, now);
        if (isFree && (!first || claimOrder(task, first) < 0)) first = task;
      }
      return (
        first && draft.change(first.id, (task) => claim(task, { lease: newLease(newLeaseId(), worker, ttlMs, now) }))
      );
    });
    // A killed worker's Codex may still be at the item, and must not go on beside the new holder.
    if (item?.status.run) await session.stopRuns(new Set([item.id]));
    printJson(item ? { type: "claimed", task: itemJson(item) } : { type: "idle" });
  },
});

export const heartbeat = defineCommand({
  usage: "--task ID --worker NAME",
  flags: { ...TASK_FLAG, ...HOLDER_FLAGS, ...TTL_FLAG },
  examples: ["workflow heartbeat --task fix-login --worker nightly"],
  run({ flags, session }) {
    required(flags.worker ?? flags.lease, "--worker NAME");
    return changeItem(session, flags.task, (item, { now }) => renew(item, readHolder(flags), readTtl(flags), now));
  },
});
