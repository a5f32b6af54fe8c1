import { countInCalendar, nextInCalendar } from "./calendar.ts";
import { parseCron } from "./cron.ts";
import { DAY } from "./duration.ts";
import { instantOf, wallTimeAt } from "./zone.ts";

interface Grid {
  kind: "grid";
  everyMs: number;
  anchor: number;
  /** With this, the grid counts whole days on the zone's clocks from that wall time. */
  wallAnchor?: number;
}

/** A schedule with fixed slots. `text` is what the user wrote. */
export type Schedule = { text: string; zone: string } & (
  | { kind: "once"; at: number }
  | Grid
  | { kind: "calendar"; cron: string }
);

function slotAt({ anchor, wallAnchor, everyMs, zone }: Schedule & Grid, step: number): number {
  return wallAnchor === undefined ? anchor + step * everyMs : instantOf(zone, wallAnchor + step * everyMs);
}

/** The number of the last slot that is not after an instant. */
function lastStep(grid: Schedule & Grid, instant: number): number {
  // A change of the clocks can put the estimate one step out.
  let step = Math.floor((instant - slotAt(grid, 0)) / grid.everyMs) + 1;
  while (slotAt(grid, step) > instant) step--;
  return step;
}

/** The grid that has a slot at `instant`. One of whole days then keeps that time on the wall clock. */
export function anchoredAt(grid: Schedule & Grid, instant: number): Schedule {
  return {
    ...grid,
    anchor: instant,
    wallAnchor: grid.everyMs % DAY === 0 ? wallTimeAt(grid.zone, instant) : undefined,
  };
}

/** The slots after an instant, in order. */
function* slotsAfter(schedule: Schedule, after: number): Generator<number, undefined> {
  if (schedule.kind === "once") {
    if (schedule.at > after) yield schedule.at;
  } else if (schedule.kind === "grid") {
    for (let step = lastStep(schedule, after) + 1; ; step++) yield slotAt(schedule, step);
  } else {
    const cron = parseCron(schedule.cron);
    for (let slot = after; (slot = nextInCalendar(cron, schedule.zone, slot)) !== Infinity;) yield slot;
  }
}

export function nextSlot(schedule: Schedule, after: number): number | null {
  return slotsAfter(schedule, after).next().value ?? null;
}

export function nextSlots(schedule: Schedule, after: number, count: number): number[] {
  const slots: number[] = [];
  for (const slot of slotsAfter(schedule, after)) if (slots.push(slot) >= count) break;
  return slots;
}

/** The slots that passed after the one at `dueAt`, all of which one late run stands for. */
export function missedSlots(schedule: Schedule, dueAt: number, now: number): { count: number; latest: number } {
  if (schedule.kind === "calendar") return countInCalendar(parseCron(schedule.cron), schedule.zone, dueAt, now);
  const first = nextSlot(schedule, dueAt);
  if (first === null || first > now) return { count: 0, latest: dueAt };
  if (schedule.kind === "once") return { count: 1, latest: first };
  const last = lastStep(schedule, now);
  return { count: last - lastStep(schedule, dueAt), latest: slotAt(schedule, last) };
}
