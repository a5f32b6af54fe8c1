import { Refusal, UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;
export const DEFAULT_INTERVAL = 10 * MINUTE;
const LONGEST = 3650 * DAY;

const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND };
const UNITS_IN_SECONDS = Object.entries(UNITS).map(([unit, ms]) => ({ unit, size: ms / SECOND }));
const READ_UNITS = { ...UNITS, w: WEEK };
export const UNIT = "(?:w(?:(?:ee)?ks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])";
const PART = new RegExp(String.raw`(\d+(?:\.\d+)?|\.\d+)\s*(${UNIT})\s*`, "gy");

/** Milliseconds, or undefined when the text is not written as a duration. */
export function readDuration(text: string): number | undefined {
  const normal = text.trim().toLowerCase();
  let total = 0;
  let consumed = 0;
  for (const [part, count, unit] of normal.matchAll(PART)) {
    total += Number(count) * READ_UNITS[unit![0] as keyof typeof READ_UNITS];
    consumed += part.length;
  }
  return consumed > 0 && consumed === normal.length ? Math.round(total) : undefined;
}

/** A positive duration. `label` names the flag or field in errors. */
export function parseDuration(text: string, label: string): number {
  const ms = readDuration(text);
  if (ms === undefined || ms === 0) {
    throw new UsageError(`${label}: ${quoted(text)} is not a duration above zero. Write it like 90s, 5m, 1h30m or 1d.`);
  }
  if (ms > LONGEST) throw new Refusal(`${label}: ${quoted(text)} is past the limit of 3650d. Choose a shorter one.`);
  return ms;
}

/** A repeat interval: a duration rounded up to whole minutes. */
export function parseInterval(text: string, label: string): number {
  return wholeMinutes(parseDuration(text, label));
}

export function wholeMinutes(ms: number): number {
  return Math.ceil(ms / MINUTE) * MINUTE;
}

/** A duration, or null for `none`. */
export function parseTimeout(text: string, label: string): number | null {
  return text.trim().toLowerCase() === "none" ? null : parseDuration(text, label);
}

/** Written as `parseDuration` reads it, to the second, in at most `parts` adjacent units. */
export function formatDuration(ms: number, parts = 4): string {
  let seconds = Math.round(ms / SECOND);
  let text = "";
  for (let index = 0, used = 0; seconds > 0 && used < parts; index++) {
    const { unit, size } = UNITS_IN_SECONDS[index]!;
    const rest = seconds % size;
    if (rest < seconds) text += (seconds - rest) / size + unit;
    if (text !== "") used++;
    seconds = rest;
  }
  return text || "0s";
}

/** `in 5m`, `2h3m ago` or `now`. */
export function formatRelative(instant: number, now: number): string {
  const distance = formatDuration(Math.abs(instant - now), 2);
  if (distance === "0s") return "now";
  return instant > now ? `in ${distance}` : `${distance} ago`;
}

export function formatElapsed(since: number, now: number): string {
  return formatDuration(Math.max(0, now - since), 2);
}
