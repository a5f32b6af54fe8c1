// What `usage` counts, against what the model served.
import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../src/schedule/duration.ts";
import { toIso } from "../../src/schedule/instant.ts";
import { trust } from "../support/real-codex.ts";
import type { RealUser } from "../support/real-user.ts";
import { type CountedSection, onBothVersions } from "./versions.ts";

const COMMAND = "@model run true";
/** The parent stays until its subagent has had an answer. */
const SUBAGENT = '@model tool multi_agent_v1.spawn_agent {"message":"be a subagent"}\n@model run sleep 2';
const LOOPS = [
  [COMMAND, "--interval=1d"],
  [COMMAND, "--interval=1m", "--session=resume"],
  [`${COMMAND}\n@model status 400`, "--interval=1m", "--session=resume"],
  [`${COMMAND}\n@model status 503`, "--interval=1d"],
  [`${COMMAND}\n@model drop`, "--interval=1d"],
  [`${COMMAND}\n@model hold for ever`, "--interval=1d", "--timeout=5s"],
  [SUBAGENT, "--interval=1m", "--session=resume"],
  [`${SUBAGENT}\n@model status 400`, "--interval=1d"],
];

async function spend(user: RealUser) {
  trust(user);
  // In the past, since `usage` ends at today.
  const start = Date.now() - HOUR;
  for (const flags of LOOPS) await user.ok("add", "--read-only", "--next-run-at", toIso(start), "--prompt", ...flags);
  for (const minutes of [0, 10]) await user.run("run-due", "--now", toIso(start + minutes * MINUTE));
  await user.addDue("limited", `${COMMAND}\n@model limit 3600`);
  await user.run("run-due", "--now", toIso(start + 10 * MINUTE));
  assert.ok(user.model.requests.some(({ prompt }) => prompt === "be a subagent"));
  return { served: user.model.tokensServed, counted: (await user.json("usage")).total.tokens };
}

export const tokens: CountedSection = async () => {
  const [ours, released] = await onBothVersions(spend);
  return [
    {
      measure: "served, with resumed, failed, timed-out and limited turns, and subagents",
      value: ours.served,
      unit: "tokens",
      released: { value: released.served },
    },
    {
      measure: "counted by usage",
      value: ours.counted,
      unit: "tokens",
      target: ours.served,
      isExact: true,
      released: { value: released.counted },
    },
  ];
};
