// How `accept` checks a merged tree: with a run's own engine, set-up and checks, in this process.
import { dirname, join } from "node:path";
import type { CheckedTree, MergedCheck } from "../changes/accept-check.ts";
import { sandboxOf } from "../sandbox/sandbox.ts";
import type { CodexSetting } from "../sandbox/setting.ts";
import { makeDirectory } from "../system/files.ts";
import { afterAwake } from "../system/time.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { type Result, runStem, STATUS_OF } from "../task/run.ts";
import { performSteps } from "./engine.ts";
import { type RunPlan, timeoutOf } from "./run-plan.ts";
import { planSteps } from "./steps.ts";
import { readVerdict } from "./verdict.ts";
import { removeLogs } from "./wrapper.ts";

/** The files of the steps lie beside those of the task's runs, under this name. */
const STEM_NAME = "accept";

export async function checkMerged(request: MergedCheck, setting: CodexSetting): Promise<CheckedTree> {
  const { task, worktree, merged } = request;
  const { store, config } = setting;
  const sandbox = await sandboxOf(task, setting, worktree);
  const plan: RunPlan = {
    task,
    root: store.root,
    stem: join(store.root, runStem(task.id, STEM_NAME)),
    directory: worktree.directory,
    worktree,
    merged,
    writes: sandbox.writes,
    codexCommand: [],
    checkCommand: sandbox.checkCommand,
    variables: sandbox.environment.task,
    note: "",
  };
  const run = { steps: planSteps(plan), startedAt: store.clock() };
  const stop = new AbortController();
  const stopWith = (reason: Reason) => stop.abort({ cause: "failed", reason } satisfies Result);
  const ms = timeoutOf(task, config);
  const cancelTimer = afterAwake(ms ?? Infinity, () => stopWith({ code: "timed-out", ms: ms! }));
  setting.signal?.addEventListener("abort", () => stopWith({ code: "accept-stopped" }));

  // An accept that was killed has left its files.
  removeLogs(plan.stem, run.steps);
  makeDirectory(dirname(plan.stem));
  try {
    const logs = await performSteps({ plan, run }, { env: sandbox.codex.env, signal: stop.signal });
    const { cause, reason, check, notes = [] } = readVerdict(task, run, logs, stop.signal.reason);
    for (const note of notes) request.announce(note);
    const { unearned } = logs.facts;
    if (STATUS_OF[cause] === "succeeded")
      return { isGreen: check?.after === 0, restsOn: unearned === null ? [] : unearned?.paths };
    const output = [...logs.steps.values()].findLast(({ exitCode }) => exitCode !== 0)?.output ?? "";
    return { isGreen: false, failed: { reason: reason!, output } };
  } finally {
    cancelTimer();
    removeLogs(plan.stem, run.steps);
  }
}
