import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { endDescendants } from "./process-tree.ts";

/** Waits for a child of this process's own session, and gives its status as a shell would. An abort ends its tree. */
export async function exitStatusOf(child: ChildProcess, signal: AbortSignal): Promise<number> {
  let ending: Promise<void> | undefined;
  const end = () => void (ending = child.pid === undefined ? undefined : endDescendants(child.pid));
  signal.addEventListener("abort", end);
  if (signal.aborted) end();
  try {
    const [code, killedBy] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    await ending;
    return code ?? 128 + constants.signals[killedBy];
  } finally {
    signal.removeEventListener("abort", end);
  }
}
