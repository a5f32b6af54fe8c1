// What `status` knows: the runner's health, and what is running, next and overdue.
import { counted, oneLine } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { readBacklogs } from "../notify/backlog.ts";
import { formatRelative } from "../schedule/duration.ts";
import { outdatedRunner, type RunnerHolder, runnerHolder } from "../store/runner-lock.ts";
import { readReport } from "../store/runner-report.ts";
import type { Store } from "../store/store.ts";
import { liveness } from "../system/identity.ts";
import { describeReason } from "../task/reasons/reason.ts";
import { isFailure } from "../task/run.ts";
import { isItem, needsGate, nextRunAt, type Task } from "../task/task.ts";
import { whyNotNow } from "../task/why-not-now.ts";
import { allowanceOf, worldOf } from "./world.ts";

const LISTED = 10;

export type Overview = ReturnType<typeof readOverview>;

export function readOverview(store: Store, config: Config) {
  const state = store.read();
  const now = store.clock();
  const runner = runnerHolder(store.root);
  const { held, why } = explainWaiting(store, config, runner);
  /** Scheduled tasks and wakes by phase, archived ones included. */
  const counts: Record<string, number> = {};
  for (const phase of ["active", "paused", "blocked", "done", "failed", "cancelled", "uncertain", "superseded"])
    counts[phase] = state.archived?.[`task.${phase}`] ?? 0;
  const scheduled = state.tasks.filter((task) => !isItem(task));
  for (const { status } of scheduled) counts[status.phase]!++;
  const failing = scheduled.filter(
    ({ status }) =>
      status.phase === "uncertain" ||
      status.phase === "blocked" ||
      (status.phase === "active" && status.streak?.failures),
  );
  const upcoming = scheduled.map((task) => ({ task, at: (task.status.run ? null : nextRunAt(task)) ?? Infinity }));
  upcoming.sort((first, second) => first.at - second.at || 0);
  const late = upcoming.filter(({ at }) => at <= now);
  return {
    state,
    now,
    runner,
    held,
    counts,
    unsetVariables: variablesLackedBy(runner, config),
    backlogs: readBacklogs(store, config),
    running: state.tasks.filter((task) => task.status.run).map((task) => ({ task, note: noteOnRun(task, runner) })),
    next: upcoming.slice(late.length, late.length + LISTED).filter(({ at }) => at < Infinity),
    overdue: late.slice(0, LISTED).map((entry) => ({ ...entry, reason: why(entry.task) })),
    overdueCount: late.length,
    failing: failing
      .slice(0, LISTED)
      .map((task) => ({ task, at: task.status.last?.at ?? now, reason: whyFailing(task) })),
    failingCount: failing.length,
  };
}

function whyFailing({ status: { phase, reason: why, streak, last } }: Task): string {
  const [reason, failuresInARow] = [describeReason(why), streak?.failures ?? 0];
  if (phase !== "active") return phase === "blocked" ? `blocked: ${reason}` : (reason ?? phase);
  const cause = last && isFailure(last.status) ? `: ${describeReason(last.reason)}` : "";
  return `${counted(failuresInARow, "failure")}${failuresInARow > 1 ? " in a row" : ""}${cause}`;
}

/** A sentence for each `env:` value of the config that the daemon cannot read. */
export function variablesLackedBy(runner: RunnerHolder | undefined, { references }: Config): string[] {
  const variables = references.length > 0 && runner?.health === "running" ? readReport(runner)?.variables : undefined;
  const lacked = references.filter(({ variable }) => variables?.includes(variable) === false);
  return lacked.map(({ key, variable }) => `${key} refers to ${variable}, which the daemon's environment lacks`);
}

/** What there is to say about a run in flight, when it is not simply under way. */
export function noteOnRun({ status: { run, phase, reason } }: Task, runner: RunnerHolder | undefined): string | null {
  const isFollowed = run?.supervisor === undefined ? runner?.health === "running" : liveness(run.supervisor) !== "dead";
  if (isFollowed) return phase === "active" ? (describeReason(reason) ?? null) : null;
  if (run?.supervisor === undefined && runner?.health === "stalled") return "the runner is stalled";
  const next = run?.supervisor === undefined ? "runner" : "workflow work";
  const hasEnded = run?.kind === "exec" && liveness(run.wrapper) === "dead";
  return hasEnded ? `it has ended; the next ${next} records it` : `nothing follows it; the next ${next} adopts it`;
}

/** Asks `whyNotNow` as the root's runner would. */
export function explainWaiting(store: Store, config: Config, runner: RunnerHolder | undefined) {
  const state = store.read();
  const world = worldOf(state, store.clock(), allowanceOf(config));
  const spawned = state.tasks.filter(({ status: { run } }) => run?.kind === "exec" && !run.supervisor).length;
  if (spawned > 0)
    world.freeSlots =
      (readReport(runner)?.concurrency ?? config.getIfSet("scheduler.concurrency") ?? Infinity) - spawned;
  const problems = { stale: "no runner holds the state root", stalled: "the runner is stalled", running: undefined };
  world.runnerProblem =
    problems[runner?.health ?? "stale"] ?? (state.older ? undefined : outdatedRunner(store.root, runner)?.cause);
  const unhindered = (task: Task) =>
    needsGate(task)
      ? "it waits for its gate"
      : runner?.role === "run-due"
        ? "it waits for the next run-due"
        : "it is about to start";
  return {
    held: world.holds[0],
    why: (task: Task) => whyNotNow(task, world)?.reason ?? describeReason(task.status.reason) ?? unhindered(task),
  };
}

export function describeRunner(runner: RunnerHolder | undefined, now: number): string {
  if (!runner) return "none";
  const { role, pid, health, heartbeatAt, visible } = runner;
  if (health === "stale" && visible)
    return `none (a stale lock${pid ? ` of pid ${pid}` : ""} is left, which the next runner reclaims)`;
  const beat = heartbeatAt === null ? "" : `, heartbeat ${formatRelative(heartbeatAt, now)}`;
  return `${oneLine(role)}${runner.outdated ? " of an earlier release" : ""} ${health === "stale" ? "gone or stalled" : health} (pid ${pid}${visible ? "" : " outside this sandbox, container or host"}${beat})`;
}
