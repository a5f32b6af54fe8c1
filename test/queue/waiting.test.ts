import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Queue } from "./queue.ts";
import { until } from "../support/until.ts";
import { inMinutes } from "../support/project-user.ts";
import { User } from "../support/user.ts";

describe("the queue", { concurrency: true }, () => {
  it("keeps an item whose gate is closed, and runs it once that opens", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "x", "--read-only");
    const first = await queue.drain("--if", "test -f open");
    assert.deepEqual([first.status, first.completed, first.counts.queued], ["held", [], 1]);
    assert.match(await queue.ok("list"), /Its --if gate is closed/);
    assert.deepEqual((await queue.json("inbox")).needsYou, []);
    queue.write("work/open", "");
    assert.deepEqual((await queue.drain("--now", inMinutes(6))).completed, ["a"]);
  });

  it("holds a dependent item until its parent's change is accepted, and not when it is discarded", async (t) => {
    const user = await User.withProject(t);
    for (const id of ["kept", "dropped"]) {
      await user.enqueue(id, `!echo x >${id}; reply 'Made it'`);
      await user.enqueue(`after-${id}`, `!reply "$(cat ${id})"`, "--after-task", id);
    }
    assert.deepEqual((await user.drain("--worktree")).completed, ["kept", "dropped"]);
    assert.deepEqual((await user.json("inbox")).needsYou, []);
    await user.ok("discard", "dropped");
    await user.ok("accept", "kept");
    assert.deepEqual((await user.drain("--worktree")).completed, ["after-kept"]);
    assert.match((await user.lastRun("after-kept")).reply, /^x$/m);
    assert.match(await user.ok("inbox"), /after-dropped +it waits for dropped, whose change was discarded/);
    await user.workflow("retry", "dropped");
    assert.deepEqual((await user.drain("--worktree")).completed, ["dropped"]);
  });

  it("runs a dependent item that is resumed after its parent has finished", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("parent", "look", "--read-only");
    await queue.enqueue("child", "y", "--after-task", "parent");
    await queue.ok("cancel", "child");
    await queue.drain();
    await queue.ok("resume", "child");
    assert.deepEqual((await queue.drain()).completed, ["child"]);
  });

  it("takes a detached worker's flags away when what is left can never run", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("parent", "x", "--verify", "false", "--max-attempts", "1");
    await queue.enqueue("child", "y", "--after-task", "parent");
    await queue.workflow("work", "--detach");
    await until("the daemon leaves the queue", () => queue.store.read().queue === undefined);
    assert.equal((await queue.item("child")).status, "queued");
  });

  it("says when an item keeps a flag that the worker has since corrected", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "x", "--max-attempts", "1");
    await queue.drain("--verify", "false");
    await queue.workflow("retry", "--all");
    assert.match((await queue.drain("--verify", "true")).stderr, /a keeps the --verify .* edit a --verify/);
  });
});
