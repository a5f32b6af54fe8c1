import { oneLine } from "../../base/text.ts";
import { serve, type ServeOptions } from "../../runner/serve.ts";
import { isDue } from "../../task/claim.ts";
import type { LoopEvent } from "../../task/event.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { isFailure, type RunRecord } from "../../task/run.ts";
import { defineCommand } from "../command.ts";
import { NOW_FLAG, RUNNER_FLAGS, runnerOptions } from "../flags/runner.ts";
import type { Session } from "../session.ts";
import { print, printJson, write } from "../terminal.ts";
import { eventLine } from "../views/event-view.ts";
import { holdJson } from "../views/hold-view.ts";
import { Progress } from "../views/progress.ts";
import { runJson } from "../views/run-view.ts";

export const runDue = defineCommand({
  about:
    "Use run-due in CI or cron, instead of a daemon. It waits for the runs that it starts, and exits 1 if one failed or is blocked. To run queue items, use: codex-loop workflow work",
  flags: { ...NOW_FLAG, ...RUNNER_FLAGS },
  examples: ["run-due", "run-due --state-root .codex/loop --codex-arg --model --codex-arg gpt-5.5"],
  run: ({ flags, session }) => runOnePass(session, runnerOptions(session, flags)),
});

export async function runOnePass(session: Session, options: Omit<ServeOptions, "once" | "onEvent">): Promise<number> {
  const { store, serves } = options;
  const startedAt = store.clock();
  const records: RunRecord[] = [];
  /** What the job summary says beside its table of runs. */
  const notes: string[] = [];
  const progress = new Progress();
  let failed = false;
  let reported = false;
  let gatesClosed = 0;
  const report = (line: string) => {
    reported = true;
    progress.around(() => write(session.json ? 2 : 1, `${line}\n`));
  };
  const onEvent = (event: LoopEvent) => {
    const line = eventLine(event);
    if (line === undefined) return;
    if (event.type === "run.started") return progress.add(event.taskId, Date.now());
    if (event.type === "gate.closed") gatesClosed++;
    if (event.type === "task.ended" || event.type === "task.blocked") {
      notes.push(line);
      failed ||= ["failed", "uncertain", "blocked"].includes(event.status);
    }
    if (event.type === "run.finished") {
      records.push(event.record);
      progress.remove(event.taskId);
      const { status } = event.record;
      // A loop whose check is still red is going as planned, and the work of `--repeat` is judged by how it ends.
      failed ||=
        !event.retried &&
        event.record.kept === undefined &&
        event.cause !== "still-red" &&
        (isFailure(status) || status === "interrupted" || status === "blocked");
    }
    report(line);
  };
  const warn = (message: string) => {
    notes.push(`warning: ${message}`);
    progress.around(() => options.warn(message));
  };
  const onReady = () => {
    for (const task of store.read().tasks)
      if (task.status.run && serves(task, store.read())) progress.add(task.id, task.status.run.startedAt);
  };

  const { errors, heldBy } = await serve({ ...options, role: "run-due", once: true, onEvent, onReady, warn }).finally(
    () => progress.clear(),
  );
  // A message that its thread cannot take yet stays due, which "no due tasks" would hide.
  const waiting = (errors > 0 ? [] : store.read().tasks).flatMap((task) =>
    task.status.phase === "active" &&
    task.status.reason &&
    (task.status.run || isDue(task, startedAt)) &&
    serves(task, store.read())
      ? `task ${task.id} waits: ${oneLine(describeReason(task.status.reason))}`
      : [],
  );
  if (heldBy) waiting.push(`run-due: due tasks are waiting: ${heldBy.reason}`);
  for (const line of waiting) report(line);

  const summaryPath = process.env.GITHUB_STEP_SUMMARY;
  if (summaryPath) {
    const { appendJobSummary } = await import("../views/job-summary.ts");
    appendJobSummary(summaryPath, { records, gatesClosed, notes: [...notes, ...waiting] });
  }
  if (session.json)
    printJson({
      runs: records.map((record) => runJson(store.root, record)),
      gatesClosed,
      hold: holdJson(heldBy),
    });
  else if (!reported && errors === 0) print("run-due: no due tasks");
  return failed || errors > 0 ? 1 : 0;
}
