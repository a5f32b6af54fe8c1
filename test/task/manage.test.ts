import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { TASK_FLAGS } from "../../src/cli/flags/task.ts";
import { DAY, HOUR, MINUTE } from "../../src/schedule/duration.ts";
import { LONG_AGO, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const add = (scratch: Scratch, ...flags: string[]) => scratch.json("add", "--id", "job", "--prompt", "x", ...flags);
const edit = (scratch: Scratch, ...flags: string[]) => scratch.json("edit", "job", ...flags);
const leadOf = (task: { nextRunAt: string; updatedAt: string }) =>
  Math.round((Date.parse(task.nextRunAt) - Date.parse(task.updatedAt)) / MINUTE) * MINUTE;

describe("edit", { concurrency: true }, () => {
  /** What is typed after each flag, and how the task then shows it. */
  const OPTIONS: Record<string, [string | undefined, object]> = {
    model: ["gpt-x", { model: "gpt-x" }],
    timeout: ["90s", { timeoutMs: 90_000 }],
    session: ["resume", { session: "resume" }],
    worktree: [undefined, { worktree: null }],
    "chat-id": ["-100", { chatId: "-100" }],
    "skip-if-late": ["1h", { skipIfLateMs: HOUR }],
    if: ["test -e a", { if: "test -e a" }],
    "on-change": ["cat b", { onChange: "cat b" }],
    verify: ["make c", { verify: "make c" }],
    until: ["make d", { until: "make d" }],
    effort: ["High", { effort: "high" }],
    bare: [undefined, { bare: true }],
    memory: [undefined, { memory: true }],
    setup: ["make e", { setup: "make e" }],
    base: ["main", { base: "main" }],
    dotenv: ["/dev/null", { dotenv: "/dev/null" }],
    adaptive: [undefined, { adaptive: true }],
    "max-runs": ["5", { maxRuns: 5 }],
    "max-tokens": ["6,000", { maxTokens: 6000 }],
    "max-failures": ["7", { maxFailures: 7 }],
    expires: ["2099-01-01T09:00", { expiresAt: "2099-01-01T00:00:00.000Z" }],
  };

  test("every task flag can be set and cleared, and nothing else moves", async (t) => {
    const scratch = new Scratch(t);
    const testedBelow = [
      "prompt",
      "prompt-file",
      "recipe",
      "cwd",
      "read-only",
      "to",
      "endpoint",
      "allow-active",
      "then",
      "in-place",
      "report-to",
      "after-task",
      "priority",
      "max-attempts",
      "repeat",
      "plan",
      "lower",
      "higher",
      "protect",
      "only-new",
    ];
    assert.deepEqual([...Object.keys(OPTIONS), ...testedBelow].sort(), Object.keys(TASK_FLAGS).sort());
    const before = await add(scratch, "--when", "daily 9:00", "--tz", "Asia/Tokyo");
    const set = await edit(
      scratch,
      ...Object.entries(OPTIONS).map(([flag, [text]]) => `--${flag}${text ? `=${text}` : ""}`),
    );
    assert.deepEqual(
      set,
      Object.assign({ ...before, updatedAt: set.updatedAt }, ...Object.values(OPTIONS).map(([, shown]) => shown)),
    );
    const cleared = await edit(scratch, ...Object.keys(OPTIONS).map((flag) => `--clear=${flag}`));
    assert.deepEqual(cleared, { ...before, updatedAt: cleared.updatedAt });
  });

  test("a run in flight goes on as it began, and the next one has the changes", async (t) => {
    const scratch = new Scratch(t);
    const other = scratch.workspace("other");
    await scratch.addDue("job", "!hold");
    const pass = scratch.run("run-due");
    await scratch.started(1);
    const file = scratch.write("prompt.txt", "- new words\n");
    const { nextRunAt } = await edit(
      scratch,
      "--prompt-file",
      file,
      "--workspace",
      other,
      "--read-only",
      "--when",
      "@yearly",
    );
    scratch.release();
    assert.match((await pass).stdout, /run job succeeded/);
    assert.equal((await scratch.json("show", "job")).nextRunAt, nextRunAt);
    await scratch.ok("run-due", "--now", nextRunAt);
    const { args, prompt } = scratch.calls()[1]!;
    assert.deepEqual([prompt, args[2], args.slice(6, 8)], ["- new words\n", other, ["--sandbox", "read-only"]]);
  });

  test("a new schedule changes the kind and the next run, and the same one keeps its place", async (t) => {
    const scratch = new Scratch(t);
    const grid = await add(scratch, "--when", "every 2h");
    const retyped = await edit(scratch, "--when", "every 120m");
    assert.deepEqual([retyped.schedule, retyped.nextRunAt], ["every 120m", grid.nextRunAt]);
    const loop = await edit(scratch, "--interval", "1d");
    assert.deepEqual([loop.kind, loop.schedule, leadOf(loop)], ["loop", undefined, DAY]);
    assert.match((await edit(scratch, "--cron", "0 9 * * *")).nextRunAt, /T09:00/);
    assert.match((await edit(scratch, "--tz", "Asia/Tokyo")).nextRunAt, /T00:00/);
    assert.equal((await edit(scratch, "--next-run-at", "2099-01-01T12:00")).nextRunAt, "2099-01-01T03:00:00.000Z");
    const once = await edit(scratch, "--at", "2099-06-01T09:00");
    assert.deepEqual([once.kind, once.nextRunAt], ["once", "2099-06-01T00:00:00.000Z"]);
    assert.equal((await edit(scratch, "--tz", "UTC")).nextRunAt, "2099-06-01T09:00:00.000Z");
  });

  test("a task can be pointed at a thread, and back at a Codex of its own", async (t) => {
    const scratch = new Scratch(t);
    const thread = "00000000-0000-4000-8000-000000000001";
    const socket = (name: string) => `unix://${scratch.directory}/${name}.sock`;
    const targetAfter = async (...flags: string[]) => {
      const { to, endpoint, allowActive } = await edit(scratch, ...flags);
      return [to, endpoint, allowActive];
    };
    await add(scratch);
    assert.deepEqual(await targetAfter("--to", thread, "--endpoint", socket("a")), [thread, socket("a"), undefined]);
    assert.deepEqual(await targetAfter("--allow-active", "--endpoint", socket("b")), [thread, socket("b"), true]);
    await scratch.refused(2, /--read-only cannot apply with --to/, "edit", "job", "--read-only");
    assert.deepEqual(await targetAfter("--clear", "allow-active"), [thread, socket("b"), undefined]);
    assert.deepEqual(await targetAfter("--clear", "to"), [undefined, undefined, undefined]);
  });

  test("a wrong edit changes nothing", async (t) => {
    const scratch = new Scratch(t);
    await add(scratch, "--read-only", "--expires", "7d");
    const before = scratch.store.require("job");
    const refused = (code: number, problem: RegExp, ...flags: string[]) =>
      scratch.refused(code, problem, "edit", "job", "--prompt", "changed", ...flags);
    await Promise.all([
      scratch.refused(2, /Say what to change/, "edit", "job"),
      refused(2, /not a time of day/, "--when", "daily 25:00"),
      refused(1, /nowhere does not exist/, "--workspace", "nowhere"),
      refused(1, /--expires is in the past/, "--expires", LONG_AGO),
      refused(1, /would expire at .* before/, "--when", "in 30d"),
      refused(1, /No flag loosens/, "--clear", "read-only"),
      refused(2, /do not go together/, "--model", "a", "--clear", "model"),
      refused(2, /Did you mean max-runs/, "--clear", "max-run"),
    ]);
    assert.deepEqual(scratch.store.require("job"), before);
  });

  test("a limit that is already passed ends the task at once, and raising it lets resume continue", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("job", "x");
    await scratch.ok("run-due");
    assert.equal((await edit(scratch, "--max-runs", "1")).reason, "reached --max-runs 1");
    await scratch.refused(1, /reached --max-runs 1.*edit job/, "resume", "job");
    await scratch.refused(0, /To run it again: codex-loop resume job/, "edit", "job", "--max-runs", "2");
    await scratch.ok("resume", "job");
    assert.match(await scratch.ok("run-due"), /run job succeeded/);
  });
});

describe("pause, resume and run-now", { concurrency: true }, () => {
  test("a paused task does not run, and on resume only a loop is due at once", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("loop", "loop");
    await add(scratch, "--when", "@yearly", "--next-run-at", LONG_AGO);
    for (const id of ["loop", "job"]) assert.equal((await scratch.json("pause", id)).nextRunAt, null);
    assert.equal((await edit(scratch, "--prompt", "y")).status, "paused");
    assert.match(await scratch.ok("run-due"), /no due tasks/);
    for (const id of ["loop", "job"]) await scratch.ok("resume", id);
    await scratch.ok("run-due");
    assert.deepEqual(
      scratch.calls().map(({ prompt }) => prompt),
      ["loop"],
    );
  });

  test("pause lets a run finish, and resume keeps the place that follows it", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id", "job", "--prompt", "!hold", "--interval", "1d", "--next-run-at", LONG_AGO);
    const pass = scratch.run("run-due");
    await scratch.started(1);
    assert.equal((await scratch.json("pause", "job")).running, true);
    scratch.release();
    assert.match((await pass).stdout, /run job succeeded/);
    assert.equal(scratch.store.require("job").status.phase, "paused");
    assert.equal(leadOf(await scratch.json("resume", "job")), DAY);
  });

  test("run-now runs once under a daemon and leaves each kind of schedule alone", async (t) => {
    const scratch = new Scratch(t);
    await scratch.daemon();
    const timings = { loop: "--interval=1h", grid: "--when=every 1h", cron: "--cron=@yearly", once: "--when=in 1h" };
    const runsBeside = async ([id, timing]: [string, string]) => {
      await scratch.ok("add", "--id", id, timing, "--prompt", "x");
      const place = () => (({ phase, dueAt }) => [phase, dueAt])(scratch.store.require(id).status);
      const before = place();
      await scratch.ok("run-now", id);
      await until(`${id} has run`, () => scratch.store.require(id).status.last);
      assert.deepEqual(place(), before);
    };
    await Promise.all(Object.entries(timings).map(runsBeside));
    assert.equal(scratch.calls().length, 4);
  });

  test("run-now twice is one run, also for a paused task, which stays paused", async (t) => {
    const scratch = new Scratch(t);
    await add(scratch);
    for (const command of ["pause", "run-now", "run-now"]) await scratch.ok(command, "job");
    await scratch.ok("run-due");
    assert.deepEqual([scratch.calls().length, scratch.store.require("job").status.phase], [1, "paused"]);
  });

  test("a one-shot that has ended can be run again, but a cancelled task and a queue item cannot be steered", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("run-due", "--now", (await add(scratch, "--when", "in 1h")).nextRunAt);
    await scratch.refused(1, /run-now job/, "resume", "job");
    await scratch.ok("run-now", "job");
    await scratch.ok("run-due");
    assert.deepEqual([scratch.calls().length, scratch.store.require("job").status.phase], [2, "done"]);

    await scratch.addDue("gone", "x");
    await scratch.ok("cancel", "gone");
    await scratch.ok("workflow", "enqueue", "--id", "item", "--prompt", "x");
    await Promise.all([
      ...["pause", "run-now"].map((command) => scratch.refused(1, /cancelled. Bring it back/, command, "gone")),
      scratch.refused(1, /cancelled. Bring it back/, "edit", "gone", "--interval", "5m"),
      scratch.refused(1, /is a queue item/, "run-now", "item"),
    ]);
  });
});
