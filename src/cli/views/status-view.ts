import { oneLine, printable, withCommas } from "../../base/text.ts";
import { describeRunner, type Overview } from "../../runner/overview.ts";
import { describeBacklog } from "../../notify/backlog.ts";
import { allowanceOf } from "../../runner/world.ts";
import { formatElapsed, formatRelative } from "../../schedule/duration.ts";
import { isDiskFull } from "../../store/reserve.ts";
import { toIso, toIsoOrNull } from "../../schedule/instant.ts";
import type { RunnerHolder } from "../../store/runner-lock.ts";
import { currentHolds, type Hold } from "../../task/hold.ts";
import type { Session } from "../session.ts";
import { paint, type Style } from "../terminal.ts";
import { type Cell, type Field, fields, grid } from "./grid.ts";
import { holdJson } from "./hold-view.ts";
import { itemCounts } from "./item-view.ts";
import { meterFields, meterJson } from "./meter-view.ts";
import { advice, briefly, withShortPaths } from "./text-layout.ts";

export function statusJson({ store }: Session, overview: Overview, movedOn: string[]) {
  const { state, now, runner, held, counts, running, next, overdue, overdueCount, failing, failingCount } = overview;
  return {
    stateRoot: store.root,
    total: Object.values(counts).reduce((sum, count) => sum + count),
    ...counts,
    lockPresent: runner !== undefined,
    lockStale: runner?.health === "stale",
    heldUntil: toIsoOrNull(currentHolds(state, {}, now).find(({ cause }) => cause === "usage-limit")?.until),
    hold: holdJson(held),
    runner: runner
      ? { pid: runner.pid, role: runner.role, health: runner.health, heartbeatAt: toIsoOrNull(runner.heartbeatAt) }
      : null,
    running: running.map(({ task, note }) => ({
      id: task.id,
      startedAt: toIsoOrNull(task.status.run?.startedAt),
      reason: note,
    })),
    next: next.map(({ task, at }) => ({ id: task.id, nextRunAt: toIso(at) })),
    overdue: overdue.map(({ task, at, reason }) => ({ id: task.id, dueAt: toIso(at), reason })),
    overdueCount,
    failing: failing.map(({ task, reason }) => ({ id: task.id, reason })),
    failingCount,
    queue: itemCounts(state),
    meter: meterJson(state.meter, now),
    pendingNotifications: overview.backlogs.map((backlog) => ({ ...backlog, since: toIso(backlog.since) })),
    warnings: [...overview.unsetVariables, ...movedOn],
  };
}

export function describeHold({ cause, reason, until, lookAgainAt }: Hold, now: number): string {
  const sooner = lookAgainAt === undefined ? "" : ", or when the plan has room";
  return cause === "login" ? reason : `${oneLine(reason, 500)}; runs resume ${formatRelative(until, now)}${sooner}`;
}

function tally(counts: Record<string, number>): string {
  return Object.entries(counts)
    .flatMap(([status, count]) => (count > 0 ? `${withCommas(count)} ${status}` : []))
    .join(", ");
}

/** What to do when no runner is at work. */
export function runnerAdvice(session: Session, runner: RunnerHolder | undefined, indent: number): string {
  return runner?.health === "stalled"
    ? advice(indent, "Nothing runs while the runner is stalled. See:", printable(session.command("doctor")))
    : advice(indent, "Nothing runs until you type:", printable(session.command("daemon --detach")));
}

export function summaryLines(
  session: Session,
  { state, now, runner, held, counts, unsetVariables, backlogs }: Overview,
  movedOn: string[] = [],
): string[] {
  const isServed = runner?.health === "running";
  const style = isServed ? "green" : runner?.health === "stalled" ? "red" : "yellow";
  return fields([
    ["runner", { text: describeRunner(runner, now), style }],
    ["", !isServed && counts.active! > 0 && ((indent) => runnerAdvice(session, runner, indent))],
    ["state", withShortPaths(printable(session.store.root))],
    ["disk", isDiskFull(session.store.root) && { text: "full, so no run can start or be recorded", style: "red" }],
    ["tasks", tally(counts) || "none"],
    ["queue", tally(itemCounts(state)) + (state.queue ? "; the daemon works through it" : "")],
    ...meterFields(state.meter, allowanceOf(session.config).reservePercent, now),
    ["hold", held && { text: describeHold(held, now), style: "yellow" }],
    ...backlogs.map((backlog): Field => ["notify", { text: describeBacklog(backlog, now), style: "yellow" }]),
    ...unsetVariables.map((text): Field => ["config", { text, style: "yellow" }]),
    ...movedOn.map((text): Field => ["files", { text, style: "yellow" }]),
  ]);
}

export function statusLines(session: Session, overview: Overview, movedOn: string[]): string[] {
  const { now, running, next, overdue, overdueCount, failing, failingCount } = overview;
  const why = (reason: string, style: Style): Cell => ({ text: oneLine(reason, 200), style, wraps: true });
  const sections: [title: string, count: number, rows: Cell[][]][] = [
    [
      "RUNNING",
      running.length,
      running.map(({ task, note }) => [
        task.id,
        `for ${formatElapsed(task.status.run!.startedAt, now)}`,
        note ? why(note, "yellow") : oneLine(task.spec.prompt, 120),
      ]),
    ],
    [
      "OVERDUE",
      overdueCount,
      overdue.map(({ task, at, reason }) => [task.id, `due ${briefly(at, now)}`, why(reason, "yellow")]),
    ],
    ["FAILING", failingCount, failing.map(({ task, at, reason }) => [task.id, briefly(at, now), why(reason, "red")])],
    [
      "NEXT",
      next.length,
      next.map(({ task, at }) => [task.id, formatRelative(at, now), oneLine(task.spec.prompt, 120)]),
    ],
  ];
  // One grid keeps the columns of all sections in line.
  const [, ...lines] = grid(
    [{ title: "", holds: "id" }, "", ""],
    sections.flatMap(([, , rows]) => rows.map((cells) => ({ cells }))),
  );
  return [
    ...summaryLines(session, overview, movedOn),
    ...sections.flatMap(([title, count, { length }]) => [
      ...(length > 0 ? ["", paint("bold", title), ...lines.splice(0, length)] : []),
      ...(count > length ? [`and ${withCommas(count - length)} more`] : []),
    ]),
  ];
}
