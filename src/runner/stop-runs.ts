import type { RunnerOptions } from "./context.ts";
import { Runner } from "./runner.ts";

/**
 * Ends and records the runs in flight of tasks that were cancelled or leased anew. It takes no lock and starts nothing,
 * so it works whether or not another runner is alive.
 */
export async function stopCalledOffRuns(
  ids: ReadonlySet<string>,
  options: Pick<RunnerOptions, "store" | "config" | "warn">,
): Promise<void> {
  const serves: RunnerOptions["serves"] = (task) => ids.has(task.id) && task.status.run !== undefined;
  await new Runner({ ...options, serves, once: true, pollMs: 1000, onEvent() {} }).run();
}
