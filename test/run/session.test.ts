import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";

const ONE_REQUEST = { input: 100, cachedInput: 40, output: 10 };

async function runAgain(scratch: Scratch, id = "job") {
  await scratch.ok("run-now", id);
  await scratch.ok("run-due");
  return (await scratch.json("runs", id))[0];
}

describe("--session resume on the real Codex", { concurrency: true }, () => {
  test("runs share a thread, keep their model, and each is charged its own tokens", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    await scratch.addDue("job", "@model reply remember the walrus", "--session", "resume", "--model", "chosen");
    const first = await runAgain(scratch);
    await scratch.ok("edit", "job", "--prompt", "go on");
    const later = [await runAgain(scratch), await runAgain(scratch)];
    for (const run of [first, ...later]) assert.deepEqual([run.threadId, run.tokens], [first.threadId, ONE_REQUEST]);
    assert.equal((await scratch.json("show", "job")).tokensUsed, 210);
    assert.deepEqual(
      model.requests.map(({ body }) => body.model),
      ["chosen", "chosen", "chosen"],
    );
    assert.match(JSON.stringify(model.requests[2]!.body.input), /walrus/);

    await scratch.ok("edit", "job", "--session", "fresh");
    assert.notEqual((await runAgain(scratch)).threadId, first.threadId);
    assert.doesNotMatch(JSON.stringify(model.requests[3]!.body.input), /walrus/);
  });

  test("a resumed thread has the task's sandbox and workspace, not those it began with", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    const other = scratch.workspace("other");
    for (const directory of [scratch.work, other]) trust(scratch, directory);
    await scratch.addDue("job", "@model run touch first", "--session", "resume", "--in-place");
    const { threadId } = await runAgain(scratch);
    await scratch.ok("edit", "job", "--prompt", "@model run touch second", "--workspace", other);
    await runAgain(scratch);
    await scratch.ok("edit", "job", "--prompt", "@model run touch third", "--read-only");
    assert.equal((await runAgain(scratch)).threadId, threadId);
    const made = ["work/first", "other/second", "other/third"].map((path) => existsSync(join(scratch.directory, path)));
    assert.deepEqual(made, [true, true, false]);
  });

  for (const removal of [["delete", "--force"], ["archive"]]) {
    test(`after codex ${removal[0]}, the same run starts a new thread and says so`, async (t) => {
      const scratch = new Scratch(t);
      const model = await useRealCodex(scratch);
      await scratch.addDue("job", "x", "--session", "resume");
      const { threadId: gone } = await runAgain(scratch);
      const removed = await scratch.spawn("codex", [...removal, gone]).done;
      assert.equal(removed.code, 0, removed.stderr);
      const { status, threadId, note, tokens } = await runAgain(scratch);
      assert.deepEqual(
        [status, note, tokens],
        ["succeeded", `thread ${gone} is gone, so this run started a new one`, ONE_REQUEST],
      );
      const task = await scratch.json("show", "job");
      assert.notEqual(threadId, gone);
      assert.deepEqual([task.threadId, task.runCount, model.requests.length], [threadId, 2, 2]);
    });
  }
});
