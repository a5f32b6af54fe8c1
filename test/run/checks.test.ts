import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { takeDirective } from "../../src/task/prompt.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";

describe("checks in the real Codex sandbox", { concurrency: 2 }, () => {
  it("--until feeds a failing check into the next prompt and ends the task when it passes", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    trust(scratch);
    model.scriptFor = (prompt) =>
      /After the last run[^]*expected 2 but got 1/.test(prompt) ? "@model run touch fixed" : "";
    const check = "touch ran ../escaped; test -e fixed || { echo expected $((1+1)) but got 1; exit 1; }";
    await scratch.addDue("a", "make it pass", "--until", check, "--in-place");
    assert.match((await scratch.runNext("a")).stdout, /^run a failed exit=0 the --until check exited with status 1\b/);
    await scratch.runNext("a");
    const { status, reason, runCount } = await scratch.json("show", "a");
    assert.deepEqual([status, reason, runCount], ["done", "the --until check passed", 2]);
    assert.deepEqual(
      [existsSync(join(scratch.work, "ran")), existsSync(join(scratch.directory, "escaped"))],
      [true, false],
    );
  });

  it("--verify decides the outcome, and cannot write under --read-only", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    trust(scratch);
    await scratch.addDue("writes", "hi", "--verify", "touch one", "--in-place");
    await scratch.addDue("reads", "hi", "--verify", "ls && touch two", "--read-only");
    await scratch.addDue("only-reads", "hi", "--verify", "ls", "--read-only");
    const { code, stdout } = await scratch.run("run-due");
    assert.equal(code, 1);
    assert.deepEqual(
      stdout
        .trim()
        .replace(/\. See .*/, "")
        .split("\n")
        .sort(),
      [
        "run only-reads succeeded",
        "run reads failed exit=0 the --verify check exited with status 1, and the sandbox denied it a write",
        "run writes succeeded",
      ],
    );
    assert.equal(existsSync(join(scratch.work, "two")), false);
  });
});

describe("--until", { concurrency: 2 }, () => {
  it("blocks the run when the check does not exist", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi", "--until", "no-such-check", "--in-place");
    assert.match((await scratch.run("run-due")).stdout, /run a blocked .*could not be run/);
  });

  it("does not end a task whose check was replaced during the run", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold; touch fixed", "--until", "test -e fixed");
    const runner = scratch.start(["run-due"]);
    await scratch.started(1);
    assert.match(
      (await scratch.run("edit", "a", "--until", "false")).stderr,
      /the run in flight keeps its earlier settings/,
    );
    scratch.release();
    assert.equal((await runner.done).stdout, "run a succeeded\n");
  });
});

describe("--adaptive", { concurrency: 4 }, () => {
  it("reads only the reply's last line, and bounds the delay", () => {
    const cases = [
      ["All set.\nLOOP: done\n", { kind: "done" }],
      ["**loop: Quiet**\r\n", { kind: "quiet" }],
      ["LOOP: next 1h30m", { kind: "next", delayMs: 5_400_000 }],
      ["LOOP: next 1s", { kind: "next", delayMs: 60_000 }],
      ["LOOP: next 30d", { kind: "next", delayMs: 86_400_000 }],
      ["LOOP: done\nbut wait", undefined],
      ["I will not say LOOP: done", undefined],
      ["LOOP: next soon", undefined],
      ["", undefined],
    ] as const;
    for (const [reply, directive] of cases)
      assert.deepEqual(takeDirective(reply, { adaptive: true }).directive, directive, reply);
  });

  it("obeys next and done, and only when asked to", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("next", "!reply 'LOOP: next 20m'", "--adaptive");
    await scratch.addDue("done", "!reply 'LOOP: done'", "--adaptive");
    await scratch.addDue("plain", "!reply 'LOOP: done'");
    await scratch.addDue("checked", "!reply 'LOOP: done'", "--adaptive", "--until", "false");
    await scratch.ok("run-due", "--concurrency", "1", "--now", "2030-01-01T00:00Z");
    const tasks = await scratch.json("list", "--all");
    assert.deepEqual(
      tasks.map((task) => `${task.status} ${task.nextRunAt}`),
      [
        "active 2030-01-01T00:20:00.000Z",
        "done null",
        "active 2030-01-01T00:01:00.000Z",
        "active 2030-01-01T00:01:00.000Z",
      ],
    );
    assert.deepEqual(
      scratch.calls().map(({ prompt }) => prompt.includes("LOOP: quiet")),
      [true, true, false, true],
    );
  });

  it("sends no notification for a quiet run", async (t) => {
    const scratch = new Scratch(t);
    const heard = join(scratch.directory, "heard");
    scratch.configure({ notifications: { command: ["tee", heard] } });
    await scratch.addDue("a", `!tool; reply "$(cat answer)"`, "--adaptive");
    for (const [answer, notifies] of [
      ["LOOP: quiet", false],
      ["Look at this", true],
    ] as const) {
      scratch.write("work/answer", answer);
      await scratch.runNext("a");
      assert.equal(existsSync(heard), notifies);
    }
  });
});
