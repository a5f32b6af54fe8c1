import { type Checked, isInstant, isPeriod, isString, maybeInstant, oneOf, shape } from "../base/shape.ts";
import { countInCalendar, nextInCalendar } from "./calendar.ts";
import { parseCron } from "./cron.ts";
import { DAY } from "./duration.ts";
import { instantOf, wallTimeAt } from "./zone.ts";

/** `text` is what the user wrote. */
const AS_WRITTEN = { text: isString, zone: isString };

export const SCHEDULE_SHAPES = {
  once: shape({ kind: oneOf("once"), at: isInstant, ...AS_WRITTEN }),
  grid: shape({
    kind: oneOf("grid"),
    everyMs: isPeriod,
    anchor: isInstant,
    /** With this, the grid counts whole days on the zone's clocks from that wall time. */
    wallAnchor: maybeInstant,
    ...AS_WRITTEN,
  }),
  calendar: shape({ kind: oneOf("calendar"), cron: isString, ...AS_WRITTEN }),
};

/** A schedule with fixed slots. */
export type Schedule = Checked<(typeof SCHEDULE_SHAPES)[keyof typeof SCHEDULE_SHAPES]>;
type Grid = Checked<typeof SCHEDULE_SHAPES.grid>;

function slotAt({ anchor, wallAnchor, everyMs, zone }: Grid, step: number): number {
  return wallAnchor === undefined ? anchor + step * everyMs : instantOf(zone, wallAnchor + step * everyMs);
}

/** The number of the last slot that is not after an instant. */
function lastStep(grid: Grid, instant: number): number {
  // A change of the clocks can put the estimate one step out.
  let step = Math.floor((instant - slotAt(grid, 0)) / grid.everyMs) + 1;
  while (slotAt(grid, step) > instant) step--;
  return step;
}

/** The grid that has a slot at `instant`. One of whole days then keeps that time on the wall clock. */
export function anchoredAt(grid: Grid, instant: number): Schedule {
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
