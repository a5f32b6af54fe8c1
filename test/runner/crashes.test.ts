import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { processInfo } from "../../src/system/process-table.ts";
import { sweepCrashes } from "../soak/sweep.ts";
import { startWired } from "../soak/tripwire.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

describe("a crash", { concurrency: true, timeout: 180_000 }, () => {
  // `npm run soak` tries every other file operation too.
  test("of run-due before any one of its writes and renames leaves one start and one true record", async (t) => {
    const { problems, counts } = await sweepCrashes(t, { only: "^(writeFile|appendFile|rename)Sync ", stop: t.signal });
    assert.deepEqual(problems, []);
    assert.ok(counts.crashes > 10, `the tripwire saw only ${counts.crashes} operations`);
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
