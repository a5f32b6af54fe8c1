import assert from "node:assert/strict";
import { it } from "node:test";
import { RealUser } from "../support/real-user.ts";

it("blocks an --until task after three red runs in a row that changed nothing, on the real Codex", async (t) => {
  const user = await RealUser.create(t);
  await user.commitFiles({ state: "broken\n" });
  // What the check itself writes is no progress.
  await user.addDue("green", "fix it", "--until", "echo checked >>check.log; grep fixed state");
  const statuses = [];
  for (const command of ["cat state", "echo better >state", "cat state", "touch state", "cat state"]) {
    user.model.scriptFor = () => `@model run ${command}\n@model reply I am getting there.`;
    const { code } = await user.runNext("green");
    statuses.push(`${user.store.require("green").status.phase} ${code}`);
  }
  assert.deepEqual(statuses, ["active 0", "active 0", "active 0", "active 0", "blocked 1"]);

  const requests = user.model.requests.length;
  await user.ok("run-due", "--now", "2099-01-01");
  assert.equal(user.model.requests.length, requests);
  const [alert, ...others] = user.heard();
  assert.match(alert!.text, /last 3 runs changed nothing, and the --until check is still red/);
  assert.deepEqual([others, (await user.json("inbox")).needsYou[0].taskId], [[], "green"]);
});
