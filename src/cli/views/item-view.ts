import { toIso } from "../../schedule/instant.ts";
import type { State } from "../../store/tasks-file.ts";
import { DEFAULT_ATTEMPTS, itemStatus } from "../../task/lease.ts";
import { optionsSet } from "../../task/options.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { isItem, type Spec, type Task } from "../../task/task.ts";

export function optionsJson(spec: Spec): object {
  const json = {};
  for (const { name, option, value } of optionsSet(spec))
    Object.assign(json, option.json?.(value) ?? { [name]: value });
  return json;
}

export function itemJson(task: Task) {
  const { spec, status } = task;
  const { lease } = status;
  return {
    id: task.id,
    prompt: spec.prompt,
    status: itemStatus(task),
    priority: 0,
    attempts: status.streak?.attempts ?? 0,
    maxAttempts: DEFAULT_ATTEMPTS,
    cwd: spec.cwd,
    createdAt: toIso(status.createdAt),
    updatedAt: toIso(status.updatedAt),
    lastError: status.lastError ?? null,
    blockedReason: status.phase === "blocked" ? describeReason(status.reason) : null,
    lease: lease ? { ...lease, renewedAt: toIso(lease.renewedAt), expiresAt: toIso(lease.expiresAt) } : null,
    ...optionsJson(spec),
    worktree: status.change?.worktree,
  };
}

/** `paused` is there only when some item is. */
export function itemCounts({ tasks, archived }: State): Record<string, number> & { queued: number; failed: number } {
  const counts: ReturnType<typeof itemCounts> = {
    queued: 0,
    running: 0,
    blocked: 0,
    done: archived?.["item.done"] ?? 0,
    failed: 0,
  };
  for (const status of tasks.filter(isItem).map(itemStatus))
    if (status !== "cancelled") counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
