// Phrases that name one moment: "at 5pm", "in 30m", "tomorrow 9:00". Only a date with "every" repeats.
import { periodIn, weekdaysIn } from "./clause-values.ts";
import { cronFor, MONTH_NAMES } from "./cron.ts";
import { DAY, HOUR, WEEK } from "./duration.ts";
import { parseInstant } from "./instant.ts";
import { MONTH } from "./phrase.ts";
import type { Once, Reading } from "./reading.ts";
import type { Schedule } from "./schedule.ts";
import { instantOf } from "./zone.ts";

export function atNextTime(reading: Reading): Schedule {
  if (reading.clauses.window) throw reading.unclear("does not say how often", `hourly ${reading.text}`);
  reading.allowOnly("times", "dayPart");
  return reading.once(reading.nextTime(cronFor([reading.time(13)], "* * *")));
}

export function afterDelay(reading: Reading, ms: number): Schedule {
  if (reading.clauses.times && ms % DAY === 0)
    return reading.allowOnly("delay", "times", "dayPart") && onceOn(reading, reading.today() + ms);
  return reading.allowOnly("delay") && reading.once(reading.now + ms);
}

export function onDate(reading: Reading, date: string): Schedule {
  const { every } = reading.clauses;
  const monthName = new RegExp(`\\b${MONTH}`).exec(date)?.[0];
  const month = MONTH_NAMES.findIndex((name) => monthName !== undefined && name.startsWith(monthName)) + 1;
  const [day, year] = date.match(/\d+/g) ?? [];
  if (month > 0 && year === undefined && (/^(every|each)/.test(date) || (every && periodIn(every).months === 12)))
    return (
      reading.allowOnly("date", "every", "times", "dayPart") && reading.calendar(reading.times(), `${day} ${month} *`)
    );
  if (every ?? reading.clauses.span) reading.allowOnly("every", "span", "times", "window", "days");
  reading.allowOnly("date", "times", "dayPart");
  if (month > 0 && year === undefined)
    return reading.once(reading.nextTime(cronFor([reading.time()], `${day} ${month} *`)));
  if (day !== undefined) {
    const iso = month > 0 ? `${year}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}` : date.slice(-10);
    return onceOn(
      reading,
      parseInstant(iso, "The date", () => "UTC"),
    );
  }
  const [weekday] = weekdaysIn(date);
  if (weekday !== undefined) return onComingWeekday(reading, weekday, /next|coming/.test(date) ? 1 : 0);
  const daysAhead = date.includes("after tom") ? 2 : /^(tom|tmrw)/.test(date) ? 1 : 0;
  return onceOn(reading, reading.today() + daysAhead * DAY);
}

/** Today counts while its time is still to come. */
export function onComingWeekday(reading: Reading, weekday: number, leastDaysAhead = 0): Once {
  const earliest = reading.today() + leastDaysAhead * DAY;
  const day = earliest + ((weekday - new Date(earliest).getUTCDay() + 7) % 7) * DAY;
  const first = onceOn(reading, day);
  return first.at > reading.now ? first : onceOn(reading, day + WEEK);
}

/** "Tonight at 1" and "tomorrow at midnight" lie after the end of the day that they name. */
function onceOn(reading: Reading, day: number): Once {
  const time = reading.time();
  const isAfterDay = (reading.dayPart === "night" && time < 6 * HOUR) || /midnight/.test(reading.clauses.times!);
  const wall = day + time + (isAfterDay ? DAY : 0);
  const isStillLastNight = isAfterDay && day === reading.today() && instantOf(reading.zone(), wall - DAY) > reading.now;
  return reading.once(instantOf(reading.zone(), isStillLastNight ? wall - DAY : wall));
}
