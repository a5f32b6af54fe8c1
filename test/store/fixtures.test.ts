import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { type Owner, PROJECT, Scratch } from "../support/scratch.ts";

function restored(owner: Owner, fixture: string): Scratch {
  const scratch = new Scratch(owner);
  cpSync(join(PROJECT, "state-fixtures", fixture), scratch.root, { recursive: true });
  return scratch;
}

const stateOf = (root: string, name = "tasks.json") => readFileSync(join(root, name), "utf8");

describe("stored state", { concurrency: 4 }, () => {
  it("from the original runner opens with its history, and is converted on the first change with a copy kept", async (t) => {
    const scratch = restored(t, "version-1");
    const original = stateOf(scratch.root);
    const seen = async () => ({
      tasks: await scratch.json("list", "--all"),
      runs: await scratch.json("runs"),
      own: await scratch.json("runs", "t_mye46qfxb3jc_d7fcc5"),
    });
    const before = await seen();
    assert.deepEqual(
      before.tasks.map((task) => [task.status, task.prompt, task.intervalMs, task.runCount, task.nextRunAt]),
      [
        ["active", "check CI", 60_000, 2, "2026-06-01T09:03:48.907Z"],
        ["cancelled", "tidy the changelog", 7_200_000, 0, null],
      ],
    );
    assert.deepEqual(
      before.runs.map((run) => [run.status, run.exitCode]),
      [
        ["failed", 1],
        ["succeeded", 0],
      ],
    );
    assert.equal(readFileSync(before.runs[1].lastMessagePath, "utf8"), "CI is green");
    assert.equal(stateOf(scratch.root), original);

    await scratch.ok("workflow", "enqueue", "--prompt", "a first change");
    assert.equal(JSON.parse(stateOf(scratch.root)).version, 4);
    assert.equal(stateOf(scratch.root, "tasks.v1.json"), original);
    assert.deepEqual(await seen(), before);

    await scratch.ok("edit", before.tasks[0].id, "--workspace", scratch.work);
    await scratch.ok("run-due");
    assert.deepEqual(
      (await scratch.json("runs")).map((run) => run.status),
      ["succeeded", "failed", "succeeded"],
    );
  });

  it("in format 2 opens whole, and goes on from where it was", async (t) => {
    const scratch = restored(t, "version-2");
    const tasks = await scratch.json("list", "--all");
    assert.deepEqual(
      tasks.map((task) => `${task.id} ${task.kind} ${task.status} ${task.runCount}`),
      [
        "old once done 1",
        "ci loop active 1",
        "review schedule paused 0",
        "nudge wake active 0",
        "cut-off loop active 0",
      ],
    );
    assert.deepEqual(
      (await scratch.json("workflow", "status")).state.tasks.map((item) => `${item.id} ${item.status}`),
      ["leased running", "queued queued"],
    );
    const [run] = await scratch.json("runs", "ci");
    assert.deepEqual(
      [run.tokens, readFileSync(run.lastMessagePath, "utf8")],
      [{ input: 100, cachedInput: 40, output: 10 }, "green"],
    );
    assert.equal((await scratch.json("usage", "--days", "3650")).total.tokens, 140);
    await scratch.refused(1, /already in use/, "add", "--id", "old", "--prompt", "again");

    await scratch.ok("edit", "ci", "--workspace", scratch.work);
    const { stdout } = await scratch.run("run-due", "--now", "2026-06-02T09:05:30Z");
    assert.match(stdout, /^run cut-off interrupted/m);
    assert.deepEqual(
      scratch.calls().map(({ args }) => args.slice(-3)),
      [["resume", run.threadId, "-"]],
    );
  });

  for (const [fixture, problem] of [
    ["damaged", /tasks\.json is damaged/],
    ["newer", /tasks\.json has format version 99/],
  ] as const) {
    it(`that is ${fixture} is named by every command and left untouched`, async (t) => {
      const scratch = restored(t, fixture);
      const before = stateOf(scratch.root);
      const commands = [
        "list",
        "status",
        "runs",
        "show ci",
        "usage",
        "add --prompt x",
        "cancel --all",
        "run-due",
        "daemon",
        "workflow health",
        "prune --older-than 1d",
      ];
      for (const words of commands) await scratch.refused(1, problem, ...words.split(" "));
      const doctor = await scratch.run("doctor");
      assert.match(doctor.stdout, problem);
      assert.deepEqual([doctor.code, stateOf(scratch.root), readdirSync(scratch.root)], [1, before, ["tasks.json"]]);
    });
  }

  it("is checked field by field", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi");
    scratch.write(join(scratch.root, "tasks.json"), stateOf(scratch.root).replace('"id":"a"', '"id":"/"'));
    await scratch.refused(1, /task number 1 \(\/\) has a missing or wrong field/, "run-due");
  });

  it("keeps history and ended tasks out of the live file, and still finds them", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id", "first", "--at", "2030-01-01T00:00Z", "--prompt", "hi");
    await scratch.ok("run-due", "--now", "2030-01-01T00:00Z");
    // An edit brings its time of last change back from 2030, which makes it the first to move out.
    await scratch.ok("edit", "first", "--prompt", "hello");
    const { spec } = scratch.store.require("first");
    scratch.store.update((draft) => {
      for (let index = 0; index < 100; index++) draft.add({ id: `later-${index}`, spec, dueAt: 9e12 });
    });
    await scratch.ok("cancel", "--all");
    assert.doesNotMatch(stateOf(scratch.root), /"id":"first"/);
    assert.ok(scratch.store.read().tasks.length <= 20);
    const totals = async () =>
      (({ total, done, cancelled, active }) => [total, done, cancelled, active])(await scratch.json("status"));
    assert.deepEqual([await totals(), (await scratch.json("list", "--all")).length], [[101, 1, 100, 0], 101]);
    assert.equal((await scratch.json("runs", "first")).length, 1);

    await scratch.ok("run-now", "first");
    assert.deepEqual([await totals(), (await scratch.json("list", "--all")).length], [[101, 0, 100, 1], 101]);
  });
});
