// An iCalendar RRULE, as Codex's Automations write one, put into the clauses of a phrase.
import { UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { DAY_NAMES, MONTH_NAMES } from "./cron.ts";
import { DAY, HOUR, MINUTE } from "./duration.ts";
import { toIso } from "./instant.ts";
import { ORDINALS, type Phrase, phraseText } from "./phrase.ts";
import { UnclearCadence } from "./unclear.ts";

const EXAMPLE = `Write it like "FREQ=WEEKLY;BYDAY=MO,FR;BYHOUR=9;BYMINUTE=30", or "mon,fri 9:30".`;
const UNITS = new Map([
  ["MINUTELY", "minute"],
  ["HOURLY", "hour"],
  ["DAILY", "day"],
  ["WEEKLY", "week"],
  ["MONTHLY", "month"],
  ["YEARLY", "year"],
]);

const anyOf = (value: string) => new RegExp(`^(?:${value})(?:,(?:${value}))*$`);
const WEEKDAY = "SU|MO|TU|WE|TH|FR|SA";

/** The parts that are read, each with the values that it may have. */
const PARTS = {
  FREQ: new RegExp(`^(${[...UNITS.keys()].join("|")})$`),
  INTERVAL: /^[1-9]\d{0,4}$/,
  BYSECOND: /^0+$/,
  BYMINUTE: anyOf("[0-5]?\\d"),
  BYHOUR: anyOf("[01]?\\d|2[0-3]"),
  BYDAY: new RegExp(`${anyOf(WEEKDAY).source}|^(\\+?[1-5]|-1)(${WEEKDAY})$`),
  BYSETPOS: /^(\+?[1-5]|-1)$/,
  BYMONTHDAY: anyOf("[1-9]|[12]\\d|3[01]|-1"),
  BYMONTH: /^([1-9]|1[0-2])$/,
  WKST: new RegExp(`^(${WEEKDAY})$`),
  COUNT: /^[1-9]\d*$/,
  UNTIL: /^\d{8}(T\d{6}Z?)?$/,
};
type Rule = Partial<Record<keyof typeof PARTS, string>>;

export function isRrule(text: string): boolean {
  return /\bfreq=|^rrule|^dtstart/i.test(text);
}

export function phraseOfRrule(text: string): Phrase {
  const rule = readRule(text);
  requireNoEnd(rule);
  const unit = UNITS.get(rule.FREQ!)!;
  const interval = Number(rule.INTERVAL ?? 1);
  const every = interval === 1 ? `every ${unit}` : `every ${interval} ${unit}s`;
  const days = dayClauses(rule, text);
  const [hours, minutes] = [rule.BYHOUR, rule.BYMINUTE].map((list) => list?.split(",").map(Number));
  if (unit !== "minute" && unit !== "hour") {
    if (hours) return { every, ...days, times: atTimes(timesOfDay(hours, minutes ?? [0])) };
    return { every, ...days, ...(minutes && { minute: `at minute ${minutes.join(",")}` }) };
  }

  if (!hours && !minutes) return { every, ...days };
  const [step, precision] = unit === "hour" ? [interval * HOUR, HOUR] : [interval * MINUTE, MINUTE];
  const all = (length: number) => Array.from({ length }, (_, index) => index);
  const times = timesOfDay(hours ?? all(24), minutes ?? (unit === "hour" ? [0] : all(60))).filter(
    (time) => (time - (time % precision)) % step === 0,
  );
  // Steps are counted from midnight, so one that does not divide a day would fall on other times each day.
  if (step >= DAY || DAY % step !== 0 || times.length === 0 || (hours && step > HOUR))
    throw new UnclearCadence(`${quoted(text)} has times that depend on when it starts.`, [
      phraseText(
        hours ? { every: "daily", ...days, times: atTimes(timesOfDay(hours, minutes ?? [0])) } : { every, ...days },
      ),
    ]);
  return { every: "daily", ...days, times: atTimes(times) };
}

function readRule(text: string): Rule {
  if (/dtstart/i.test(text))
    throw new UsageError(
      "An RRULE's DTSTART is not read. Put its time in BYHOUR and BYMINUTE, its zone in --tz, and a later start in --next-run-at.",
    );
  const rule: Rule = {};
  for (const part of text
    .toUpperCase()
    .replace(/^RRULE[:=] ?/, "")
    .split(";")
    .filter(Boolean)) {
    const [, name, value = ""] = /^(\w+)=(.*)$/.exec(part) ?? [];
    const known = (Object.keys(PARTS) as (keyof Rule)[]).find((key) => key === name);
    if (!known || !PARTS[known].test(value)) throw unsupported(part);
    if (known in rule) throw new UsageError(`The RRULE has ${known} twice. Keep one.`);
    rule[known] = value;
  }
  if (rule.FREQ === undefined) throw new UsageError(`${quoted(text)} has no FREQ. ${EXAMPLE}`);
  return rule;
}

function unsupported(part: string): UsageError {
  return new UsageError(`${quoted(part)} is not supported in an RRULE. ${EXAMPLE}`);
}

function requireNoEnd({ COUNT, UNTIL, ...rest }: Rule): void {
  if (COUNT === undefined && UNTIL === undefined) return;
  const expires = UNTIL?.padEnd(15, "T235959").replace(/^(....)(..)(..)T(..)(..)/, "$1-$2-$3T$4:$5:");
  const parts = Object.entries(rest).map((part) => part.join("="));
  throw new UnclearCadence("The RRULE says when to stop, which takes a flag.", [parts.join(";")], {
    ...(COUNT && { "max-runs": COUNT }),
    ...(expires && { expires }),
  });
}

function dayClauses({ FREQ, BYDAY, BYSETPOS, BYMONTHDAY, BYMONTH, BYHOUR, BYMINUTE }: Rule, text: string): Phrase {
  const weekdays = DAY_NAMES.filter((name) => BYDAY?.includes(name.slice(0, 2).toUpperCase()));
  const week = /-?\d/.exec(BYDAY ?? "")?.[0];
  const position = week ?? BYSETPOS;
  if (position !== undefined) {
    // BYSETPOS picks among all of a month's times, and so picks a day only where a day has one time.
    const picksDay = week === undefined ? !/,/.test(`${BYHOUR}${BYMINUTE}`) : BYSETPOS === undefined;
    if (FREQ !== "MONTHLY" || weekdays.length !== 1 || !picksDay || BYMONTHDAY || BYMONTH) throw unsupported(text);
    return { monthDays: `on the ${ORDINALS[Number(position) - 1] ?? "last"} ${weekdays[0]} of the month` };
  }
  if (BYMONTH !== undefined) {
    if (FREQ !== "YEARLY" || BYDAY || !/^\d+$/.test(BYMONTHDAY ?? "")) throw unsupported(text);
    return { date: `on ${MONTH_NAMES[Number(BYMONTH) - 1]} ${BYMONTHDAY}` };
  }
  const isLimited = weekdays.length > 0 && (weekdays.length < 7 || FREQ === "WEEKLY");
  return {
    ...(BYMONTHDAY && { monthDays: `on the ${BYMONTHDAY.split(",").map(ordinalOf).join(",")} of the month` }),
    ...(isLimited && { days: `on ${weekdays.map((name) => name.slice(0, 3)).join(",")}` }),
  };
}

function ordinalOf(day: string): string {
  const ending = /(?<!1)[123]$/.test(day) ? ["st", "nd", "rd"][Number(day.at(-1)) - 1] : "th";
  return day === "-1" ? "last" : `${day}${ending}`;
}

function timesOfDay(hours: number[], minutes: number[]): number[] {
  return hours.flatMap((hour) => minutes.map((minute) => hour * HOUR + minute * MINUTE));
}

function atTimes(times: number[]): string {
  return `at ${times.map((time) => toIso(time).slice(11, 16)).join(",")}`;
}
