import { existsSync, readdirSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { formatBytes } from "../base/text.ts";
import { allocatedBytes } from "../codex/session-index.ts";
import { indexHomes, ownThreadOf } from "../prune/own-sessions.ts";
import type { Threads } from "../prune/threads-in-use.ts";
import { MINUTE } from "../schedule/duration.ts";
import { idleKeptFolders } from "../prune/kept-files.ts";
import { recordsFrom } from "../store/history.ts";
import { LAYOUT } from "../store/root.ts";
import { someOf } from "../task/change.ts";
import { runOnHost } from "../system/host-command.ts";
import { nearestExisting } from "../system/paths.ts";
import { type Diagnosis, failure, ok, type Subject, warning } from "./diagnosis.ts";

const LOW_DISK_BYTES = 200 * 1024 * 1024;
const FULL_DISK_BYTES = 1024 * 1024;

/** Allocated bytes. Undefined where they could not be counted. */
type DiskUse = Record<string, number | undefined>;

/** `isStateSound` is false when the tasks cannot be read, and with them where sessions and worktrees lie. */
export async function checkDisk(subject: Subject, isStateSound: boolean): Promise<Diagnosis[]> {
  const { store } = subject;
  const { bavail, bsize } = statfsSync(nearestExisting(store.root));
  const own = join(store.root, LAYOUT.worktrees);
  const checkouts = (isStateSound ? store.read().tasks : []).flatMap(
    ({ status }) => status.change?.worktree?.path ?? [],
  );
  const [logs, worktrees, sessions] = await Promise.all([
    logBytes(join(store.root, LAYOUT.runs)),
    treeBytes([own, ...checkouts.filter((path) => !path.startsWith(`${own}/`))]),
    isStateSound ? sessionBytes(subject) : undefined,
  ]);
  const used = { "run logs": logs, "Codex sessions": sessions, worktrees };
  const kept = idleKeptFolders(store.root);
  return [
    judgeDisk(bavail * bsize, used, subject.command("prune --older-than 7d")),
    ...(kept.length > 0 ? [ok("left out", `files that no commit holds are kept in ${someOf(kept)}`)] : []),
  ];
}

export function judgeDisk(free: number, used: DiskUse, pruneCommand: string): Diagnosis {
  const parts = Object.entries(used).flatMap(([name, bytes]) =>
    bytes === 0 ? [] : bytes === undefined ? `${name} not counted` : `${formatBytes(bytes)} of ${name}`,
  );
  const message = `${parts.join(", ") || "no run logs"}, ${formatBytes(free)} free`;
  if (free >= LOW_DISK_BYTES) return ok("disk", message);
  const level = free < FULL_DISK_BYTES ? failure : warning;
  return level("disk", message, "Free some space, for example with:", pruneCommand);
}

/** `du` counts a hard link once, as a package manager's store needs, and runs beside our own counting. */
async function treeBytes(paths: string[]): Promise<number | undefined> {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return 0;
  let output = "";
  await runOnHost({
    argv: ["du", "-skc", ...present],
    cwd: "/",
    env: { PATH: "/usr/bin:/bin", LC_ALL: "C" },
    timeoutMs: MINUTE,
    onOutput: (chunk) => (output += chunk.toString()),
  });
  const total = /(\d+)\s+total\n$/.exec(output)?.[1];
  return total === undefined ? undefined : Number(total) * 1024;
}

/** The size of the logs leaves out the folders and the run records, which no pruning frees. */
async function logBytes(runs: string): Promise<number | undefined> {
  const tasks = tolerating(["ENOENT", "ENOTDIR", "EACCES"], () => readdirSync(runs, { withFileTypes: true })) ?? [];
  if (tasks.length === 0) return 0;
  const folders = tasks.filter((entry) => entry.isDirectory()).map(({ name }) => join(runs, name));
  const lasting = [runs, ...folders, ...folders.map((folder) => join(folder, LAYOUT.taskHistory))];
  const all = await treeBytes([runs]);
  return (
    all &&
    Math.max(
      0,
      lasting.reduce((left, path) => left - allocatedBytes(path), all),
    )
  );
}

async function sessionBytes({ store, config }: Subject): Promise<number> {
  const threads: Threads = new Map();
  for (const { record } of recordsFrom(store.root, 0)) {
    const threadId = ownThreadOf(record);
    if (threadId !== undefined) threads.set(threadId, record.taskId);
  }
  let bytes = 0;
  for (const { index } of threads.size > 0 ? await indexHomes(store, config, threads, threads) : [])
    for (const threadId of threads.keys())
      for (const { path } of index.filesOf(threadId)) bytes += allocatedBytes(path);
  return bytes;
}
