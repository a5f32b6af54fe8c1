import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { counted, oneLine, quoted } from "../../base/text.ts";
import { explainWaiting } from "../../runner/overview.ts";
import { findRun, newestRuns } from "../../store/history.ts";
import { liveRunner } from "../../store/runner-lock.ts";
import type { Store } from "../../store/store.ts";
import { isRunning, liveness } from "../../system/identity.ts";
import { LineReader } from "../../system/lines.ts";
import { sleep } from "../../system/time.ts";
import { isDue } from "../../task/claim.ts";
import { RUN_FILES, runStem } from "../../task/run.ts";
import { isItem, type Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import type { Session } from "../session.ts";
import { inertJson, print, write } from "../terminal.ts";
import { CodexEventView } from "../views/codex-event-view.ts";
import { eventsIn } from "../views/live-run.ts";
import { closingLines, lastGateLines, openingLine, StepView, unfinishedLine } from "../views/log-frame.ts";
import { runJson } from "../views/run-view.ts";

const FOLLOW_POLL_MS = 100;
/** A run that starts at once needs no word about waiting. */
const QUIET_POLLS = 5;

interface Shown {
  id: string;
  startedAt: number;
  jsonlPath: string | null;
}

export const logs = defineCommand({
  usage: "[ID]",
  about:
    "logs shows the task's run in flight, or else its latest run. With no id, it shows the latest run of any task.",
  onlyReads: true,
  words: [0, 1],
  flags: {
    follow: { alias: "-f", help: "keep showing a run in flight, or one that is due, until it ends" },
    run: { value: "N|RUN", help: "show an earlier run: its row number in runs ID (1 is the newest), or its id" },
  },
  examples: ["logs ci", "logs ci --follow", "logs ci --run 2"],
  async run({ flags, words: [typed], session }) {
    const { store, json } = session;
    const id = typed ?? latestTaskId(store);
    if (id === undefined)
      return session.show(
        () => ({ events: [], run: null }),
        () => ["No runs yet."],
      );
    if (flags.follow && flags.run === undefined) await waitWhileDue(session, id);
    const task = store.require(id);
    const shown = chooseRun(session, task, flags.run?.trim());
    const laterCheck = flags.run === undefined && !json ? lastGateLines(store, task, shown?.startedAt) : [];
    if (!shown) {
      const gated = task.status.totals?.gateSkips
        ? `: its gate was closed ${counted(task.status.totals?.gateSkips, "time")}`
        : "";
      return session.show(
        () => ({ events: [], run: null }),
        () => [`${task.id} has not run yet${gated}.`, ...laterCheck],
      );
    }

    const view = new CodexEventView(task.status.change?.worktree?.path ?? task.spec.cwd, task.spec);
    const steps = new StepView(join(store.root, runStem(task.id, shown.id)));
    // The JSON is written as it is read, so that a long run needs no more memory than a short one.
    let separator = "";
    const asJson = (event: unknown) => `${separator}${((separator = ","), inertJson(event))}`;
    if (json) write(1, `{"events":[`);
    else print(openingLine(task.id, shown.startedAt, store.clock()));
    for await (const batch of eventsOf(store, task.id, shown, flags.follow === true)) {
      const lines = json ? [] : [...steps.before(), ...batch.flatMap((event) => view.lines(event))];
      if (!write(1, json ? batch.map(asJson).join("") : lines.map((line) => `${line}\n`).join(""))) return;
    }
    const current = store.require(task.id);
    const record =
      current.status.run?.id === shown.id ? undefined : findRun(store.root, store.read(), task.id, shown.id);
    if (json) print(`],"run":${inertJson(record ? runJson(store.root, record) : null)}}`);
    else if (record) print(...steps.rest(), ...closingLines(store.root, record, view.error), ...laterCheck);
    else print(...steps.rest(), unfinishedLine(session, current, shown.id));
  },
});

function latestTaskId(store: Store): string | undefined {
  const state = store.read();
  const startedAt = (task: Task) => task.status.run?.startedAt ?? 0;
  const [running] = state.tasks
    .filter((task) => task.status.run)
    .sort((first, second) => startedAt(second) - startedAt(first));
  return running?.id ?? newestRuns(store.root, state, 1)[0]?.taskId;
}

async function waitWhileDue(session: Session, id: string): Promise<void> {
  const { store } = session;
  let told: string | undefined;
  for (let polls = 0; ; polls++) {
    const task = store.require(id);
    const runner = liveRunner(store.root);
    if (isItem(task) || !isDue(task, store.clock()) || runner?.health !== "running") return;
    const reason = polls < QUIET_POLLS ? undefined : explainWaiting(store, session.config, runner).why(task);
    if (reason && reason !== told) write(2, `${task.id} is due: ${oneLine(reason)}\n`);
    told = reason;
    await sleep(FOLLOW_POLL_MS);
  }
}

function chooseRun(session: Session, { id, status: { run } }: Task, wanted: string | undefined): Shown | undefined {
  const { store } = session;
  if (run && (wanted ?? run.id) === run.id)
    return { ...run, jsonlPath: run.kind === "exec" ? runStem(id, run.id) + RUN_FILES.events : null };
  const row = Number(wanted ?? 1);
  const record = Number.isInteger(row)
    ? newestRuns(store.root, store.read(), row, id)[row - 1]
    : findRun(store.root, store.read(), id, wanted!);
  if (!record && wanted !== undefined)
    throw new Refusal(`${id} has no run ${quoted(wanted)}. See its runs with: ${session.command(`runs ${id}`)}`);
  return record && { ...record, startedAt: Date.parse(record.startedAt) };
}

async function* eventsOf(store: Store, taskId: string, { id, jsonlPath }: Shown, follow: boolean) {
  const reader = jsonlPath === null ? undefined : new LineReader(join(store.root, jsonlPath));
  for (;;) {
    // Asked before reading, so that the last read sees all that the run wrote.
    const isLast = !follow || !isUnfinished(store, taskId, id);
    for (const block of reader?.blocks(isLast) ?? []) yield eventsIn(block);
    if (isLast) return;
    yield [];
    await sleep(FOLLOW_POLL_MS);
  }
}

/** A run whose process is gone, or out of sight, will get its record only if some runner is there to write it. */
function isUnfinished(store: Store, taskId: string, runId: string): boolean {
  const { run } = store.require(taskId).status;
  if (run?.id !== runId) return false;
  if (run.kind === "exec" && isRunning(run.wrapper)) return true;
  if (run.supervisor !== undefined) return liveness(run.supervisor) !== "dead";
  return liveRunner(store.root)?.health === "running";
}
