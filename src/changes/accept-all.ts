import { warningsOn } from "../task/change.ts";
import type { Task } from "../task/task.ts";

/** Why `accept --all` passes over a task's pending change, which a person must then accept by its id. */
export function whyPassedOver({ status }: Task): string | undefined {
  const pending = status.change?.pending;
  const warnings = pending ? warningsOn(pending) : [];
  if (pending?.check?.after) return "its check is red";
  if (warnings.length > 0) return `it is flagged (${warnings.join("; ")})`;
  if (status.phase === "failed") return "its task has failed";
  return status.phase === "blocked" ? "its task needs you" : undefined;
}
