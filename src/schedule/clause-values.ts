// The numbers in one clause of a phrase. Each function takes lower-case words that `phrase.ts` has matched.
import { UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { DAY_NAMES } from "./cron.ts";
import { DAY, HOUR, MINUTE, parseDuration, UNIT } from "./duration.ts";
import { DAY_GROUP, DAY_NAME, ONES, ORDINALS, SPELT, TENS, THROUGH, TIME } from "./phrase.ts";

const NOON = 12 * HOUR;
const MONTHS_IN: Record<string, number> = { month: 1, quarter: 3, year: 12, annual: 12 };

function withDigits(words: string): string {
  const valueOf = (word: string) => (TENS.includes(word) ? 20 + 10 * TENS.indexOf(word) : ONES.indexOf(word) + 1);
  return words.replace(new RegExp(`\\b${SPELT}`, "g"), (number) =>
    String(number.split(/[ -]/).reduce((sum, word) => sum + valueOf(word), 0)),
  );
}

/** The duration in "every hour and a half" or "in twenty minutes". */
export function spanIn(clause: string): number {
  const plain = withDigits(clause)
    .replace(/(?<!and a )half[ -](?:an? |of an )?(hour|day)/, "0.5 $1")
    .replace(/quarter[ -](?:of an )?hour/, "15m")
    .replace(/(\d+)?[ -]?fortnights?/, (_, count = 1) => ` ${2 * count}w`)
    .replace(/^(\D*?)\b(sec|min|hour|hr|day|week)/, "$1 1 $2")
    .replace(/(\d+)[ -]?(?:and a half ([a-z]+)|([a-z]+) and a half)/, "$1.5 $2$3");
  const parts = plain.match(new RegExp(`[\\d.]+[ -]?${UNIT}`, "g")) ?? [];
  const ranks = parts.map((part) => "wdhms".indexOf(/[a-z]/.exec(part)![0]));
  if (ranks.some((rank, index) => index > 0 && rank <= ranks[index - 1]!))
    throw new UsageError(`${quoted(clause)} is more than one duration. Write it like 1h30m, with a colon after it.`);
  return parseDuration(parts.join("").replaceAll("-", ""), `The cadence ${quoted(clause)}`);
}

/** The 3 of "three times". */
export function countIn(clause: string): number {
  return Number.parseInt(withDigits(clause));
}

/** So many `runs` in a span of `ms`, or of `months`. A lone "every" stands before a time of day. */
export function periodIn(clause: string): { runs: number; ms?: number; months?: number } {
  const words = withDigits(clause)
    .replace(/^(every|each)$|daily|everyday|nightly|\b(morning|afternoon|evening|night)\b/, "day")
    .replace(/ly\b/, "")
    .replace("other", "2")
    .replace(
      /\b(second|third|fourth|fifth|\d+(?:nd|rd|th))(?= (?!interval|loop)[a-z]{3})(?<=(?:every|each) \S+)/,
      (nth) => String(ordinalsIn(nth)[0]),
    );
  const [rate = "", count] = /^(?:once|twice|thrice|(\d+)(?: times?| ?x))/.exec(words) ?? [];
  const runs = count === undefined ? Math.max(1, ["once", "twice", "thrice"].indexOf(rate) + 1) : Number(count);
  const span = words.slice(rate.length);
  const [, factor = 1, unit] = /(?:(\d+) )?(month|quarter(?!.*hour)|year|annual)/.exec(span) ?? [];
  return unit === undefined ? { runs, ms: spanIn(span) } : { runs, months: Number(factor) * MONTHS_IN[unit]! };
}

/** Sunday is 0. A range may run over the weekend. */
export function weekdaysIn(clause: string): number[] {
  const numberOf = (name: string) => DAY_NAMES.findIndex((day) => day.startsWith(name.slice(0, 3)));
  const terms = clause.matchAll(new RegExp(`(${DAY_GROUP})|\\b(${DAY_NAME})(?:${THROUGH}(${DAY_NAME}))?`, "g"));
  const days = [...terms].flatMap(([, group, first = "", last = first]) => {
    if (group !== undefined) return group.includes("end") ? [0, 6] : [1, 2, 3, 4, 5];
    const length = ((numberOf(last) - numberOf(first) + 7) % 7) + 1;
    return Array.from({ length }, (_, index) => (numberOf(first) + index) % 7);
  });
  return [...new Set(days)].sort((left, right) => left - right);
}

/** 1 and 15 for "the first and 15th". */
export function ordinalsIn(clause: string): number[] {
  const words = clause.match(new RegExp(`\\d+|${ORDINALS.join("|")}`, "g")) ?? [];
  return words.map((word) => (ORDINALS.includes(word) ? ORDINALS.indexOf(word) + 1 : Number(word)));
}

export function minuteIn(clause: string): number {
  const minute = clause.includes("half") ? 30 : clause.includes("quarter") ? 15 : Number(/\d+/.exec(clause)?.[0] ?? 0);
  if (minute < 60) return minute * MINUTE;
  throw new UsageError(`${quoted(clause)} is not a minute of the hour. Write it like "hourly at :15".`);
}

export interface TimeOfDay {
  ms: number;
  /** As with "at 5", nothing says which half of the day is meant. */
  isBare: boolean;
}

/** `dayPart` is a word such as "evening" from elsewhere in the phrase. */
export function timesIn(clause: string, dayPart?: string): TimeOfDay[] {
  return withDigits(clause)
    .match(new RegExp(TIME, "g"))!
    .map((time) => timeOfDay(time, dayPart));
}

function timeOfDay(time: string, dayPart: string | undefined): TimeOfDay {
  if (/noon|mid/.test(time)) return { ms: time.includes("night") ? 0 : NOON, isBare: false };
  const [, digits = "", minutes] = /(\d+)(?:[:.h](\d\d))?/.exec(time)!;
  const hour = Number(digits);
  const meridiem = /([ap])\.?m$/.exec(time)?.[1];
  const isOnDial = hour >= 1 && hour <= 12;
  if (hour > 23 || Number(minutes) > 59 || (meridiem !== undefined && !isOnDial))
    throw new UsageError(`${quoted(time)} is not a time of day. Write it like 9:05, 21:30 or 9pm.`);
  const isSmallHours = dayPart === "night" && hour % 12 < 6;
  const half = meridiem ?? (dayPart && isOnDial ? (dayPart === "morning" || isSmallHours ? "a" : "p") : undefined);
  const fraction = /half|quarter/.test(time) ? minuteIn(time) * (time.includes(" to ") ? -1 : 1) : 0;
  const hours = half === undefined ? hour : (hour % 12) + (half === "p" ? 12 : 0);
  return {
    ms: (hours * HOUR + Number(minutes ?? 0) * MINUTE + fraction + DAY) % DAY,
    isBare: half === undefined && isOnDial && !time.includes(":") && !digits.startsWith("0"),
  };
}
