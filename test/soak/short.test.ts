import assert from "node:assert/strict";
import { test } from "node:test";
import { needs } from "../support/needs.ts";
import { Scratch } from "../support/scratch.ts";
import { soak } from "./soak.ts";

const OPTIONS = { timeout: 240_000, ...needs("ps") };

test("a short soak loses no change, doubles no run and leaves nothing behind", OPTIONS, async (t) => {
  const report = await soak(new Scratch(t), { seed: 1, signals: 50, stop: t.signal });
  assert.deepEqual(report.problems, []);
  assert.ok(report.inTransactions > 0 && report.acknowledged > 0 && report.runs > 0, JSON.stringify(report));
});
