import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needs } from "../support/needs.ts";
import { Scratch } from "../support/scratch.ts";
import { codexLoop } from "../support/namespaces.ts";

async function addTwoDue(scratch: Scratch): Promise<void> {
  await Promise.all([scratch.addDue("first", "go"), scratch.addDue("second", "go")]);
}

async function assertBothSucceeded(scratch: Scratch): Promise<void> {
  const runs: { status: string }[] = await scratch.json("runs");
  assert.deepEqual(
    runs.map((run) => run.status),
    ["succeeded", "succeeded"],
  );
}

describe("output that nobody takes", { concurrency: true, timeout: 120_000 }, () => {
  test("a reader that leaves early, as head does, causes no error", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--prompt-file", scratch.write("prompt", "word ".repeat(50_000)));
    const script = '{ "$@"; echo "exit $?" >&2; } | head -c 1';
    const { stdout, stderr } = await scratch.spawn("sh", ["-c", script, "sh", ...codexLoop("list", "--json")]).done;
    assert.deepEqual({ stdout, stderr }, { stdout: "[", stderr: "exit 0\n" });
  });

  for (const args of [["run-due"], ["daemon", "--max-runs", "2"]]) {
    test(`${args[0]} makes and records its runs with stdout and stderr closed`, async (t) => {
      const scratch = new Scratch(t);
      await addTwoDue(scratch);
      const { child, done } = scratch.start(args);
      child.stdout!.destroy();
      child.stderr!.destroy();
      assert.equal((await done).code, 0);
      await assertBothSucceeded(scratch);
    });
  }

  test("the daemon makes and records its runs with its log on a full disk", needs("/dev/full"), async (t) => {
    const scratch = new Scratch(t);
    await addTwoDue(scratch);
    const daemon = codexLoop("daemon", "--max-runs", "2");
    assert.equal((await scratch.spawn("sh", ["-c", 'exec "$@" >/dev/full 2>&1', "sh", ...daemon]).done).code, 0);
    await assertBothSucceeded(scratch);
  });
});
