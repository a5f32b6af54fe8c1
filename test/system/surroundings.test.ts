import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const preloading = (name: string) => `--require ${JSON.stringify(join(PROJECT, "test/system", name))}`;

describe("a runner's surroundings", { concurrency: true }, () => {
  it("CODEX_LOOP_RUN_LOG=off is a switch for a detached daemon and a service, not a file's name", async (t) => {
    const scratch = new Scratch(t);
    scratch.env.CODEX_LOOP_RUN_LOG = "off";
    await scratch.addDue("job", "hi");
    await scratch.ok("daemon", "--detach");
    await scratch.runs("job");
    await scratch.ok("daemon", "stop");
    const files = readdirSync(scratch.directory, { recursive: true, encoding: "utf8" });
    assert.deepEqual(
      files.filter((path) => /\/(off|runs\.jsonl)$/.test(path)),
      [],
    );
    assert.match(await scratch.ok("systemd", "install", "--print"), /"CODEX_LOOP_RUN_LOG=off"/);
  });

  it("run-due ends when the clock is set back under it, and leaves what is no longer due", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("first", "!hold");
    await scratch.ok("add", "--id=second", "--interval=1h", "--next-run-at", new Date().toISOString(), "--prompt=hi");
    const env = {
      NODE_OPTIONS: preloading("clock-preload.cjs"),
      CLOCK_SET_BACK: join(scratch.directory, "set-back"),
    };
    const runner = scratch.start(["run-due", "--concurrency=1"], { env });
    await scratch.started(1);
    scratch.write(env.CLOCK_SET_BACK, "");
    scratch.release();
    await until("run-due has ended", () => runner.child.exitCode !== null);
    assert.equal((await runner.done).stdout, "run first succeeded\n");
    assert.match(await scratch.ok("run-due"), /^run second succeeded$/m);
  });

  it("run-due sleeps between its looks at a directory that a worker is using", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("workflow", "enqueue", "--id=item", "--prompt=!hold", "--in-place");
    scratch.start(["workflow", "work"]);
    await scratch.started(1);
    await scratch.addDue("job", "hi", "--in-place");
    const env = { NODE_OPTIONS: preloading("passes-preload.cjs"), PASSES: scratch.write("passes", "") };
    const runner = scratch.start(["run-due"], { env });
    const passes = await until("it has slept twice, or spun", () =>
      /t.*t|i{50}/.exec(readFileSync(env.PASSES, "utf8")),
    );
    assert.doesNotMatch(passes.input, /i{50}/);
    assert.equal(scratch.calls().length, 1);
    scratch.release();
    assert.match((await runner.done).stdout, /^run job succeeded/);
  });
});
