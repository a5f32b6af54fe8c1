// The evaluators that stored wakes and `wait` share.
import { UnknownThread } from "../../codex/app-server/thread.ts";
import { runOnHost } from "../../system/host-command.ts";
import type { CommandCondition, Condition, Observation } from "../../task/condition.ts";
import { type Reason, reasonOfError } from "../../task/reasons/reason.ts";
import type { Connections } from "./connections.ts";
import { judgeGoals } from "./goal-condition.ts";
import { lookAtReset } from "./reset-condition.ts";
import { judgeStop } from "./stop-condition.ts";

interface Watcher {
  id: string;
  connections: Connections;
  endpoint: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** A state, such as a command that passes, is worth a message only while it lasts. An event stays worth one. */
export function isLevelTriggered({ kind }: Condition): boolean {
  return kind === "cmd" || kind === "approval" || kind === "reset";
}

export async function evaluate(condition: Condition, watcher: Watcher): Promise<Observation> {
  if (condition.kind === "cmd") return probe(condition, watcher);
  const { id, connections, endpoint } = watcher;
  try {
    const thread = await connections.thread(endpoint, condition.threadId);
    if (condition.kind === "stop") return await judgeStop(thread, condition);
    if (condition.kind === "reset") return await lookAtReset(thread, condition, id);
    if (condition.kind === "goal") {
      const updates = connections.takeGoalUpdates(id, thread.id);
      const current = await thread.goal();
      // A broadcast that came during the read may be older or newer than its answer. Only broadcasts are in order.
      const meanwhile = connections.takeGoalUpdates(id, thread.id);
      return judgeGoals(condition, [...updates, ...(meanwhile.length > 0 ? meanwhile : [current])]);
    }
    const { activeFlags = [] } = (await thread.read()).status;
    const waits = activeFlags.some((flag) => flag.startsWith("waitingOn"));
    return {
      status: waits ? "ready" : "waiting",
      reason: { code: "approval", threadId: thread.id, isWaiting: waits },
      condition,
    };
  } catch (error) {
    if (error instanceof UnknownThread) return { status: "failed", reason: reasonOfError(error) };
    throw error;
  }
}

async function probe(condition: CommandCondition, { cwd, env, signal }: Watcher): Promise<Observation> {
  const { exitCode, problem, cannotStart } = await runOnHost({
    argv: condition.argv,
    cwd,
    env,
    signal,
    timeoutMs: condition.timeoutMs,
  });
  const reason: Reason = { code: "probe-ended", exitCode, problem };
  return { status: exitCode === 0 ? "ready" : "waiting", reason, condition, cannotStart };
}
