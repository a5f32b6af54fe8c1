import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { newestRuns } from "../../src/store/history.ts";
import { processInfo } from "../../src/system/process-table.ts";
import { startWired } from "../soak/tripwire.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

describe("a crash", { concurrency: true, timeout: 180_000 }, () => {
  test("of run-due before any one of its file operations leaves one start and one true record", async (t) => {
    const template = new Scratch(t);
    await template.addDue("due", "!exit 7");
    let skip = 0;
    for (; ; skip++) {
      const scratch = new Scratch(t);
      cpSync(template.root, scratch.root, { recursive: true });
      const { signal } = await startWired(scratch, ["run-due"], [{ signal: "SIGKILL", skip }]).done;
      if (signal === null) break;
      const { stderr } = await scratch.run("run-due");
      const state = scratch.store.read();
      const found = {
        stderr,
        starts: scratch.calls().length,
        exitCodes: newestRuns(scratch.root, state, 10).map((run) => run.exitCode),
        runCount: state.tasks[0]!.status.totals?.runs,
        prompts: readdirSync(join(scratch.root, "runs/due")).filter((name) => name.endsWith(".prompt")).length,
      };
      assert.deepEqual({ skip, ...found }, { skip, stderr: "", starts: 1, exitCodes: [7], runCount: 1, prompts: 1 });
    }
    assert.ok(skip > 20, `the tripwire saw only ${skip} operations`);
  });

  test("while a Codex that ignores SIGTERM is being ended leaves it for the next runner to end", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("stubborn", "!trap '' TERM; echo >ready; hold");
    const daemon = await scratch.daemon();
    await until("Codex ignores SIGTERM", () => existsSync(join(scratch.work, "ready")));
    daemon.child.kill("SIGKILL");
    await daemon.done;
    const { pid } = scratch.calls()[0]!;

    const beforeKilling = { signal: "SIGKILL", only: "^kill \\d+ SIGKILL" } as const;
    assert.equal((await startWired(scratch, ["cancel", "stubborn"], [beforeKilling]).done).signal, "SIGKILL");
    assert.ok(processInfo(pid));
    await scratch.run("run-due");
    assert.equal(processInfo(pid), undefined);
    assert.equal((await scratch.runs("stubborn"))[0].status, "cancelled");
  });
});
