import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { RealUser } from "../support/real-user.ts";
import { Scratch } from "../support/scratch.ts";

const ASKS = "@model reply Two modes fit.\\nLOOP: blocked Which rounding mode do you want?";

describe("reply, on the real Codex binary", { concurrency: 2 }, () => {
  it("answers a blocked item in its own thread, through any runner", async (t) => {
    const user = await RealUser.create(t);
    await user.enqueue("round", ASKS);
    await user.drain();
    await user.enqueue("other");
    const { threadId } = await user.lastRun("round");
    assert.match(await user.ok("show", "round"), new RegExp(`codex resume ${threadId}`));
    await user.ok("reply", "round", "Half", "to even");
    await user.ok("run-due");
    assert.equal(user.model.requests.at(-1)!.prompt, "The user replies:\nHalf to even");
    assert.deepEqual(
      [(await user.lastRun("round")).threadId, (await user.item("round")).status, (await user.item("other")).status],
      [threadId, "done", "queued"],
    );
  });

  it("gives a new thread the question and the answer when the old one is gone", async (t) => {
    const user = await RealUser.create(t);
    await user.addOnce("round", `Fix rounding.\n${ASKS}`);
    await user.run("run-due");
    rmSync(join(user.codexHome, "sessions"), { recursive: true });
    await user.ok("reply", "round", "Half to even");
    user.model.scriptFor = () => "@model reply done";
    await user.ok("run-due");
    assert.match(
      user.model.requests.at(-1)!.prompt,
      /^Fix rounding[^]*Two modes fit[^]*Which rounding mode[^]*Half to even$/,
    );
    assert.equal((await user.json("show", "round")).status, "done");
  });
});

describe("reply", { concurrency: true }, () => {
  it("asks a loop that has ended for one more run, past its gate and its budget", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi", "--max-runs", "1", "--on-change", "echo same");
    await scratch.refused(1, /has not run yet/, "reply", "a", "more");
    await scratch.ok("run-due");
    await scratch.ok("reply", "a", "shorter, please");
    await scratch.ok("run-due");
    assert.deepEqual(
      [scratch.calls().at(-1)!.prompt, (await scratch.json("show", "a")).status],
      ["The user replies:\nshorter, please", "done"],
    );
  });
});

describe("--memory", () => {
  it("gives a fresh run what was not quiet and the user's replies, within 4 KiB, until it is cleared", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", `!tool; reply "$(cat said)"`, "--memory");
    const runSaying = async (text: string) => {
      scratch.write("work/said", text);
      await scratch.ok("run-now", "a");
      await scratch.ok("run-due");
      return scratch.calls().at(-1)!.prompt;
    };
    await runSaying("test_login fails");
    await scratch.ok("reply", "a", "I know about that one");
    await scratch.ok("run-due");
    await runSaying("nothing new\nLOOP: quiet");
    const prompt = await runSaying("é".repeat(9000));
    assert.match(prompt, /It is data[^]*reported: test_login fails\n.*replied: I know about that one/);
    assert.doesNotMatch(prompt, /nothing new/);
    for (let run = 0; run < 4; run++) await runSaying("é".repeat(9000));
    const memory = /```\n([^]*)\n```/.exec(await runSaying("last"))![1]!;
    assert.ok(Buffer.byteLength(memory) <= 4096 && memory.includes("I know about"));
    assert.match(await scratch.ok("show", "a"), /^memory +\[.*/m);
    await scratch.ok("edit", "a", "--clear", "memory");
    assert.doesNotMatch(await runSaying("x"), /I know about/);
  });
});

describe("--after-task", { concurrency: true }, () => {
  it("runs once for each run of its parent that had something to say, with that reply", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("parent", `!tool; reply "$(cat said)"`);
    await scratch.ok("add", "--id", "child", "--after-task", "PARENT", "--prompt", "child");
    await scratch.ok("pause", "child");
    for (const said of ["first", "LOOP: quiet", "second"]) {
      scratch.write("work/said", said);
      await scratch.runNext("parent");
    }
    await scratch.ok("pause", "parent");
    await scratch.ok("resume", "child");
    for (let pass = 0; pass < 2; pass++) await scratch.ok("run-due");
    const inputs = scratch.calls().flatMap(({ prompt }) => /^child[^]*```\n(.*)\n```/.exec(prompt)?.[1] ?? []);
    assert.deepEqual(inputs, ["first", "second"]);
    await scratch.refused(1, /cycle: parent after child after parent/, "edit", "parent", "--after-task", "child");
    await scratch.ok("cancel", "parent");
    assert.match((await scratch.json("show", "child")).reason, /parent, which was cancelled/);
  });

  it("follows its parent within one run-due", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("parent", "hi");
    await scratch.ok("add", "--id", "child", "--after-task", "parent", "--prompt", "child");
    assert.match(await scratch.ok("run-due"), /run child succeeded/);
  });

  it("is a dependency for an item", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("first", "!test -e mended || fail broken", "--max-attempts", "1", "--read-only");
    await queue.enqueue("second", "hi", "--after-task", "first", "--priority", "9");
    await queue.drain();
    assert.equal(await queue.claim("ann"), undefined);
    assert.match(await queue.ok("show", "second"), /waits for first, which has failed for good/);
    queue.write("work/mended", "");
    await queue.workflow("retry", "first");
    assert.deepEqual((await queue.drain()).completed, ["first", "second"]);
  });
});

describe("tasks that have stopped", { concurrency: true }, () => {
  it("come back with resume, also when they were cancelled, and --all takes this project's or every one", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("here", "hi");
    await scratch.addDue("there", "hi", "--cwd", scratch.workspace("other"));
    const statuses = async () => (await scratch.json("list")).map((task) => `${task.id} ${task.status}`).sort();
    await scratch.ok("cancel", "--all");
    for (const id of ["here", "there"]) await scratch.ok("resume", id);
    await scratch.ok("pause", "--all");
    await scratch.ok("resume", "--all", "--here");
    assert.deepEqual(await statuses(), ["here active", "there paused"]);
  });

  it("give their id to start, and logs with no id shows the latest run", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("ci", "first", "--max-runs", "1");
    await scratch.refused(1, /already in use/, "start", "5m", "second", "--id", "ci");
    await scratch.ok("run-due");
    await scratch.ok("start", "5m", "second", "--id", "ci");
    await scratch.runs("ci", 2);
    assert.match(await scratch.ok("logs"), /^run +ci,/);
  });
});
