import { type Cron, isDueOn } from "./cron.ts";
import { DAY } from "./duration.ts";
import { instantOf, instantsShowing, offsetAt } from "./zone.ts";

/** The first instant after `after` at which the cron is due in the zone. */
export function nextInCalendar(cron: Cron, zone: string, after: number): number {
  // Just before clocks go back, wall times earlier than the present one are still to come.
  const offsets = new Set([offsetAt(zone, after), offsetAt(zone, after + DAY)]);
  return Math.min(...[...offsets].map((offset) => firstInstantFrom(cron, zone, after + offset, after)));
}

/** How many slots lie in (after, until], and the last of them. A day with no clock change is counted in one step. */
export function countInCalendar(cron: Cron, zone: string, after: number, until: number) {
  const { times } = cron;
  const firstTime = times[0]!;
  const span = times.at(-1)! - firstTime;
  let count = 0;
  let latest = after;
  for (let slot; (slot = nextInCalendar(cron, zone, latest)) <= until;) {
    const offset = offsetAt(zone, slot);
    const opensDay = (slot + offset - firstTime) % DAY === 0;
    const isWholeDay = opensDay && slot + span <= until && offsetAt(zone, slot + span) === offset;
    count += isWholeDay ? times.length : 1;
    latest = isWholeDay ? slot + span : slot;
  }
  return { count, latest };
}

function firstInstantFrom(cron: Cron, zone: string, startWall: number, after: number): number {
  // A wildcard hour can fall in a daylight-saving gap year after year; the calendar repeats within 400.
  const giveUp = startWall + 400 * 366 * DAY;
  for (let wall = nextWallTime(cron, startWall); wall < giveUp; wall = nextWallTime(cron, wall)) {
    const instants = cron.wildcardHour ? instantsShowing(zone, wall) : [instantOf(zone, wall)];
    const found = instants.find((instant) => instant > after);
    if (found !== undefined) return found;
  }
  return Infinity;
}

function nextWallTime(cron: Cron, after: number): number {
  let day = Math.floor(after / DAY) * DAY;
  for (;;) {
    const date = new Date(day);
    if (!cron.months.includes(date.getUTCMonth() + 1)) {
      day = date.setUTCMonth(date.getUTCMonth() + 1, 1);
      continue;
    }
    const time = isDueOn(cron, date) ? firstAbove(cron.times, after - day) : undefined;
    if (time !== undefined) return day + time;
    day += DAY;
  }
}

function firstAbove(sorted: readonly number[], limit: number): number | undefined {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle]! > limit) high = middle;
    else low = middle + 1;
  }
  return sorted[low];
}
