// What keeps all runs, or one model's, from starting.
import {
  type Checked,
  isInstant,
  isNumber,
  isString,
  listOf,
  maybeInstant,
  maybeNumber,
  maybeText,
  oneOf,
  optional,
  shape,
} from "../base/shape.ts";
import { afterColon, withCommas } from "../base/text.ts";
import { DAY, formatDuration, HOUR, MINUTE } from "../schedule/duration.ts";
import { toIso } from "../schedule/instant.ts";
import { dayOf, type Ledger, totalSpending } from "./ledger.ts";
import { describeReason } from "./reasons/reason.ts";
import type { Outcome, Run } from "./run.ts";
import { isReminder, type Task } from "./task.ts";

/** Codex's refusal. It stays after `until`, until a run gets through, so that one limit gives one alert. */
export const isLimit = shape({
  cause: oneOf("usage-limit", "login"),
  since: isInstant,
  until: isInstant,
  /** Codex's words, where they name no time and so say what to do. */
  message: maybeText,
  /** For one model's limit: its name, then each `--model` that is known to meet it. No flag is the empty name. */
  models: optional(listOf(isString)),
});

const isPlanWindow = shape({ usedPercent: isNumber, minutes: maybeNumber, resetsAt: maybeInstant });
export const isMeter = shape({
  windows: listOf(isPlanWindow),
  readAt: isInstant,
  /** The limits that had room, where Codex was asked: `PLAN`, and any model's own by its name. */
  roomIn: optional(listOf(isString)),
});

/** The name of the limit that all models share. */
export const PLAN = "";

export type Limit = Checked<typeof isLimit>;
export type PlanWindow = Checked<typeof isPlanWindow>;
export type Meter = Checked<typeof isMeter>;

/** What the user's config allows. */
export interface Allowance {
  dailyTokens?: number;
  reservePercent?: number;
}

export interface Hold {
  cause: "usage-limit" | "login" | "daily-tokens" | "reserve";
  until: number;
  reason: string;
  models?: string[];
  /** For a limit that can reset early: when the meter is next worth a look. */
  lookAgainAt?: number;
}

/** Trying again costs no tokens, and is the only way to learn that a person has put things right. */
const UNTIL_NEXT_TRY = { "usage-limit": 30 * MINUTE, login: 5 * MINUTE };
/** This also spaces the tries where the meter shows room and Codex still refuses. */
const UNTIL_NEXT_LOOK = 15 * MINUTE;

export function limitsAfter(limits: readonly Limit[], task: Task, run: Run, outcome: Outcome): Limit[] {
  const { cause, finishedAt, limit = {}, reason } = outcome;
  const asked = task.spec.model ?? "";
  if (cause !== "limit" && cause !== "login") {
    const gotThrough = (run.kind === "exec" && cause === "succeeded") || Boolean(outcome.tokens ?? outcome.threadUsage);
    const isLifted = ({ since, models }: Limit) =>
      gotThrough && run.startedAt >= since && (models?.includes(asked) ?? true);
    return limits.filter((known) => !isLifted(known) && known.until > finishedAt - DAY);
  }
  const kind = cause === "login" ? "login" : "usage-limit";
  const same = limits.find((known) => known.cause === kind && known.models?.[0] === limit.models?.[0]);
  const until = Math.max(limit.resetsAt ?? finishedAt + UNTIL_NEXT_TRY[kind], finishedAt + MINUTE);
  const models = limit.models && [...new Set([...(same?.models ?? []), ...limit.models, asked])];
  const message = limit.resetsAt === undefined ? describeReason(reason) : undefined;
  return [...limits.filter((known) => known !== same), { cause: kind, since: finishedAt, until, message, models }];
}

export function holdOf({ cause, until, message, models }: Limit): Hold {
  if (cause === "login")
    return {
      cause,
      until,
      reason: `held because Codex's login has expired or was refused. Log in again with: codex login`,
    };
  const scope = models ? ` for ${models[0]}` : "";
  return {
    cause,
    until,
    models,
    reason: `held by Codex's usage limit${scope} until ${toIso(until)}${afterColon(message)} (to try sooner: codex-loop run-now ID)`,
  };
}

/** A limit that names no time is one of credits or spending, about which the windows say nothing. */
function limitHolds(limits: readonly Limit[], meter: Meter | undefined, now: number): Hold[] {
  // `--now` can leave a reading from the future, which would otherwise outrank every refusal.
  const readAt = meter && meter.readAt <= now ? meter.readAt : 0;
  return limits.flatMap((limit) => {
    const { cause, since, until, message, models } = limit;
    if (now >= until) return [];
    if (cause === "login" || message !== undefined) return holdOf(limit);
    if (readAt > since && meter?.roomIn?.includes(models?.[0] ?? PLAN)) return [];
    return { ...holdOf(limit), lookAgainAt: Math.max(since, readAt) + UNTIL_NEXT_LOOK };
  });
}

/** The windows that have yet to reset. One that names no time is believed for an hour. */
export function currentWindows(meter: Meter | undefined, now: number): (PlanWindow & { until: number })[] {
  const windows = meter?.windows.map((window) => ({ ...window, until: window.resetsAt ?? meter.readAt + HOUR }));
  return windows?.filter(({ until }) => until > now) ?? [];
}

export function windowName({ minutes }: PlanWindow): string {
  return minutes === undefined ? "plan" : formatDuration(minutes * MINUTE);
}

/** Those that concern every model come first. */
export function currentHolds({ limits = [], usage, meter }: Ledger, allowance: Allowance, now: number): Hold[] {
  const { dailyTokens, reservePercent = 0 } = allowance;
  const holds: Hold[] = [];
  if (dailyTokens !== undefined && usage?.day === dayOf(now) && totalSpending(usage).tokens >= dailyTokens) {
    const reason = `limits.daily_tokens (${withCommas(dailyTokens)}) is spent for today (to raise it: codex-loop config set limits.daily_tokens N)`;
    holds.push({ cause: "daily-tokens", until: new Date(now).setHours(24, 0, 0, 0), reason });
  }
  holds.push(...limitHolds(limits, meter, now));
  const low = currentWindows(meter, now).filter(({ usedPercent }) => Math.max(0, 100 - usedPercent) < reservePercent);
  const [window] = low.sort((first, second) => second.until - first.until);
  if (window) {
    const left = Math.max(0, Math.floor(100 - window.usedPercent));
    const reason = `${left}% of the ${windowName(window)} window is left, and limits.reserve_percent keeps ${reservePercent}% for you until ${toIso(window.until)} (to run anyway: codex-loop run-now ID)`;
    holds.push({ cause: "reserve", until: window.until, reason });
  }
  return holds.sort((first, second) => Number(Boolean(first.models)) - Number(Boolean(second.models)));
}

/** `run-now` overrides all but the user's own budget. */
export function isHeldBy(task: Task, hold: Hold | undefined): hold is Hold {
  const { spec, status } = task;
  if (!hold || isReminder(task) || hold.models?.includes(spec.model ?? "") === false) return false;
  if (hold.cause === "daily-tokens" || status.next?.requestedAt === undefined) return true;
  return status.next.requestHeld === true && hold.cause !== "reserve";
}
