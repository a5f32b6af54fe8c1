import { UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";

/** The flags that carry what was said and a cadence cannot. */
export type CadenceFlags = Partial<Record<"expires" | "max-runs" | "tz", string>>;

/** Words that ask for some cadence and give none that can be kept. Each of `cadences` is one that can, with `flags`. */
export class UnclearCadence extends UsageError {
  readonly problem: string;
  readonly cadences: string[];
  readonly flags: CadenceFlags;

  constructor(problem: string, cadences: string[], flags: CadenceFlags = {}) {
    const withFlags = Object.entries(flags).map(([name, value]) => `, with --${name} ${value}`);
    super(`${problem} Write it like ${cadences.map(quoted).join(" or ")}${withFlags.join("")}.`);
    this.problem = problem;
    this.cadences = cadences;
    this.flags = flags;
  }
}
