import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { meterFromServer } from "../../src/codex/meter.ts";
import { DAY, HOUR } from "../../src/schedule/duration.ts";
import { currentHolds } from "../../src/task/hold.ts";
import { Queue } from "../queue/queue.ts";
import { inMinutes, runDueAt } from "../support/project-user.ts";
import { RealUser, serveAccount } from "../support/real-user.ts";

const FOUR_DAYS = 4 * 86_400;

it("a usage limit ends early only on a later reading that shows room in that limit", () => {
  const used = (usedPercent: number, more = {}) => ({
    primary: { usedPercent: 1 },
    secondary: { usedPercent },
    ...more,
  });
  const big = (percent: number) => ({
    rateLimits: used(5),
    rateLimitsByLimitId: { other: used(percent, { limitName: "Big" }) },
  });
  const rows: [isHeld: boolean, reply: object, limit?: object, readAt?: number][] = [
    [false, { rateLimits: used(99) }],
    [true, { rateLimits: used(100) }],
    [true, { rateLimits: {} }],
    [true, { rateLimits: used(5), ordinaryUsageAllowed: false }],
    [false, { rateLimits: used(100), ordinaryUsageAllowed: true }],
    [true, { rateLimits: used(5, { rateLimitReachedType: "workspace_owner_credits_depleted" }) }],
    [true, { rateLimits: used(5) }, { message: "Your workspace is out of credits." }],
    [true, { rateLimits: used(5) }, { cause: "login" }],
    [true, big(100), { models: ["Big"] }],
    [false, big(0), { models: ["Big"] }],
    [true, { rateLimits: used(5) }, {}, HOUR],
    [true, { rateLimits: used(5) }, {}, DAY],
  ];
  for (const [isHeld, reply, limit, readAt = 2 * HOUR] of rows) {
    const limits = [{ cause: "usage-limit", since: HOUR, until: 4 * DAY, ...limit }];
    const holds = currentHolds({ limits, meter: { ...meterFromServer(reply), readAt } }, {}, 3 * HOUR);
    assert.equal(holds.length > 0, isHeld, JSON.stringify([reply, limit, readAt]));
  }
});

async function heldForFourDays(owner, percentUsed: () => number): Promise<RealUser> {
  const user = await RealUser.create(owner, { onPlan: true });
  user.configure({
    limits: { reserve_percent: 0 },
    notifications: { command: ["/bin/sh", "-c", `cat >>${user.directory}/heard`] },
  });
  const resets = {
    limit_window_seconds: 604_800,
    reset_after_seconds: FOUR_DAYS,
    reset_at: Math.floor(Date.now() / 1000) + FOUR_DAYS,
  };
  serveAccount(user, () => {
    const primary_window = { used_percent: percentUsed(), ...resets };
    const allowed = primary_window.used_percent < 100;
    return {
      account_id: "account",
      user_id: "user",
      plan_type: "plus",
      rate_limit: { allowed, limit_reached: !allowed, primary_window },
    };
  });
  await user.addOnce("a", `@model limit ${FOUR_DAYS}`);
  await user.ok("run-due");
  return user;
}

describe("a usage limit that names a time in four days", { concurrency: 2 }, () => {
  it("ends within the hour once the plan has room, and the looks call no model", async (t) => {
    let used = 100;
    const user = await heldForFourDays(t, () => used);
    assert.equal((await user.json("run-due", "--now", inMinutes(20))).hold.cause, "usage-limit");
    assert.equal(user.model.requests.length, 1);
    used = 0;
    user.model.scriptFor = () => "@model reply Done.";
    await runDueAt(user, 40);
    assert.deepEqual(
      user.heard().map(({ event }) => event),
      ["held", "success"],
    );
  });

  it("gets one try for each look, and no second alert, where the meter shows room and Codex still refuses", async (t) => {
    const user = await heldForFourDays(t, () => 0);
    await runDueAt(user, 20, 25);
    assert.deepEqual([user.model.requests.length, user.heard().length], [2, 1]);
  });
});

it("whatever shows a hold says how to pass it, and that works for a queue item", async (t) => {
  const queue = new Queue(t);
  await queue.enqueue(
    "a",
    `!test -e ${queue.directory}/tried || { touch ${queue.directory}/tried; fail "You've hit your usage limit."; }`,
  );
  assert.match((await queue.drain()).stderr, /codex-loop run-now ID/);
  for (const command of ["status", "list", "inbox", "doctor"])
    assert.match((await queue.run(command)).stdout, /codex-loop run-now ID/, command);
  await queue.ok("run-now", "a");
  assert.deepEqual((await queue.drain()).completed, ["a"]);
});
