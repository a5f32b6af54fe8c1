// Whose fault a failure is. Codex's error code decides, and its words only where it has no code that says.
import { errorCode } from "../base/errors.ts";
import { entriesAt, isNumber } from "../base/shape.ts";
import { DAY, HOUR, MINUTE } from "../schedule/duration.ts";
import { rereadMachineZone } from "../system/time.ts";
import { saying } from "../task/reasons/reason.ts";
import { NotStarted } from "../task/not-started.ts";
import type { Result } from "../task/run.ts";

type Kind = "limit" | "login" | "transient" | "failed";

/** The app-server's spelling. A session file has the same codes in snake case. */
const KIND_OF_CODE = new Map<string, Kind>([
  ["usageLimitExceeded", "limit"],
  ["apiKeySpendLimitExceeded", "limit"],
  ["projectSpendLimitExceeded", "limit"],
  ["organizationSpendLimitExceeded", "limit"],
  ["unauthorized", "login"],
  ["rateLimitExceeded", "transient"],
  ["flexUnavailable", "transient"],
  ["serverOverloaded", "transient"],
  ["policyCapacityUnavailable", "transient"],
  ["internalServerError", "transient"],
  ["contextWindowExceeded", "failed"],
  ["sessionBudgetExceeded", "failed"],
  ["modelNotFound", "failed"],
  ["badRequest", "failed"],
  ["inferenceHookDenied", "failed"],
  ["cyberPolicy", "failed"],
  ["bioPolicy", "failed"],
  ["misalignmentPolicyViolation", "failed"],
  ["tooManyDenials", "failed"],
  ["sandboxError", "failed"],
]);

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const RESET_TIME =
  /try again at (?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (\d{4}),? )?(\d{1,2}):(\d\d)\s?([ap])m/i;

const USAGE_LIMIT =
  /hit your usage limit|usage limit (has been )?reached|^quota exceeded|out of credits|spend cap|reached its spend limit|with your ChatGPT plan, upgrade/i;
const LOGIN_RACE = /refresh token (was|has) already (been )?used|refresh_token_reused/i;
const DEAD_LOGIN =
  /token could not be refreshed|refresh token (has |was )?(expired|revoked)|refresh_token_(expired|invalidated)|(log|sign) ?in again|status:? 401\b|unauthorized \(401\)/i;
const TRANSIENT =
  /at capacity|capacity unavailable|routing discovery (failed|timed out|cancelled)|high demand|overloaded|rate limit exceeded|exceeded retry limit|(status:?|refresh token:) (408|429|5\d\d)\b|stream (disconnected|closed)|connection failed|error sending request|request timed out|too many open files|EMFILE|ENFILE|resource temporarily unavailable|cannot fork/i;

/** `model` is the one that the turn ran on, and `errorInfo` is Codex's `codexErrorInfo` in either spelling. */
export function classifyFailure(message: string, printedAt: number, model?: string, errorInfo?: unknown): Result {
  const reason = saying(message);
  const kind = kindByCode(errorInfo) ?? kindByWords(message);
  if (kind === "limit") {
    const name = /usage limit for (.+?)\. Switch to another model/i.exec(message)?.[1];
    const models = name === undefined ? undefined : [name, model ?? name];
    return { cause: "limit", reason, limit: { resetsAt: limitResetTime(message, printedAt), models } };
  }
  // A login that lost a race to refresh has the same code as a dead one.
  return { cause: kind === "login" && LOGIN_RACE.test(message) ? "login-race" : kind, reason };
}

/** A code is a word, or an object with one key whose value may have an HTTP status. */
function kindByCode(errorInfo: unknown): Kind | undefined {
  const [code, details] = entriesAt(errorInfo)[0] ?? [String(errorInfo)];
  const [, status] = entriesAt(details).find(([name]) => camelCase(name) === "httpStatusCode") ?? [];
  if (status === undefined) return KIND_OF_CODE.get(camelCase(code));
  if (status === 401) return "login";
  const wasRefused = isNumber(status) && status >= 400 && status < 500 && status !== 408 && status !== 429;
  return wasRefused ? "failed" : "transient";
}

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

function kindByWords(message: string): Kind {
  if (USAGE_LIMIT.test(message)) return "limit";
  if (LOGIN_RACE.test(message) || DEAD_LOGIN.test(message)) return "login";
  return TRANSIENT.test(message) ? "transient" : "failed";
}

/** The cause of a run that an error of our own has ended before Codex started. */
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
