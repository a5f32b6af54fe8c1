import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { startWired } from "../soak/tripwire.ts";
import { type Owner, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { refusal, withBot } from "./bot.ts";

/** A `run-due` with one alert to send is killed before the step that `only` names. */
async function killedAt(owner: Owner, only: string) {
  const { scratch, bot } = await withBot(owner);
  await scratch.addDue("job", "!fail boom");
  const pass = startWired(scratch, ["run-due"], [{ signal: "SIGKILL", only }], { outward: true });
  assert.equal((await pass.done).signal, "SIGKILL");
  return { scratch, bot };
}

describe("a notification whose runner is killed", { concurrency: true }, () => {
  test("after the commit that takes it is still owed, and is sent once", async (t) => {
    const { scratch, bot } = await killedAt(t, "^writeFileSync \\S+/leaving_");
    assert.match(await scratch.ok("status"), /1 notification owed to Telegram/);
    await scratch.ok("run-due");
    assert.deepEqual([bot.titles, (await scratch.json("status")).unconfirmedNotifications], [["job failed"], []]);
  });

  test("as it leaves is not sent again, and shows until the inbox is cleared", async (t) => {
    const { scratch, bot } = await killedAt(t, "^end ");
    const doubt = /"job failed after \S+" to Telegram may not have arrived/;
    assert.match(await scratch.ok("status"), doubt);
    await scratch.ok("run-due");
    for (const command of ["status", "doctor", "inbox"]) assert.match((await scratch.run(command)).stdout, doubt);
    assert.match((await scratch.json("runs"))[0].notifyError, /may not have arrived/);
    const marks = readdirSync(scratch.root).filter((name) => name.startsWith("leaving_"));
    assert.deepEqual([bot.calls, marks], [[], []]);
    await scratch.ok("inbox", "clear");
    assert.doesNotMatch(await scratch.ok("status"), doubt);
  });
});

test("a notification that the server fails on shows as unconfirmed", async (t) => {
  const { scratch, bot } = await withBot(t);
  bot.answers.push(refusal(502, "Bad Gateway"));
  await scratch.addDue("job", "x");
  await scratch.ok("run-due");
  const [{ channel, taskId }] = (await scratch.json("status")).unconfirmedNotifications;
  assert.deepEqual([channel, taskId, bot.calls.length], ["telegram", "job", 1]);
});

describe("a notification for a command, whose runner is killed", { concurrency: true }, () => {
  const moments = {
    "as it starts the command": "^spawn [^]*heard",
    "before its input": '^input \\{"event"',
    "after that": "^spawned [^]*heard",
  };
  for (const [moment, only] of Object.entries(moments))
    test(`${moment} arrives once, and is in no doubt`, async (t) => {
      const scratch = new Scratch(t);
      const heard = scratch.write("heard", "");
      scratch.configure({
        notifications: {
          command: [
            "sh",
            "-c",
            `while [ ! -e ${heard}.go ]; do sleep 0.02; done; echo sending; echo sending >&2; cat >>${heard}`,
          ],
        },
      });
      await scratch.addDue("job", "!fail boom");
      const pass = startWired(scratch, ["run-due"], [{ signal: "SIGKILL", only }], { outward: true });
      assert.equal((await pass.done).signal, "SIGKILL");
      scratch.write("heard.go", "");
      await until("it is settled", async () => {
        await scratch.ok("run-due");
        return !scratch.store.read().log.cursors.command!.leaving;
      });
      assert.equal(readFileSync(heard, "utf8").match(/"event":"failure"/g)?.length, 1);
      assert.deepEqual((await scratch.json("status")).unconfirmedNotifications, []);
    });
});
