// The number in what a metric's command prints.
import { withoutEscapeCodes } from "../../base/text.ts";

export interface Reading {
  value: number;
  /** One of `SCALES`, where the number has it. */
  unit?: string;
}

/** Programs that print for people go from `990ms` to `1.1s`, which must not pass for a gain. */
const SCALES = new Map(
  Object.entries({
    ns: 1e-9,
    us: 1e-6,
    µs: 1e-6,
    μs: 1e-6,
    ms: 1e-3,
    s: 1,
    sec: 1,
    min: 60,
    B: 1,
    bytes: 1,
    k: 1e3,
    K: 1e3,
    kB: 1e3,
    KB: 1e3,
    KiB: 2 ** 10,
    M: 1e6,
    MB: 1e6,
    MiB: 2 ** 20,
    G: 1e9,
    GB: 1e9,
    GiB: 2 ** 30,
  }),
);

const MINUTES = String.raw`(?<minutes>\d+)(?:m ?(?=[\d.]+s)|:(?=[0-5]\d(?!\d)))`;
const DIGITS = String.raw`(?:\d{1,3}(?:[,_]\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+`;
const NUMBER = String.raw`(?<sign>[-−])?(?:${MINUTES})?(?<digits>(?:${DIGITS})(?:e[-+]?\d+)?)`;
/** Digits within a word, as in `p95`, are no number. `NaN` is one that failed, and hides those before it. */
const TOKEN = new RegExp(
  String.raw`(?<![\p{L}\d_]|\d\.)(?:${NUMBER}(?<rest>(?:[.,]\d+)*)(?= ?(?<unit>\p{L}*))|(?:nan|inf|infinity|undefined|null)\b)`,
  "giu",
);
const LONGEST_LINE = 4096;

/** The last line that is not blank. What goes to stderr counts only for a command that prints nothing else. */
export function lineToRead(stdout: string, stderr: string): string {
  const text = withoutEscapeCodes(stdout).trim() || withoutEscapeCodes(stderr).trim();
  return text.slice(Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1).slice(-LONGEST_LINE);
}

/** The last number of a line. `12,5` and `1.2.3` give none, since they can be read in two ways. */
export function readNumber(line: string): Reading | undefined {
  const { sign, minutes = "0", digits, rest, unit = "" } = [...line.matchAll(TOKEN)].at(-1)?.groups ?? {};
  if (digits === undefined || rest) return undefined;
  const size = Number(minutes) * 60 + Number(digits.replace(/[,_]/g, ""));
  if (!Number.isFinite(size)) return undefined;
  return { value: sign && size > 0 ? -size : size, unit: SCALES.has(unit) ? unit : undefined };
}

export function inUnit({ value, unit }: Reading, wanted: string | undefined): number {
  const [from = 1, to = 1] = [unit, wanted].map((name) => SCALES.get(name ?? ""));
  return from === to ? value : Number(((value * from) / to).toPrecision(12));
}
