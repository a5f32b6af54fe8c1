import { isDueOn, parseCron } from "./cron.ts";
import { DAY } from "./duration.ts";

const DAYS_IN_A_YEAR = 364;

/**
 * The mean over the next 52 weeks, so a weekly task gives 1/7. For a loop it is the most, since its runs take time.
 * Undefined for a trigger that does not repeat by the clock.
 */
export function runsPerDay(
  trigger: { kind: string; everyMs?: number; cron?: string },
  now: number,
): number | undefined {
  if (trigger.everyMs !== undefined) return DAY / trigger.everyMs;
  if (trigger.cron === undefined) return undefined;
  const cron = parseCron(trigger.cron);
  const dates = Array.from({ length: DAYS_IN_A_YEAR }, (_, index) => new Date(now + index * DAY));
  return (dates.filter((date) => isDueOn(cron, date)).length * cron.times.length) / DAYS_IN_A_YEAR;
}
