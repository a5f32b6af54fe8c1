import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { parentsFirst } from "../../src/system/process-tree.ts";

describe("the order in which a run's processes are told to end", () => {
  // Each process is written as its parent's number and its own.
  for (const [name, listed, told] of [
    ["none", [], []],
    ["a child whose number has one digit more", ["9998>10001", "9990>9998"], [9998, 10001]],
    ["numbers that have come round", ["400>310", "32760>400", "32700>32760"], [32760, 400, 310]],
    ["an orphan beside a family", ["30>20", "1>25", "10>30"], [25, 30, 20]],
    ["a list that caught a number being used again", ["2>3", "3>2"], [3, 2]],
  ])
    it(name, () => {
      const processes = listed.map((pair) => pair.split(">").map(Number)).map(([parent, pid]) => ({ parent, pid }));
      assert.deepEqual(
        parentsFirst(processes).map(({ pid }) => pid),
        told,
      );
    });
});
