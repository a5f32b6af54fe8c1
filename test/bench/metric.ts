// Simulated nights under `--lower`, decided by the product's own code. No process is started.
import { compare, findStanding, type Side } from "../../src/task/metric/compare.ts";
import { Random } from "../soak/random.ts";
import type { CountedFigure, CountedSection } from "./versions.ts";

const TRIES = 100;
const REAL_GAINS = 10;
const GAIN = 0.05;
const SEEDS = 1000;

interface Dice {
  uniform: () => number;
  normal: () => number;
}
/** Makes a night's instrument, which turns a true value into a measured one. */
export type Noise = (dice: Dice) => (truth: number) => number;

const even =
  (share: number): Noise =>
  ({ normal }) =>
  (truth) =>
    truth * (1 + share * normal());

const rounded =
  (noise: Noise, tick: number): Noise =>
  (dice) => {
    const measure = noise(dice);
    return (truth) => Math.round(measure(truth) / tick) * tick;
  };

/** Every night starts at a true value of 400. */
export const NOISES: Record<string, Noise> = {
  "3% noise": even(0.03),
  "1% noise": even(0.01),
  "10% noise": even(0.1),
  "3% noise, skewed":
    ({ uniform }) =>
    (truth) =>
      truth * (1 - 0.03 * Math.log(uniform())),
  "3% noise, and one in 20 takes half as long again":
    ({ uniform, normal }) =>
    (truth) =>
      truth * (1 + 0.03 * normal() + (uniform() < 0.05 ? 0.5 : 0)),
  "3% noise, and the machine wanders by 1% a measurement": ({ normal }) => {
    let load = 0;
    return (truth) => truth * Math.exp((load = 0.99 * load + 0.01 * normal())) * (1 + 0.03 * normal());
  },
  "1% noise, and the machine gains 1% a measurement": ({ normal }) => {
    let speed = 1;
    return (truth) => (truth / (speed *= 1.01)) * (1 + 0.01 * normal());
  },
  "1% noise, rounded to 1% of the number": rounded(even(0.01), 4),
  "3% noise, rounded to 2.5% of the number": rounded(even(0.03), 10),
  "3% noise, rounded to whole numbers near 12": (dice) => {
    const measure = rounded(even(0.03), 1)(dice);
    return (truth) => measure(truth * 0.03);
  },
  "no noise": even(0),
};

/** The tries that are no gain change nothing at all, which is the hardest kind to tell from one. */
async function night(noise: Noise, seed: number) {
  const random = new Random(seed, 0);
  const uniform = () => (random.below(2 ** 32) + 1) / 2 ** 32;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const instrument = noise({ uniform, normal });
  const counts = { falseKeeps: 0, realKeeps: 0, measurements: 0 };
  const truth = { kept: 400, tried: 400 };
  const measure = async (side: Side) => (counts.measurements++, instrument(truth[side]));

  let standing = await findStanding(() => measure("kept"));
  for (let [left, gainsLeft] = [TRIES, REAL_GAINS]; left > 0; left--) {
    const isReal = random.below(left) < gainsLeft;
    gainsLeft -= Number(isReal);
    truth.tried = truth.kept * (isReal ? 1 - GAIN : 1);
    const { isGain, after, agreements } = await compare("lower", standing, measure);
    standing = { value: isGain ? after : standing.value, agreements };
    if (!isGain) continue;
    truth.kept = truth.tried;
    counts[isReal ? "realKeeps" : "falseKeeps"]++;
  }
  return counts;
}

/** The means over so many nights of 100 tries. */
export async function simulate(noise: Noise, seeds: number) {
  const nights: Record<string, number>[] = [];
  for (let seed = 1; seed <= seeds; seed++) nights.push(await night(noise, seed));
  const mean = (count: string) => nights.reduce((sum, counts) => sum + counts[count]!, 0) / seeds;
  return { falseKeeps: mean("falseKeeps"), realKeeps: mean("realKeeps"), measurements: mean("measurements") / TRIES };
}

export const metric: CountedSection = async () => {
  const figures: CountedFigure[] = [];
  for (const [name, noise] of Object.entries(NOISES)) {
    const { falseKeeps, realKeeps, measurements } = await simulate(noise, SEEDS);
    const hasTargets = name === "3% noise";
    figures.push(
      { measure: `${name}: false keeps in 100 tries`, value: falseKeeps, unit: "", target: 1 },
      {
        measure: "real gains of 5% lost, of 10",
        value: REAL_GAINS - realKeeps,
        unit: "",
        ...(hasTargets && { target: 2 }),
      },
      { measure: "measurements for each try", value: measurements, unit: "", ...(hasTargets && { target: 9 }) },
    );
  }
  return figures;
};
