import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { describe, it } from "node:test";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { codexLoop, LINUX_ONLY } from "../support/namespaces.ts";

/** Node's own spawn then throws nothing, and returns a child with no pid and no pipes. */
const SPAWN_WITHOUT_DESCRIPTORS = `const fs = require("fs"), cp = require("child_process"), { spawn } = cp;
  cp.spawn = (...args) => {
    const held = [];
    try { for (;;) held.push(fs.openSync("/dev/null")); } catch {}
    try { return spawn(...args); } finally { for (const fd of held) fs.closeSync(fd); }
  };`;

describe("a runner that the system denies", { concurrency: true }, () => {
  it("any more file descriptors tries its gates and runs again", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("gated", "hi", "--if", "true");
    await scratch.addDue("plain", "hi");
    const env = { NODE_OPTIONS: `--require ${scratch.write("starve.cjs", SPAWN_WITHOUT_DESCRIPTORS)}` };
    const limited = ["-c", 'ulimit -n 128 && exec "$@"', "sh", ...codexLoop("run-due")];
    const { code, stdout, stderr } = await scratch.spawn("/bin/sh", limited, { env }).done;
    assert.deepEqual([code, stdout.match(/EMFILE \(it will be tried again\)/g)?.length], [0, 2], stdout + stderr);
    const later = await scratch.ok("run-due", "--now", "2099-01-01");
    assert.deepEqual(later.trim().split("\n").sort(), ["run gated succeeded", "run plain succeeded"]);
  });

  it("its config's directory goes on under the earlier config, and says so once", LINUX_ONLY, async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ limits: { daily_tokens: 1 } });
    // In a user namespace of its own even root is held to the modes.
    const daemon = scratch.spawn("unshare", ["--user", ...codexLoop("daemon", "--concurrency", "1")]);
    await until("the daemon is up", () => daemon.output.stdout.includes("daemon: started"));
    chmodSync(dirname(scratch.configPath), 0);
    scratch.after(() => chmodSync(dirname(scratch.configPath), 0o700));
    const spec = { prompt: "hi", cwd: scratch.work, trigger: { kind: "interval", everyMs: 3_600_000 } } as const;
    scratch.store.update((draft) => {
      for (const id of ["first", "second"]) draft.add({ id, spec, dueAt: 0 });
    });
    await until("the budget holds the second", () => /daily_tokens/.test(daemon.output.stdout + daemon.output.stderr));
    assert.equal(daemon.output.stderr.match(/Keeping the earlier config.*cannot be read/g)?.length, 1);
    assert.equal(scratch.calls().length, 1);
  });
});
