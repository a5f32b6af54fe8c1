// Why a task waits, blocks or ends, and why a run went as it did. Logic reads the code, and only this folder has the words.
import { errorMessage, Refusal } from "../../base/errors.ts";
import { isObject, isString } from "../../base/shape.ts";
import { afterColon, counted } from "../../base/text.ts";
import type { RunStatus } from "../run.ts";
import { LIMIT_REASONS } from "./limits.ts";
import { METRIC_REASONS } from "./metric.ts";
import { RUN_REASONS } from "./run.ts";
import { SANDBOX_REASONS } from "./sandbox.ts";
import { TASK_REASONS } from "./task.ts";
import { WAKE_REASONS } from "./wake.ts";

const WORDING = {
  ...TASK_REASONS,
  ...RUN_REASONS,
  ...SANDBOX_REASONS,
  ...LIMIT_REASONS,
  ...WAKE_REASONS,
  ...METRIC_REASONS,
};

type Wording = typeof WORDING;

/** A reason's fields are those that its wording takes. */
type Simple = {
  [Code in keyof Wording]: { code: Code } & (Parameters<Wording[Code]> extends [infer Fields] ? Fields : unknown);
}[keyof Wording];

/** These wrap another reason, and come with the words that go before it. */
type Compound =
  | { code: "run-ended"; status: RunStatus; because?: Reason }
  | { code: "was-skipped"; because?: Reason }
  | { code: "then-failed-at-goal"; because?: Reason }
  | { code: "then-cut-off"; because?: Reason }
  | { code: "max-failures"; limit: number; because?: Reason }
  | { code: "keeps-failing"; runs: number; because?: Reason }
  | { code: "still-red"; runs: number; because: Reason }
  | { code: "spent-while-blocked"; budget: Reason; because?: Reason }
  | { code: "spent-before-retry"; budget: Reason; because?: Reason }
  | { code: "may-not-have-arrived"; taskId: string; because?: Reason };

export type Reason = Simple | Compound;

export const isReason = (value: unknown): value is Reason => isObject(value) && isString(value.code);

/** Words that are not ours: Codex's, a worker's, the system's, or a sentence that an earlier format stored. */
export function saying(text: string): Reason {
  return { code: "said", text };
}

export function describeReason(reason: Reason): string;
export function describeReason(reason: Reason | null | undefined): string | undefined;
export function describeReason(reason: Reason | null | undefined): string | undefined {
  if (!reason) return undefined;
  const because = "because" in reason ? describeReason(reason.because) : undefined;
  switch (reason.code) {
    case "run-ended":
      return reason.status + afterColon(because);
    case "was-skipped":
      return `skipped${afterColon(because)}`;
    case "then-failed-at-goal":
      return `the --until check passed, but ${because}`;
    case "then-cut-off":
      return `the --then command did not finish${afterColon(because)}`;
    case "max-failures":
      return `reached --max-failures ${reason.limit}: ${because ?? "failed"}`;
    case "keeps-failing":
      return `${reason.runs} runs in a row did not finish${afterColon(because)}`;
    case "still-red":
      return `still red after ${counted(reason.runs, "run")}${afterColon(because)}`;
    case "spent-while-blocked":
      return `${describeReason(reason.budget)} while blocked${afterColon(because)}`;
    case "spent-before-retry":
      return `${describeReason(reason.budget)} before its run could be tried again${afterColon(because)}`;
    case "may-not-have-arrived":
      return `${because}. To send it again: codex-loop run-now ${reason.taskId}`;
    default:
      return Object.hasOwn(WORDING, reason.code)
        ? (WORDING[reason.code] as (fields: Simple) => string)(reason)
        : reason.code;
  }
}

/** The reason with `change` applied to each text in it, as for masking secrets. */
export function mapTexts(reason: Reason, change: (text: string) => string): Reason {
  const mapped = (key: string, value: unknown) => (isString(value) && key !== "code" ? change(value) : value);
  return JSON.parse(JSON.stringify(reason, mapped));
}

export function isSameReason(first: Reason | null | undefined, second: Reason | null | undefined): boolean {
  return JSON.stringify(first ?? null) === JSON.stringify(second ?? null);
}

/** A refusal that becomes a task's or a run's reason, and keeps its code on the way. */
export class ReasonedRefusal extends Refusal {
  readonly reason: Reason;

  constructor(reason: Reason) {
    super(describeReason(reason));
    this.reason = reason;
  }
}

export function reasonOfError(error: unknown): Reason {
  return error instanceof ReasonedRefusal ? error.reason : saying(errorMessage(error));
}
