// Why a metric has kept a run from being kept, or from starting.
import { afterColon } from "../../base/text.ts";
import type { Direction } from "../metric/compare.ts";
import { describeMove } from "../metric/wording.ts";

/** `detail` is the last line that the command printed. With status 0, that line has no number. */
export interface FailedMeasurement {
  direction: Direction;
  exitCode: number;
  detail: string;
}

function describeFailure({ direction, exitCode, detail }: FailedMeasurement): string {
  const printed = detail ? "printed no plain number on its last line" : "printed nothing";
  return `the --${direction} command ${exitCode === 0 ? printed : `exited with status ${exitCode}`}${afterColon(detail)}`;
}

export const METRIC_REASONS = {
  "metric-failed": (failure: FailedMeasurement & { isOnKeptFiles: boolean }) =>
    (failure.isOnKeptFiles ? "on the kept files, " : "") + describeFailure(failure),
  "metric-unmeasurable": (failure: FailedMeasurement) =>
    `the model was not called, since ${describeFailure(failure)}. It runs in the sandbox, on a copy of your commits. Commit what it needs, or correct it with edit --${failure.direction}`,
  "metric-unguarded": ({ exitCode }: { exitCode: number }) =>
    `the model was not called, since the check exits with status ${exitCode} before any work, and a metric keeps only runs that pass it. Fix that first, or choose another check with edit --verify`,
  "no-gain": ({ before, after, samples }: { before: number; after: number; samples: number }) =>
    `no gain: ${describeMove(before, after)}${samples > 3 ? `, by ${samples} noisy measurements` : ""}`,
  "gain-unchecked": () => "the check is red, so it was not measured",
  "gain-in-packages": ({ files }: { files: string }) =>
    `it edited ${files}, which the commit cannot hold, so it was not measured`,
  "no-more-gains": ({ runs }: { runs: number }) => `${runs} runs in a row brought no gain`,
};
