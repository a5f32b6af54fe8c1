// Whether pairs of noisy measurements show a gain: a sequential paired t-test.
// Where nothing has changed, a pair's difference is as likely to be negative as positive, however skewed the noise is.

/** Both numbers are turned so that higher is better. */
export interface Pair {
  kept: number;
  tried: number;
}

const MOST_PAIRS = 20;
const FEWEST_PAIRS = 3;
/** The test is made after each pair, so each look must be stricter than the 1% that all of them may come to. */
const LEVEL_OF_EACH_LOOK = 0.0009;
/** A try goes on only while its t statistic is above a line that starts below zero and rises with each pair. */
const GIVE_UP = { start: -0.1, rise: 0.28, highest: 2 };
/** A difference counts as at most this many times the median one, so that one hiccup cannot hide a gain. */
const LARGEST_WEIGHT = 2.5;

/** Undefined asks for another pair. */
export function showsGain(pairs: readonly Pair[]): boolean | undefined {
  const count = pairs.length;
  if (count < 2) return undefined;
  const t = statisticOf(pairs);
  if (count >= FEWEST_PAIRS && chanceOfExceeding(t, count - 1) < LEVEL_OF_EACH_LOOK) return true;
  const needed = Math.min(GIVE_UP.highest, GIVE_UP.start + GIVE_UP.rise * (count - 2));
  return t > needed && count < MOST_PAIRS ? undefined : false;
}

function statisticOf(pairs: readonly Pair[]): number {
  const raw = pairs.map(({ kept, tried }) => tried - kept);
  const step = smallestStep(pairs.flatMap(({ kept, tried }) => [kept, tried]));
  if (step === Infinity) return -Infinity;
  const largest = LARGEST_WEIGHT * Math.max(step, median(raw.map(Math.abs)));
  const gains = raw.map((gain) => Math.max(-largest, Math.min(largest, gain)));
  const mean = sum(gains) / gains.length;
  const variance = sum(gains.map((gain) => (gain - mean) ** 2)) / (gains.length - 1);
  // Rounded numbers can agree by chance, so no less is assumed than what rounding two of them adds.
  return mean / Math.sqrt(Math.max(variance, step ** 2 / 6) / gains.length);
}

function smallestStep(values: readonly number[]): number {
  const sorted = [...new Set(values)].sort((first, second) => first - second);
  return Math.min(...sorted.slice(1).map((value, index) => value - sorted[index]!));
}

/** The upper tail of Student's t distribution, by its finite series for whole degrees of freedom. */
export function chanceOfExceeding(t: number, degrees: number): number {
  const angle = Math.atan(t / Math.sqrt(degrees));
  const isOdd = degrees % 2 === 1;
  let [series, term] = [0, isOdd ? Math.cos(angle) : 1];
  for (let power = Number(isOdd); power < degrees - 1; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  const within = isOdd ? ((angle + Math.sin(angle) * series) * 2) / Math.PI : Math.sin(angle) * series;
  return (1 - within) / 2;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((first, second) => first - second);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
