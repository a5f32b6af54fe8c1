import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { startWired } from "../soak/tripwire.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { withBot } from "./bot.ts";

describe("a notification arrives at least once", { concurrency: true }, () => {
  test("when its runner is killed just before Telegram's request", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.addDue("job", "!fail boom");
    const pass = startWired(scratch, ["run-due"], [{ signal: "SIGKILL", only: "^fetch " }], { outward: true });
    assert.equal((await pass.done).signal, "SIGKILL");
    assert.match(await scratch.ok("status"), /1 notification to Telegram pending/);
    assert.match((await scratch.run("doctor")).stdout, /1 notification to Telegram pending/);
    await scratch.ok("run-due");
    assert.deepEqual([bot.titles, (await scratch.json("status")).pendingNotifications], [["job failed"], []]);
  });

  test("when its runner is killed before Telegram has answered", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.addDue("job", "!fail boom");
    const pass = scratch.start(["run-due"]);
    bot.answers.push(() => pass.child.kill("SIGKILL"));
    await pass.done;
    await scratch.ok("run-due");
    assert.deepEqual([bot.calls.length, bot.titles], [2, ["job failed"]]);
  });

  test("and has the same id when it is sent again", async (t) => {
    const scratch = new Scratch(t);
    const heard = scratch.write("heard", "");
    const killOnce = `cat >>${heard}; [ -e ${heard}.killed ] || { : >${heard}.killed; kill -KILL $PPID; }`;
    scratch.configure({ notifications: { command: ["sh", "-c", killOnce] } });
    await scratch.addDue("job", "x");
    assert.equal((await scratch.run("run-due")).signal, "SIGKILL");
    await scratch.runNext("job");
    const lines = readFileSync(heard, "utf8").trimEnd().split("\n");
    const [first, again, next, ...more] = lines.map((line) => JSON.parse(line).id);
    assert.deepEqual([typeof first, again, more], ["string", first, []]);
    assert.notEqual(next, first);
  });

  test("and only once when a second runner finds it in flight", async (t) => {
    const { scratch, bot } = await withBot(t);
    let answer: (() => void) | undefined;
    bot.answers.push((response) => (answer = () => response.end('{"ok":true}')));
    await scratch.addDue("first", "x");
    const pass = scratch.start(["run-due"]);
    await until("the first is in flight", () => answer);
    // The first `run-due` has given up the runner's lock by now, and waits only for its answer.
    await scratch.addDue("second", "x");
    await until("the root is free", async () => (await scratch.json("status")).runner === null);
    const other = scratch.start(["run-due"]);
    await until("both are pending", () => scratch.store.read().log.cursors.telegram?.pending?.length === 2);
    answer!();
    await Promise.all([pass.done, other.done]);
    assert.deepEqual([bot.calls.length, bot.titles], [2, ["second succeeded"]]);
  });

  test("when format 3 had it as owed, leaving or unconfirmed", async (t) => {
    const { scratch, bot } = await withBot(t);
    const state = JSON.parse(
      readFileSync(new URL("../../state-fixtures/version-3/tasks.json", import.meta.url), "utf8"),
    );
    const about = (number: number, title: string) => ({ number, at: Date.now(), taskId: "green", title });
    const whole = (number: number, title: string) => ({ ...about(number, title), event: "failure", next: [] });
    const telegram = {
      read: state.log.count,
      owed: [whole(3, "green failed")],
      leaving: [{ notice: whole(2, "green timed-out"), sender: "1.0...", since: 0, mark: "m", dropped: 4 }],
      unconfirmed: [about(1, "green is blocked")],
    };
    const tasks = state.tasks.filter(({ id }: { id: string }) => id === "green");
    const log = { ...state.log, cursors: { telegram } };
    scratch.write(join(scratch.root, "tasks.json"), JSON.stringify({ version: 3, tasks, log }));
    await scratch.ok("run-due");
    assert.deepEqual(bot.titles, ["green is blocked", "green timed-out", "green failed"]);
    assert.match(bot.texts[0]!, /4 earlier notifications could not be sent/);
  });
});
