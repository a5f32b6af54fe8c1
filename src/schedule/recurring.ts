// Phrases that repeat: "every 2 hours", "weekdays at 9", "monthly on the 1st". Those that name one day run once.
import { minuteIn, ordinalsIn, periodIn, type TimeOfDay, timesIn, weekdaysIn } from "./clause-values.ts";
import { cronFor, DAY_NAMES } from "./cron.ts";
import { DAY, HOUR, MINUTE, WEEK, wholeMinutes } from "./duration.ts";
import { onComingWeekday } from "./one-time.ts";
import type { Cadence, Reading } from "./reading.ts";
import type { Schedule } from "./schedule.ts";
import { wallTimeAt } from "./zone.ts";

const WHOLE_WEEK = [0, 1, 2, 3, 4, 5, 6];

export function monthly(reading: Reading, period: ReturnType<typeof periodIn> | undefined): Schedule {
  const { monthDays } = reading.clauses;
  const { months: step, runs } = period ?? { months: 1, runs: 1 };
  const example = `monthly on the 1st ${reading.timeAndZone()}`;
  if (step === undefined || step === 0 || 12 % step !== 0) throw reading.unclear("fits no calendar", example);
  if (monthDays === undefined) {
    const dates = step === 12 ? "on January 1" : runs === 2 ? "on the 1st and 15th" : "on the 1st";
    const every = runs > 1 ? "monthly" : reading.typed.every;
    throw reading.unclear("has no date", `${every} ${dates} ${reading.timeAndZone()}`);
  }
  const weekdays = weekdaysIn(monthDays);
  if (monthDays.includes("last")) {
    const nearest = weekdays.length > 0 ? `4th ${DAY_NAMES[weekdays[0]!]}` : "28th";
    throw reading.unclear(
      "counts from the month's end, which is not supported",
      `monthly on the ${nearest} ${reading.timeAndZone()}`,
    );
  }
  reading.allowOnly("monthDays", "every", "times", "dayPart");
  const numbers = ordinalsIn(monthDays);
  if (weekdays.length > 1 || step === 12 || (runs > 1 && runs !== numbers.length))
    throw reading.unclear("fits no calendar", example);
  const days = weekdays.length === 0 ? numbers : numbers.map((week) => `${week * 7 - 6}-${Math.min(31, week * 7)}`);
  const dayFields = `${days.join(",")} ${step === 1 ? "*" : `*/${step}`} ${weekdays[0] ?? "*"}`;
  const repeats = period !== undefined || numbers.length > 1 || /month|every|each/.test(monthDays);
  return repeats
    ? reading.calendar(reading.times(), dayFields)
    : reading.once(reading.nextTime(cronFor([reading.time()], dayFields)));
}

export function weekly(reading: Reading, days: string): Schedule {
  if (reading.clauses.window) throw reading.unclear("does not say how often", `hourly ${reading.text}`);
  if (/other|alternate/.test(days)) return everyFewDays(reading, 2 * WEEK);
  reading.allowOnly("days", "except", "times", "dayPart");
  if (reading.dayPart === "night" && reading.times().some((time) => time < 6 * HOUR))
    throw reading.unclear("may mean that day or the next", "tue-sat 1:00");
  const isOnce =
    /^(once )?on /.test(days) &&
    !/every|each|s\b/.test(days.replace(/\b(tues|thurs)\b/, "")) &&
    weekdaysIn(days).length === 1;
  if (!isOnce) return reading.calendar(reading.times(), `* * ${weekdayField(reading)}`);
  return onComingWeekday(reading, weekdaysIn(days)[0]!);
}

export function periodic(reading: Reading, ms: number, runs: number): Cadence {
  const { days, except, times, window, minute } = reading.clauses;
  if (Object.keys(reading.clauses).length === 1 && !reading.dayPart)
    return { kind: "interval", everyMs: wholeMinutes(ms / runs) };
  if (ms < DAY || (runs > 1 && ms === DAY && !times)) return withinDays(reading, wholeMinutes(ms / runs));
  if (ms === WEEK && days === undefined)
    throw reading.unclear("has no day of the week", `mondays ${reading.timeAndZone()}`);
  if (ms !== DAY && ms !== WEEK) return everyFewDays(reading, ms);
  if (window ?? minute) reading.allowOnly("every", "span", "days", "except", "times", "dayPart");
  if (days && /other|alternate/.test(days)) return everyFewDays(reading, 2 * WEEK);
  const named = ms === DAY ? reading.times().length : weekdaysIn(days!).length;
  if (runs > 1 && runs !== named)
    throw reading.unclear(
      `asks for ${runs} runs and names ${named}`,
      reading.reworded({ every: ms === DAY ? "daily" : "weekly" }),
    );
  return reading.calendar(reading.times(), `* * ${(days ?? except) ? weekdayField(reading) : "*"}`);
}

/** A step of under a day, on certain days or between certain hours. Both ends of those count. */
function withinDays(reading: Reading, step: number): Schedule {
  const { days, window, minute } = reading.clauses;
  reading.allowOnly("every", "span", "days", "except", "window", "minute");
  // "5m monday report" is more likely about a report than about Mondays.
  if (days && /^(week ?end|[a-z ]+day|[a-z]{3})$/.test(days) && !/^(on|every|each|only) /.test(days))
    throw reading.unclear("may or may not be meant for those days", reading.reworded({ days: `on ${days}` }));
  if (
    reading.dayPart ||
    (days && /other|alternate/.test(days)) ||
    (window === undefined && DAY % step !== 0) ||
    !(days ?? window ?? minute ?? reading.clauses.except)
  )
    throw reading.unclear(
      "fits no calendar",
      reading.reworded({ days: days && "on weekdays", window: "from 9:00 to 17:00", minute: "" }),
    );
  const [from, to] = window === undefined ? [0, DAY - MINUTE] : windowBounds(reading, window);
  const first = from + (minute === undefined ? 0 : (minuteIn(minute) - (from % HOUR) + HOUR) % HOUR);
  const length = Math.floor((to - first) / step) + 1;
  if (length < 1) throw reading.unclear("never runs", reading.reworded({ minute: "" }));
  // With no window, the steps before the first minute belong to the day too.
  const count = window === undefined ? DAY / step : length;
  const times = Array.from({ length: count }, (_, index) => (first + index * step) % DAY);
  return reading.calendar(times, `* * ${weekdayField(reading)}`);
}

/** An end before the start is in the afternoon, as in "9 to 5", or else after midnight. */
function windowBounds(reading: Reading, clause: string): [number, number] {
  const [from, to] = timesIn(clause) as [TimeOfDay, TimeOfDay];
  if (from.isBare && from.ms < 7 * HOUR)
    throw reading.unclear("says neither am nor pm", reading.reworded({ window: "from 13:00 to 17:00" }));
  if (to.ms > from.ms) return [from.ms, to.ms];
  return [from.ms, to.ms + (to.isBare && to.ms + 12 * HOUR > from.ms ? 12 * HOUR : DAY)];
}

/** As in "every other thursday at 9", which no cron expression can say. */
function everyFewDays(reading: Reading, everyMs: number): Schedule {
  const { days } = reading.clauses;
  reading.allowOnly("every", "span", "days", "times", "dayPart");
  if (everyMs % (days ? WEEK : DAY) !== 0 || (days && weekdaysIn(days).length > 1))
    throw reading.unclear("fits no calendar", `every 2 weeks on monday ${reading.timeAndZone()}`);
  const time = reading.time();
  const zone = reading.zone();
  const anchor = reading.nextTime(cronFor([time], `* * ${weekdayField(reading)}`));
  const wallAnchor = Math.floor(wallTimeAt(zone, anchor) / DAY) * DAY + time;
  return { kind: "grid", everyMs, anchor, wallAnchor, text: reading.text, zone };
}

function weekdayField(reading: Reading): string {
  const { days, except } = reading.clauses;
  const left = weekdaysIn(except ?? "");
  const weekdays = (days === undefined ? WHOLE_WEEK : weekdaysIn(days)).filter((day) => !left.includes(day));
  if (weekdays.length === 0) throw reading.unclear("leaves no day", reading.reworded({ except: "" }));
  const list = weekdays.join(",");
  return weekdays.length === 7 ? "*" : list === "1,2,3,4,5" ? "1-5" : list;
}
