// Which measurements a try needs, and whether they show that it is better than the kept files.
import { median, type Pair, showsGain } from "./significance.ts";

export type Direction = "lower" | "higher";
/** The files of the last kept run, or those of the run that is on trial. */
export type Side = "kept" | "tried";

/** What is known of the number on the kept files. */
export interface Standing {
  value: number;
  /** How often the same files have given the same number again. It is absent once they have not. */
  agreements?: number;
}

export interface Comparison {
  isGain: boolean;
  before: number;
  after: number;
  /** How many measurements it took, of both sides. */
  samples: number;
  agreements?: number;
}

const FIRST_SAMPLES = 3;
/** A coarse number can agree with itself by chance, so a difference of so few steps is measured again… */
const DOUBTFUL_STEPS = 2;
/** …until the number has agreed with itself this often. */
const ENOUGH_AGREEMENTS = 10;

export function varies({ agreements }: Pick<Standing, "agreements">): boolean {
  return agreements === undefined;
}

/** `earlier` is the standing of other files, such as those before the base moved. */
export async function findStanding(measure: () => Promise<number>, earlier?: Standing): Promise<Standing> {
  const values: number[] = [];
  const count = earlier && !varies(earlier) ? 1 : FIRST_SAMPLES;
  while (values.length < count) values.push(await measure());
  const isSteady = new Set(values).size === 1;
  const agreements = earlier ? earlier.agreements : isSteady ? count - 1 : undefined;
  return { value: median(values), agreements };
}

export async function compare(
  direction: Direction,
  standing: Standing,
  measure: (side: Side) => Promise<number>,
): Promise<Comparison> {
  const sign = direction === "higher" ? 1 : -1;
  let samples = 0;
  const take = (side: Side) => (samples++, measure(side));

  if (standing.agreements !== undefined) {
    const [before, after] = [standing.value, await take("tried")];
    const isDoubtful = standing.agreements < ENOUGH_AGREEMENTS && areNeighbours(before, after);
    if (!isDoubtful || ((await take("kept")) === before && (await take("tried")) === after)) {
      const agreements = standing.agreements + samples - 1;
      return { isGain: sign * (after - before) > 0, before, after, samples, agreements };
    }
  }

  const pairs: Pair[] = [];
  for (;;) {
    // The sides take turns at going first, so a machine that speeds up or slows down favours neither.
    const order: Side[] = pairs.length % 2 === 0 ? ["tried", "kept"] : ["kept", "tried"];
    const pair = { kept: 0, tried: 0 };
    for (const side of order) pair[side] = sign * (await take(side));
    pairs.push(pair);
    const isGain = showsGain(pairs);
    if (isGain === undefined) continue;
    const typical = (side: Side) => median(pairs.map((each) => sign * each[side]));
    return { isGain, before: typical("kept"), after: typical("tried"), samples };
  }
}

/** The step of the instrument is not known, so the largest that fits both numbers is assumed: 4 for 400 and 396. */
function areNeighbours(first: number, second: number): boolean {
  const digit = Math.min(lastDigitOf(first), lastDigitOf(second));
  const [one, other] = [Math.round(first / digit), Math.round(second / digit)];
  return one !== other && Math.abs(one - other) <= DOUBTFUL_STEPS * commonDivisor(Math.abs(one), Math.abs(other));
}

function commonDivisor(first: number, second: number): number {
  return second > 0 ? commonDivisor(second, first % second) : first;
}

/** 10 for 120, and 0.01 for 1.25. */
function lastDigitOf(value: number): number {
  const [, decimals = "", exponent] = /(?:\.(\d+))?e(.+)/.exec(value.toExponential())!;
  return 10 ** (Number(exponent) - decimals.length);
}
