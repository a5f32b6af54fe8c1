import assert from "node:assert/strict";
import { test } from "node:test";
import { compare, type Direction, type Side, type Standing } from "../../src/task/metric/compare.ts";
import { afterMeasuring } from "../../src/task/metric/metric.ts";
import { inUnit, lineToRead, readNumber } from "../../src/task/metric/reading.ts";
import { chanceOfExceeding } from "../../src/task/metric/significance.ts";
import { describeMove } from "../../src/task/metric/wording.ts";
import { endingOfWork, missesAllowed } from "../../src/task/repeat.ts";
import { NOISES, simulate } from "../bench/metric.ts";

test("the number is the last on the last line, as programs print it", () => {
  const rows: [stdout: string, value: number | undefined, stderr?: string][] = [
    ["run 1: 5\nrun 2: 1,234.5\n\n", 1234.5],
    ["1e-3", 0.001],
    ["took 12ms.", 12],
    ["\x1b[32m41\x1b[0m ops/s\r\n", 41],
    ["10%\r99%\r7 left", 7],
    ["loss=-0.25", -0.25],
    ["−3", -3],
    ["pages 10-20", 20],
    ["-0", 0],
    [".5", 0.5],
    ["1_000_000", 1e6],
    ['{"n": 3, "ms": 8.25}', 8.25],
    ["17 ms at p95", 17],
    ["real\t1m2.5s", 62.5],
    ["1:02.50", 62.5],
    ["size:12", 12],
    ["9\n", 9, "(node:4711) Warning"],
    ["\n", 0.42, "0.42\n"],
    ["", undefined],
    ["12\ndone", undefined],
    ["run 3: NaN ms", undefined],
    ["run 3: -Infinity", undefined],
    ["1e999", undefined],
    ["12,5 ms", undefined],
    ["1.234,5", undefined],
    ["npm 10.2.3", undefined],
    ["Node.js v22.1.0", undefined],
  ];
  for (const [stdout, value, stderr = ""] of rows)
    assert.equal(readNumber(lineToRead(stdout, stderr))?.value, value, stdout);
});

test("a number that changes its unit is converted to the first one", () => {
  const rows = [
    ["1.1s", "ms", 1100],
    ["900 µs", "ms", 0.9],
    ["2 MiB", "KiB", 2048],
    ["1.2k ops", undefined, 1200],
    ["1 error", undefined, 1],
  ] as const;
  for (const [line, unit, value] of rows) assert.equal(inUnit(readNumber(line)!, unit), value, line);
});

test("a move is shown with enough digits, and with a share where that means something", () => {
  const rows = [
    [412, 287, "412 → 287 (−30%)"],
    [1_234_567, 1_234_000, "1,234,567 → 1,234,000 (−0.046%)"],
    [0.912_341, 0.912_39, "0.9123 → 0.9124 (+0.0054%)"],
    [1.000_01, 1.000_02, "1.00001 → 1.00002 (+0.001%)"],
    [-10, -15, "−10 → −15 (−50%)"],
    [100, 334, "100 → 334 (+234%)"],
    [1000, 1, "1,000 → 1 (−99.9%)"],
    [5, 0, "5 → 0 (−100%)"],
    [0, 5, "0 → 5"],
    [-1, 1, "−1 → 1"],
  ] as const;
  for (const [from, to, text] of rows) assert.equal(describeMove(from, to), text);
});

test("a try gets the measurements that it needs, and no more", async () => {
  const steady = (value: number, agreements = 2) => ({ value, agreements });
  const rows: [string, Direction, Standing, kept: number[], tried: number[], isGain: boolean][] = [
    ["steady", "lower", steady(412), [], [287], true],
    ["the same", "lower", steady(412), [], [412], false],
    ["below zero", "higher", steady(-17), [], [-4], true],
    ["one step is confirmed", "lower", steady(1), [1], [0, 0], true],
    ["one step of a number that has proved steady", "lower", steady(12, 10), [], [11], true],
    ["a coarse number that agreed by chance", "lower", steady(12), [12, 12, 12], [11, 12, 12, 12], false],
    ["a clear loser", "higher", { value: 100 }, [101, 99], [80, 83], false],
    ["a clear winner around zero", "higher", { value: 0 }, [0.1, -0.1, 0], [50.2, 50.1, 49.9], true],
    ["a machine that got faster", "lower", { value: 100 }, [70, 71], [71, 72], false],
  ];
  for (const [name, direction, standing, kept, tried, isGain] of rows) {
    const samples = kept.length + tried.length;
    const found = await compare(
      direction,
      standing,
      async (side: Side) => ({ kept, tried })[side].shift() ?? assert.fail(name),
    );
    assert.deepEqual([found.isGain, found.samples], [isGain, samples], name);
  }
});

test("the best number follows the gains within the pairs, and not the machine's speed", () => {
  const rows = [
    [100, 50, 45, 90],
    [100, 200, 180, 90],
    [-10, -20, -30, -15],
    [0, 1, -2, -3],
    [7, 7, 0.3, 0.3],
  ];
  for (const [value, before, after, best] of rows) {
    const measured = {
      standing: { tree: "a", value },
      comparison: { tree: "b", isGain: true, before, after, samples: 6 },
    };
    const { first, standing } = afterMeasuring(undefined, measured, true);
    assert.deepEqual([first, standing.value], [value, best]);
  }
});

test("the t distribution agrees with the printed tables", () => {
  const rows = [
    [6.314, 1, 0.05],
    [22.327, 2, 0.001],
    [4.541, 3, 0.01],
    [4.144, 10, 0.001],
    [2.093, 19, 0.025],
  ] as const;
  for (const [t, degrees, chance] of rows)
    assert.ok(Math.abs(chanceOfExceeding(t, degrees) / chance - 1) < 0.002, `${degrees}`);
});

test("with 3% noise, few tries are kept by chance and few real gains are lost", async () => {
  const { falseKeeps, realKeeps, measurements } = await simulate(NOISES["3% noise"]!, 100);
  assert.ok(falseKeeps <= 1 && realKeeps >= 8 && measurements <= 9, `${falseKeeps} ${realKeeps} ${measurements}`);
});

test("ten runs with no gain end a task that has no bound, and that is no failure", () => {
  const spec = { lower: "true", repeat: true };
  assert.deepEqual([missesAllowed(spec), missesAllowed({ ...spec, maxRuns: 50 })], [10, Infinity]);
  const task = { spec, status: { progress: { dropped: 10 } } };
  assert.equal(endingOfWork(task, { code: "no-more-gains", runs: 10 }).phase, "done");
});
