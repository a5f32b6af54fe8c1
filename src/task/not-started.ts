import { Refusal } from "../base/errors.ts";
import { describeReason } from "./reasons/reason.ts";
import type { Result } from "./run.ts";

/** Ends a run before it is claimed. Any other error at that stage is a plain failure. */
export class NotStarted extends Refusal {
  readonly result: Result;

  constructor(result: Result) {
    super(describeReason(result.reason) ?? result.cause);
    this.result = result;
  }
}
