// What the page shows beyond the inbox's rows. Each part is bounded, so the page stays small enough for a phone.
import { join } from "node:path";
import { errorMessage } from "../../../base/errors.ts";
import { readPatch } from "../../../host/patch.ts";
import { newestRuns } from "../../../store/history.ts";
import type { Store } from "../../../store/store.ts";
import { readEdge } from "../../../system/files.ts";
import type { RunRecord } from "../../../task/run.ts";
import type { Task } from "../../../task/task.ts";

const RUNS_PER_TASK = 300;
const REPLY_BYTES = 6000;
const DIFF_BYTES = 200_000;
const DIFF_BYTES_IN_ALL = 2_000_000;

export interface Diff {
  patch: string;
  /** Why it is not whole. */
  problem?: string;
}

/** Newest first. A task that has not run since then has its latest run. */
export function runsSince(store: Store, taskId: string, since: number): RunRecord[] {
  const runs = newestRuns(store.root, store.read(), RUNS_PER_TASK, taskId, { since });
  return runs.length > 0 ? runs : newestRuns(store.root, store.read(), 1, taskId);
}

/** Masked before it is cut, since half of a secret would not be recognised. */
export function replyOf(root: string, { lastMessagePath }: RunRecord, hide: (text: string) => string): string {
  const whole = lastMessagePath ? readEdge(join(root, lastMessagePath), "start", 8 * REPLY_BYTES) : "";
  const reply = hide(whole).trim();
  return reply.length > REPLY_BYTES ? `${reply.slice(0, REPLY_BYTES)}…\n(logs has the rest)` : reply;
}

export async function readDiffs(tasks: readonly Task[]): Promise<Map<string, Diff>> {
  const diffs = new Map<string, Diff>();
  let room = DIFF_BYTES_IN_ALL;
  for (const task of tasks.filter(({ status }) => status.pending?.files)) {
    const diff = room > 0 ? await readDiff(task) : { patch: "", problem: "The page has no room for this diff." };
    room -= diff.patch.length;
    diffs.set(task.id, diff);
  }
  return diffs;
}

async function readDiff(task: Task): Promise<Diff> {
  try {
    const { patch, isCut } = await readPatch(task, DIFF_BYTES);
    return { patch, problem: isCut ? `The diff is cut here. codex-loop diff ${task.id} has all of it.` : undefined };
  } catch (error) {
    return { patch: "", problem: `The diff could not be read: ${errorMessage(error)}` };
  }
}
