import { Refusal } from "../../../base/errors.ts";
import { serve } from "../../../runner/serve.ts";
import { findExecutable } from "../../../system/paths.ts";
import { STOP_SIGNALS } from "../../../system/signals.ts";
import { requireApplicable } from "../../../task/apply-spec.ts";
import { failureSignature, type LoopEvent } from "../../../task/event.ts";
import { isItem } from "../../../task/task.ts";
import { defineCommand } from "../../command.ts";
import { MAX_RUNS_FLAG, NOW_FLAG, RUNNER_FLAGS, runnerOptions } from "../../flags/runner.ts";
import { optionFlags, readOptions, surroundings } from "../../flags/task.ts";
import { printJson, warn, write } from "../../terminal.ts";
import { eventLine } from "../../views/event-view.ts";
import { holdJson } from "../../views/hold-view.ts";
import { itemCounts } from "../../views/item-view.ts";
import { readTtl, TTL_FLAG } from "./flags.ts";

/** A bad login or a misspelt check fails every item alike, and must not use up the whole queue. */
const EQUAL_FAILURES_BEFORE_STOPPING = 5;

export const work = defineCommand({
  about:
    "It runs beside a daemon and other workers. Two runs never write to one directory, so use --worktree with --concurrency. A task flag is the default for items that lack it.",
  flags: {
    ...optionFlags("schedule", "thread", "repeats", "queue"),
    ...RUNNER_FLAGS,
    concurrency: { value: "N", help: "how many items go at once (default 1)" },
    ...MAX_RUNS_FLAG,
    worker: { value: "NAME", help: "the name on its leases (default: work-<pid>)" },
    ...TTL_FLAG,
    ...NOW_FLAG,
  },
  examples: ["workflow work", "workflow work --concurrency 4 --worktree --verify 'npm test'"],
  async run({ flags, session }) {
    const options = runnerOptions(session, flags);
    const defaults = readOptions({ ...flags, "max-runs": undefined }, surroundings(session));
    requireApplicable({ ...defaults, prompt: "", cwd: "", trigger: { kind: "queue" } });
    const worker = { id: flags.worker?.trim() ?? `work-${process.pid}`, ttlMs: readTtl(flags), defaults };
    if (itemCounts(session.store.read()).queued > 0) requireCodex(session.config.codexBinary(options.codexBinary));
    const summary = { runs: 0, completed: [] as string[], failed: [] as string[] };
    const ended = new Set<string>();
    let streak = { signature: "", count: 0 };
    const hasHadEnough = () => streak.count >= EQUAL_FAILURES_BEFORE_STOPPING;
    const onEvent = (event: LoopEvent) => {
      if (event.type === "run.finished") summary.runs++;
      // A job may have ended its own item, and then only the state tells.
      const mayHaveEnded = event.type === "run.finished" || event.type === "task.ended";
      const { phase, reason = "" } = (mayHaveEnded && session.store.require(event.taskId).status) || {};
      if ((phase === "done" || phase === "failed") && !ended.has(event.taskId)) {
        ended.add(event.taskId);
        summary[phase === "done" ? "completed" : "failed"].push(event.taskId);
        const signature = phase === "failed" ? failureSignature(reason) : "";
        if (!hasHadEnough())
          streak = { signature, count: signature === "" ? 0 : signature === streak.signature ? streak.count + 1 : 1 };
      }
      const line = eventLine(event);
      if (line !== undefined) write(2, `${line}\n`);
    };
    let interrupted = false;
    for (const signal of STOP_SIGNALS) process.on(signal, () => (interrupted = true));
    const { errors, heldBy } = await serve({
      ...options,
      concurrency: options.concurrency ?? 1,
      serves: isItem,
      once: true,
      worker,
      hasHadEnough,
      onEvent,
    });
    if (hasHadEnough())
      warn(`stopped, because ${streak.count} items in a row failed alike. Fix the cause, then run this again.`);
    if (heldBy) warn(`items are left in the queue: ${heldBy.reason}`);
    const trouble = summary.failed.length > 0 || errors > 0 ? "failed" : interrupted ? "interrupted" : undefined;
    const status = trouble ?? (heldBy ? "held" : "ok");
    printJson({ status, ...summary, counts: itemCounts(session.store.read()), hold: holdJson(heldBy) });
    return trouble ? 1 : 0;
  },
});

/** Without this check, a wrong PATH would use up every attempt of every item within seconds. */
function requireCodex(binary: string): void {
  if (findExecutable(binary) !== undefined) return;
  throw new Refusal(
    `Codex was not found at ${binary}, so no item was claimed. Install it, or name it with --codex-bin.`,
  );
}
