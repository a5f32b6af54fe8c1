import assert from "node:assert/strict";
import { it } from "node:test";
import { User } from "../support/user.ts";

it("blocks an --until task after three red runs in a row that changed nothing", async (t) => {
  const user = new User(t);
  await user.commitFiles({ state: "broken\n" });
  // What the check itself writes is no progress.
  const script = user.write("turn.sh", "");
  await user.addDue("green", `!. ${script}`, "--until", "echo checked >>check.log; grep fixed state");
  const statuses = [];
  for (const command of ["cat state", "echo better | tee state", "cat state", "touch state", "cat state"]) {
    user.write(script, `${command} >&2; tool; reply 'I am getting there.'`);
    const { code } = await user.runNext("green");
    statuses.push(`${user.store.require("green").status.phase} ${code}`);
  }
  assert.deepEqual(statuses, ["active 0", "active 0", "active 0", "active 0", "blocked 1"]);

  await user.ok("run-due", "--now", "2099-01-01");
  assert.equal(user.calls().length, 5);
  const [alert, ...others] = user.heard();
  assert.match(alert!.text, /last 3 runs changed nothing, and the --until check is still red/);
  assert.deepEqual([others, (await user.json("inbox")).needsYou[0].taskId], [[], "green"]);
});
