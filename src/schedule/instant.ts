import { UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { HOUR, MINUTE } from "./duration.ts";
import { instantOf, offsetAt } from "./zone.ts";

const ISO =
  /^(\d{4}-\d\d-\d\d)(?:(?:t|\s+)(\d\d:\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*(z|([+-])([01]\d)(?::?([0-5]\d))?)?)?$/i;

export function isWrittenAsIso(text: string): boolean {
  return ISO.test(text.trim());
}

/** Strict ISO 8601. `zone` is asked only for a text with no offset, since finding the machine's zone is slow. */
export function parseInstant(text: string, label: string, zone: () => string): number {
  const [, date, time = "00:00", seconds = "00", fraction = "", offset, sign, hours = 0, minutes = 0] =
    ISO.exec(text.trim()) ?? [];
  const normal = `${date}T${time}:${seconds}.${fraction.padEnd(3, "0").slice(0, 3)}Z`;
  const wall = Date.parse(normal);
  // Date.parse turns 30 February into 2 March; the round trip catches that.
  if (Number.isNaN(wall) || toIso(wall) !== normal) {
    const problem = date === undefined ? "is not an ISO 8601 time" : "is not on the calendar";
    throw new UsageError(
      `${label}: ${quoted(text)} ${problem}. Write it like 2030-05-17T09:30 or 2030-05-17T09:30:00+02:00.`,
    );
  }
  if (offset === undefined) return instantOf(zone(), wall);
  return wall - (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

export function toIso(instant: number): string {
  return new Date(instant).toISOString();
}

export function toIsoOrNull(instant: number | null | undefined): string | null {
  return typeof instant === "number" ? toIso(instant) : null;
}

/** `2030-05-17 09:30:00 +02:00`. */
export function formatAtOffset(instant: number, offset: number): string {
  const wallClock = toIso(instant + offset)
    .slice(0, 19)
    .replace("T", " ");
  return `${wallClock} ${offset < 0 ? "-" : "+"}${toIso(Math.abs(offset)).slice(11, 16)}`;
}

/** `Fri 2030-05-17 09:30 +02:00`, with seconds when there are any. */
export function formatInZone(instant: number, zone: string): string {
  const offset = offsetAt(zone, instant);
  const weekday = new Date(instant + offset).toUTCString().slice(0, 3);
  return `${weekday} ${formatAtOffset(instant, offset).replace(":00 ", " ")}`;
}
