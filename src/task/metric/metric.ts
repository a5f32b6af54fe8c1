// `--lower` and `--higher`: a run is kept only if the number that a command prints improves.
import {
  type Checked,
  isBoolean,
  isNumber,
  isString,
  listOf,
  maybeFlag,
  maybeNumber,
  maybeText,
  shape,
} from "../../base/shape.ts";
import type { Options } from "../options.ts";
import type { Comparison, Direction } from "./compare.ts";

const TRIES_REMEMBERED = 60;

export interface Metric {
  direction: Direction;
  command: string;
}

/** The number on `tree`. Later readings are converted to `unit`, which the first one had. */
const isTreeStanding = shape({ tree: isString, value: isNumber, agreements: maybeNumber, unit: maybeText });
export type TreeStanding = Checked<typeof isTreeStanding>;

export const isMetricProgress = shape({
  first: isNumber,
  standing: isTreeStanding,
  /** The base has moved since `first`, so the runs may not be all that changed the number. */
  hasBaseMoved: maybeFlag,
  /** The latest runs that were measured, oldest first. */
  tries: listOf(shape({ value: isNumber, isKept: isBoolean })),
});
export type MetricProgress = Checked<typeof isMetricProgress>;

/** What a run has measured: the kept files, and then its own work, which is `tree`. */
export interface Measured {
  standing: TreeStanding;
  comparison?: Comparison & { tree: string };
}

export function metricOf({ lower, higher }: Options): Metric | undefined {
  if (lower !== undefined) return { direction: "lower", command: lower };
  return higher === undefined ? undefined : { direction: "higher", command: higher };
}

export function afterMeasuring(
  earlier: MetricProgress | undefined,
  { standing, comparison }: Measured,
  isKept: boolean,
): MetricProgress {
  const { first = standing.value, tries = [] } = earlier ?? {};
  const hasOtherStanding = earlier !== undefined && earlier.standing.value !== standing.value;
  const progress = { first, standing, hasBaseMoved: earlier?.hasBaseMoved || hasOtherStanding || undefined, tries };
  if (!comparison) return progress;
  const { tree, agreements } = comparison;
  const value = carriedOver(standing.value, comparison);
  const all = [...tries, { value, isKept }];
  // The kept runs draw the line, so the dropped ones give way first.
  const oldest = all.length > TRIES_REMEMBERED && (tries.find((each) => !each.isKept) ?? tries[0]);
  return {
    ...progress,
    standing: { ...standing, agreements, ...(isKept && { tree, value }) },
    tries: all.filter((each) => each !== oldest),
  };
}

/** The machine may be faster or slower than when `value` was measured, so only the difference within the pairs counts. */
function carriedOver(value: number, { before, after }: Comparison): number {
  if (value === before) return after;
  const hasOneSign = value * before > 0 && value * after > 0;
  return Number((hasOneSign ? (value * after) / before : value + after - before).toPrecision(12));
}

/** The number of the kept files at the start, and after each try. */
export function courseOf({ first, tries }: MetricProgress): number[] {
  let current = first;
  return [first, ...tries.map(({ value, isKept }) => (current = isKept ? value : current))];
}
