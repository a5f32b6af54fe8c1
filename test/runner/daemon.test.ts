import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { pidOf } from "../../src/system/identity.ts";
import { processInfo } from "../../src/system/process-table.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

describe("the daemon", { concurrency: 4 }, () => {
  it("starts a task when it comes due and not before", async (t) => {
    const scratch = new Scratch(t);
    const daemon = await scratch.daemon("--max-runs", "1");
    const dueAt = new Date(Date.now() + 700).toISOString();
    await scratch.ok("add", "--id", "a", "--prompt", "hi", "--next-run-at", dueAt);
    const { code, stdout } = await daemon.done;
    assert.equal(code, 0);
    assert.match(stdout, /^\S+Z run a started\n\S+Z run a succeeded\n\S+Z daemon: stopped\n$/m);
    const [run] = await scratch.runs("a");
    assert.equal(run.dueAt, dueAt);
    assert.ok(run.startedAt >= dueAt);
  });

  it("keeps all of 50 concurrent adds, and a cancel among them", async (t) => {
    const scratch = new Scratch(t);
    await scratch.daemon();
    await scratch.addDue("a", "!hold");
    const [call] = await scratch.started(1);
    const adds = Array.from({ length: 50 }, (_, index) => scratch.ok("add", "--prompt", `task ${index}`));
    await Promise.all([scratch.ok("cancel", "a"), ...adds]);
    const tasks = await scratch.json("list");
    assert.equal(new Set(tasks.filter((task) => task.status === "active").map((task) => task.prompt)).size, 50);
    assert.deepEqual([tasks[0].id, tasks[0].status, tasks[0].running], ["a", "cancelled", false]);
    assert.deepEqual(
      (await scratch.runs("a")).map((run) => run.status),
      ["cancelled"],
    );
    assert.equal(processInfo(call!.pid), undefined);
  });

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    it(`on ${signal}, ends its run, records it as interrupted and releases the lock`, async (t) => {
      const scratch = new Scratch(t);
      await scratch.addDue("a", "!hold");
      await scratch.addDue("waiting", "hi");
      const daemon = await scratch.daemon("--concurrency", "1");
      const [call] = await scratch.started(1);
      daemon.child.kill(signal);
      assert.equal((await daemon.done).code, 0);
      assert.deepEqual(
        (await scratch.json("runs")).map((run) => `${run.taskId} ${run.status}`),
        ["a interrupted"],
      );
      assert.equal(processInfo(call!.pid), undefined);
      assert.equal(existsSync(join(scratch.root, "scheduled_tasks.lock")), false);
      assert.equal((await scratch.json("show", "a")).status, "active");
    });
  }

  it("writes no state while it is idle", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--prompt", "later", "--interval", "30d", "--timeout", "30d");
    const before = statSync(join(scratch.root, "tasks.json"));
    const daemon = await scratch.daemon("--poll-ms", "1");
    await scratch.ok("list");
    daemon.child.kill();
    await daemon.done;
    assert.deepEqual([statSync(join(scratch.root, "tasks.json")).mtimeMs, scratch.calls()], [before.mtimeMs, []]);
  });
});

describe("after SIGKILL", { concurrency: 4 }, () => {
  async function killedMidRun(scratch: Scratch, starts = 1) {
    const runner = scratch.start(["run-due", "--concurrency", "1"]);
    const calls = await scratch.started(starts);
    runner.child.kill("SIGKILL");
    await runner.done;
    return calls.at(-1)!;
  }

  it("the next runner adopts the run in flight: four starts, four records, true exit codes", async (t) => {
    const scratch = new Scratch(t);
    const prompts = { one: "hi", two: "!exit 2", three: "!hold; exit 7", four: "hi" };
    for (const [id, prompt] of Object.entries(prompts)) await scratch.addDue(id, prompt);
    await killedMidRun(scratch, 3);
    assert.equal((await scratch.json("status")).lockStale, true);
    await scratch.daemon("--concurrency", "1");
    assert.equal((await scratch.json("show", "three")).running, true);
    assert.equal(scratch.calls().length, 3);
    scratch.release();
    await scratch.runs("four");
    assert.deepEqual((await scratch.json("runs")).map((run) => `${run.taskId} ${run.exitCode}`).reverse(), [
      "one 0",
      "two 2",
      "three 7",
      "four 0",
    ]);
    assert.equal(scratch.calls().length, 4);
  });

  it("a run that ended in the meantime is recorded with its own end and tokens", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold; usage 500 100 7");
    await killedMidRun(scratch);
    const { wrapper } = scratch.store.require("a").status.run as { wrapper: string };
    scratch.release();
    await until("the run has ended", () => !processInfo(pidOf(wrapper)));
    const endedBy = Date.now();
    assert.equal(await scratch.ok("run-due"), "run a succeeded\n");
    const [run] = await scratch.runs("a");
    assert.deepEqual(run.tokens, { input: 500, cachedInput: 100, output: 7 });
    assert.ok(Date.parse(run.finishedAt) <= endedBy + 1);
  });

  it("an adopted run still ends at its timeout", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold", "--timeout", "2s");
    const call = await killedMidRun(scratch);
    await scratch.run("run-due");
    assert.equal((await scratch.runs("a"))[0].status, "timed-out");
    assert.equal(processInfo(call.pid), undefined);
  });

  it("cancel stops the run with no runner there", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold");
    const call = await killedMidRun(scratch);
    assert.equal((await scratch.json("cancel", "a"))[0].running, false);
    assert.equal(processInfo(call.pid), undefined);
    assert.equal((await scratch.runs("a"))[0].status, "cancelled");
  });

  it("a run that was killed too is recorded as interrupted, and a one-shot is not started again", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id", "a", "--when", "in 1s", "--prompt", "!hold");
    const daemon = await scratch.daemon();
    await scratch.started(1);
    daemon.child.kill("SIGKILL");
    await daemon.done;
    process.kill(-pidOf((scratch.store.require("a").status.run as { wrapper: string }).wrapper), "SIGKILL");
    await scratch.run("run-due");
    assert.deepEqual(
      (await scratch.runs("a")).map((run) => run.status),
      ["interrupted"],
    );
    assert.deepEqual([(await scratch.json("show", "a")).status, scratch.calls().length], ["failed", 1]);
  });

  it("a Codex whose wrapper was killed too is ended before anything else starts", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold");
    const call = await killedMidRun(scratch);
    const wrapper = pidOf((scratch.store.require("a").status.run as { wrapper: string }).wrapper);
    process.kill(wrapper, "SIGKILL");
    await until("the wrapper is gone", () => !processInfo(wrapper));
    assert.match((await scratch.run("run-due")).stdout, /run a interrupted/);
    assert.equal(processInfo(call.pid), undefined);
  });

  it("a run that was claimed and never started is started, once", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi");
    // The runner dies on the first thing that it does after the claim's commit.
    const dieBeforeRelease = scratch.write(
      "die.cjs",
      `const fs = require("fs"), write = fs.writeFileSync;
       fs.writeFileSync = (path, ...rest) => String(path).endsWith(".prompt") ? process.kill(process.pid, "SIGKILL") : write(path, ...rest);`,
    );
    assert.equal(
      (await scratch.start(["run-due"], { env: { NODE_OPTIONS: `--require ${dieBeforeRelease}` } }).done).signal,
      "SIGKILL",
    );
    assert.deepEqual([(await scratch.json("show", "a")).running, scratch.calls()], [true, []]);
    assert.equal(await scratch.ok("run-due"), "run a succeeded\n");
    assert.deepEqual([scratch.calls().length, (await scratch.runs("a")).length], [1, 1]);
  });
});
