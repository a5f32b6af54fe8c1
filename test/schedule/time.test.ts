import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { describe, test } from "node:test";
import { DAY, MINUTE } from "../../src/schedule/duration.ts";
import { toIso } from "../../src/schedule/instant.ts";
import { Scratch } from "../support/scratch.ts";

const iso = (text: string) => toIso(Date.parse(text));

describe("next", { concurrency: true }, () => {
  const rows = [
    ["30 2 * * *", "America/New_York", "2026-03-07T12:00Z", "2026-03-08T07:00Z 2026-03-09T06:30Z"],
    ["30 1 * * *", "America/New_York", "2026-10-31T12:00Z", "2026-11-01T05:30Z 2026-11-02T06:30Z"],
    [
      "*/30 * * * *",
      "Australia/Melbourne",
      "2024-04-06T14:45Z",
      "2024-04-06T15:00Z 2024-04-06T15:30Z 2024-04-06T16:00Z 2024-04-06T16:30Z 2024-04-06T17:00Z",
    ],
    ["fri 16:00", "Europe/Paris", "2026-06-05T08:00Z", "2026-06-05T14:00Z"],
    ["0 0 1,15 * 5", "UTC", "2026-08-02T00:00Z", "2027-01-01T00:00Z"],
    ["0 0 29 2 *", "UTC", "2026-03-01T00:00Z", "2028-02-29T00:00Z 2032-02-29T00:00Z"],
    ["0 9 * * 7", "UTC", "2026-08-06T00:00Z", "2026-08-09T09:00Z"],
  ] as const;
  for (const [text, zone, from, times] of rows) {
    test(`${text} in ${zone} after ${from}`, async (t) => {
      const expected = times.split(" ").map(iso);
      const flags = ["--tz", zone, "--from", from, "--count", String(expected.length)];
      assert.deepEqual(await new Scratch(t).json("next", text, ...flags), expected);
    });
  }

  test("next and add print dates with year and offset, and say when both day fields must match", async (t) => {
    const scratch = new Scratch(t);
    const preview = await scratch.ok("next", "0 0 1,15 * 5", "--tz", "Asia/Kolkata", "--from", "2026-08-02");
    assert.match(preview, /Fri 2027-01-01 00:00 \+05:30[^]*must both match/);
    assert.equal(existsSync(scratch.root), false);
    const added = await scratch.ok("add", "--cron", "0 0 1,15 * 5", "--tz", "Asia/Kolkata", "--prompt", "x");
    assert.match(added, /(Fri \d{4}-\d\d-(01|15) 00:00 \+05:30.*\s+){3}.*must both match/);
  });

  test("parse-loop prints one line of JSON and writes nothing", async (t) => {
    const scratch = new Scratch(t);
    assert.equal(
      await scratch.ok("parse-loop", "/loop", "1m", "say hi"),
      `{"kind":"loop","intervalMs":60000,"prompt":"say hi"}\n`,
    );
    assert.deepEqual(await scratch.json("parse-loop", "every weekday at 9am triage issues"), {
      kind: "schedule",
      schedule: "every weekday at 9am",
      prompt: "triage issues",
    });
    assert.deepEqual(await scratch.json("parse-loop", "push at ５pm"), {
      kind: "once",
      schedule: "at 5pm",
      prompt: "push",
    });
    await scratch.refused(2, /"5x" looks like a cadence[^]*codex-loop start 5m --prompt go/, "parse-loop", "5x", "go");
    assert.equal(existsSync(scratch.root), false);
  });

  test("the names of other schedulers point to the right commands", async (t) => {
    const scratch = new Scratch(t);
    await scratch.refused(2, /codex-loop start/, "schedule", "--task", "review", "--when", "daily 9:00");
    await scratch.refused(2, /what is due: codex-loop run-due/, "run", "--once");
  });
});

describe("a schedule under a runner", { concurrency: true }, () => {
  const add = (scratch: Scratch, ...flags: string[]) => scratch.json("add", "--id", "job", "--prompt", "x", ...flags);
  /** Makes one pass in a new process, and gives the task as it left it. */
  const passAt = async (scratch: Scratch, now: string | number) => {
    await scratch.ok("run-due", "--now", typeof now === "number" ? toIso(now) : now);
    return scratch.json("show", "job");
  };

  test("impossible times are refused and nothing is saved", async (t) => {
    const scratch = new Scratch(t);
    const refused = (code: number, problem: RegExp, ...flags: string[]) =>
      scratch.refused(code, problem, "add", "--prompt", "x", ...flags);
    await refused(1, /never comes/, "--cron", "0 0 31 4 *");
    await refused(2, /"tomorrow 9" is not an ISO 8601 time/, "--at", "tomorrow 9");
    await refused(1, /is in the past/, "--at", "2020-01-01T00:00Z");
    await refused(1, /limit of 3650d/, "--interval", "999999999d");
    await refused(2, /do not go together/, "--when", "daily 9:00", "--interval", "5m");
    assert.equal(existsSync(scratch.root), false);
  });

  test("a time that the clocks repeat runs once, even after a restart between the two", async (t) => {
    const scratch = new Scratch(t);
    await add(scratch, "--cron", "30 1 * * *", "--tz", "America/New_York", "--next-run-at", "2026-11-01T05:30Z");
    for (const time of ["05:30", "06:10", "06:30"]) {
      const { runCount, nextRunAt } = await passAt(scratch, `2026-11-01T${time}Z`);
      assert.deepEqual([runCount, nextRunAt], [1, iso("2026-11-02T06:30Z")]);
    }
  });

  test("a task keeps the zone of the machine that added it under a runner in UTC", async (t) => {
    const scratch = new Scratch(t);
    const flags = ["--id", "job", "--prompt", "x", "--when", "fri 16:00", "--next-run-at", "2026-05-29T16:00"];
    await scratch.start(["add", ...flags], { env: { TZ: "Europe/Paris" } }).done;
    const { timezone, nextRunAt } = await passAt(scratch, "2026-06-05T08:00Z");
    assert.deepEqual([timezone, nextRunAt], ["Europe/Paris", iso("2026-06-05T14:00Z")]);
  });

  test("after a run on 29 February the next is four years later", async (t) => {
    const scratch = new Scratch(t);
    await add(scratch, "--cron", "0 0 29 2 *", "--next-run-at", "2028-02-29");
    assert.equal((await passAt(scratch, "2028-02-29T00:00Z")).nextRunAt, iso("2032-02-29T00:00Z"));
  });

  test("an hour without a runner gives one late run that counts the missed slots, on the same grid", async (t) => {
    const scratch = new Scratch(t);
    const first = Date.parse((await add(scratch, "--when", "every 5m")).nextRunAt);
    assert.equal((await passAt(scratch, first + 62 * MINUTE)).nextRunAt, toIso(first + 65 * MINUTE));
    const [run, ...others] = await scratch.json("runs");
    assert.deepEqual([run.dueAt, run.missedSlots, others], [toIso(first), 12, []]);
  });

  test("--next-run-at anchors a grid, through a change of the clocks, an upsert and an edit", async (t) => {
    const scratch = new Scratch(t);
    const flags = ["--upsert", "--when", "every 14d", "--tz", "Europe/Paris", "--next-run-at", "2030-10-17T09:00"];
    await add(scratch, ...flags);
    assert.equal((await passAt(scratch, "2030-10-17T07:00Z")).nextRunAt, iso("2030-10-31T08:00Z"));
    assert.equal((await add(scratch, ...flags)).nextRunAt, iso("2030-10-31T08:00Z"));
    const edited = await scratch.ok("edit", "job", "--next-run-at", "2031-03-21T18:00");
    assert.match(edited, /Fri 2031-03-21 18:00 \+01:00.*\s+Fri 2031-04-04 18:00 \+02:00/);
    assert.match(await scratch.ok("edit", "job", "--when", "every other monday 7:00"), /(Mon \S+ 07:00.*\s+){3}/);
    assert.match(await scratch.ok("edit", "job", "--tz", "Asia/Tokyo"), /(Mon \S+ 07:00 \+09:00.*\s+){3}/);
  });

  test("a clock set back repeats no slot", async (t) => {
    const scratch = new Scratch(t);
    await add(scratch, "--cron", "@hourly", "--next-run-at", "2030-01-01T09:00");
    for (const time of ["11:00", "10:00", "11:00"]) await scratch.ok("run-due", "--now", `2030-01-01T${time}Z`);
    assert.equal(scratch.calls().length, 1);
  });

  test("--skip-if-late records a stale slot as skipped, and judges by the latest slot", async (t) => {
    const scratch = new Scratch(t);
    await add(scratch, "--when", "daily 9:00", "--skip-if-late", "1h", "--next-run-at", "2030-01-01T09:00");
    assert.equal((await passAt(scratch, "2030-01-01T10:01Z")).nextRunAt, iso("2030-01-02T09:00Z"));
    assert.equal(scratch.calls().length, 0);
    await scratch.ok("run-due", "--now", "2030-01-05T09:59Z");
    const [late, skipped] = await scratch.json("runs");
    assert.deepEqual([late.status, late.missedSlots, skipped.status], ["succeeded", 3, "skipped"]);
    assert.match(skipped.reason, /1h1m late/);
  });

  test("a one-shot in 30d does not run early, and a timeout of 30d does not kill", async (t) => {
    const scratch = new Scratch(t);
    const { nextRunAt, createdAt } = await add(scratch, "--when", "in 30d");
    assert.equal(Date.parse(nextRunAt) - Date.parse(createdAt), 30 * DAY);
    await scratch.addDue("long", "!hold", "--timeout", "30d", "--read-only");
    const daemon = await scratch.daemon("--poll-ms", "20");
    await scratch.started(1);
    assert.equal((await scratch.json("show", "long")).running, true);
    scratch.release();
    assert.equal((await scratch.runs("long"))[0].status, "succeeded");
    daemon.child.kill();
    // Node warns of a timer too long for it, which then fires every millisecond.
    assert.equal((await daemon.done).stderr, "");
    assert.equal(scratch.calls().length, 1);
    assert.equal((await passAt(scratch, nextRunAt)).status, "done");
  });
});
