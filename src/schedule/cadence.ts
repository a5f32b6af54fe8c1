// What a phrase means. Its clauses decide which kind of cadence it is, and so which file reads it.
import { quoted } from "../base/text.ts";
import { periodIn, spanIn } from "./clause-values.ts";
import { parseCron } from "./cron.ts";
import { formatDuration, HOUR, MINUTE } from "./duration.ts";
import { parseInstant } from "./instant.ts";
import { afterDelay, atNextTime, onDate } from "./one-time.ts";
import type { Phrase } from "./phrase.ts";
import { type Cadence, Reading } from "./reading.ts";
import { monthly, periodic, weekly } from "./recurring.ts";
import { insteadOfUnsupported, stopNeedsFlag } from "./rewording.ts";
import { isRrule, phraseOfRrule } from "./rrule.ts";
import type { Schedule } from "./schedule.ts";
import { parseZone } from "./zone.ts";

/** `zone` is not asked for an interval, since finding the machine's zone is slow. */
export function cadenceOf(phrase: Phrase, zone: () => string, now: number): Cadence {
  return readCadence(new Reading(phrase, zone, now));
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

function readCadence(reading: Reading): Cadence {
  const {
    cron,
    instant,
    delay,
    date,
    monthDays,
    days,
    every = reading.clauses.span,
    limit,
    unsupported,
  } = reading.clauses;
  if (unsupported) {
    const part = reading.text === reading.typed.unsupported ? "" : `has ${quoted(unsupported)}, which `;
    throw reading.unclear(`${part}names no exact times`, insteadOfUnsupported(reading));
  }
  if (limit) throw stopNeedsFlag(reading, limit);
  if (cron && isRrule(cron)) return reading.allowOnly("cron") && fromRrule(reading, reading.typed.cron!);
  if (cron)
    return (
      reading.allowOnly("cron") && { ...parseCronSchedule(reading.typed.cron!, reading.zone()), text: reading.text }
    );
  if (instant) {
    reading.allowOnly("instant");
    return reading.once(parseInstant(instant.replace(/^\D+/, ""), "The time", () => reading.zone()));
  }
  if (delay) return afterDelay(reading, spanIn(delay));
  if (date) return onDate(reading, date);
  if (every && /\bbi/.test(every)) throw reading.unclear("can be read in two ways", "every 2 weeks", "mon,thu 9:00");
  if (every && /^(every|each)$/.test(every)) requireNoDuration(reading);
  const period = every === undefined ? undefined : periodIn(every);
  if (period?.runs === 0) throw reading.unclear("never runs", "once a day");
  if (monthDays || period?.months !== undefined) return monthly(reading, period);
  if (period) return periodic(reading, period.ms!, period.runs);
  if (days) return weekly(reading, days);
  return atNextTime(reading);
}

function fromRrule(reading: Reading, rrule: string): Cadence {
  const cadence = cadenceOf(phraseOfRrule(rrule), () => reading.zone(), reading.now);
  return cadence.kind === "interval" ? cadence : { ...cadence, text: reading.text };
}

/** "Every 9:30" is a time of day, but "every 1:30" is as likely an hour and a half. */
function requireNoDuration(reading: Reading): void {
  const [, hours, minutes] = /^0?([0-6]):(\d\d)$/.exec(reading.clauses.times ?? "") ?? [];
  if (hours === undefined) return;
  const length = Number(hours) * HOUR + Number(minutes) * MINUTE;
  if (length > 0)
    throw reading.unclear(
      "can be read in two ways",
      reading.reworded({ every: "daily" }),
      `every ${formatDuration(length)}`,
    );
}
