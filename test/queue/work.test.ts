import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { isRunning } from "../../src/system/identity.ts";
import type { ExecRun } from "../../src/task/run.ts";
import { until } from "../support/until.ts";
import { Queue, range } from "./queue.ts";

const FAR_FUTURE = ["--now", "2099-01-01T00:00:00Z"];

/** A worker whose Codex is at the item "a" until `release()`. */
async function busyWorker(queue: Queue, itemFlags: string[] = [], workerFlags: string[] = []) {
  await queue.enqueue("a", "!hold", "--read-only", ...itemFlags);
  const worker = queue.start(["workflow", "work", ...workerFlags]);
  await queue.started(1);
  return { ...worker, run: queue.store.require("a").status.run as ExecRun };
}

async function runStatuses(queue: Queue): Promise<string[]> {
  return (await queue.runs("a")).map((run: { status: string }) => run.status);
}

describe("workflow work", { concurrency: 4 }, () => {
  it("drains the queue in claim order, beside a daemon that leaves items alone", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("second", "two");
    await queue.enqueue("first", "one", "--priority", "1");
    assert.match(await queue.ok("run-due"), /no due tasks/);
    await queue.addDue("loop", "tick");
    await queue.daemon();
    await queue.runs("loop");
    assert.deepEqual((await queue.drain("--max-runs", "1")).completed, ["first"]);
    assert.deepEqual(await queue.workflow("work"), {
      status: "ok",
      runs: 1,
      completed: ["second"],
      failed: [],
      counts: { queued: 0, running: 0, blocked: 0, done: 2, failed: 0 },
      hold: null,
    });
    assert.deepEqual(
      queue.calls().map((call) => call.prompt),
      ["tick", "one", "two"],
    );
  });

  it("runs each item once among three workers, and never two in one directory", async (t) => {
    const queue = new Queue(t);
    const ids = range(6).map((number) => `item-${number}`);
    const alone = "!mkdir busy || fail overlap; sleep 0.05; rmdir busy";
    await Promise.all(
      ids.map((id, index) => queue.enqueue(id, alone, "--in-place", "--cwd", queue.workspace(`w${index % 2}`))),
    );
    const summaries = await Promise.all(range(3).map(() => queue.drain("--concurrency", "2")));
    assert.deepEqual(new Set(summaries.flatMap((summary) => summary.completed)), new Set(ids));
    assert.equal(queue.calls().length, ids.length);
  });

  it("tells each retry of the last failure, and exits 1 when the attempts are used up", async (t) => {
    const queue = new Queue(t);
    // Each attempt adds to the change, since one that adds nothing to a red change would be the last.
    const prompt = '!echo >>work; test -e tried || { touch tried; fail "the model fell over"; }';
    await queue.enqueue("a", prompt, "--max-attempts", "4");
    await queue.claim("ann");
    await queue.workflow("fail", "--task", "a", "--error", "ann gave up");
    const { code, status, failed, runs } = await queue.drain("--verify", "echo $((40 + 2)) tests failed; exit 3");
    assert.deepEqual([code, status, failed, runs], [1, "failed", ["a"], 3]);
    const told = queue.calls().map((call) => /```\n(.*)\n```/.exec(call.prompt)?.[1]);
    assert.deepEqual(told, ["ann gave up", "the model fell over", "42 tests failed"]);
    assert.equal((await queue.item("a")).lastError, "the --verify check exited with status 3");
  });

  it("renews its lease for as long as Codex runs", async (t) => {
    const queue = new Queue(t);
    const worker = await busyWorker(queue, [], ["--ttl-ms", "600", "--worker", "ann"]);
    const lease = () => {
      return queue.store.require("a").status.lease!;
    };
    const first = lease();
    await until("the first term is over", () => lease().renewedAt > first.expiresAt);
    assert.deepEqual([lease().id, lease().workerId], [first.id, "ann"]);
    queue.release();
    assert.equal((await worker.done).code, 0);
    assert.equal((await queue.item("a")).attempts, 1);
  });

  it("leaves an active lease alone and takes over a stale one", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a");
    await queue.claim("ann");
    assert.equal((await queue.drain()).runs, 0);
    assert.deepEqual((await queue.drain(...FAR_FUTURE)).completed, ["a"]);
  });

  it("adopts the run of a worker that was killed, even after the lease has expired", async (t) => {
    const queue = new Queue(t);
    const killed = await busyWorker(queue, ["--max-attempts", "1"], ["--verify", "exit 7"]);
    killed.child.kill("SIGKILL");
    await killed.done;
    const next = queue.drain(...FAR_FUTURE);
    await until("it is adopted", () => queue.store.require("a").status.run?.supervisor !== killed.run.supervisor);
    queue.release();
    assert.deepEqual((await next).failed, ["a"]);
    assert.match((await queue.item("a")).lastError, /--verify check exited with status 7/);
    assert.equal(queue.calls().length, 1);
  });

  for (const fate of ["alive", "killed"]) {
    it(`has its Codex stopped when its lease is reclaimed while it is ${fate}`, async (t) => {
      const queue = new Queue(t);
      const worker = await busyWorker(queue);
      if (fate === "killed") await (worker.child.kill("SIGKILL") && worker.done);
      const claimed = await queue.claim("bob", ...FAR_FUTURE);
      await worker.done;
      assert.equal(isRunning(worker.run.wrapper), false);
      assert.deepEqual(await runStatuses(queue), ["cancelled"]);
      assert.deepEqual((await queue.item("a")).lease, claimed.lease);
    });
  }

  it("hands the item back on Ctrl-C, with no attempt used", async (t) => {
    const queue = new Queue(t);
    const worker = await busyWorker(queue, ["--max-attempts", "1"]);
    worker.child.kill("SIGINT");
    const { code, stdout } = await worker.done;
    assert.deepEqual([code, JSON.parse(stdout).status, isRunning(worker.run.wrapper)], [1, "interrupted", false]);
    const { status, attempts, lastError } = await queue.item("a");
    assert.deepEqual([status, attempts, lastError], ["queued", 0, null]);
    assert.deepEqual(await runStatuses(queue), ["interrupted"]);
  });

  it("counts the attempt when Codex is killed, so that an item which crashes it comes to an end", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "!kill -KILL 0", "--max-attempts", "2");
    assert.deepEqual((await queue.drain()).failed, ["a"]);
    assert.deepEqual(await runStatuses(queue), ["interrupted", "interrupted"]);
  });

  it("stops at a usage limit, which uses up no attempt", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", '!test -e tried || { touch tried; fail "You have hit your usage limit."; }');
    await queue.enqueue("b");
    const { code, status, hold, counts } = await queue.drain();
    assert.deepEqual([code, status, counts.queued, queue.calls().length], [0, "held", 2, 1]);
    assert.equal((await queue.item("a")).attempts, 0);
    assert.deepEqual((await queue.drain("--now", hold.until)).completed, ["a", "b"]);
  });

  it("stops the run of an item that is cancelled and goes on to the next", async (t) => {
    const queue = new Queue(t);
    const worker = await busyWorker(queue);
    await queue.enqueue("b");
    await queue.ok("cancel", "a");
    const { code, stdout } = await worker.done;
    assert.deepEqual([code, JSON.parse(stdout).completed], [0, ["b"]]);
    assert.deepEqual([await runStatuses(queue), (await queue.item("a")).status], [["cancelled"], "cancelled"]);
  });

  it("claims nothing when Codex is missing or an argument is not allowed", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a");
    const before = queue.stateText();
    await queue.refused(1, /no item was claimed/, "workflow", "work", "--codex-bin", "./missing");
    await queue.refused(1, /ValidationError/, "workflow", "work", "--codex-arg", "--yolo");
    assert.equal(queue.stateText(), before);
  });

  it("stops once five items in a row have failed alike, and leaves the rest their attempts", async (t) => {
    const queue = new Queue(t);
    for (const id of "abcdefgh") await queue.enqueue(id, "!fail 'unknown model'", "--max-attempts", "1");
    const { code, counts } = await queue.drain();
    assert.equal(code, 1);
    // One more may have been claimed by the time that the fifth is reported.
    assert.ok(counts.failed >= 5 && counts.queued >= 2, JSON.stringify(counts));
  });

  it("stops the run of an item that someone else blocks", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "!hold");
    const draining = queue.drain();
    await queue.started(1);
    await queue.ok("workflow", "block", "--task", "a", "--reason", "wait");
    assert.equal((await draining).counts.blocked, 1);
    assert.equal((await queue.runs("a"))[0].status, "interrupted");
  });

  it("lets a task add work, run it and block its item, but not pass its own check or retry itself", async (t) => {
    const queue = new Queue(t);
    const verbs = [
      "complete --task a",
      "enqueue --id b --prompt next --in-place",
      "work",
      "block --task a",
      "retry --task a",
    ];
    const script = verbs.map((verb) => `!codex-loop workflow ${verb} >/dev/null 2>>errors; echo $? >>codes`);
    await queue.enqueue("a", script.join("\n"), "--in-place");
    const { counts } = await queue.drain("--verify", "true");
    assert.deepEqual([counts.done, counts.blocked], [1, 1]);
    assert.equal(await queue.shell("echo $(cat codes)"), "1 0 0 0 1");
    assert.match(await queue.shell("cat errors"), /--verify check decides[^]*more attempts/);
  });
});
