import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { type Bot, refusal, SECRET, TOKEN, withBot } from "./bot.ts";

/** One `run-due` when the task is next due. */
function runNext(scratch: Scratch, id = "job") {
  const { status } = scratch.store.require(id);
  assert.equal(status.phase, "active");
  return scratch.run("run-due", "--now", new Date(status.dueAt!).toISOString());
}

function everythingUnder(directory: string): string {
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" }).map((name) => join(directory, name));
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, "utf8") : "")).join("\n");
}

describe("Telegram", { concurrency: true }, () => {
  test("a real Codex reply arrives as typed, in a plain sendMessage", async (t) => {
    const { scratch, bot } = await withBot(t);
    await useRealCodex(scratch);
    await scratch.addDue("job", "@model reply a_b *x <y> & [z");
    await scratch.ok("run-due");
    const [{ line, contentType, body }] = bot.calls as [Bot["calls"][0]];
    assert.deepEqual([line, contentType], [`POST /bot${TOKEN}/sendMessage`, "application/json"]);
    assert.match(body.text, /^job succeeded after \w+, with a finding\n\na_b \*x <y> & \[z\n\ncodex-loop inbox$/);
    assert.deepEqual(body, { chat_id: "-100123", text: body.text, link_preview_options: { is_disabled: true } });
  });

  test("a long reply is cut to 4,096 units between characters, marked as cut, and still ends with its command", async (t) => {
    const { scratch, bot } = await withBot(t);
    const replies = { letters: ["a", 4097], even: ["😀", 2100], odd: ["😀", 2100], family: ["👩‍👩‍👧", 9000] } as const;
    for (const [id, [character, count]] of Object.entries(replies)) {
      await scratch.addDue(id, `!reply "$(cat ${scratch.write(id, character.repeat(count))})"`);
    }
    await scratch.ok("run-due");
    for (const [id, [character]] of Object.entries(replies)) {
      const text = bot.texts.find((sent) => sent.startsWith(id))!;
      assert.ok(text.length <= 4096 && text.length > 4080, `${id}: ${text.length}`);
      assert.match(text, new RegExp(`^${id} succeeded.*\n\n(${character})+…\n\ncodex-loop inbox$`, "u"));
    }
  });

  test("a 429 is sent again after its retry_after, and Codex is not run again", async (t) => {
    const { scratch, bot } = await withBot(t);
    bot.answers.push(refusal(429, "Too Many Requests: retry after 3", { retry_after: 3 }));
    await scratch.addDue("job", "x");
    assert.equal((await scratch.run("run-due")).stderr, "");
    assert.deepEqual([bot.calls.length, bot.titles, scratch.calls().length], [2, ["job succeeded"], 1]);
    assert.ok(bot.calls[1]!.at - bot.calls[0]!.at > 2990);
  });

  test("the switches choose the events, and --chat-id the chat", async (t) => {
    const { scratch, bot } = await withBot(t, { send_on_start: true, send_on_success: false });
    await scratch.addDue("good", "x");
    await scratch.addDue("bad", "!fail boom", "--chat-id", "@team");
    await scratch.run("run-due");
    assert.deepEqual(bot.titles.map((title, index) => `${title} in ${bot.calls[index]!.body.chat_id}`).sort(), [
      "bad failed in @team",
      "bad started in @team",
      "good started in -100123",
    ]);
    assert.match(bot.texts.join("|"), /\n\nboom\n\ncodex-loop logs bad($|\|)/);
  });

  test("the token reaches no state file, output, gate or prompt, even when an error echoes the URL", async (t) => {
    const { scratch, bot } = await withBot(t);
    scratch.configure({ telegram: bot.section("env:BOT") });
    Object.assign(scratch.env, { BOT: TOKEN, COPY: `/bot${TOKEN}/`, KEPT: "harmless" });
    bot.answers.push((response, call) =>
      refusal(404, `No ${call.line} or ${encodeURIComponent(call.line)}`)(response, call),
    );
    await scratch.addDue("job", "x", "--if", "env", "--on-change", "env", "--verify", "env");
    await scratch.ok("daemon", "--detach");
    await until("the failure is on the run", async () => (await scratch.json("runs"))[0].notifyError);
    await scratch.ok("daemon", "stop");

    const shown = await Promise.all(
      ["runs", "logs job", "doctor", "config show"].map((line) => scratch.run(...line.split(" "))),
    );
    assert.match(shown[0]!.stdout, /succeeded[^]*notification failed: Telegram: HTTP 404.*\[redacted\]/);
    const [call] = scratch.calls();
    assert.match(call!.env, /KEPT=harmless/);
    assert.match(call!.prompt, /KEPT=harmless/);
    assert.ok(bot.calls[0]!.line.includes(TOKEN));
    assert.equal(JSON.stringify([shown, call, everythingUnder(scratch.root)]).includes(SECRET), false);
  });

  test("a lost connection or a 502 is tried again, in order", async (t) => {
    const { scratch, bot } = await withBot(t, { send_on_start: true });
    bot.answers.push(
      (response) => response.destroy(),
      (response) => response.writeHead(502).end("<html>Bad Gateway</html>"),
    );
    await scratch.addDue("job", "x");
    await scratch.ok("run-due");
    assert.deepEqual([bot.calls.length, bot.titles], [4, ["job started", "job succeeded"]]);
  });

  test("a server that never answers holds up no run, and no stop", async (t) => {
    const { scratch, bot } = await withBot(t, { send_on_start: true });
    bot.answers.push(() => {});
    await scratch.addDue("job", "!hold");
    const daemon = await scratch.daemon();
    await until("the start notification is waiting for its answer", () => bot.calls.length === 1);
    scratch.release();
    await until("the run has ended", () => scratch.store.require("job").status.last);
    daemon.child.kill();
    await daemon.done;
    const [run] = await scratch.json("runs");
    assert.equal(run.status, "succeeded");
    assert.match(run.notifyError, /Telegram: (the runner stopped first|no answer in 10s)/);
  });

  test("an unset variable fails the notification and not the run", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.addDue("job", '!reply "finding $$"');
    for (const config of [
      { telegram: bot.section("env:UNSET") },
      { telegram: bot.section(), notifications: { send_on_success: "env:UNSET" } },
    ]) {
      scratch.configure(config);
      assert.equal((await runNext(scratch)).code, 0);
      assert.match((await scratch.json("runs"))[0].notifyError, /UNSET, which is not set/);
    }
  });
});

describe("what is news", { concurrency: true }, () => {
  test("four equal failures across restarts give one alert, and a success one recovery", async (t) => {
    const { scratch, bot } = await withBot(t, { send_on_success: false });
    await scratch.addDue("job", `![ -e fixed ] || fail "bad gateway, request id req_0000$$"`);
    for (let failure = 0; failure < 4; failure++) assert.equal((await runNext(scratch)).code, 1);
    scratch.write("work/fixed", "");
    for (let success = 0; success < 2; success++) assert.equal((await runNext(scratch)).code, 0);
    assert.deepEqual(bot.titles, ["job failed", "job recovered"]);
  });

  test("a new cause is a new alert", async (t) => {
    const { scratch, bot } = await withBot(t);
    await scratch.addDue("job", `!fail "$(cat cause)"`);
    for (const cause of ["disk", "disk", "login"]) {
      scratch.write("work/cause", cause);
      await runNext(scratch);
    }
    assert.deepEqual(
      bot.texts.map((text) => text.split("\n")[2]),
      ["disk", "login"],
    );
  });

  test("a task that ends by a budget says so, and a one-shot is told once", async (t) => {
    const { scratch, bot } = await withBot(t, { send_on_success: false });
    await scratch.addDue("runs", "x", "--max-runs", "1");
    await scratch.addDue("tokens", "x", "--max-tokens", "10");
    await scratch.addDue("expiry", "x", "--expires", "1h");
    await scratch.ok("add", "--id", "once", "--when", "in 1h", "--prompt", "!fail boom");
    await scratch.run("run-due", "--now", "2099-01-01");
    assert.deepEqual(bot.titles.sort(), [
      "expiry ended as done",
      "once failed",
      "runs ended as done",
      "tokens ended as done",
    ]);
    assert.match(bot.texts.sort().join("\n"), /expired at[^]*--max-runs 1[^]*--max-tokens 10/);
  });

  test("a usage limit gives one notification, however many tasks and passes meet it", async (t) => {
    const { scratch, bot } = await withBot(t);
    const model = await useRealCodex(scratch);
    for (const id of ["a", "b"]) await scratch.addDue(id, "@model limit 3600", "--read-only");
    await scratch.ok("run-due");
    await scratch.ok("run-due", "--now", "2099-01-01", "--concurrency", "1");
    assert.equal(model.requests.length, 3);
    assert.deepEqual(bot.titles, ["Codex runs are on hold"]);
    assert.match(bot.texts[0]!, /usage limit until \d{4}-/);
  });
});

describe("notifications.command", { concurrency: true }, () => {
  test("it gets the event as JSON on stdin, and its arguments with no shell in between", async (t) => {
    const scratch = new Scratch(t);
    scratch.write(
      "home/.config/codex-loop/notify",
      `#!/bin/sh\ncat >>"$HOME/events"; printf '%s|' "$@" >"$HOME/words"`,
      0o755,
    );
    scratch.configure({ notifications: { command: ["./notify", "$(touch ran) a", "env:TOPIC"], send_on_start: true } });
    scratch.env.TOPIC = "builds";
    await scratch.addDue("job", "!reply 'all; $(green)'");
    await scratch.ok("run-due");
    const lines = readFileSync(join(scratch.home, "events"), "utf8").trimEnd().split("\n");
    const [start, success] = lines.map((line) => JSON.parse(line));
    assert.deepEqual(
      [start.event, start.run, success.event, success.taskId, success.cwd],
      ["start", null, "success", "job", scratch.work],
    );
    assert.equal(success.text, `${success.title}\n\nall; $(green)\n\ncodex-loop inbox`);
    assert.deepEqual([success.kind, success.result, success.commands], ["loop", "finding", ["codex-loop inbox"]]);
    assert.equal(readFileSync(success.run.lastMessagePath, "utf8"), "all; $(green)");
    assert.equal(readFileSync(join(scratch.home, "words"), "utf8"), "$(touch ran) a|builds|");
    assert.equal(existsSync(join(scratch.root, "ran")), false);
  });

  test("one that fails shows on the run without its webhook, and Telegram still hears", async (t) => {
    const { scratch, bot } = await withBot(t);
    const command = ["sh", "-c", 'echo "cannot reach $0 $1" >&2; exit 9', `${bot.url}/hooks/first-secret`, "env:HOOK"];
    scratch.configure({ telegram: bot.section(), notifications: { command } });
    scratch.env.HOOK = "the-second-secret";
    await scratch.addDue("job", "x");
    const pass = await scratch.run("run-due");
    assert.equal(pass.code, 0);
    assert.match(
      (await scratch.json("runs"))[0].notifyError,
      /notifications.command: it exited with status 9 cannot reach/,
    );
    assert.doesNotMatch(pass.stderr + everythingUnder(scratch.root) + scratch.calls()[0]!.env, /(first|second)-secret/);
    assert.deepEqual(bot.titles, ["job succeeded"]);
  });

  test("a running daemon takes up a change of config", async (t) => {
    const scratch = new Scratch(t);
    const daemon = await scratch.daemon();
    scratch.configure({ notifications: { command: ["no-such-notifier"] } });
    await scratch.addDue("job", "x");
    await until("it warns", () => /job: notification failed: .*no-such-notifier/.test(daemon.output.stderr));
  });
});
