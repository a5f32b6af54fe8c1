import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { issue, Queue, range } from "./queue.ts";

describe("a queue item is an ordinary task", { concurrency: true }, () => {
  it("that takes the task flags, and refuses by name those that cannot apply", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "hi", "--model", "own", "--read-only");
    const { taskIds } = await queue.ingest([issue(1)], "--timeout", "5m");
    assert.equal((await queue.item(taskIds[0])).timeoutMs, 300_000);
    await queue.drain("--model", "default");
    assert.deepEqual(
      queue.calls().map(({ args }) => args[args.indexOf("--model") + 1]),
      ["own", "default"],
    );
    for (const verb of [["enqueue", "--prompt", "x"], ["work"]])
      await queue.refused(2, /--until cannot apply/, "workflow", ...verb, "--until", "true");
    await queue.refused(2, /--priority applies only to a queue item/, "add", "--prompt", "x", "--priority", "1");
  });

  it("that keeps the worker's flags of its first attempt", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "hi", "--max-attempts", "2");
    await queue.drain("--verify", "false", "--max-runs", "1");
    assert.deepEqual((await queue.drain()).failed, ["a"]);
  });

  it("that can be edited, paused and resumed", async (t) => {
    const queue = new Queue(t);
    for (const id of ["a", "b", "c"]) await queue.enqueue(id, id);
    await queue.ok("edit", "c", "--priority", "5", "--prompt", "c, edited");
    assert.equal((await queue.json("pause", "a")).status, "paused");
    assert.equal((await queue.drain()).counts.paused, 1);
    assert.equal(await queue.claim("ann"), undefined);
    await queue.ok("resume", "a");
    await queue.drain();
    assert.deepEqual(
      queue.calls().map(({ prompt }) => prompt.split("\n")[0]),
      ["c, edited", "b", "a"],
    );
    await queue.refused(2, /is a queue item and has no schedule/, "edit", "a", "--interval", "5m");
  });

  it("that list shows in a few lines, those that need attention first", async (t) => {
    const queue = new Queue(t);
    const { taskIds } = await queue.ingest(range(300).map((number) => issue(number)));
    await queue.workflow("block", "--task", taskIds[200], "--reason", "needs a key");
    const lines = (await queue.ok("list")).trim().split("\n");
    assert.match(lines[1]!, /-201 +blocked .*needs a key/);
    assert.match(lines[6]!, /^And 295 more queue items/);
    assert.deepEqual([lines.length, await queue.json("list")], [9, []]);
  });

  it("that retry reopens: by id, even when it is done, or all that stopped", async (t) => {
    const queue = new Queue(t);
    const ends = { a: "complete", b: "block", c: "fail", d: "complete" };
    for (const [id, verb] of Object.entries(ends)) {
      await queue.enqueue(id, "hi", "--max-attempts", "1");
      await queue.claim("ann");
      await queue.workflow(verb, "--task", id);
    }
    await queue.refused(1, /no task "typo"/, "workflow", "retry", "a", "typo");
    assert.deepEqual(await queue.workflow("retry", "--all"), { status: "queued", taskIds: ["b", "c"] });
    assert.deepEqual(await queue.workflow("retry", "a", "d"), { status: "queued", taskIds: ["a", "d"] });
    assert.equal((await queue.drain()).completed.length, 4);
  });
});
