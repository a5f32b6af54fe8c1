import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needs } from "../support/needs.ts";
import { Scratch } from "../support/scratch.ts";
import { soakNight } from "./night/soak.ts";
import { soak } from "./soak.ts";

const OPTIONS = { timeout: 240_000, ...needs("ps") };

describe("a short soak", { concurrency: true }, () => {
  test("loses no change, doubles no run and leaves nothing behind", OPTIONS, async (t) => {
    const { problems, inTransactions, counts } = await soak(new Scratch(t), { seed: 1, signals: 30, stop: t.signal });
    assert.deepEqual(problems, []);
    assert.ok([inTransactions, ...Object.values(counts)].every(Boolean), JSON.stringify(counts));
  });

  test("of a night lands each change, and runs each host step once and sends each alert", OPTIONS, async (t) => {
    const { problems, counts } = await soakNight(new Scratch(t), { seed: 1, signals: 4, stop: t.signal });
    assert.deepEqual(problems, []);
    assert.ok(counts.results > 0 && counts["notifications due"] > 0, JSON.stringify(counts));
  });
});
