import { Refusal } from "../../../base/errors.ts";
import { redact } from "../../../base/redact.ts";
import { oneLine } from "../../../base/text.ts";
import { ifGiven, parseWhole } from "../../../base/values.ts";
import { TASK_ID_VARIABLE } from "../../../codex/environment.ts";
import type { Draft } from "../../../store/draft.ts";
import { isRunning, pidOf } from "../../../system/identity.ts";
import { endProcessTree } from "../../../system/process-tree.ts";
import { DEFAULT_LEASE_MS, type Holder, itemStatus } from "../../../task/lease.ts";
import { isItem, kindOf, type Task } from "../../../task/task.ts";
import type { Flags, FlagValues } from "../../command.ts";
import { NOW_FLAG } from "../../flags/runner.ts";
import { CWD_FLAG, optionFlags, RECIPE_FLAG } from "../../flags/task.ts";
import { required } from "../../flags/values.ts";
import type { Session } from "../../session.ts";
import { printJson } from "../../terminal.ts";

export const TASK_FLAG = { task: { value: "ID", help: "the item's id" }, ...NOW_FLAG } as const satisfies Flags;

export const HOLDER_FLAGS = {
  worker: { value: "NAME", help: "refuse unless this worker holds the lease" },
  lease: { value: "ID", help: "refuse unless this is the item's lease" },
} as const satisfies Flags;

export const TTL_FLAG = {
  "ttl-ms": { value: "N", help: "how long the lease lasts, in milliseconds (default 1800000, which is 30m)" },
} as const satisfies Flags;

export const ITEM_FLAGS = {
  ...RECIPE_FLAG,
  ...CWD_FLAG,
  ...optionFlags("schedule", "thread", "repeats", "goes-on", "starts-once", "on-change"),
  ...NOW_FLAG,
};

export function readTtl(flags: FlagValues<typeof TTL_FLAG>): number {
  return ifGiven(flags["ttl-ms"], (text) => parseWhole(text, "--ttl-ms", 1, 1e12)) ?? DEFAULT_LEASE_MS;
}

export function readHolder(flags: FlagValues<typeof HOLDER_FLAGS>): Holder {
  return { workerId: flags.worker?.trim(), leaseId: flags.lease?.trim() };
}

/** A worker's words about an item, as they may be stored. */
export function storable(session: Session, text: string): string {
  return oneLine(redact(text, session.config.secrets()), 2000);
}

export function requireItem(task: Task): Task {
  if (isItem(task)) return task;
  throw new Refusal(`${task.id} is a ${kindOf(task)}, not a queue item. See: codex-loop show ${task.id}`);
}

/** Applies a transition to the item that `--task` names, and prints `{status, taskId}`. */
export async function changeItem(
  session: Session,
  id: string | undefined,
  transition: (item: Task, draft: Draft) => Task,
): Promise<void> {
  const item = session.store.update((draft) =>
    draft.change(required(id, "--task ID"), (task) => transition(requireItem(task), draft)),
  );
  const { run, lease } = item.status;
  // The item's worker records the run. A run that reports on its own item is left to finish.
  const isOvertaken = run?.kind === "exec" && !lease && process.env[TASK_ID_VARIABLE] !== item.id;
  if (isOvertaken && isRunning(run.wrapper)) await endProcessTree(pidOf(run.wrapper));
  printJson({ status: itemStatus(item), taskId: item.id });
}
