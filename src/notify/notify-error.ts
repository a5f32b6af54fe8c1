// A run's `notifyError`: a file beside its logs, with a line for each channel that has not heard of it.
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeDirectory, PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import type { PendingNotification } from "../task/notification.ts";
import { RUN_FILES, runStem } from "../task/run.ts";
import { type Channel, CHANNEL_NAMES } from "./channels.ts";

/** With no `problem`, the channel's line is removed. */
export function setNotifyError(
  root: string,
  channel: Channel,
  { taskId, runId }: PendingNotification,
  problem: string | undefined,
): void {
  if (runId === undefined) return;
  const path = join(root, runStem(taskId, runId) + RUN_FILES.notifyError);
  const label = `${CHANNEL_NAMES[channel]}: `;
  const lines = (readTextIfPresent(path) ?? "").split("\n").filter((line) => line !== "" && !line.startsWith(label));
  if (problem !== undefined) lines.push(label + problem);
  if (lines.length === 0) return rmSync(path, { force: true });
  makeDirectory(dirname(path));
  writeFileSync(path, `${lines.join("\n")}\n`, { mode: PRIVATE_FILE });
}
