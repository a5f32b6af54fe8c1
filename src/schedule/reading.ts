// A phrase while it is being read: its clauses, its zone and its times of day, and the error for when it is unclear.
import { quoted } from "../base/text.ts";
import { nextInCalendar } from "./calendar.ts";
import { type TimeOfDay, timesIn } from "./clause-values.ts";
import { cronFor, parseCron } from "./cron.ts";
import { DAY, HOUR } from "./duration.ts";
import { toIso } from "./instant.ts";
import { type ClauseName, DAY_PART, type Phrase, phraseText } from "./phrase.ts";
import { zoneOfPlace } from "./places.ts";
import type { Schedule } from "./schedule.ts";
import { UnclearCadence } from "./unclear.ts";
import { parseZone, wallTimeAt } from "./zone.ts";

/** A bare period is a loop to `start`, and a grid to `--when`. */
export type Cadence = { kind: "interval"; everyMs: number } | Schedule;

export type Once = Extract<Schedule, { kind: "once" }>;

export const USUAL_TIMES: Record<string, string> = {
  morning: "9:00",
  afternoon: "14:00",
  evening: "18:00",
  night: "23:00",
};
export const NIGHT = { from: 23, to: 6 };

export class Reading {
  /** The clauses as the user typed them, for messages. */
  readonly typed: Phrase;
  /** The same clauses in lower case. */
  readonly clauses: Phrase;
  readonly text: string;
  /** A word such as "evening", from any clause. */
  readonly dayPart: string | undefined;
  readonly now: number;
  readonly #defaultZone: () => string;

  constructor(phrase: Phrase, zone: () => string, now: number) {
    this.typed = phrase;
    this.clauses = Object.fromEntries(Object.entries(phrase).map(([name, words]) => [name, words.toLowerCase()]));
    this.text = phraseText(phrase);
    this.dayPart = new RegExp(`(?<!mid|fort)${DAY_PART}`).exec(this.text.toLowerCase())?.[0];
    this.#defaultZone = zone;
    this.now = now;
  }

  /** The error for this phrase, with `cadences` as the wordings to try instead. */
  unclear(problem: string, ...cadences: string[]): UnclearCadence {
    return new UnclearCadence(`${quoted(this.text)} ${problem}.`, cadences);
  }

  /** The phrase with some clauses replaced. An empty clause is left out. */
  reworded(changes: Phrase): string {
    return Object.values({ ...this.typed, ...changes })
      .filter(Boolean)
      .join(" ");
  }

  /** The time of day and the zone that were said, for a line that changes only the days. */
  timeAndZone(): string {
    return [this.typed.times ?? "at 9:00", this.typed.zone].filter(Boolean).join(" ");
  }

  /** Refuses a phrase with any other clause but its zone, so that no clause is ignored in silence. */
  allowOnly(...allowed: ClauseName[]): true {
    const extra = (Object.keys(this.clauses) as ClauseName[]).filter(
      (name) => name !== "zone" && !allowed.includes(name),
    );
    if (extra.length === 0) return true;
    const rest = this.reworded(Object.fromEntries(extra.map((name) => [name, ""])));
    throw this.unclear(
      `has ${quoted(this.typed[extra[0]!]!)}, which does not go with the rest`,
      rest || "weekdays 9:00",
    );
  }

  zone(): string {
    const name = this.typed.zone?.replace(/^in | time$/gi, "");
    if (name === undefined) return this.#defaultZone();
    if (/^(utc|gmt)$|\//i.test(name)) return parseZone(name, "The time zone");
    throw new UnclearCadence(
      `${quoted(name)} is not a time zone with known rules. Name its IANA zone with --tz.`,
      [this.reworded({ zone: "" })],
      { tz: zoneOfPlace(name) ?? "AREA/CITY" },
    );
  }

  once(at: number): Once {
    return { kind: "once", at, text: this.text, zone: this.zone() };
  }

  calendar(times: number[], dayFields: string): Schedule {
    const cron = cronFor(times, dayFields);
    parseCron(cron);
    return { kind: "calendar", cron, text: this.text, zone: this.zone() };
  }

  nextTime(cron: string, after = this.now): number {
    return nextInCalendar(parseCron(cron), this.zone(), after);
  }

  /** The wall time at which today began. */
  today(): number {
    return Math.floor(wallTimeAt(this.zone(), this.now) / DAY) * DAY;
  }

  /** Beside a day, a bare hour from 7 to 12 is taken as written. Few people mean the night by "at 3". */
  times(earliestBare = 7): number[] {
    const { times } = this.clauses;
    if (times === undefined) {
      const usual = this.clauses.date === "tonight" ? this.laterTonight() : USUAL_TIMES[this.dayPart ?? "morning"];
      throw this.unclear("has no time of day", this.reworded({ times: `at ${usual}` }));
    }
    const read = timesIn(times, this.dayPart);
    const isUnsure = ({ ms, isBare }: TimeOfDay) => isBare && ms < earliestBare * HOUR;
    if (!read.some(isUnsure)) return read.map(({ ms }) => ms);
    const choices = [12 * HOUR, 0].map((half) => {
      const clocks = read.map((time) => toIso(isUnsure(time) ? (time.ms % (12 * HOUR)) + half : time.ms).slice(11, 16));
      return this.reworded({ times: `at ${clocks.join(",")}` });
    });
    throw this.unclear("says neither am nor pm", ...choices);
  }

  time(earliestBare?: number): number {
    const [time, ...others] = this.times(earliestBare);
    if (others.length === 0) return time!;
    throw this.unclear(
      "has several times, which needs days that repeat",
      `daily ${this.typed.times!.replace(/^once /i, "")}`,
    );
  }

  /** Once the night has begun, its usual time is past or nearly a day off. */
  laterTonight(): string {
    const nextHour = Math.floor((wallTimeAt(this.zone(), this.now) % DAY) / HOUR) + 1;
    return `${nextHour > NIGHT.from || nextHour < NIGHT.to ? nextHour % 24 : NIGHT.from}:00`;
  }
}
