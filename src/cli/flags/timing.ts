import { readingFlag, Refusal, UsageError } from "../../base/errors.ts";
import { quoted, shellWord } from "../../base/text.ts";
import { ifGiven } from "../../base/values.ts";
import { parseCronSchedule } from "../../schedule/cadence.ts";
import { parseInterval } from "../../schedule/duration.ts";
import { parseInstant } from "../../schedule/instant.ts";
import type { Schedule } from "../../schedule/schedule.ts";
import { parseAt, parseWhen } from "../../schedule/when.ts";
import { parseZone } from "../../schedule/zone.ts";
import type { Surroundings } from "../../task/options.ts";
import type { Trigger } from "../../task/trigger.ts";
import type { Flags, FlagValues } from "../command.ts";
import { atMostOne } from "./values.ts";

export const ZONE_FLAG = {
  tz: { value: "ZONE", help: "an IANA time zone (default: the config's, else this machine's)" },
} as const satisfies Flags;

export const TIMING_FLAGS = {
  interval: { value: "D", help: "repeat this long after each run ends, in whole minutes" },
  when: { value: "TEXT", help: `"in 30m", "every 2h", "weekdays 9am", "mon,thu 18:00" or cron` },
  cron: { value: "EXPR", help: "a five-field cron expression" },
  at: { value: "TIME", help: `run once: 5pm, "tomorrow 9:00" or ISO 8601` },
  ...ZONE_FLAG,
  "next-run-at": {
    value: "ISO",
    help: 'when a repeating task runs next; a schedule such as "every 2h" counts from then',
  },
} as const satisfies Flags;

export const CADENCE_FLAGS = ["interval", "when", "cron", "at"] as const;

export type Timing = Extract<Trigger, { kind: "interval" | "after" }> | Schedule;
type Given = FlagValues<typeof TIMING_FLAGS> & { expires?: string; "after-task"?: string };

/** Undefined when no flag says when to run. */
export function readTiming(flags: Given, { now, zone }: Pick<Surroundings, "now" | "zone">): Timing | undefined {
  atMostOne(flags, CADENCE_FLAGS);
  if (flags.interval !== undefined) return { kind: "interval", everyMs: parseInterval(flags.interval, "--interval") };
  if (flags.when !== undefined) return parseWhen(flags.when, zone(), now);
  if (flags.cron !== undefined) return parseCronSchedule(flags.cron, zone());
  if (flags.at !== undefined) return parseAt(flags.at, zone(), now);
  return flags["after-task"] === undefined ? undefined : { kind: "after" };
}

/** Suggests a flag for stray words that read as a cadence. If one is given already, they are more likely part of its value. */
export function flagForCadence(text: string, flags: Given): string | undefined {
  if (CADENCE_FLAGS.some((name) => name in flags)) return undefined;
  const name = (["interval", "when"] as const).find((candidate) => {
    try {
      return readTiming({ [candidate]: text }, { now: Date.now(), zone: () => "UTC" });
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  });
  return name && `--${name} ${shellWord(text)}`;
}

export function requireTimingApplies(timing: Timing, flags: Given): void {
  if (timing.kind === "once" && flags["next-run-at"] !== undefined) {
    throw new UsageError(
      "--next-run-at cannot apply to a task that runs once. Give the time with --at.",
      "next-run-at",
    );
  }
  if (timing.kind === "after" && (flags["next-run-at"] ?? (flags.expires === undefined ? flags.tz : undefined))) {
    throw new UsageError("A task with --after-task has no times of its own. Leave out --tz and --next-run-at.");
  }
  if ("zone" in timing) requireOneZone(timing, flags.tz);
  if (timing.kind === "interval" && flags.tz !== undefined && (flags["next-run-at"] ?? flags.expires) === undefined) {
    throw new UsageError(
      "--tz cannot apply to --interval, which has no time of day. Leave it out, or use --when.",
      "tz",
    );
  }
}

export function requireOneZone({ text, zone }: Schedule, flag: string | undefined): void {
  if (flag !== undefined && parseZone(flag, "--tz") !== zone)
    throw new UsageError(`${quoted(text)} is in ${zone}, and --tz names another zone. Keep one.`, "tz");
}

export function chosenDueAt(flags: Given, { zone }: Surroundings): number | undefined {
  return ifGiven(flags["next-run-at"], (text) =>
    readingFlag("next-run-at", () => parseInstant(text, "--next-run-at", zone)),
  );
}
