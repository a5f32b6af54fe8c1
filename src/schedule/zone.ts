// A "wall time" here is what a zone's clocks show, held as if it were a UTC instant.
import { UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { DAY, HOUR, MINUTE, SECOND } from "./duration.ts";

/** Asking ICU is slow, so each UTC day is asked about once. No zone changes its clocks twice in a day. */
interface ZoneData {
  format: Intl.DateTimeFormat;
  offsetByDay: Map<number, number>;
  changeByDay: Map<number, number>;
}

const zones = new Map<string, ZoneData>();

function zoneData(timeZone: string): ZoneData {
  const known = zones.get(timeZone);
  if (known) return known;
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const data = { format, offsetByDay: new Map(), changeByDay: new Map() };
  zones.set(timeZone, data);
  return data;
}

export function parseZone(text: string, label: string): string {
  const typed = text.trim();
  if (typed.toUpperCase() === "UTC") return "UTC";
  // ICU reads BST as Bangladesh and EST as a zone with no summer time, and only some versions of it take an offset.
  if (/^(?!gmt$)[a-z]{3}$|^[+-]/i.test(typed)) {
    throw new UsageError(
      `${label}: ${quoted(text)} does not say when the clocks change. Name a place, like Europe/Paris, or UTC.`,
    );
  }
  try {
    const canonical = zoneData(typed).format.resolvedOptions().timeZone;
    // ICU prefers old names (Asia/Calcutta), so take only its letter case.
    return canonical.toLowerCase() === typed.toLowerCase() ? canonical : typed;
  } catch {
    throw new UsageError(`${label}: ${quoted(text)} is not an IANA time zone. Write it like Europe/Paris or UTC.`);
  }
}

function lookUpOffset(zone: string, instant: number): number {
  const found = /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(zoneData(zone).format.format(instant));
  if (!found) return 0;
  const size = Number(found[2]) * HOUR + Number(found[3]) * MINUTE + Number(found[4] ?? 0) * SECOND;
  return found[1] === "-" ? -size : size;
}

function offsetAtStartOf(zone: string, day: number): number {
  const { offsetByDay } = zoneData(zone);
  const offset = offsetByDay.get(day) ?? lookUpOffset(zone, day * DAY);
  offsetByDay.set(day, offset);
  return offset;
}

/** The instant in (before, after] at which the clocks change. */
function changeBetween(zone: string, before: number, after: number): number {
  const newOffset = lookUpOffset(zone, after);
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (lookUpOffset(zone, middle) === newOffset) after = middle;
    else before = middle;
  }
  return after;
}

/** How far the zone's clocks are ahead of UTC at an instant. */
export function offsetAt(zone: string, instant: number): number {
  if (zone === "UTC") return 0;
  const day = Math.floor(instant / DAY);
  const offset = offsetAtStartOf(zone, day);
  const nextOffset = offsetAtStartOf(zone, day + 1);
  if (offset === nextOffset) return offset;
  const { changeByDay } = zoneData(zone);
  const change = changeByDay.get(day) ?? changeBetween(zone, day * DAY, (day + 1) * DAY);
  changeByDay.set(day, change);
  return instant < change ? offset : nextOffset;
}

export function wallTimeAt(zone: string, instant: number): number {
  return instant + offsetAt(zone, instant);
}

/** When the clocks show `wall`, in order: never in a daylight-saving gap, twice in a repeated hour. */
export function instantsShowing(zone: string, wall: number): number[] {
  const offsets = new Set([offsetAt(zone, wall - DAY), offsetAt(zone, wall + DAY)]);
  return [...offsets].map((offset) => wall - offset).filter((instant) => instant + offsetAt(zone, instant) === wall);
}

/** The first instant at which the clocks show `wall`, or the end of the gap that skips it. */
export function instantOf(zone: string, wall: number): number {
  const [first] = instantsShowing(zone, wall);
  return first ?? changeBetween(zone, wall - offsetAt(zone, wall + DAY), wall - offsetAt(zone, wall - DAY));
}
