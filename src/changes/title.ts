import { oneLine } from "../base/text.ts";
import { withoutFlaw } from "../task/commit-message.ts";
import type { Task } from "../task/task.ts";
import { readRecord } from "./git/record.ts";

/** The subject of a task's pending change, without a mark such as `[check failed]`. It is read with no call of Git. */
export function titleOf(root: string, { status: { change } }: Task): string | undefined {
  const message = change?.pending && change.worktree && readRecord(root, change.worktree)?.message;
  return message ? oneLine(withoutFlaw(message.split("\n", 1)[0]!)) : undefined;
}
