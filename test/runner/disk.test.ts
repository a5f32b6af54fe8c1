import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { processInfo } from "../../src/system/process-table.ts";
import { Queue } from "../queue/queue.ts";
import { LONG_AGO, type Owner, type Result, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { LINUX_ONLY, mountPrivately } from "../support/namespaces.ts";

function assertRefused({ code, stderr }: Result, pattern: RegExp): void {
  assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /^\s+at /m);
  assert.equal(code, 1);
}

/** A state root on a file system of its own. */
async function smallDisk(owner: Owner, kibibytes = 256) {
  const scratch = new Queue(owner);
  mkdirSync(scratch.root, { recursive: true });
  const { start, reach } = await mountPrivately(
    scratch,
    "-t",
    "tmpfs",
    "-o",
    `size=${kibibytes}k`,
    "tmpfs",
    scratch.root,
  );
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
    fill: () => assert.throws(() => appendFileSync(ballast, Buffer.alloc(kibibytes * 1024)), { code: "ENOSPC" }),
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
    for (const args of [["add", "--prompt", "more"], ["run-due"]])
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

  test("leaves cancel and prune working, however often it is filled again", async (t) => {
    const { json, fill, root } = await smallDisk(t);
    for (const id of "abc") await json("add", "--id", id, "--next-run-at", LONG_AGO, "--prompt", "go");
    await json("run-due");
    const ranAt = Date.now();
    for (const id of "abc") {
      fill();
      assert.equal((await json("cancel", id))[0].status, "cancelled");
    }
    fill();
    await until("the runs are a second old", () => Date.now() > ranAt + 1000);
    assert.equal((await json("prune", "--older-than", "1s")).runs, 3);
    assert.deepEqual(readdirSync(join(root, "runs/a")), ["history.log"]);
  });

  test("that Codex has filled is named by the inbox, and its run can be cancelled and its change discarded", async (t) => {
    const { scratch, start, json } = await smallDisk(t, 4096);
    await scratch.commitFiles({ file: "one\n" });
    const fills = "!tool; echo two >file; cat /dev/urandom >junk";
    await json("add", "--id", "due", "--next-run-at", LONG_AGO, "--worktree", "--prompt", fills);
    const daemon = start("daemon");
    await until("the daemon says why", () => daemon.output.stderr.includes("The disk is full"));
    assert.match((await start("inbox").done).stdout, /^The disk is full[^]*due +has ended, but is not recorded/);
    assert.match((await start("status").done).stdout, /disk +full/);

    assert.equal((await json("cancel", "due"))[0].running, false);
    const [{ ref }] = await json("discard", "due");
    assert.equal(await scratch.shell(`git show ${ref}:file`), "two");
    assert.doesNotMatch((await start("inbox").done).stdout, /disk is full/);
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
