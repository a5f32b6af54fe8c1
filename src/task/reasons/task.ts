// Why a task has ended or waits.
import { counted, withCommas } from "../../base/text.ts";
import { toIso } from "../../schedule/instant.ts";

export type ParentState = "done" | "failed" | "cancelled" | "unaccepted" | "discarded" | "unchanged";

const PARENT_STATES: Record<ParentState, string> = {
  done: "which has ended",
  failed: "which has failed for good",
  cancelled: "which was cancelled",
  unaccepted: "whose change has not been accepted yet",
  discarded: "whose change was discarded",
  unchanged:
    "which ended without changing anything. Read its reply, then retry it, or resume this item to go on anyway",
};

export const TASK_REASONS = {
  said: ({ text }: { text: string }) => text,
  cancelled: () => "cancelled by the user",
  completed: () => "completed",
  "no-changes": () => "no changes",
  accepted: () => "its change was accepted",
  discarded: () => "its change was discarded",
  "file-removed": () => "its task file was removed",
  "closed-on-github": () => "it was closed on GitHub",
  "goal-met": () => "the --until check passed",
  "said-done": () => "Codex replied LOOP: done",
  "run-succeeded": () => "its run succeeded",
  "gate-was-closed": () => "its gate was closed, so it did not run",
  "gate-has-closed": () => "its --if gate has closed",
  "gate-is-closed": () => "Its --if gate is closed.",
  "no-progress": ({ runs }: { runs: number }) =>
    `its last ${runs} runs changed nothing, and the --until check is still red`,
  "plan-done": () => "every item of its plan is done",
  "items-open": ({ count }: { count: number }) => `its plan has ${counted(count, "item")} that it could not do`,
  "plan-unreadable": ({ detail }: { detail: string }) => detail,
  "nothing-kept": ({ runs }: { runs: number }) => `${runs} runs in a row kept nothing`,
  "default-runs": ({ limit }: { limit: number }) => `reached ${limit} runs, the limit unless you set one`,
  "max-runs": ({ limit }: { limit: number }) => `reached --max-runs ${limit}`,
  "max-fires": ({ limit }: { limit: number }) => `reached --max-fires ${limit}`,
  "max-tokens": ({ limit, used }: { limit: number; used: number }) =>
    `reached --max-tokens ${withCommas(limit)} with ${counted(used, "token")}`,
  expired: ({ at }: { at: number }) => `expired at ${toIso(at)}`,
  "expired-unused": ({ at }: { at: number }) => `expired at ${toIso(at)} before it ran`,
  "base-gone": ({ taskId, base, repository }: { taskId: string; base: string; repository: string }) =>
    `its base, ${base}, names no commit in ${repository}. Fetch it or commit to it, or choose another with: codex-loop edit ${taskId} --base BRANCH`,
  "lease-expired": ({ workerId }: { workerId: string }) => `the lease of worker ${workerId} expired`,
  "lacks-parent-change": ({ parentId, base }: { parentId: string; base?: string }) =>
    base === undefined
      ? `it waits for the change of ${parentId}, which is not checked out. Switch to a branch that has it, or resume this task to go on without it`
      : `it waits for the change of ${parentId}, which its base, ${base}, lacks. Merge it there, choose another with edit --base, or resume this task to go on without it`,
  "waits-for-parent": ({ parentId, state }: { parentId: string; state?: ParentState }) =>
    `it waits for ${parentId}${state ? `, ${PARENT_STATES[state]}` : ""}`,
};
