// What a phrase means.
import { quoted } from "../base/text.ts";
import { nextInCalendar } from "./calendar.ts";
import {
  countIn,
  minuteIn,
  ordinalsIn,
  periodIn,
  spanIn,
  type TimeOfDay,
  timesIn,
  weekdaysIn,
} from "./clause-values.ts";
import { cronFor, DAY_NAMES, MONTH_NAMES, parseCron } from "./cron.ts";
import { DAY, formatDuration, HOUR, MINUTE, wholeMinutes, WEEK } from "./duration.ts";
import { parseInstant, toIso } from "./instant.ts";
import { type ClauseName, DAY_PART, MONTH, type Phrase, phraseText } from "./phrase.ts";
import { zoneOfPlace } from "./places.ts";
import { isRrule, phraseOfRrule } from "./rrule.ts";
import type { Schedule } from "./schedule.ts";
import { UnclearCadence } from "./unclear.ts";
import { instantOf, parseZone, wallTimeAt } from "./zone.ts";

/** A bare period is a loop to `start`, and a grid to `--when`. */
export type Cadence = { kind: "interval"; everyMs: number } | Schedule;

type Once = Extract<Schedule, { kind: "once" }>;

const USUAL_TIMES: Record<string, string> = { morning: "9:00", afternoon: "14:00", evening: "18:00", night: "23:00" };
const NIGHT = { from: 23, to: 6 };
const WHOLE_WEEK = [0, 1, 2, 3, 4, 5, 6];

/** `zone` is not asked for an interval, since finding the machine's zone is slow. */
export function cadenceOf(phrase: Phrase, zone: () => string, now: number): Cadence {
  return new Reading(phrase, zone, now).cadence();
}

/** A cron expression or macro: bare, as `cron "…"`, or after `CRON_TZ=`. */
export function parseCronSchedule(typed: string, zone: string): Schedule {
  const text = typed.normalize("NFKC").trim().replace(/\s+/g, " ");
  const [, ownZone, expression = ""] = /^(?:cron:? )?["'“‘]?(?:(?:cron_)?tz=(\S+) )?(?:cron:? ?)?(.*)$/i.exec(text)!;
  const cron = expression
    .replace(/^["'“‘]|["'”’]$/g, "")
    .trim()
    .toLowerCase();
  parseCron(cron);
  return { kind: "calendar", cron, text, zone: ownZone === undefined ? zone : parseZone(ownZone, "CRON_TZ") };
}

class Reading {
  readonly #typed: Phrase;
  readonly #clauses: Phrase;
  readonly #text: string;
  readonly #dayPart: string | undefined;
  readonly #defaultZone: () => string;
  readonly #now: number;

  constructor(phrase: Phrase, zone: () => string, now: number) {
    this.#typed = phrase;
    this.#clauses = Object.fromEntries(Object.entries(phrase).map(([name, words]) => [name, words.toLowerCase()]));
    this.#text = phraseText(phrase);
    this.#dayPart = new RegExp(`(?<!mid|fort)${DAY_PART}`).exec(this.#text.toLowerCase())?.[0];
    this.#defaultZone = zone;
    this.#now = now;
  }

  cadence(): Cadence {
    const {
      cron,
      instant,
      delay,
      date,
      monthDays,
      days,
      every = this.#clauses.span,
      limit,
      unsupported,
    } = this.#clauses;
    if (unsupported) {
      const part = this.#text === this.#typed.unsupported ? "" : `has ${quoted(unsupported)}, which `;
      throw this.#unclear(`${part}names no exact times`, this.#insteadOfUnsupported());
    }
    if (limit) throw this.#limited(limit);
    if (cron && isRrule(cron)) return this.#only("cron") && this.#byRrule(this.#typed.cron!);
    if (cron) return this.#only("cron") && { ...parseCronSchedule(this.#typed.cron!, this.#zone()), text: this.#text };
    if (instant) {
      this.#only("instant");
      return this.#once(parseInstant(instant.replace(/^\D+/, ""), "The time", () => this.#zone()));
    }
    if (delay) return this.#delayed(spanIn(delay));
    if (date) return this.#dated(date);
    if (every && /\bbi/.test(every)) throw this.#unclear("can be read in two ways", "every 2 weeks", "mon,thu 9:00");
    if (every && /^(every|each)$/.test(every)) this.#requireNoDuration();
    const period = every === undefined ? undefined : periodIn(every);
    if (period?.runs === 0) throw this.#unclear("never runs", "once a day");
    if (monthDays || period?.months !== undefined) return this.#monthly(period);
    if (period) return this.#periodic(period.ms!, period.runs);
    if (days) return this.#weekly(days);
    return this.#nextTime();
  }

  #unclear(problem: string, ...cadences: string[]): UnclearCadence {
    return new UnclearCadence(`${quoted(this.#text)} ${problem}.`, cadences);
  }

  #with(changes: Phrase): string {
    return Object.values({ ...this.#typed, ...changes })
      .filter(Boolean)
      .join(" ");
  }

  /** The time of day and the zone that were said, for a line that changes only the days. */
  #clock(): string {
    return [this.#typed.times ?? "at 9:00", this.#typed.zone].filter(Boolean).join(" ");
  }

  #byRrule(rrule: string): Cadence {
    const cadence = cadenceOf(phraseOfRrule(rrule), () => this.#zone(), this.#now);
    return cadence.kind === "interval" ? cadence : { ...cadence, text: this.#text };
  }

  /** "Every 9:30" is a time of day, but "every 1:30" is as likely an hour and a half. */
  #requireNoDuration(): void {
    const [, hours, minutes] = /^0?([0-6]):(\d\d)$/.exec(this.#clauses.times ?? "") ?? [];
    if (hours === undefined) return;
    const length = Number(hours) * HOUR + Number(minutes) * MINUTE;
    if (length > 0)
      throw this.#unclear("can be read in two ways", this.#with({ every: "daily" }), `every ${formatDuration(length)}`);
  }

  /** No clause is ever passed over. */
  #only(...allowed: ClauseName[]): true {
    const extra = (Object.keys(this.#clauses) as ClauseName[]).filter(
      (name) => name !== "zone" && !allowed.includes(name),
    );
    if (extra.length === 0) return true;
    const rest = this.#with(Object.fromEntries(extra.map((name) => [name, ""])));
    throw this.#unclear(
      `has ${quoted(this.#typed[extra[0]!]!)}, which does not go with the rest`,
      rest || "weekdays 9:00",
    );
  }

  #insteadOfUnsupported(): string {
    const { unsupported = "", every = this.#clauses.span } = this.#clauses;
    if (unsupported.startsWith("at the")) return unsupported.endsWith("hour") ? "hourly on the hour" : "daily 17:00";
    if (/^(every|each)/.test(unsupported))
      return `the ${unsupported.replace(/^\S+ /, "")} of the month ${this.#clock()}`;
    if (unsupported.endsWith("night")) return this.#insteadOfOvernight();
    if (/^(during|in) .* hours/.test(unsupported))
      return this.#with({
        every: every ? this.#typed.every : "hourly",
        unsupported: "from 9:00 to 17:00",
        days: this.#typed.days ?? "on weekdays",
      });
    return this.#with({ unsupported: "" }) || "tomorrow 9:00";
  }

  #insteadOfOvernight(): string {
    const { every = this.#clauses.span, days, date, times } = this.#clauses;
    const { ms = DAY, runs = 1 } = every === undefined ? {} : periodIn(every);
    if (ms / runs < DAY) return this.#with({ unsupported: `from ${NIGHT.from}:00 to ${NIGHT.to}:00` });
    const isTonight = (every ?? days ?? date) === undefined;
    const time = times ? "" : `at ${isTonight ? this.#laterTonight() : USUAL_TIMES.night}`;
    return this.#with({ unsupported: `${isTonight ? "tonight" : ""} ${time}`.trim() });
  }

  /** Once the night has begun, its usual time is past or nearly a day off. */
  #laterTonight(): string {
    const nextHour = Math.floor((wallTimeAt(this.#zone(), this.#now) % DAY) / HOUR) + 1;
    return `${nextHour > NIGHT.from || nextHour < NIGHT.to ? nextHour % 24 : NIGHT.from}:00`;
  }

  #limited(limit: string): UnclearCadence {
    const problem = `${quoted(this.#text)} says when to stop, which takes ${limit.endsWith("times") ? "--max-runs" : "--expires"}.`;
    const rest = [this.#with({ limit: "" }) || "10m"];
    if (limit.endsWith("times")) return new UnclearCadence(problem, rest, { "max-runs": String(countIn(limit)) });
    if (limit.startsWith("for")) return new UnclearCadence(problem, rest, { expires: formatDuration(spanIn(limit)) });
    const isDay = /^\S+ (to|sun|mon|tue|wed|thu|fri|sat)/.test(limit);
    const [time] = isDay ? [] : timesIn(limit);
    const hours = time?.isBare ? [time.ms % (12 * HOUR), (time.ms % (12 * HOUR)) + 12 * HOUR] : [time?.ms ?? 0];
    const end = this.#next(cronFor(hours, `* * ${weekdaysIn(limit).join(",") || "*"}`));
    return new UnclearCadence(problem, rest, { expires: `${toIso(end).slice(0, 16)}Z` });
  }

  #zone(): string {
    const name = this.#typed.zone?.replace(/^in | time$/gi, "");
    if (name === undefined) return this.#defaultZone();
    if (/^(utc|gmt)$|\//i.test(name)) return parseZone(name, "The time zone");
    throw new UnclearCadence(
      `${quoted(name)} is not a time zone with known rules. Name its IANA zone with --tz.`,
      [this.#with({ zone: "" })],
      { tz: zoneOfPlace(name) ?? "AREA/CITY" },
    );
  }

  #once(at: number): Once {
    return { kind: "once", at, text: this.#text, zone: this.#zone() };
  }

  #calendar(times: number[], dayFields: string): Schedule {
    const cron = cronFor(times, dayFields);
    parseCron(cron);
    return { kind: "calendar", cron, text: this.#text, zone: this.#zone() };
  }

  #next(cron: string, after = this.#now): number {
    return nextInCalendar(parseCron(cron), this.#zone(), after);
  }

  /** The wall time at which today began. */
  #today(): number {
    return Math.floor(wallTimeAt(this.#zone(), this.#now) / DAY) * DAY;
  }

  /** Beside a day, a bare hour from 7 to 12 is taken as written. Few people mean the night by "at 3". */
  #times(earliestBare = 7): number[] {
    const { times } = this.#clauses;
    if (times === undefined) {
      const usual = this.#clauses.date === "tonight" ? this.#laterTonight() : USUAL_TIMES[this.#dayPart ?? "morning"];
      throw this.#unclear("has no time of day", this.#with({ times: `at ${usual}` }));
    }
    const read = timesIn(times, this.#dayPart);
    const isUnsure = ({ ms, isBare }: TimeOfDay) => isBare && ms < earliestBare * HOUR;
    if (!read.some(isUnsure)) return read.map(({ ms }) => ms);
    const choices = [12 * HOUR, 0].map((half) => {
      const clocks = read.map((time) => toIso(isUnsure(time) ? (time.ms % (12 * HOUR)) + half : time.ms).slice(11, 16));
      return this.#with({ times: `at ${clocks.join(",")}` });
    });
    throw this.#unclear("says neither am nor pm", ...choices);
  }

  #time(earliestBare?: number): number {
    const [time, ...others] = this.#times(earliestBare);
    if (others.length === 0) return time!;
    throw this.#unclear(
      "has several times, which needs days that repeat",
      `daily ${this.#typed.times!.replace(/^once /i, "")}`,
    );
  }

  /** "Tonight at 1" and "tomorrow at midnight" lie after the end of the day that they name. */
  #onceOn(day: number): Once {
    const time = this.#time();
    const isAfterDay = (this.#dayPart === "night" && time < 6 * HOUR) || /midnight/.test(this.#clauses.times!);
    const wall = day + time + (isAfterDay ? DAY : 0);
    const isStillLastNight = isAfterDay && day === this.#today() && instantOf(this.#zone(), wall - DAY) > this.#now;
    return this.#once(instantOf(this.#zone(), isStillLastNight ? wall - DAY : wall));
  }

  #nextTime(): Schedule {
    if (this.#clauses.window) throw this.#unclear("does not say how often", `hourly ${this.#text}`);
    this.#only("times", "dayPart");
    return this.#once(this.#next(cronFor([this.#time(13)], "* * *")));
  }

  #delayed(ms: number): Schedule {
    if (this.#clauses.times && ms % DAY === 0)
      return this.#only("delay", "times", "dayPart") && this.#onceOn(this.#today() + ms);
    return this.#only("delay") && this.#once(this.#now + ms);
  }

  #dated(date: string): Schedule {
    const { every } = this.#clauses;
    const monthName = new RegExp(`\\b${MONTH}`).exec(date)?.[0];
    const month = MONTH_NAMES.findIndex((name) => monthName !== undefined && name.startsWith(monthName)) + 1;
    const [day, year] = date.match(/\d+/g) ?? [];
    if (month > 0 && year === undefined && (/^(every|each)/.test(date) || (every && periodIn(every).months === 12)))
      return this.#only("date", "every", "times", "dayPart") && this.#calendar(this.#times(), `${day} ${month} *`);
    if (every ?? this.#clauses.span) this.#only("every", "span", "times", "window", "days");
    this.#only("date", "times", "dayPart");
    if (month > 0 && year === undefined) return this.#once(this.#next(cronFor([this.#time()], `${day} ${month} *`)));
    if (day !== undefined) {
      const iso = month > 0 ? `${year}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}` : date.slice(-10);
      return this.#onceOn(parseInstant(iso, "The date", () => "UTC"));
    }
    const [weekday] = weekdaysIn(date);
    if (weekday !== undefined) return this.#onComing(weekday, /next|coming/.test(date) ? 1 : 0);
    const daysAhead = date.includes("after tom") ? 2 : /^(tom|tmrw)/.test(date) ? 1 : 0;
    return this.#onceOn(this.#today() + daysAhead * DAY);
  }

  #monthly(period: ReturnType<typeof periodIn> | undefined): Schedule {
    const { monthDays } = this.#clauses;
    const { months: step, runs } = period ?? { months: 1, runs: 1 };
    const example = `monthly on the 1st ${this.#clock()}`;
    if (step === undefined || step === 0 || 12 % step !== 0) throw this.#unclear("fits no calendar", example);
    if (monthDays === undefined) {
      const dates = step === 12 ? "on January 1" : runs === 2 ? "on the 1st and 15th" : "on the 1st";
      const every = runs > 1 ? "monthly" : this.#typed.every;
      throw this.#unclear("has no date", `${every} ${dates} ${this.#clock()}`);
    }
    const weekdays = weekdaysIn(monthDays);
    if (monthDays.includes("last")) {
      const nearest = weekdays.length > 0 ? `4th ${DAY_NAMES[weekdays[0]!]}` : "28th";
      throw this.#unclear(
        "counts from the month's end, which is not supported",
        `monthly on the ${nearest} ${this.#clock()}`,
      );
    }
    this.#only("monthDays", "every", "times", "dayPart");
    const numbers = ordinalsIn(monthDays);
    if (weekdays.length > 1 || step === 12 || (runs > 1 && runs !== numbers.length))
      throw this.#unclear("fits no calendar", example);
    const days = weekdays.length === 0 ? numbers : numbers.map((week) => `${week * 7 - 6}-${Math.min(31, week * 7)}`);
    const dayFields = `${days.join(",")} ${step === 1 ? "*" : `*/${step}`} ${weekdays[0] ?? "*"}`;
    const repeats = period !== undefined || numbers.length > 1 || /month|every|each/.test(monthDays);
    return repeats
      ? this.#calendar(this.#times(), dayFields)
      : this.#once(this.#next(cronFor([this.#time()], dayFields)));
  }

  #weekdayField(): string {
    const { days, except } = this.#clauses;
    const left = weekdaysIn(except ?? "");
    const weekdays = (days === undefined ? WHOLE_WEEK : weekdaysIn(days)).filter((day) => !left.includes(day));
    if (weekdays.length === 0) throw this.#unclear("leaves no day", this.#with({ except: "" }));
    const list = weekdays.join(",");
    return weekdays.length === 7 ? "*" : list === "1,2,3,4,5" ? "1-5" : list;
  }

  #weekly(days: string): Schedule {
    if (this.#clauses.window) throw this.#unclear("does not say how often", `hourly ${this.#text}`);
    if (/other|alternate/.test(days)) return this.#everyFewDays(2 * WEEK);
    this.#only("days", "except", "times", "dayPart");
    if (this.#dayPart === "night" && this.#times().some((time) => time < 6 * HOUR))
      throw this.#unclear("may mean that day or the next", "tue-sat 1:00");
    const isOnce =
      /^(once )?on /.test(days) &&
      !/every|each|s\b/.test(days.replace(/\b(tues|thurs)\b/, "")) &&
      weekdaysIn(days).length === 1;
    if (!isOnce) return this.#calendar(this.#times(), `* * ${this.#weekdayField()}`);
    return this.#onComing(weekdaysIn(days)[0]!);
  }

  /** Today counts while its time is still to come. */
  #onComing(weekday: number, leastDaysAhead = 0): Once {
    const earliest = this.#today() + leastDaysAhead * DAY;
    const day = earliest + ((weekday - new Date(earliest).getUTCDay() + 7) % 7) * DAY;
    const first = this.#onceOn(day);
    return first.at > this.#now ? first : this.#onceOn(day + WEEK);
  }

  #periodic(ms: number, runs: number): Cadence {
    const { days, except, times, window, minute } = this.#clauses;
    if (Object.keys(this.#clauses).length === 1 && !this.#dayPart)
      return { kind: "interval", everyMs: wholeMinutes(ms / runs) };
    if (ms < DAY || (runs > 1 && ms === DAY && !times)) return this.#withinDays(wholeMinutes(ms / runs));
    if (ms === WEEK && days === undefined) throw this.#unclear("has no day of the week", `mondays ${this.#clock()}`);
    if (ms !== DAY && ms !== WEEK) return this.#everyFewDays(ms);
    if (window ?? minute) this.#only("every", "span", "days", "except", "times", "dayPart");
    if (days && /other|alternate/.test(days)) return this.#everyFewDays(2 * WEEK);
    const named = ms === DAY ? this.#times().length : weekdaysIn(days!).length;
    if (runs > 1 && runs !== named)
      throw this.#unclear(
        `asks for ${runs} runs and names ${named}`,
        this.#with({ every: ms === DAY ? "daily" : "weekly" }),
      );
    return this.#calendar(this.#times(), `* * ${(days ?? except) ? this.#weekdayField() : "*"}`);
  }

  /** A step of under a day, on certain days or between certain hours. Both ends of those count. */
  #withinDays(step: number): Schedule {
    const { days, window, minute } = this.#clauses;
    this.#only("every", "span", "days", "except", "window", "minute");
    // "5m monday report" is more likely about a report than about Mondays.
    if (days && /^(week ?end|[a-z ]+day|[a-z]{3})$/.test(days) && !/^(on|every|each|only) /.test(days))
      throw this.#unclear("may or may not be meant for those days", this.#with({ days: `on ${days}` }));
    if (
      this.#dayPart ||
      (days && /other|alternate/.test(days)) ||
      (window === undefined && DAY % step !== 0) ||
      !(days ?? window ?? minute ?? this.#clauses.except)
    )
      throw this.#unclear(
        "fits no calendar",
        this.#with({ days: days && "on weekdays", window: "from 9:00 to 17:00", minute: "" }),
      );
    const [from, to] = window === undefined ? [0, DAY - MINUTE] : this.#window(window);
    const first = from + (minute === undefined ? 0 : (minuteIn(minute) - (from % HOUR) + HOUR) % HOUR);
    const length = Math.floor((to - first) / step) + 1;
    if (length < 1) throw this.#unclear("never runs", this.#with({ minute: "" }));
    // With no window, the steps before the first minute belong to the day too.
    const count = window === undefined ? DAY / step : length;
    const times = Array.from({ length: count }, (_, index) => (first + index * step) % DAY);
    return this.#calendar(times, `* * ${this.#weekdayField()}`);
  }

  /** An end before the start is in the afternoon, as in "9 to 5", or else after midnight. */
  #window(clause: string): [number, number] {
    const [from, to] = timesIn(clause) as [TimeOfDay, TimeOfDay];
    if (from.isBare && from.ms < 7 * HOUR)
      throw this.#unclear("says neither am nor pm", this.#with({ window: "from 13:00 to 17:00" }));
    if (to.ms > from.ms) return [from.ms, to.ms];
    return [from.ms, to.ms + (to.isBare && to.ms + 12 * HOUR > from.ms ? 12 * HOUR : DAY)];
  }

  /** As in "every other thursday at 9", which no cron expression can say. */
  #everyFewDays(everyMs: number): Schedule {
    const { days } = this.#clauses;
    this.#only("every", "span", "days", "times", "dayPart");
    if (everyMs % (days ? WEEK : DAY) !== 0 || (days && weekdaysIn(days).length > 1))
      throw this.#unclear("fits no calendar", `every 2 weeks on monday ${this.#clock()}`);
    const time = this.#time();
    const zone = this.#zone();
    const anchor = this.#next(cronFor([time], `* * ${this.#weekdayField()}`));
    const wallAnchor = Math.floor(wallTimeAt(zone, anchor) / DAY) * DAY + time;
    return { kind: "grid", everyMs, anchor, wallAnchor, text: this.#text, zone };
  }
}
