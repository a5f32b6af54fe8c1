import { Refusal, UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { HOUR, MINUTE } from "./duration.ts";

/** The values that each field allows, in ascending order. Sunday is 0. */
export interface Cron {
  /** Times of day, in milliseconds. */
  times: number[];
  days: number[];
  months: number[];
  weekdays: number[];
  /** A wildcard hour follows real time through clock changes; a fixed one follows the wall clock. */
  wildcardHour: boolean;
}

interface Field {
  name: string;
  min: number;
  max: number;
  names?: string[];
}

export const MONTH_NAMES =
  "january february march april may june july august september october november december".split(" ");
export const DAY_NAMES = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const EXAMPLE = `Example: "30 9 * * mon-fri" (minute, hour, day of month, month, day of week).`;

const MACROS = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);

/** Times such as 9:30 and 17:00 need an expression each. Those are joined by ";" and name the same days. */
export function parseCron(expressions: string): Cron {
  const [first, ...others] = expressions.split(";").map(parseExpression);
  if (others.length === 0) return first!;
  const daysOf = ({ days, months, weekdays }: Cron) => [days, months, weekdays].join(" ");
  if (others.some((other) => daysOf(other) !== daysOf(first!)))
    throw new UsageError(`The parts of ${quoted(expressions)} name different days. Add a task for each.`);
  return { ...first!, times: ascending([first!, ...others].flatMap(({ times }) => times)) };
}

/** What `parseCron` reads as these times of day, on the days that the last three fields give. */
export function cronFor(times: readonly number[], dayFields: string): string {
  const minutesByHours = new Map<string, number[]>();
  for (const minute of ascending(times.map((time) => time % HOUR))) {
    const hours = ascending(times.filter((time) => time % HOUR === minute).map((time) => Math.floor(time / HOUR)));
    const field = hours.length === 24 ? "*" : hours.join(",");
    minutesByHours.set(field, [...(minutesByHours.get(field) ?? []), minute / MINUTE]);
  }
  return [...minutesByHours].map(([hours, minutes]) => `${minutes.join(",")} ${hours} ${dayFields}`).join("; ");
}

function parseExpression(expression: string): Cron {
  const normal = expression.trim().toLowerCase();
  if (normal.startsWith("@") && !MACROS.has(normal)) {
    throw new UsageError(`${quoted(normal)} is not a cron macro. Use one of ${[...MACROS.keys()].join(", ")}.`);
  }
  const fields = (MACROS.get(normal) ?? normal).replace(/\s+/g, " ").replace(/ ?, ?/g, ",").split(" ");
  if (fields.length !== 5) {
    throw new UsageError(`A cron expression has 5 fields, and ${quoted(expression)} has ${fields.length}. ${EXAMPLE}`);
  }
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = fields;
  const minutes = parseField(minute, { name: "minute", min: 0, max: 59 });
  const hours = parseField(hour, { name: "hour", min: 0, max: 23 });
  const days = parseField(day, { name: "day of month", min: 1, max: 31 });
  const months = parseField(month, { name: "month", min: 1, max: 12, names: MONTH_NAMES });
  const weekdays = parseField(weekday, { name: "day of week", min: 0, max: 7, names: DAY_NAMES });
  if (months.every((number) => days[0]! > LONGEST_MONTHS[number - 1]!)) {
    throw new Refusal(`${quoted(expression)} never comes: month ${month} has no day ${day}. ${EXAMPLE}`);
  }
  const wildcardHour = hour.startsWith("*") || hours.length === 24;
  const times = hours.flatMap((inHour) => minutes.map((atMinute) => inHour * HOUR + atMinute * MINUTE));
  return { times, days, months, weekdays: ascending(weekdays.map((number) => number % 7)), wildcardHour };
}

/** Whether the date, read in UTC, is one of the cron's days. */
export function isDueOn({ months, days, weekdays }: Cron, date: Date): boolean {
  return (
    months.includes(date.getUTCMonth() + 1) && days.includes(date.getUTCDate()) && weekdays.includes(date.getUTCDay())
  );
}

/** Most crons run when either day field matches. This one needs both, which users must be told. */
export function restrictsBothDayFields(cron: Cron): boolean {
  return cron.days.length < 31 && cron.weekdays.length < 7;
}

function ascending(values: number[]): number[] {
  return [...new Set(values)].sort((left, right) => left - right);
}

function parseField(text: string, field: Field): number[] {
  return ascending(text.split(",").flatMap((term) => parseTerm(term, field)));
}

function parseTerm(term: string, field: Field): number[] {
  const wrong = (problem: string) => new UsageError(`The ${field.name} ${quoted(term)} ${problem}. ${EXAMPLE}`);
  const special = /[?#]|(?<![a-z])[lw](?=w?$|-\d)/.exec(term)?.[0];
  if (special) throw wrong(`uses "${special.toUpperCase()}", which is not supported`);
  const [matched, first, last, step] = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(term) ?? [];
  if (matched === undefined) throw wrong("is not a value, a range or a step");

  const valueOf = (word: string) => {
    const named = field.names?.findIndex((name) => word.length >= 3 && name.startsWith(word)) ?? -1;
    const value = /^\d+$/.test(word) ? Number(word) : named + field.min;
    if (value >= field.min && value <= field.max) return value;
    throw wrong(
      `is not in ${field.min}-${field.max}${field.names ? ` or a name like ${field.names[1]?.slice(0, 3)}` : ""}`,
    );
  };
  const from = first === undefined ? field.min : valueOf(first);
  const openEnd = field.names === DAY_NAMES ? Math.max(from, 6) : field.max;
  let to = first === undefined || step !== undefined ? openEnd : from;
  if (last !== undefined) to = valueOf(last);
  if (field.names === DAY_NAMES && last?.startsWith("sun") && from > 0) to = 7;
  if (to < from) throw wrong("is a wrap-around range, which is not supported; write it as two ranges");
  const stride = Number(step ?? 1);
  const longestStride = field.max - field.min + 1;
  if (stride < 1 || stride > longestStride) throw wrong(`needs a step from 1 to ${longestStride}`);
  return Array.from({ length: Math.floor((to - from) / stride) + 1 }, (_, index) => from + index * stride);
}
