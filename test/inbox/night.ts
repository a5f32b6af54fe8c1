// Puts tasks and runs into a scratch root through the real transitions, with no Codex.
import { join } from "node:path";
import type { Draft } from "../../src/store/draft.ts";
import { newRunId } from "../../src/system/ids.ts";
import { claim, planRun } from "../../src/task/claim.ts";
import { newLease } from "../../src/task/lease.ts";
import { type Reason, saying } from "../../src/task/reasons/reason.ts";
import { RUN_FILES, runStem, type Outcome } from "../../src/task/run.ts";
import { isItem, type Spec } from "../../src/task/task.ts";
import type { Scratch } from "../support/scratch.ts";

export const ITEM = { trigger: { kind: "queue" } } as const;

export interface PastRun extends Partial<Omit<Outcome, "reason">> {
  reason?: Reason | string;
  tookMs?: number;
}

export function addTask(scratch: Scratch, draft: Draft, id: string, spec: Partial<Spec> = {}): void {
  const trigger = { kind: "interval", everyMs: 600_000 } as const;
  draft.add({ id, spec: { prompt: `the prompt of ${id}`, cwd: scratch.work, trigger, ...spec } });
}

/** One run of 70 tokens that ends now. */
export function addRun(scratch: Scratch, draft: Draft, id: string, run: PastRun = {}): string {
  const { reply, reason, tookMs = 1000, ...outcome } = run;
  const startedAt = draft.now - tookMs;
  const runId = newRunId(startedAt);
  draft.change(id, (task) => {
    const { start } = planRun(task, runId, startedAt);
    const lease = isItem(task) ? newLease(`l_${runId}`, "worker", 60_000, startedAt) : undefined;
    const exec = { wrapper: "", directory: task.spec.cwd, writes: true, steps: [], leaseId: lease?.id };
    return claim(task, { run: { ...start, ...exec, kind: "exec" }, lease });
  });
  if (reply) scratch.write(join(scratch.root, runStem(id, runId) + RUN_FILES.lastMessage), reply);
  const threadUsage = { input: 100, cachedInput: 40, output: 10 };
  draft.settle(id, runId, {
    cause: "succeeded",
    finishedAt: draft.now,
    threadUsage,
    summary: reply,
    reason: typeof reason === "string" ? saying(reason) : reason,
    ...outcome,
  });
  return runId;
}

export function addQuestion(scratch: Scratch, draft: Draft, id: string, question: string, reply?: string): string {
  const threadId = "00000000-0000-4000-8000-000000000001";
  return addRun(scratch, draft, id, {
    cause: "blocked",
    reason: { code: "question", text: question },
    reply,
    threadId,
  });
}

export function changed(commit: string, at: number, [files, insertions, deletions] = [2, 14, 3]): PastRun {
  const change = { commit, files, insertions, deletions };
  const check = { before: 1, after: 0 };
  return { outcome: "changed", change, check, pending: { ...change, at, check, notes: [] } };
}
