import assert from "node:assert/strict";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { classifyFailure } from "../../src/codex/failures.ts";
import { Queue } from "../queue/queue.ts";
import { LOGINS, RealUser } from "../support/real-user.ts";
import { ENTRY, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const CAPACITY = "!fail 'Selected model is at capacity.'";
const secondsUntilRetry = (run: { retryAt: string; finishedAt: string }) =>
  (Date.parse(run.retryAt) - Date.parse(run.finishedAt)) / 1000;

describe("a transient fault, as the real Codex words it", { concurrency: 3 }, () => {
  for (const { onPlan, title } of LOGINS)
    it(`is tried again, with one result and no alert, ${title}`, async (t) => {
      const user = await RealUser.create(t, { onPlan });
      const faults = {
        capacity: "fail server_is_overloaded",
        flex: "fail flex_unavailable",
        rate: "fail rate_limit_exceeded",
        gateway: "status 502",
        busy: "status 500",
        many: "status 429",
        dropped: "drop",
      };
      for (const [id, fault] of Object.entries(faults)) await user.addOnce(id, `@model ${fault}`, "--read-only");
      await user.ok("run-due");
      assert.deepEqual(user.heard(), []);
      user.model.scriptFor = () => "@model reply done";
      await user.ok("run-due", "--now", new Date(Date.now() + 40_000).toISOString());
      assert.deepEqual(
        (await user.json("list")).map((task) => [task.status, task.runCount]),
        Object.keys(faults).map(() => ["done", 1]),
      );
      assert.deepEqual(
        user.heard().map(({ event }) => event),
        Object.keys(faults).map(() => "success"),
      );
    });

  for (const fault of ["status 503", "limit 1"]) {
    it(`goes on in its own thread after a tool was called, and counts every token: ${fault}`, async (t) => {
      const user = await RealUser.create(t);
      await user.enqueue("a", `@model run echo once >>log\n@model ${fault}`, "--in-place");
      await user.drain();
      assert.deepEqual([(await user.item("a")).attempts, (await user.json("usage")).total.tokens], [0, 70]);
      await user.drain("--now", new Date(Date.now() + 180_000).toISOString());
      const [second, first] = await user.json("runs", "a");
      assert.deepEqual([second.status, second.threadId, second.tokens.input], ["succeeded", first.threadId, 100]);
      assert.match(user.model.requests.at(-1)!.prompt, /^Your last turn was cut off/);
      assert.equal(readFileSync(join(user.work, "log"), "utf8"), "once\n");
    });
  }

  it("is being offline until the timeout", async (t) => {
    const user = await RealUser.create(t);
    user.model.close();
    await user.addOnce("a", "hi", "--timeout", "4s");
    await user.ok("run-due");
    const { reason, retryAt } = await user.lastRun("a");
    assert.match(reason, /offline|Connection failed/);
    assert.ok(retryAt);
  });

  it("waits while the user has its thread open", async (t) => {
    const user = await RealUser.create(t);
    await user.addDue("a", "hi", "--session", "resume");
    await user.ok("run-due");
    const { threadId } = await user.lastRun("a");
    const person = user.spawn("codex", ["exec", "--sandbox", "read-only", "resume", threadId, "-"], {
      input: "@model hold person",
    });
    await until("the person's turn runs", () => user.model.requests.length === 2);
    assert.equal((await user.runNext("a")).code, 0);
    assert.match((await user.json("show", "a")).reason, /is open in Codex/);
    user.model.release("person");
    await person.done;
    await user.runNext("a");
    // The person's own turn is not the task's to pay for.
    assert.deepEqual(
      (await user.json("runs", "a")).map((run) => [run.status, run.tokens.input]),
      [
        ["succeeded", 100],
        ["succeeded", 100],
      ],
    );
  });
});

describe("tries", { concurrency: true }, () => {
  it("come after about 30s, 2m, 10m and 30m, and only the last alerts", async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ notifications: { command: ["/bin/sh", "-c", `echo >>${scratch.directory}/heard`] } });
    await scratch.ok("add", "--id", "weekly", "--when", "mon 9:00", "--prompt", CAPACITY);
    const codes = [];
    for (let tries = 0; tries < 5; tries++) codes.push((await scratch.runNext("weekly")).code);
    const [last, ...tries] = await scratch.json("runs", "weekly");
    assert.deepEqual(
      tries.reverse().map((run, index) => Math.abs(secondsUntilRetry(run) / [30, 120, 600, 1800][index]! - 1) <= 0.1),
      [true, true, true, true],
    );
    assert.deepEqual(
      [codes, last.retryAt, readFileSync(join(scratch.directory, "heard"), "utf8")],
      [[0, 0, 0, 0, 1], null, "\n"],
    );
  });

  it("never come later than the next slot", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", CAPACITY, "--max-runs", "1");
    for (let tries = 0; tries < 2; tries++) await scratch.runNext("a");
    assert.deepEqual(
      [secondsUntilRetry((await scratch.json("runs", "a"))[0]), (await scratch.json("show", "a")).status],
      [60, "active"],
    );
  });

  it("follow a runner that had no file descriptors left", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi");
    const starved = `const cp = require("child_process"); cp.spawn = () => { throw Object.assign(new Error("spawn EMFILE"), { code: "EMFILE" }); };`;
    const { stdout, code } = await scratch.spawn(process.execPath, [
      "--require",
      scratch.write("starve.cjs", starved),
      ENTRY,
      "run-due",
    ]).done;
    assert.deepEqual([/EMFILE \(it will be tried again\)/.test(stdout), code], [true, 0]);
    assert.match((await scratch.runNext("a")).stdout, /run a succeeded/);
  });
});

describe("time", { concurrency: true }, () => {
  it("asleep does not count towards a timeout, although every clock ran on", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold", "--timeout", "1m");
    const sleeper = `let slept = 0; const { now } = Date, { uptime } = process;
      Date.now = () => now() + slept; process.uptime = () => uptime() + slept / 1000;
      process.on("SIGWINCH", () => { slept = 8 * 3600e3; setTimeout(() => console.log("awake"), 2500); });`;
    const pass = scratch.spawn(process.execPath, ["--require", scratch.write("sleep.cjs", sleeper), ENTRY, "run-due"]);
    await scratch.started(1);
    pass.child.kill("SIGWINCH");
    await until("it has been awake for a while", () => pass.output.stdout.includes("awake"));
    scratch.release();
    assert.match((await pass.done).stdout, /run a succeeded/);
  });

  it("in a limit's message is read in the zone that the machine has now", () => {
    const { TZ } = process.env;
    process.env.TZ = "Asia/Tokyo";
    const at = Date.parse("2030-01-01T09:00+09:00");
    const { limit } = classifyFailure("You’ve hit your usage limit. Try again at 9:10 AM.", at);
    if (TZ === undefined) delete process.env.TZ;
    else process.env.TZ = TZ;
    assert.equal(limit?.resetsAt, at + 11 * 60_000);
  });
});

describe("nobody is held up", { concurrency: true }, () => {
  it("by loops that keep parts of its directory busy", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold a", "--cwd", scratch.folder("work/a"), "--in-place");
    await scratch.daemon();
    await scratch.started(1);
    await scratch.addDue("whole", "whole", "--in-place");
    await until("it waits", () => scratch.store.require("whole").status.next?.waiting);
    await scratch.addDue("b", "b", "--cwd", scratch.folder("work/b"), "--in-place");
    assert.match(await scratch.ok("status"), /^b .*whole has waited longer/m);
    scratch.release("a");
    assert.deepEqual(
      (await scratch.started(3)).map(({ prompt }) => prompt),
      ["!hold a", "whole", "b"],
    );
  });

  it("by a worker that has more items for its directory", async (t) => {
    const queue = new Queue(t);
    for (const prompt of ["!hold", "second", "third"])
      await queue.workflow("enqueue", "--prompt", prompt, "--in-place");
    await queue.daemon();
    const worker = queue.start(["workflow", "work"]);
    await queue.started(1);
    await queue.addDue("loop", "loop", "--in-place");
    await until("it waits", () => queue.store.require("loop").status.next?.waiting);
    queue.release();
    await worker.done;
    assert.deepEqual(
      queue.calls().map(({ prompt }) => prompt),
      ["!hold", "loop", "second", "third"],
    );
  });

  it("by gates and probes that hang", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("gate", "never", "--if", "sleep 600", "--in-place");
    const { spec } = scratch.store.require("gate");
    const probe = { prompt: "x", cwd: scratch.work, wake: true, to: "t", endpoint: "unix:///none" };
    const command = (...argv: string[]) => ({ ...probe, trigger: { kind: "cmd", argv, timeoutMs: 600_000 } }) as const;
    scratch.store.update((draft) => {
      for (let index = 0; index < 4; index++) draft.add({ id: `gate${index}`, spec, dueAt: 0 });
      for (let index = 0; index < 70; index++) draft.add({ id: `probe${index}`, spec: command("sleep", "600") });
      draft.add({ id: "ready", spec: command("touch", "looked-at") });
    });
    await scratch.addDue("plain", "hi");
    await scratch.daemon();
    await scratch.runs("plain");
    await until("the last probe has been run", () => statSync(join(scratch.work, "looked-at")));
    // The probes have sessions of their own, and would outlive a daemon that is killed.
    await scratch.ok("daemon", "stop");
  });
});

describe("logs", { concurrency: true }, () => {
  it("of a check that prints without end is capped, and keeps the end", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi", "--read-only", "--verify", "yes | head -c 80000000; echo the end; false");
    await scratch.run("run-due");
    const path = (await scratch.runs("a"))[0].jsonlPath.replace(".jsonl", ".verify.txt");
    assert.ok(statSync(path).size < 400_000);
    assert.match(readFileSync(path, "utf8").slice(-20), /the end\n$/);
  });

  it("that is deleted while a one-shot is unsettled does not make it run twice", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id", "a", "--at", "2030-01-01T00:00Z", "--prompt", "!hold");
    const pass = scratch.start(["run-due", "--now", "2030-01-01T00:00Z"]);
    await scratch.started(1);
    pass.child.kill("SIGKILL");
    scratch.release();
    await until("it has ended", async () => (await scratch.ok("status")).includes("it has ended"));
    rmSync(join(scratch.root, "runs/a"), { recursive: true });
    assert.match((await scratch.run("run-due", "--now", "2030-01-01T00:01Z")).stdout, /run a interrupted/);
    assert.equal(scratch.calls().length, 1);
  });
});
