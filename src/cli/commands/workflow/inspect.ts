import { statSync } from "node:fs";
import { tolerating } from "../../../base/errors.ts";
import { toIsoOrNull } from "../../../schedule/instant.ts";
import { registryPath } from "../../../store/registry.ts";
import { hasStaleLease } from "../../../task/lease.ts";
import { isItem } from "../../../task/task.ts";
import { defineCommand } from "../../command.ts";
import { NOW_FLAG } from "../../flags/runner.ts";
import { printJson } from "../../terminal.ts";
import { itemCounts, itemJson } from "../../views/item-view.ts";

export const status = defineCommand({
  about: "The list is JSON, and includes finished items.",
  flags: NOW_FLAG,
  examples: ["workflow status"],
  run({ session }) {
    const items = session.store.everyTask().filter(isItem);
    printJson({ status: "ok", state: { tasks: items.map(itemJson) } });
  },
});

export const health = defineCommand({
  about:
    'The status is "failed" if any item has failed. Otherwise it is "stalled" if any lease has expired, and else "healthy".',
  flags: NOW_FLAG,
  examples: ["workflow health"],
  run({ session: { store } }) {
    const state = store.read();
    const now = store.clock();
    const counts = itemCounts(state);
    const leased = state.tasks.filter((task) => task.status.lease);
    const stale = leased.filter((task) => hasStaleLease(task, now));
    const expiries = leased.map((task) => task.status.lease!.expiresAt).filter((expiresAt) => expiresAt > now);
    const registry = registryPath(store.root);
    const writtenAt =
      registry === undefined
        ? undefined
        : tolerating(["ENOENT", "ENOTDIR", "EACCES"], () => statSync(registry).mtimeMs);
    printJson({
      status: "ok",
      health: {
        status: counts.failed > 0 ? "failed" : stale.length > 0 ? "stalled" : "healthy",
        counts,
        runningTaskIds: leased.map((task) => task.id),
        staleLeaseTaskIds: stale.map((task) => task.id),
        nextLeaseExpiresAt: toIsoOrNull(expiries.sort((first, second) => first - second)[0]),
        runRegistryLagMs: writtenAt === undefined ? null : Math.max(0, Math.round(now - writtenAt)),
      },
    });
  },
});
