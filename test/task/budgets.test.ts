import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { limitResetTime } from "../../src/codex/failures.ts";
import { useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";

/** Returns a function that gives the notifications so far. */
function listen(scratch: Scratch, config: object = {}) {
  const path = scratch.write("heard", "");
  scratch.configure({ ...config, notifications: { command: ["tee", "-a", path], send_on_success: false } });
  return () =>
    readFileSync(path, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
}

const day = (number: number) => `2030-01-0${number}T12:00Z`;

describe("budgets", { concurrency: 4 }, () => {
  it("raising limits.daily_tokens releases a daemon that is waiting", async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ limits: { daily_tokens: 1 } });
    for (const id of ["a", "b"]) await scratch.addDue(id, "hi");
    await scratch.daemon("--poll-ms", "20", "--concurrency", "1");
    await scratch.runs("a");
    assert.equal((await scratch.json("status")).hold.cause, "daily-tokens");
    assert.equal(scratch.calls().length, 1);
    await scratch.ok("config", "set", "limits.daily_tokens", "1000");
    assert.equal((await scratch.runs("b"))[0].status, "succeeded");
  });

  it("each ends its task across restarts, says why, and notifies", async (t) => {
    const scratch = new Scratch(t);
    const heard = listen(scratch);
    await scratch.addDue("runs", "hi", "--max-runs", "3");
    await scratch.addDue("tokens", "!usage 1000 900 20", "--max-tokens", "200");
    await scratch.addDue("failures", "!fail broken", "--max-failures", "2");
    await scratch.addDue("expires", "hi", "--expires", "2030-01-02T00:00Z");
    for (const number of [1, 2, 3, 4]) await scratch.run("run-due", "--now", day(number));
    assert.deepEqual(
      (await scratch.json("list", "--all")).map((task) => [task.status, task.runCount, task.reason]),
      [
        ["done", 3, "reached --max-runs 3"],
        ["done", 2, "reached --max-tokens 200 with 240 tokens"],
        ["failed", 2, "reached --max-failures 2: broken"],
        ["done", 1, "expired at 2030-01-02T00:00:00.000Z"],
      ],
    );
    assert.equal(scratch.calls().length, 8);
    assert.deepEqual(
      heard()
        .filter(({ event }) => event === "ended")
        .map(({ taskId }) => taskId)
        .sort((first, second) => first.localeCompare(second)),
      ["expires", "failures", "runs", "tokens"],
    );
  });

  it("limits.daily_tokens holds every task until the next day, run-now or not", async (t) => {
    const scratch = new Scratch(t);
    const heard = listen(scratch, { limits: { daily_tokens: 100 } });
    for (const id of ["a", "b", "c"]) await scratch.addDue(id, "hi");
    assert.match(
      await scratch.ok("run-due", "--concurrency", "1", "--now", day(1)),
      /^run a succeeded\nrun b succeeded\n[^]*waiting: limits.daily_tokens/,
    );
    await scratch.ok("run-now", "c");
    await scratch.ok("run-due", "--now", "2030-01-01T23:59Z");
    assert.equal(scratch.calls().length, 2);
    assert.deepEqual(
      heard().map(({ event }) => event),
      ["held"],
    );
    assert.match(await scratch.ok("run-due", "--now", "2030-01-02T00:00Z"), /^run c succeeded/);
  });
});

describe("usage limits", { concurrency: 4 }, () => {
  it("a run-now that is limited is made after the hold, and not before", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok(
      "add",
      "--id",
      "a",
      "--interval",
      "3000d",
      "--prompt",
      "!test -e paid || fail 'You hit your usage limit.'",
    );
    await scratch.ok("run-now", "a");
    await scratch.ok("run-due");
    scratch.write("work/paid", "");
    assert.match(await scratch.ok("run-due"), /due tasks are waiting/);
    assert.equal(await scratch.ok("run-due", "--now", (await scratch.json("status")).heldUntil), "run a succeeded\n");
  });

  it("holds all runs until the reset time that the real Codex binary prints in the local zone", async (t) => {
    const scratch = new Scratch(t);
    scratch.env.TZ = "Asia/Kathmandu";
    const model = await useRealCodex(scratch);
    const heard = listen(scratch);
    await scratch.addDue("a", "hi", "--max-runs", "1");
    await scratch.addDue("b", "hi");
    // Codex prints a date only when the reset is not today, so try both forms.
    for (const seconds of [90, 300_000]) {
      model.scriptFor = () => `@model limit ${seconds}`;
      if (seconds > 90) await scratch.ok("run-now", "a");
      const earliest = Date.now() + (seconds - 1) * 1000;
      assert.match(await scratch.ok("run-due", "--concurrency", "1"), /^run a limited .*usage limit/);
      const heldUntil = Date.parse((await scratch.json("status")).heldUntil);
      assert.ok(
        heldUntil >= earliest && heldUntil <= Date.now() + (seconds + 60) * 1000,
        new Date(heldUntil).toISOString(),
      );
    }
    assert.match(await scratch.ok("run-due"), /^run-due: due tasks are waiting: held by Codex's usage limit/);
    assert.equal(model.requests.length, 2);
    const task = await scratch.json("show", "a");
    assert.deepEqual([task.status, task.runCount], ["active", 0]);
    assert.match(task.reason, /usage limit/);
    assert.deepEqual(
      heard().map(({ event }) => event),
      ["held", "held"],
    );

    model.scriptFor = () => "";
    assert.match(
      await scratch.ok("run-due", "--now", (await scratch.json("status")).heldUntil),
      /^(?=[^]*run a succeeded)(?=[^]*run b succeeded)/,
    );
    assert.equal((await scratch.json("status")).heldUntil, null);
  });

  it("holds for 30 minutes when no time is given, and uses up no one-shot", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok(
      "add",
      "--id",
      "a",
      "--at",
      day(1),
      "--prompt",
      "!test -e paid || fail 'You’ve hit your usage limit.'",
    );
    await scratch.ok("run-due", "--now", day(1));
    assert.equal((await scratch.json("status")).heldUntil, "2030-01-01T12:30:00.000Z");
    scratch.write("work/paid", "");
    await scratch.ok("run-due", "--now", "2030-01-01T12:29Z");
    await scratch.ok("run-due", "--now", "2030-01-01T12:30Z");
    assert.deepEqual(
      (await scratch.runs("a")).map((run) => run.status),
      ["succeeded", "limited"],
    );
    assert.equal((await scratch.json("show", "a")).status, "done");
  });

  it("reads each way that the time is printed", () => {
    const local = (text: string) => new Date(text).getTime();
    const cases = [
      ["try again at 7:54 AM.", "2030-01-01T06:00", "2030-01-01T07:55"],
      ["try again at 12:05 AM.", "2030-01-01T00:01", "2030-01-01T00:06"],
      ["Try again at 12:05 PM.", "2030-01-01T09:00", "2030-01-01T12:06"],
      ["try again at Jan 22nd, 2030 6:14 PM.", "2030-01-01T09:00", "2030-01-22T18:15"],
      ["try again at 11:59 PM.", "2030-01-02T00:00:01", "2030-01-02T00:00"],
    ] as const;
    for (const [message, printedAt, reset] of cases)
      assert.equal(limitResetTime(message, local(printedAt)), local(reset), message);
    assert.equal(limitResetTime("try again later", 0), undefined);
  });
});

describe("failures", { concurrency: 4 }, () => {
  it("back off from the third in a row, up to an hour and never faster than the schedule", async (t) => {
    const scratch = new Scratch(t);
    const waits = async (id: string, count: number) => {
      const minutes: number[] = [];
      while (minutes.length < count) {
        const { dueAt } = scratch.store.require(id).status as { dueAt: number };
        await scratch.run("run-due", "--now", new Date(dueAt).toISOString());
        minutes.push(((scratch.store.require(id).status as { dueAt: number }).dueAt - dueAt) / 60_000);
      }
      await scratch.ok("pause", id);
      return minutes;
    };
    const failing = ["--prompt", "!test -e mended || fail no"];
    await scratch.ok("add", "--id", "grid", "--when", "*/20 * * * *", ...failing);
    assert.deepEqual(await waits("grid", 4), [20, 20, 40, 60]);
    await scratch.ok("add", "--id", "slow", "--interval", "2h", ...failing);
    assert.deepEqual(await waits("slow", 3), [120, 120, 120]);
    await scratch.ok("add", "--id", "loop", "--interval", "10m", ...failing);
    assert.deepEqual(await waits("loop", 5), [10, 10, 20, 40, 60]);
    await scratch.ok("resume", "loop");
    assert.match((await scratch.json("show", "loop")).reason, /backing off after 5 failures/);
    scratch.write("work/mended", "");
    const { lastRunAt } = await scratch.json("run-now", "loop");
    await scratch.ok("run-due", "--now", lastRunAt);
    assert.equal(Date.parse((await scratch.json("show", "loop")).nextRunAt) - Date.parse(lastRunAt), 600_000);
  });

  it("that began before notifications were set up still give one alert", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!fail broken");
    await scratch.runNext("a");
    const heard = listen(scratch);
    await scratch.runNext("a");
    await scratch.runNext("a");
    assert.deepEqual(
      heard().map(({ event }) => event),
      ["failure"],
    );
  });

  it("a run that lost the race to refresh the login is tried once more, and only once", async (t) => {
    const scratch = new Scratch(t);
    const lose = "fail 'Your refresh token was already used.'";
    await scratch.addDue("lucky", `!test -e tried || { touch tried; ${lose}; }`);
    await scratch.run("run-due");
    // Its second failure holds every run, so it must not come first.
    await scratch.addDue("unlucky", `!${lose}`, "--cwd", scratch.workspace("other"));
    await scratch.run("run-due");
    assert.deepEqual(
      (await scratch.runs("lucky")).map((run) => run.status),
      ["succeeded", "failed"],
    );
    assert.deepEqual(
      (await scratch.runs("unlucky")).map((run) => run.status),
      ["limited", "failed"],
    );
    assert.equal((await scratch.json("show", "lucky")).runCount, 1);
  });
});

it("a task cannot create or edit scheduled tasks, but can use the queue", async (t) => {
  const scratch = new Scratch(t);
  const tries = [
    "add --prompt child",
    "start 1m child",
    "edit a --interval 2m",
    "run-now a",
    "add time --after 1m --to self child",
    "workflow enqueue --prompt later",
  ];
  await scratch.addDue(
    "a",
    tries.map((words) => `!codex-loop ${words} >/dev/null 2>>refusals; echo $? >>codes`).join("\n"),
  );
  await scratch.ok("run-due");
  assert.equal(readFileSync(join(scratch.work, "codes"), "utf8"), "1\n1\n1\n1\n1\n0\n");
  assert.equal(
    readFileSync(join(scratch.work, "refusals"), "utf8").match(/refused inside a codex-loop run/g)?.length,
    5,
  );
  assert.deepEqual([(await scratch.json("list")).length, (await scratch.json("status")).queue.queued], [1, 1]);
});
