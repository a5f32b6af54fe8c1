import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { DAY } from "../../src/schedule/duration.ts";
import type { EventDetail } from "../../src/task/event.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { Bot, refusal, withBot } from "./bot.ts";

const pendingFor = (scratch: Scratch) => scratch.store.read().log.cursors.telegram?.pending ?? [];
const isLate = (scratch: Scratch) => until("a try has failed", () => pendingFor(scratch)[0]?.late);

function emit(scratch: Scratch, id: string, details: EventDetail[]): void {
  scratch.store.update((draft) => {
    for (const detail of details) draft.emit(detail, draft.require(id));
    draft.setCursors(draft.state.log.cursors);
  });
}

describe("a notification that could not be sent", { concurrency: true }, () => {
  test("is delivered once, late, by the run-due that found Telegram down", async (t) => {
    const { scratch, bot } = await withBot(t);
    bot.close();
    await scratch.addDue("job", "!fail boom");
    const pass = scratch.start(["run-due"]);
    await isLate(scratch);
    await bot.open();
    assert.match((await pass.done).stderr, /job: notification failed: Telegram: .*ECONNREFUSED.*stays pending/);
    assert.deepEqual([bot.titles, pendingFor(scratch)], [["job failed"], []]);
    assert.equal((await scratch.json("runs"))[0].notifyError, undefined);
  });

  test("is tried again by an idle daemon without a commit", async (t) => {
    const { scratch, bot } = await withBot(t);
    let tries = 0;
    const broken = createServer((socket) => (tries++, socket.destroy())).listen(0, "127.0.0.1");
    scratch.after(() => broken.close());
    await once(broken, "listening");
    const api_url = `https://127.0.0.1:${(broken.address() as AddressInfo).port}`;
    scratch.configure({ telegram: { ...bot.section(), api_url } });
    await scratch.addDue("job", "x");
    await scratch.daemon();
    await isLate(scratch);
    const written = () => statSync(join(scratch.root, "tasks.json")).mtimeMs;
    const before = written();
    await until("it has been tried twice more", () => tries >= 3);
    assert.equal(written(), before);
  });

  test("waits for a chat id, behind which a task with its own chat does not wait", async (t) => {
    const { scratch, bot } = await withBot(t);
    scratch.configure({ telegram: { ...bot.section(), chat_id: null, topic_id: null } });
    await scratch.addDue("a", "!fail boom");
    await scratch.addDue("b", '!reply "finding $$"', "--chat-id", "@team");
    await scratch.run("run-due");
    const [backlog] = (await scratch.json("status")).pendingNotifications;
    assert.deepEqual([bot.titles, backlog.count], [["b succeeded"], 1]);
    assert.match(backlog.problem, /config set telegram.chat_id/);

    scratch.configure({ telegram: { ...bot.section(), topic_id: 7 } });
    await scratch.ok("run-now", "b");
    await scratch.ok("run-due");
    assert.deepEqual(
      bot.calls.map(({ body }) => [body.chat_id, body.message_thread_id]),
      [
        ["@team", undefined],
        ["-100123", 7],
        ["@team", undefined],
      ],
    );
  });

  test("stays pending when Telegram refuses it, and follows no redirect", async (t) => {
    const { scratch, bot } = await withBot(t);
    const elsewhere = await Bot.listen(scratch);
    bot.answers.push(
      (response) => response.writeHead(307, { location: elsewhere.url }).end(),
      refusal(400, "upgraded to a supergroup", { migrate_to_chat_id: -100999 }),
      refusal(429, "Too Many Requests", { retry_after: 3600 }),
    );
    await scratch.addDue("job", "x");
    for (const problem of [/HTTP 307/, /id is now -100999/, /HTTP 429/, /^$/])
      assert.match((await scratch.run("run-due")).stderr, problem);
    assert.deepEqual([bot.titles, elsewhere.calls.length], [["job succeeded"], 0]);
  });

  test("is given up on after a day, which the next one says, and silences no equal failure", async (t) => {
    const { scratch, bot } = await withBot(t);
    bot.answers.push(refusal(401, "Unauthorized"));
    await scratch.addDue("job", "!fail boom");
    await scratch.run("run-due");
    await scratch.run("run-due", "--now", new Date(Date.now() + DAY + 1000).toISOString());
    assert.equal(bot.texts.length, 1);
    assert.match(bot.texts[0]!, /^job failed.*\n\n\(1 earlier notification could not be sent.*\n\nboom/);
  });

  test("is given to a command again after any failure, and one that it refuses holds up no other", async (t) => {
    const scratch = new Scratch(t);
    const heard = scratch.write("heard", "");
    const script = `line=$(cat); case $line in *poison*) [ -e ${heard}.fixed ] || exit 22;; esac; echo "$line" >>${heard}`;
    scratch.configure({ notifications: { command: ["sh", "-c", script] } });
    const taskIds = () => readFileSync(heard, "utf8").match(/(?<="taskId":")\w+(?=","kind")/g);
    for (const id of ["poison", "plain"]) {
      await scratch.addDue(id, "x");
      await scratch.ok("run-due");
    }
    assert.deepEqual(taskIds(), ["plain"]);
    scratch.write("heard.fixed", "");
    await scratch.ok("run-due");
    assert.deepEqual(taskIds(), ["plain", "poison"]);
  });
});

describe("the state stays small", { concurrency: true }, () => {
  const ended: EventDetail = { type: "task.ended", status: "failed", reason: "no", byItsRun: false };

  test("with a dead channel, which keeps alerts before routine news", async (t) => {
    const { scratch, bot } = await withBot(t, { send_on_start: true });
    scratch.configure({ telegram: { ...bot.section(), chat_id: null }, notifications: { send_on_start: true } });
    await scratch.ok("add", "--id", "job", "--when", "in 1h", "--prompt", "x");
    await scratch.ok("run-due");
    emit(scratch, "job", [ended, ...Array(300).fill({ type: "run.started", runId: "r" })]);
    await scratch.ok("run-due");
    assert.deepEqual([pendingFor(scratch).length, pendingFor(scratch)[0]!.event], [21, "ended"]);
    emit(scratch, "job", Array(600).fill(ended));
    await scratch.ok("run-due");
    assert.deepEqual([pendingFor(scratch).length, scratch.store.read().log.events], [500, []]);
  });

  test("with no runner, and status counts what none has read", async (t) => {
    const { scratch } = await withBot(t);
    await scratch.ok("add", "--id", "job", "--when", "in 1h", "--prompt", "x");
    await scratch.ok("run-due");
    emit(scratch, "job", Array(3000).fill(ended));
    emit(scratch, "job", []);
    assert.equal(scratch.store.read().log.events.length, 1000);
    assert.equal((await scratch.json("status")).pendingNotifications[0].count, 500);
  });
});

const READS_PROXY_SETTINGS = process.allowedNodeEnvironmentFlags.has("--use-env-proxy");

// Node 20 has no proxy settings, so the test is not defined there.
if (READS_PROXY_SETTINGS)
  test("Telegram is reached through the proxy that Node's settings name", async (t) => {
    const { scratch, bot } = await withBot(t);
    const proxy = await Bot.listen(scratch);
    const env = { NODE_USE_ENV_PROXY: "1", HTTP_PROXY: proxy.url };
    await scratch.addDue("job", "x");
    await scratch.start(["run-due"], { env }).done;
    assert.deepEqual([proxy.titles, bot.titles], [["job succeeded"], []]);
  });

test("config set says when the daemon lacks the variable", async (t) => {
  const { scratch } = await withBot(t);
  scratch.env.KNOWN = "1";
  await scratch.daemon();
  scratch.env.LATE = "1";
  assert.equal((await scratch.run("config", "set", "telegram.topic_id", "env:KNOWN")).stderr, "");
  const { code, stderr } = await scratch.run("config", "set", "telegram.bot_token", "env:LATE");
  assert.equal(code, 0);
  assert.match(stderr, /telegram.bot_token refers to LATE, which the daemon's environment lacks.*daemon --detach/);
});

test("a link that takes more than Node's 250 ms to connect is waited for", async (t) => {
  const { scratch, bot } = await withBot(t);
  scratch.configure({ telegram: { ...bot.section(), api_url: bot.url.replace("127.0.0.1", "slow.test") } });
  // The name has two addresses. The first is slow, and the second fails before anything is sent to it.
  const slowLink = `require("dns").lookup = (name, options, found) =>
      found(null, ["127.0.0.1", "127.0.0.2"].map((address) => ({ address, family: 4 })));
    const { prototype } = process.binding("tcp_wrap").TCP, { connect } = prototype;
    prototype.connect = function (...words) {
      return words[1] === "127.0.0.1" ? void setTimeout(() => connect.apply(this, words), 600) : -1;
    };`;
  await scratch.addDue("job", "x");
  const env = { NODE_OPTIONS: `--no-deprecation --require ${scratch.write("slow.cjs", slowLink)}` };
  assert.equal((await scratch.start(["run-due"], { env }).done).stderr, "");
  assert.deepEqual(bot.titles, ["job succeeded"]);
});
