import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { processInfo } from "../../src/system/process-table.ts";
import { LONG_AGO, type Owner, type Result, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { LINUX_ONLY, mountPrivately } from "../support/namespaces.ts";

function assertRefused({ code, stderr }: Result, pattern: RegExp): void {
  assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /^\s+at /m);
  assert.equal(code, 1);
}

/** A state root on a file system of 256 KiB. */
async function smallDisk(owner: Owner) {
  const scratch = new Scratch(owner);
  mkdirSync(scratch.root, { recursive: true });
  const { start, reach } = await mountPrivately(scratch, "-t", "tmpfs", "-o", "size=256k", "tmpfs", scratch.root);
  const ballast = reach(join(scratch.root, "ballast"));
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await start("--json", ...args).done;
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  };
  return {
    scratch,
    start,
    json,
    root: reach(scratch.root),
    addDue: (prompt: string) => json("add", "--id", "due", "--next-run-at", LONG_AGO, "--prompt", prompt),
    fill: () => assert.throws(() => writeFileSync(ballast, Buffer.alloc(256 * 1024)), { code: "ENOSPC" }),
    free: () => rmSync(ballast),
  };
}

describe("a full disk", { concurrency: true, timeout: 120_000, ...LINUX_ONLY }, () => {
  test("refuses changes and runs by name, loses nothing, and is over once there is room", async (t) => {
    const { scratch, start, json, root, addDue, fill, free } = await smallDisk(t);
    await addDue("go");
    fill();
    const snapshot = () => [
      readdirSync(root).filter((name) => name !== "runs"),
      readFileSync(join(root, "tasks.json"), "utf8"),
    ];
    const before = snapshot();
    for (const args of [["add", "--prompt", "more"], ["cancel", "due"], ["run-due"]])
      assertRefused(await start(...args).done, /The disk is full/);
    assert.deepEqual(snapshot(), before);
    assert.equal((await json("list")).length, 1);
    assert.equal(scratch.calls().length, 0);

    free();
    assert.equal((await json("run-due")).runs[0].status, "succeeded");
    assert.equal(scratch.calls().length, 1);
  });

  test("during a run delays its record until there is room, and does not repeat it", async (t) => {
    const { scratch, start, json, addDue, fill, free } = await smallDisk(t);
    await addDue("!echo >ready; hold; exit 7");
    const daemon = start("daemon", "--poll-ms", "200");
    await until("Codex is running", () => existsSync(join(scratch.work, "ready")));
    fill();
    scratch.release();
    await until("the daemon says why", () => daemon.output.stderr.includes("The disk is full"));
    free();
    await until("the run is recorded", () => daemon.output.stdout.includes("run due failed exit=7"));
    assert.deepEqual(
      (await json("runs")).map((run: { exitCode: number }) => run.exitCode),
      [7],
    );
    assert.equal(scratch.calls().length, 1);
  });
});

describe("a read-only root", { timeout: 120_000, ...LINUX_ONLY }, () => {
  test("can be read, refuses changes and runs by name, and fails doctor", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("due", "go");
    const { start } = await mountPrivately(scratch, "--bind", "-o", "ro", scratch.root, scratch.root);
    const refusal = new RegExp(`Cannot write the state root ${scratch.root} .*read-only.*--state-root`);
    for (const args of [["add", "--prompt", "more"], ["run-due"], ["daemon"]])
      assertRefused(await start(...args).done, refusal);
    for (const reader of ["list", "status"]) assert.match((await start(reader).done).stdout, /\bdue\b/);
    const doctor = await start("doctor").done;
    assert.match(doctor.stdout, /writ/);
    assert.equal(doctor.code, 1);
    assert.equal(scratch.calls().length, 0);
  });
});

describe("a root deleted under the daemon", { concurrency: true, timeout: 120_000 }, () => {
  const removals: Record<string, (root: string) => void> = {
    "in one go": (root) => renameSync(root, `${root}.gone`),
    "starting with the lock": (root) => rmSync(join(root, "scheduled_tasks.lock"), { recursive: true }),
  };
  for (const [how, remove] of Object.entries(removals)) {
    test(`${how} ends the daemon and its run`, async (t) => {
      const scratch = new Scratch(t);
      await scratch.addDue("due", "!hold");
      const daemon = await scratch.daemon("--poll-ms", "200");
      const [call] = await scratch.started(1);
      remove(scratch.root);
      assertRefused(await daemon.done, /was deleted/);
      assert.equal(processInfo(call!.pid), undefined);
    });
  }

  test("stays deleted", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("due", "!hold");
    const daemon = await scratch.daemon("--poll-ms", "200");
    await scratch.started(1);
    rmSync(scratch.root, { recursive: true, maxRetries: 5 });
    assert.equal((await daemon.done).code, 1);
    assert.equal(existsSync(scratch.root), false);
  });
});
