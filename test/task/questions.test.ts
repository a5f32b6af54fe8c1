import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { runDueAt, userWithProject } from "../support/project-user.ts";
import { User } from "../support/user.ts";

const ASKS = "!reply 'LOOP: blocked which account?'";

describe("a task that asks", { concurrency: true }, () => {
  for (const limit of [
    ["--max-runs", "1"],
    ["--expires", "1d"],
  ]) {
    it(`has failed, and is not done, when it reaches ${limit[0]} unanswered`, async (t) => {
      const user = await User.withProject(t);
      await user.addDue("a", ASKS, ...limit);
      await runDueAt(user, 0, 2000);
      assert.equal((await user.item("a")).status, "failed");
      assert.match(await user.ok("inbox"), /FAILED\n.*which account\?/);
    });
  }

  it("is not given the same change again once the reply has dealt with it", async (t) => {
    const user = await User.withProject(t);
    await user.addDue("a", ASKS, "--on-change", "echo ticket-1");
    await user.run("run-due");
    await user.ok("reply", "a", "the first\n!reply Done");
    await runDueAt(user, 0, 5, 15);
    assert.equal(user.calls().length, 2);
  });

  it("may answer a reply with quiet", async (t) => {
    const user = await User.withProject(t);
    await user.enqueue("a", ASKS);
    await user.drain();
    await user.ok("reply", "a", "never mind\n!reply 'LOOP: quiet'");
    await user.ok("run-due");
    assert.deepEqual([user.calls().length, (await user.item("a")).status], [2, "done"]);
  });

  it("is not told of an error that has since been mended", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "x", "--verify", "test -f seen || { touch seen; exit 1; }", "--read-only");
    await queue.drain();
    await queue.ok("reply", "a", "rename it");
    await queue.ok("run-due");
    assert.match(queue.calls()[1].prompt, /exited with status 1/);
    assert.equal(queue.calls()[2].prompt, "The user replies:\nrename it");
  });
});

it("prune keeps the thread of a loop that has asked and is still trying", async (t) => {
  const user = await userWithProject(t);
  user.model.scriptFor = (prompt) =>
    `@model reply ${prompt.includes("user replies") ? "ok" : "LOOP: blocked which account?"}`;
  await user.addDue("a", "deploy");
  await user.run("run-due", "--now", "2020-01-02T00:00Z");
  await user.ok("prune", "--older-than", "1d");
  await user.ok("reply", "a", "the first");
  await user.ok("run-due");
  assert.match(JSON.stringify(user.model.requests.at(-1)!.body.input), /which account/);
});
