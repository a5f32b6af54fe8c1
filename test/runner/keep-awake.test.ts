import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it, type TestContext } from "node:test";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

/** Its inhibitors log what they are asked, run their command as the real ones do, and refuse a lock that has `refused`. */
function machine(t: TestContext, refused = "nothing") {
  const scratch = new Scratch(t);
  const path = scratch.write("inhibitor.log", "");
  const script = `#!/bin/sh
case $1 in *${refused}*) echo refused >>${path}; exit 1 ;; esac
echo "held $1" >>${path}
for command; do :; done
"$command"
echo released >>${path}`;
  for (const name of ["systemd-inhibit", "caffeinate"]) scratch.write(`bin/${name}`, script, 0o755);
  const log = () => readFileSync(path, "utf8").split("\n").filter(Boolean);
  const logs = (word: string) => until(`the inhibitor is ${word}`, () => log().some((line) => line.startsWith(word)));
  return { scratch, log, logs };
}

const HELD = process.platform === "darwin" ? "held -i" : "held --what=idle:sleep";

describe("the machine", { concurrency: true }, () => {
  it("is kept awake from one run through the gate of the next, and let go when the daemon idles", async (t) => {
    const { scratch, log, logs } = machine(t);
    await scratch.addDue("first", "!hold");
    await scratch.ok("add", "--id=second", "--after-task=first", "--if=sleep 1.5", "--prompt=!hold second");
    await scratch.daemon();
    await logs("held");
    scratch.release();
    await scratch.started(2);
    assert.deepEqual(log(), [HELD]);
    scratch.release("second");
    await logs("released");
    assert.deepEqual(log(), [HELD, "released"]);
  });

  it("is let go under a hold, though a run is due", async (t) => {
    const { scratch, logs } = machine(t);
    await scratch.addDue("limited", `!hold; fail "You've hit your usage limit. Try again later."`);
    await scratch.daemon();
    await logs("held");
    scratch.release();
    await logs("released");
    assert.equal((await scratch.runs("limited"))[0].status, "limited");
  });

  it("is let go when the runner is killed, though its run goes on", async (t) => {
    const { scratch, logs } = machine(t);
    await scratch.addDue("slow", "!hold");
    const runner = scratch.start(["run-due"]);
    await logs("held");
    await scratch.started(1);
    runner.child.kill("SIGKILL");
    await logs("released");
    process.kill(scratch.calls()[0]!.pid, 0);
  });

  it("gets the lesser lock where systemd refuses one on sleep, with no warning", async (t) => {
    const { scratch, log, logs } = machine(t, "sleep");
    await scratch.addDue("slow", "!hold");
    const runner = scratch.start(["run-due"]);
    await logs("held");
    scratch.release();
    assert.equal((await runner.done).stderr, "");
    await logs("released");
    assert.deepEqual(log(), [
      ...(process.platform === "darwin" ? [HELD] : ["refused", "held --what=idle"]),
      "released",
    ]);
  });

  it("is left alone with scheduler.keep_awake off, and while only a gate runs", async (t) => {
    const [off, gated] = [machine(t), machine(t)];
    off.scratch.configure({ scheduler: { keep_awake: false } });
    await off.scratch.addDue("slow", "!sleep 1.5");
    await gated.scratch.addDue("closed", "hi", "--if", "sleep 1.5; false");
    await Promise.all([off, gated].map(({ scratch }) => scratch.ok("run-due")));
    assert.deepEqual([off.scratch.calls().length, off.log(), gated.log()], [1, [], []]);
  });
});
