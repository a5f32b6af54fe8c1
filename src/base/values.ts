// Values as people type them.
import { Refusal, UsageError } from "./errors.ts";
import { quoted, withCommas } from "./text.ts";

export function parseWhole(text: string, label: string, least = 1, most = Number.MAX_SAFE_INTEGER): number {
  const value = /^[+-]?(\d+|\d{1,3}([,_]\d{3})+)$/.test(text.trim()) ? Number(text.replace(/[,_]/g, "")) : Number.NaN;
  if (value >= least && value <= most) return value;
  const range =
    most < Number.MAX_SAFE_INTEGER ? ` from ${least} to ${withCommas(most)}` : least >= 0 ? ` from ${least}` : "";
  throw new UsageError(
    `${label}: ${quoted(text)} is not a whole number${range}. Write it like ${label} ${Math.max(least, 3)}.`,
  );
}

/** Applies `parse` to a value that was given. */
export function ifGiven<T>(text: string | undefined, parse: (text: string) => T): T | undefined {
  return text === undefined ? undefined : parse(text);
}

/** Something that the default-deny allowlist keeps away from `codex exec`. */
export class ValidationError extends Refusal {
  constructor(message: string) {
    super(`ValidationError: ${message}`);
  }
}

/** No leading dash, so that it can never be read as a flag. */
export function requireModelName(model: string): string {
  if (/^[A-Za-z0-9_.,:=/@+][-A-Za-z0-9_.,:=/@+]*$/.test(model)) return model;
  throw new ValidationError(
    `${quoted(model)} is not allowed as a model name. Use only letters, digits and -_.,:=/@+ with no leading dash, as in gpt-5.5.`,
  );
}

/** A number of tokens, which may be typed as 500k or 1.5M. */
export function parseCount(text: string, label: string, least = 1, most?: number): number {
  const [, digits, unit] = /^(\d+(?:\.\d{1,3})?) ?([km])$/i.exec(text.trim()) ?? [];
  const whole =
    digits === undefined ? text : String(Math.round(Number(digits) * (unit!.toLowerCase() === "k" ? 1e3 : 1e6)));
  return parseWhole(whole, label, least, most);
}
