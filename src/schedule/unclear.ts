import { UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";

/** The flags for the parts of a phrase that a cadence cannot express, such as when to stop. */
export type CadenceFlags = Partial<Record<"expires" | "max-runs" | "tz", string>>;

/** The words ask for a cadence, but give no exact one. `cadences` are exact wordings to offer, together with `flags`. */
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
