// Whether a thread stands still at a usage limit. Whether that limit is over is for `usage-limits.ts`.
import { MESSAGE_ID_PREFIX } from "../../codex/app-server/route.ts";
import {
  type Goal,
  hasCompleted,
  openingMessage,
  type SummarizedTurn,
  type Thread,
} from "../../codex/app-server/thread.ts";
import type { Observation, ResetCondition } from "../../task/condition.ts";
import { isWork, limitMetBy } from "./usage-limits.ts";

/** A turn that another task's message began is not the user going on. */
function isOfOtherTask(turn: SummarizedTurn, taskId: string | undefined): boolean {
  const clientId = openingMessage(turn)?.clientId ?? "";
  const isOwn = clientId.startsWith(`${MESSAGE_ID_PREFIX}${taskId}/`);
  return turn.status !== "failed" && clientId.startsWith(MESSAGE_ID_PREFIX) && !isOwn;
}

export async function lookAtReset(thread: Thread, watch: ResetCondition, taskId?: string): Promise<Observation> {
  const isPending = watch.turnId !== undefined && !watch.hasGoneOn;
  const [turn, goal, { status }] = await Promise.all([
    thread.newestSummary((candidate) => isWork(candidate) && !(isPending && isOfOtherTask(candidate, taskId))),
    thread.goal(),
    thread.read(),
  ]);
  return judgeReset(watch, { turn, goal, isBusy: status.type === "active" });
}

interface ThreadState {
  /** The newest turn in which the thread worked, or tried to. */
  turn: SummarizedTurn | undefined;
  goal: Pick<Goal, "status"> | null;
  isBusy: boolean;
}

export function judgeReset(watch: ResetCondition, { turn, goal, isBusy }: ThreadState): Observation {
  const { threadId } = watch;
  const awaited: Observation = { status: "waiting", reason: { code: "limit-awaited", threadId }, condition: watch };
  const isPending = watch.turnId !== undefined && !watch.hasGoneOn;
  const standDown = (code: "thread-went-on" | "goal-taken-over"): Observation =>
    watch.repeat
      ? { ...awaited, condition: { ...watch, hasGoneOn: true } }
      : { status: "superseded", reason: { code, threadId } };
  const busy = (condition: ResetCondition): Observation => ({
    status: "waiting",
    reason: { code: "thread-at-work", threadId },
    condition,
  });

  if (!turn || !limitMetBy(turn)) {
    if (!isPending) return awaited;
    // A try of the user's own may yet meet the same limit.
    return turn && !hasCompleted(turn) ? busy(watch) : standDown("thread-went-on");
  }
  const isKnown = turn.id === watch.turnId;
  if (isKnown && watch.hasGoneOn) return awaited;
  const isGoalLimited = goal?.status === "usageLimited";
  const hadGoal = isGoalLimited || (isKnown && watch.hadGoal) || undefined;
  const condition = { ...watch, turnId: turn.id, hadGoal, hasGoneOn: undefined };
  // Codex gives an active goal its next turn by itself.
  if (isBusy || goal?.status === "active") return busy(condition);
  if (hadGoal && !isGoalLimited) return standDown("goal-taken-over");
  return { status: "ready", reason: { code: "limit-over" }, condition };
}
