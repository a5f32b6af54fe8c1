import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { runDueAt, turnsOf, userWithProject } from "../support/project-user.ts";

const ASKS = "@model reply LOOP: blocked which account?";
const answering = (reply: string) => (prompt: string) =>
  prompt.includes("user replies") ? `@model reply ${reply}` : ASKS;

describe("a task that asks", { concurrency: true }, () => {
  for (const limit of [
    ["--max-runs", "1"],
    ["--expires", "1d"],
  ]) {
    it(`has failed, and is not done, when it reaches ${limit[0]} unanswered`, async (t) => {
      const user = await userWithProject(t);
      await user.addDue("a", ASKS, ...limit);
      await runDueAt(user, 0, 2000);
      assert.equal((await user.item("a")).status, "failed");
      assert.match(await user.ok("inbox"), /FAILED\n.*which account\?/);
    });
  }

  it("is not given the same change again once the reply has dealt with it", async (t) => {
    const user = await userWithProject(t);
    user.model.scriptFor = answering("Done");
    await user.addDue("a", "handle", "--on-change", "echo ticket-1");
    await user.run("run-due");
    await user.ok("reply", "a", "the first");
    await runDueAt(user, 0, 5, 15);
    assert.equal(turnsOf(user), 2);
  });

  it("may answer a reply with quiet", async (t) => {
    const user = await userWithProject(t);
    user.model.scriptFor = answering("LOOP: quiet");
    await user.enqueue("a", "handle");
    await user.drain();
    await user.ok("reply", "a", "never mind");
    await user.ok("run-due");
    assert.deepEqual([turnsOf(user), (await user.item("a")).status], [2, "done"]);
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
  user.model.scriptFor = answering("ok");
  await user.addDue("a", "deploy");
  await user.run("run-due", "--now", "2020-01-02T00:00Z");
  await user.ok("prune", "--older-than", "1d");
  await user.ok("reply", "a", "the first");
  await user.ok("run-due");
  assert.match(JSON.stringify(user.model.requests.at(-1)!.body.input), /which account/);
});
