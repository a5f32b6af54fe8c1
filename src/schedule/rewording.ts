// What to offer for a phrase that no cadence can express, such as "overnight" or "for 2 hours".
import { quoted } from "../base/text.ts";
import { countIn, periodIn, spanIn, timesIn, weekdaysIn } from "./clause-values.ts";
import { cronFor } from "./cron.ts";
import { DAY, formatDuration, HOUR } from "./duration.ts";
import { toIso } from "./instant.ts";
import { NIGHT, type Reading, USUAL_TIMES } from "./reading.ts";
import { UnclearCadence } from "./unclear.ts";

export function stopNeedsFlag(reading: Reading, limit: string): UnclearCadence {
  const problem = `${quoted(reading.text)} says when to stop, which takes ${limit.endsWith("times") ? "--max-runs" : "--expires"}.`;
  const rest = [reading.reworded({ limit: "" }) || "10m"];
  if (limit.endsWith("times")) return new UnclearCadence(problem, rest, { "max-runs": String(countIn(limit)) });
  if (limit.startsWith("for")) return new UnclearCadence(problem, rest, { expires: formatDuration(spanIn(limit)) });
  const isDay = /^\S+ (to|sun|mon|tue|wed|thu|fri|sat)/.test(limit);
  const [time] = isDay ? [] : timesIn(limit);
  const hours = time?.isBare ? [time.ms % (12 * HOUR), (time.ms % (12 * HOUR)) + 12 * HOUR] : [time?.ms ?? 0];
  const end = reading.nextTime(cronFor(hours, `* * ${weekdaysIn(limit).join(",") || "*"}`));
  return new UnclearCadence(problem, rest, { expires: `${toIso(end).slice(0, 16)}Z` });
}

export function insteadOfUnsupported(reading: Reading): string {
  const { unsupported = "", every = reading.clauses.span } = reading.clauses;
  if (unsupported.startsWith("at the")) return unsupported.endsWith("hour") ? "hourly on the hour" : "daily 17:00";
  if (/^(every|each)/.test(unsupported))
    return `the ${unsupported.replace(/^\S+ /, "")} of the month ${reading.timeAndZone()}`;
  if (unsupported.endsWith("night")) return insteadOfOvernight(reading);
  if (/^(during|in) .* hours/.test(unsupported))
    return reading.reworded({
      every: every ? reading.typed.every : "hourly",
      unsupported: "from 9:00 to 17:00",
      days: reading.typed.days ?? "on weekdays",
    });
  return reading.reworded({ unsupported: "" }) || "tomorrow 9:00";
}

function insteadOfOvernight(reading: Reading): string {
  const { every = reading.clauses.span, days, date, times } = reading.clauses;
  const { ms = DAY, runs = 1 } = every === undefined ? {} : periodIn(every);
  if (ms / runs < DAY) return reading.reworded({ unsupported: `from ${NIGHT.from}:00 to ${NIGHT.to}:00` });
  const isTonight = (every ?? days ?? date) === undefined;
  const time = times ? "" : `at ${isTonight ? reading.laterTonight() : USUAL_TIMES.night}`;
  return reading.reworded({ unsupported: `${isTonight ? "tonight" : ""} ${time}`.trim() });
}
