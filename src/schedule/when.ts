// A schedule that stands alone, as the value of `--when` or `--at`.
import { Refusal, UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { cadenceOf, parseCronSchedule } from "./cadence.ts";
import { formatInZone, isWrittenAsIso, parseInstant } from "./instant.ts";
import { DAY_NAME, fold, matchAt, type Phrase, readPhrase } from "./phrase.ts";
import { isRrule } from "./rrule.ts";
import { nextSlot, type Schedule } from "./schedule.ts";
import { instantOf, wallTimeAt } from "./zone.ts";

const FORMS = `"in 30m", "tomorrow 9am", "every 2h", "weekdays 09:30", "mon,thu 18:00" or "0 9 * * 1-5"`;

const NOW = "now";

/** A one-shot that is due at once. */
export function atOnce(zone: string, now: number): Schedule {
  return { kind: "once", at: now, text: NOW, zone };
}

/** The `--when` grammar, read at the instant `now`. */
export function parseWhen(typed: string, zone: string, now: number): Schedule {
  const text = folded(typed);
  if (text.toLowerCase() === NOW) return atOnce(zone, now);
  if (isWrittenAsIso(text)) return atInstant(text, zone, "The schedule");
  const { phrase, rest } = readWhole(text);
  if (phrase && rest === "") return scheduleOf(phrase, text, zone, now);
  if (/^(cron|tz=|@|[\d*?][\d*?/,-]* [\d*?])/i.test(text)) return parseCronSchedule(typed, zone);
  const cause = phrase ? `: ${quoted(rest)} was not understood` : "";
  throw new UsageError(`${quoted(text)} is not a schedule${cause}. Write it like ${FORMS}.`);
}

/** A one-shot. It may lie in the past: see `requireFutureSlot`. */
export function parseAt(typed: string, zone: string, now: number): Schedule {
  const text = folded(typed);
  if (text.toLowerCase() === NOW) return atOnce(zone, now);
  if (isWrittenAsIso(text)) return atInstant(text, zone, "--at");
  const { phrase, rest } = readWhole(text);
  if (!phrase || rest !== "") {
    throw new UsageError(
      `--at: ${quoted(text)} is not an ISO 8601 time or a phrase for one. Write it like 2030-05-17T09:30, 5pm or "tomorrow 9:00".`,
    );
  }
  const schedule = scheduleOf(onOneDay(phrase), text, zone, now);
  if (schedule.kind === "once") return schedule;
  throw new UsageError(`--at: ${quoted(text)} repeats. Give it to --when, or write one time, like "in 30m".`);
}

/** The instant that a phrase such as `7am` or `now` names. Undefined for any other text. */
export function readMoment(typed: string, zone: () => string, now: number): number | undefined {
  const text = folded(typed);
  if (text.toLowerCase() === NOW) return now;
  const { phrase, rest } = readWhole(text);
  const cadence = phrase && rest === "" ? cadenceOf(onOneDay(phrase), zone, now) : undefined;
  return cadence?.kind === "once" ? cadence.at : undefined;
}

/** Where one time is asked for, "friday" means the next one. */
function onOneDay(phrase: Phrase): Phrase {
  const { days } = phrase;
  return days !== undefined && matchAt(`${DAY_NAME}(?<!days)`, days) ? { ...phrase, days: `on ${days}` } : phrase;
}

/** The same words in another zone. A one-shot moves only if it was given as a time on the wall clock. */
export function movedToZone(schedule: Schedule, zone: string): Schedule {
  if (schedule.kind !== "once") return { ...schedule, zone };
  if (isWrittenAsIso(schedule.text)) return atInstant(schedule.text, zone, "--at");
  const { phrase } = readWhole(schedule.text);
  const isOnWallClock = phrase?.times !== undefined && phrase.zone === undefined;
  return {
    ...schedule,
    zone,
    at: isOnWallClock ? instantOf(zone, wallTimeAt(schedule.zone, schedule.at)) : schedule.at,
  };
}

export function requireFutureSlot(schedule: Schedule, now: number): number {
  const slot = schedule.text === NOW ? now : nextSlot(schedule, now);
  if (slot !== null) return slot;
  const problem = schedule.kind === "once" ? "is in the past" : `never comes in ${schedule.zone}`;
  throw new Refusal(
    `${quoted(schedule.text)} ${problem}; it is now ${formatInZone(now, schedule.zone)}. Choose a later time, such as "in 30m".`,
  );
}

function folded(typed: string): string {
  return typed.trim().split(/\s+/).map(fold).join(" ");
}

function readWhole(text: string): { phrase?: Phrase; rest: string } {
  const { phrase, end = 0 } = readPhrase(text, 0) ?? {};
  return { phrase, rest: text.slice(end).replace(/^[,.]? ?/, "") };
}

function scheduleOf(phrase: Phrase, text: string, zone: string, now: number): Schedule {
  if (phrase.cron !== undefined && !isRrule(text) && Object.keys(phrase).length === 1)
    return parseCronSchedule(text, zone);
  const cadence = cadenceOf(phrase, () => zone, now);
  return cadence.kind === "interval" ? { ...cadence, kind: "grid", anchor: now, text, zone } : { ...cadence, text };
}

function atInstant(text: string, zone: string, label: string): Schedule {
  return { kind: "once", at: parseInstant(text, label, () => zone), text, zone };
}
