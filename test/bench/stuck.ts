// What a week costs when a loop gets nowhere, replayed with `run-due --now`.
import assert from "node:assert/strict";
import { DAY, HOUR } from "../../src/schedule/duration.ts";
import { toIso } from "../../src/schedule/instant.ts";
import { trust } from "../support/real-codex.ts";
import { patch, type RealUser } from "../support/real-user.ts";
import { asUser, type Count, type CountedFigure, type CountedSection, onBothVersions, turnsOf } from "./versions.ts";

const TURNS_AT_MOST = 10;
const TARGET = 3;
/** Between passes, once the loop names no next run. */
const STRIDE = 12 * HOUR;
const CANNOT_CONNECT = "@model run true\n@model reply I cannot connect to GitHub.";

interface Week {
  turns: Count;
  requests: Count;
}

async function week(user: RealUser, script: string, ...flags: string[]): Promise<Week> {
  const start = Date.now();
  user.model.scriptFor = () => script;
  await user.ok("add", "--id=loop", "--next-run-at", toIso(start), "--prompt=Get CI green", ...flags);
  let now = start;
  while (now <= start + 7 * DAY && turnsOf(user.model) < TURNS_AT_MOST) {
    const { code, stderr } = await user.run("run-due", "--now", toIso(now));
    assert.ok(code === 0 || code === 1, stderr);
    const dueAt = Date.parse((await user.json("show", "loop")).nextRunAt);
    now = dueAt > now ? dueAt : now + STRIDE;
  }
  const isCapped = now <= start + 7 * DAY;
  return { turns: { value: turnsOf(user.model), isCapped }, requests: { value: user.model.requests.length, isCapped } };
}

function figures(measure: string, [ours, released]: Week[]): CountedFigure[] {
  return [
    { measure, ...ours!.turns, unit: "turns", target: TARGET, isExact: true, released: released?.turns },
    { measure: "the same, as HTTP requests", ...ours!.requests, unit: "requests", released: released?.requests },
  ];
}

export const blocked: CountedSection = async () => {
  const loop = (script: string) => (user: RealUser) => week(user, script, "--interval=5m");
  const offline = await onBothVersions(loop(`${CANNOT_CONNECT}\\nLOOP: blocked no network`));
  const refused = await onBothVersions(loop(`${patch("fix.txt")}\n@model reply Fixed it.`));
  const { turns } = await asUser(loop(CANNOT_CONNECT));
  return [
    ...figures("a week of a 5m loop that has no network, and says LOOP: blocked", offline),
    ...figures("a week of a 5m loop whose edit the sandbox refuses, and that claims success", refused),
    { measure: "a week of a 5m loop that has no network, and says so only in prose", ...turns, unit: "turns" },
  ];
};

export const noProgress: CountedSection = async () => {
  const loop =
    (...flags: string[]) =>
    async (user: RealUser) => {
      await user.commitFiles({ state: "broken\n" });
      trust(user);
      const script = "@model run cat state\n@model reply I am still looking into it.";
      return week(user, script, "--interval=1m", "--until=grep fixed state", ...flags);
    };
  return [
    ...figures("a week of a 1m --until loop that changes nothing", await onBothVersions(loop())),
    ...figures("that loop in a worktree", [await asUser(loop("--worktree"))]),
  ];
};
