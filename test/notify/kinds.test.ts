import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { RunRecord } from "../../src/task/run.ts";
import { useRealCodex } from "../support/real-codex.ts";
import { withBot } from "./bot.ts";

describe("what a notification says", { concurrency: true }, () => {
  test("a loop that is blocked three times gives one alert, with the question and reply", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.addDue("job", "!reply 'LOOP: blocked Which mode?'");
    for (let run = 0; run < 3; run++) await scratch.runNext("job");
    assert.deepEqual(bot.texts, ["job is blocked\n\nWhich mode?\n\ncodex-loop reply job '…'"]);
  });

  test("a task that could not edit is told the fix, and has nobody to reply to", async (t) => {
    const { scratch, bot } = await withBot(t);
    await useRealCodex(scratch);
    await scratch.addDue("job", "x", "--in-place", "--until", "false");
    await scratch.run("run-due");
    assert.equal(bot.texts.length, 1);
    assert.match(bot.texts[0]!, /^job is blocked\n\n.*trust.*\n\ncodex-loop resume job$/);
  });

  test("red runs say nothing, and the task that ends red says failed", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.addDue("job", "x", "--in-place", "--until", "false", "--max-runs", "2");
    for (let run = 0; run < 2; run++) await scratch.runNext("job");
    assert.deepEqual(bot.titles, ["job ended as failed"]);
    assert.match(bot.texts[0]!, /\n\ncodex-loop logs job$/);
  });

  test("a try that is made again alerts nothing", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.addDue("job", "![ -e tried ] || { : >tried; fail 'Selected model is at capacity.'; }");
    for (let run = 0; run < 2; run++) await scratch.runNext("job");
    assert.deepEqual([scratch.calls().length, bot.titles], [2, ["job succeeded"]]);
  });

  test("an expired login gives one alert that says to log in", async (t) => {
    const { scratch, bot } = await withBot(t);
    const expired = "Your access token could not be refreshed because your refresh token has expired.";
    for (const id of "ab") await scratch.addDue(id, `!fail '${expired} Please log out and sign in again.'`);
    await scratch.run("run-due");
    assert.deepEqual(bot.titles, ["Codex runs are on hold"]);
    assert.match(bot.texts[0]!, /codex login\n/);
  });

  test("a secret from --dotenv that the reply repeats is masked", async (t) => {
    const { scratch, bot } = await withBot(t);
    const dotenv = scratch.write("home/job.env", "DB_PASS=only-for-the-task");
    await scratch.addDue("job", `!reply "it is $DB_PASS"`, "--dotenv", dotenv);
    await scratch.ok("run-due");
    assert.match(bot.texts[0]!, /\nit is \*+\n/);
  });

  test("a commit is ready, with its size and its check", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.ok("add", "--id", "job", "--when", "in 1h", "--prompt", "x");
    const record = {
      id: "r",
      status: "succeeded",
      outcome: "changed",
      startedAt: "2030-01-01T00:00:00Z",
      finishedAt: "2030-01-01T00:02:05Z",
      taskId: "job",
      tokens: null,
      change: { commit: "abc", files: 2, insertions: 14, deletions: 3 },
      check: { before: 1, after: 0 },
    } as RunRecord;
    scratch.store.update((draft) => {
      draft.setCursors({ telegram: { read: draft.state.log.count } });
      draft.emit({ type: "run.finished", record, cause: "succeeded", retried: false }, draft.require("job"));
    });
    await scratch.ok("run-due");
    assert.deepEqual(bot.texts[0]!.split("\n\n"), [
      "job is ready for review after 2m5s",
      "2 files +14 −3, check red → green",
      "codex-loop diff job\ncodex-loop accept job",
    ]);
  });
});
