import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { judgeReset } from "../../src/runner/wake/reset-condition.ts";
import { judgeLimit } from "../../src/runner/wake/usage-limits.ts";
import { PLAN } from "../../src/task/hold.ts";

describe("whether a thread stands at a limit", () => {
  const error = { message: "You've hit your usage limit." };
  const limited = (id: string) => ({ id, status: "failed", completedAt: 1, error, items: [] });
  const ended = (status: string) => ({ id: "b", status, completedAt: status === "inProgress" ? null : 2, items: [] });
  const [seen, seenGoal] = [{ turnId: "a" }, { turnId: "a", hadGoal: true }];
  const rows = [
    ["a thread with no turn", {}, undefined, undefined, "waiting limit-awaited"],
    ["a thread that has met no limit", {}, ended("completed"), undefined, "waiting limit-awaited"],
    ["a limit", {}, limited("a"), undefined, "ready limit-over"],
    ["a goal that a limit has stopped", seenGoal, limited("a"), "usageLimited", "ready limit-over"],
    ["a goal that was paused all along", seen, limited("a"), "paused", "ready limit-over"],
    ["a goal paused since", seenGoal, limited("a"), "paused", "superseded goal-taken-over"],
    ["a goal cleared since", seenGoal, limited("a"), undefined, "superseded goal-taken-over"],
    ["a goal that the user has just resumed", seenGoal, limited("a"), "active", "waiting thread-at-work"],
    ["a try that still runs", seen, ended("inProgress"), undefined, "waiting thread-at-work"],
    ["a try that met the limit again", seen, limited("b"), undefined, "ready limit-over"],
    ["a turn that got through", seenGoal, ended("completed"), "usageLimited", "superseded thread-went-on"],
    ["a turn that the user stopped", seen, ended("interrupted"), undefined, "superseded thread-went-on"],
    ["the same, with fires left", { ...seen, repeat: true }, ended("completed"), undefined, "waiting limit-awaited"],
    ["a limit that was left behind", { ...seen, hasGoneOn: true }, limited("a"), "paused", "waiting limit-awaited"],
    ["the limit after that", { ...seen, hasGoneOn: true }, limited("c"), undefined, "ready limit-over"],
  ] as const;
  for (const [title, cursor, turn, status, expected] of rows)
    it(`${title}: ${expected}`, () => {
      const state = { turn, goal: status ? { status } : null, isBusy: false };
      const found = judgeReset({ kind: "reset", threadId: "t", ...cursor }, state as never);
      assert.equal(`${found.status} ${found.reason.code}`, expected);
    });
});

describe("whether a limit is over", () => {
  const [NOW, PAST, LATER, WEEK] = [100, 50, 200, 900];
  const meter = (usedPercent: number, roomIn?: string[]) => ({
    windows: [{ usedPercent, resetsAt: WEEK }],
    roomIn,
    readAt: NOW,
  });
  const [room, low, full] = [meter(5, [PLAN]), meter(95, [PLAN]), meter(100)];
  const reset = { needsProof: true, reservePercent: 10 };
  const [refused, reminder] = [{ ...reset, wasRefused: true }, {}];
  const rows = [
    ["no meter, before the time", { resetsAt: LATER }, undefined, reset, ["limit-lasts", LATER]],
    ["no meter, after the time", { resetsAt: PAST }, undefined, reset, undefined],
    ["an early reset", { resetsAt: LATER }, room, reset, undefined],
    ["a reset that has moved", { resetsAt: PAST }, full, reset, ["limit-lasts", WEEK]],
    ["only the reserve is left", { resetsAt: PAST }, low, reset, ["reserve-kept", WEEK]],
    ["a reminder may use the reserve", { resetsAt: PAST }, low, reminder, undefined],
    ["one model's limit, with room in the plan", { resetsAt: LATER, name: "N" }, room, reset, ["limit-lasts", LATER]],
    ["one model's limit, with room in it", { resetsAt: LATER, name: "N" }, meter(5, [PLAN, "N"]), reset, undefined],
    ["no time, and a meter that never showed it", {}, room, reset, ["limit-lasts", undefined]],
    ["no time, and a meter that has shown it", { wasSpent: true }, room, reset, undefined],
    ["a reminder tries a limit with no time", {}, undefined, reminder, undefined],
    ["but only once", {}, undefined, { wasRefused: true }, ["limit-lasts", undefined]],
    ["a meter that has been wrong", { resetsAt: LATER }, room, refused, ["limit-lasts", LATER]],
    ["until it has shown the limit", { resetsAt: LATER, wasSpent: true }, room, refused, undefined],
    ["a refusal that names a past time", { resetsAt: 5 }, undefined, refused, ["limit-lasts", undefined]],
  ] as const;
  for (const [title, limit, reading, caution, expected] of rows)
    it(`${title}: ${expected?.[0] ?? "it goes on"}`, () => {
      const wait = judgeLimit({ turnId: "a", at: 10, name: PLAN, ...limit }, reading, caution as never, NOW);
      assert.deepEqual(wait && [wait.reason.code, wait.until], expected);
    });
});
