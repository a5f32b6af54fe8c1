// Codex gives its failures no codes, only prose.
import { errorCode } from "../base/errors.ts";
import { DAY, HOUR, MINUTE } from "../schedule/duration.ts";
import { rereadMachineZone } from "../system/time.ts";
import { saying } from "../task/reasons/reason.ts";
import { NotStarted } from "../task/not-started.ts";
import type { Result } from "../task/run.ts";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const RESET_TIME =
  /try again at (?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (\d{4}),? )?(\d{1,2}):(\d\d)\s?([ap])m/i;

const USAGE_LIMIT =
  /hit your usage limit|usage limit (has been )?reached|^quota exceeded|out of credits|spend cap|reached its spend limit|with your ChatGPT plan, upgrade/i;
const LOGIN_RACE = /refresh token (was|has) already (been )?used|refresh_token_reused/i;
const DEAD_LOGIN =
  /token could not be refreshed|refresh token (has |was )?(expired|revoked)|refresh_token_(expired|invalidated)|(log|sign) ?in again|status:? 401\b/i;
const TRANSIENT =
  /at capacity|high demand|overloaded|rate limit exceeded|exceeded retry limit|status:? (408|429|5\d\d)\b|stream (disconnected|closed)|connection failed|error sending request|request timed out|too many open files|EMFILE|ENFILE|resource temporarily unavailable|cannot fork/i;

/** Whose fault a failure is. `model` is the one that the turn ran on. */
export function classifyFailure(message: string, printedAt: number, model?: string): Result {
  const reason = saying(message);
  if (USAGE_LIMIT.test(message)) {
    const name = /usage limit for (.+?)\. Switch to another model/i.exec(message)?.[1];
    const models = name === undefined ? undefined : [name, model ?? name];
    return { cause: "limit", reason, limit: { resetsAt: limitResetTime(message, printedAt), models } };
  }
  if (LOGIN_RACE.test(message)) return { cause: "login-race", reason };
  return { cause: DEAD_LOGIN.test(message) ? "login" : TRANSIENT.test(message) ? "transient" : "failed", reason };
}

/** For an error of our own, before Codex started. */
export function causeOfError(error: unknown): Result["cause"] {
  if (error instanceof NotStarted) return error.result.cause;
  return ["EMFILE", "ENFILE", "EAGAIN", "ENOMEM"].includes(errorCode(error) ?? "") ? "transient" : "failed";
}

export function isThreadBusy(message: string): boolean {
  return /already has an active writer/i.test(message);
}

export function isThreadGone(message: string): boolean {
  return /no rollout found for thread|session \S+ is archived/i.test(message);
}

/** When a usage limit ends. Codex prints the time in its process's zone, cut to the minute, and with no date for today. */
export function limitResetTime(message: string, printedAt: number): number | undefined {
  const [found, month, day, year, hour, minute, half] = RESET_TIME.exec(message) ?? [];
  if (found === undefined) return undefined;
  rereadMachineZone();
  const date =
    month === undefined
      ? new Date(printedAt)
      : new Date(Number(year), MONTHS.indexOf(month.toLowerCase()), Number(day));
  const start = date.setHours((Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0), Number(minute), 0, 0);
  // Printed just before midnight and read just after it.
  const wasYesterday = month === undefined && start - printedAt > DAY - HOUR / 6;
  return start + MINUTE - (wasYesterday ? DAY : 0);
}

/** The line of stderr that names a failure. Codex warns on stderr in healthy runs too. */
export function causeInStderr(stderr: string): string | undefined {
  const lines = stderr.split("\n").map((line) => line.trim());
  const telling = lines.filter((line) => line !== "" && !/^warning\b/i.test(line));
  return telling.findLast((line) => /^error\b/i.test(line)) ?? telling.at(-1);
}
