import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { applySpec } from "../../src/task/apply-spec.ts";
import { noteFor, takeDirective } from "../../src/task/prompt.ts";
import { codexLoop, LINUX_ONLY } from "../support/namespaces.ts";
import { configureCodex, trust } from "../support/real-codex.ts";
import { LOGINS, patch, RealUser } from "../support/real-user.ts";
import { until } from "../support/until.ts";
import { User } from "../support/user.ts";

describe("the note", () => {
  it("is under 120 words with a worktree and a check", () => {
    const spec = { prompt: "p", cwd: "/", trigger: { kind: "queue" }, verify: "npm test" } as const;
    const sandbox = { access: { canEdit: true, network: false }, hasAllowRules: true, inWorktree: true };
    const longest = noteFor(applySpec(undefined, { id: "a", spec }, 0), sandbox);
    assert.ok(longest.trim().split(/\s+/).length < 120, longest);
  });

  it("is answered on the last line, however a model dresses that", () => {
    const cases = [
      ["a\n\n**LOOP: blocked needs a key**", "a", { kind: "blocked", reason: "needs a key" }],
      ["a\nloop: Blocked: run `gh auth login`\n", "a", { kind: "blocked", reason: "run `gh auth login`" }],
      ['{"a":1}\r\nLOOP: quiet.', '{"a":1}', { kind: "quiet" }],
      ["LOOP: quiet\nbut wait", "LOOP: quiet\nbut wait", undefined],
      ["LOOP: done", "LOOP: done", undefined],
    ] as const;
    for (const [text, reply, directive] of cases) {
      const taken = takeDirective(text, {});
      assert.deepEqual([taken.reply, taken.directive], [reply, directive]);
    }
  });
});

describe("verdicts, on the real Codex binary", { concurrency: 3 }, () => {
  it("a loop that cannot reach the network is blocked at its third run, with one alert, until it is resumed", async (t) => {
    const user = await RealUser.create(t, { trusted: false });
    await user.addDue("ci", "@model reply I cannot connect.\\nLOOP: blocked network access to GitHub");
    for (let run = 0; run < 3; run++) assert.equal((await user.runNext("ci")).code, 1);
    await user.ok("run-due", "--now", "2099-01-01");
    const [task, run] = [await user.json("show", "ci"), await user.lastRun("ci")];
    assert.deepEqual([task.status, user.model.requests.length], ["blocked", 3]);
    assert.deepEqual([run.status, run.outcome, run.reply], ["blocked", null, "I cannot connect."]);
    assert.deepEqual(run.sandbox, { canEdit: false, network: false });
    assert.match(user.model.requests[0]!.note!, /is read-only and has no network/);
    assert.equal(user.heard().length, 1);
    assert.match(user.heard()[0]!.text, /network access to GitHub \(Its sandbox cannot edit files.* has no network/);
    assert.doesNotMatch(await user.ok("logs", "ci"), /LOOP:/);
    assert.match((await user.run("doctor")).stdout, /ci is blocked: network access[^]*codex-loop reply ci '…'/);
    assert.equal((await user.json("resume", "ci")).status, "active");
  });

  it("an item in a project that Codex does not trust waits with no model call, and start refuses", async (t) => {
    const user = await RealUser.create(t, { trusted: false });
    for (const id of ["a", "b"]) await user.enqueue(id, "@model run touch done", "--in-place");
    await user.addDue("stored", "fix it", "--until", "false");
    const { status, code, stderr, counts } = await user.drain();
    assert.deepEqual([status, code, counts.queued, (await user.item("a")).attempts], ["blocked", 1, 2, 0]);
    assert.match(stderr, /2 items left in the queue.*trust the folder/);
    assert.match(await user.ok("show", "b"), /reason .*trust the folder/);
    await user.refused(1, /Nothing was added.*trust the folder/, "start", "1m", "fix it", "--until", "false");
    assert.match((await user.run("run-due")).stdout, /task stored blocked: .*trust the folder/);
    assert.match((await user.run("doctor")).stdout, /^ok +task .*cannot edit files and has no network[^]*^fail +task/m);
    assert.equal(user.model.requests.length, 0);
    trust(user);
    assert.deepEqual([(await user.drain()).completed, user.has("done")], [["a", "b"], true]);
  });

  it("a project that is marked as untrusted cannot be edited either", async (t) => {
    const user = await RealUser.create(t, { trusted: false });
    configureCodex(user, `projects.${JSON.stringify(user.work)}.trust_level = "untrusted"`);
    await user.enqueue("a");
    assert.deepEqual([(await user.drain()).status, user.model.requests.length], ["blocked", 0]);
  });

  for (const { onPlan, title } of LOGINS)
    it(`a refused patch blocks a run, unless the user asked for --read-only, ${title}`, async (t) => {
      const user = await RealUser.create(t, { trusted: false, onPlan });
      await user.addOnce("plain", patch("new.txt"));
      await user.addOnce("reader", patch("new.txt"), "--read-only");
      await user.run("run-due");
      const plain = await user.json("show", "plain");
      assert.deepEqual([plain.status, (await user.json("show", "reader")).status], ["blocked", "done"]);
      assert.match(plain.reason, /refused its edit.*--worktree.*--in-place/);
    });

  for (const { onPlan, title } of LOGINS)
    it(`quiet is believed only from a turn that looked, and --bare gets no note, ${title}`, async (t) => {
      const user = await RealUser.create(t, { onPlan });
      const quiet = "@model reply All green.\\nLOOP: quiet";
      await user.addDue("looked", `@model run true\n${quiet}`, "--read-only");
      await user.addDue("gated", quiet, "--if", "echo green");
      await user.addDue("lazy", quiet, "--read-only");
      await user.addDue("bare", `bare\n${quiet}`, "--bare");
      await user.ok("run-due");
      const runs = await Promise.all(["looked", "gated", "lazy", "bare"].map((id) => user.lastRun(id)));
      assert.deepEqual(
        runs.map((run) => [run.outcome, run.reply]),
        [
          ["quiet", "All green."],
          ["quiet", "All green."],
          ["reported", "All green."],
          ["reported", "All green.\nLOOP: quiet"],
        ],
      );
      assert.deepEqual(
        user
          .heard()
          .map(({ title }) => title.split(" ")[0])
          .sort((a, b) => a.localeCompare(b)),
        ["bare", "lazy"],
      );
      assert.equal(user.model.requests.find(({ prompt }) => prompt.startsWith("bare"))!.note, undefined);
    });

  it("an empty turn is a transient fault, and uses neither an attempt nor a gate's change", async (t) => {
    const user = await RealUser.create(t);
    await user.enqueue("item", "@model empty");
    await user.addDue("gated", "@model empty", "--on-change", "echo news");
    const [{ status, retryAt }] = await Promise.all([user.drain(), user.ok("run-due")]);
    const { attempts, status: itemStatus } = await user.item("item");
    assert.deepEqual(
      [status, attempts, itemStatus, (await user.lastRun("item")).retryAt],
      ["held", 0, "queued", retryAt],
    );
    user.model.scriptFor = () => "@model reply seen";
    await user.runNext("gated");
    assert.match(user.model.requests.at(-1)!.prompt, /news/);
  });

  it("a sandbox that cannot start blocks a task before any model call", LINUX_ONLY, async (t) => {
    const user = await RealUser.create(t);
    await user.addDue("green", "fix it", "--until", "true");
    const denied = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"';
    const { stdout } = await user.spawn("unshare", [
      "--map-root-user",
      "sh",
      "-c",
      denied,
      "sh",
      ...codexLoop("run-due"),
    ]).done;
    assert.match(stdout, /task green blocked: Codex's sandbox cannot start/);
    assert.equal(user.model.requests.length, 0);
  });

  it("a check that is not installed blocks an item after one attempt, and names --setup", async (t) => {
    const user = await RealUser.create(t);
    await user.enqueue("a", "fix it", "--verify", "mocha");
    await user.drain();
    const { status, blockedReason } = await user.item("a");
    assert.deepEqual([status, user.model.requests.length], ["blocked", 1]);
    assert.match(blockedReason, /could not be run.*mocha.*--setup/);
  });
});

describe("verdicts of checks and gates", { concurrency: true }, () => {
  it("an --until task that never passes ends as failed, with no tick and no word of success", async (t) => {
    const user = new User(t);
    await user.addDue("green", "!tool; echo $$ >>log", "--until", "echo 3 tests fail; false", "--max-runs", "2");
    assert.equal((await user.runNext("green")).code, 0);
    assert.match(user.calls()[0]!.prompt, /exits with status 1[^]*3 tests fail/);
    assert.equal((await user.runNext("green")).code, 1);
    const { status, reason } = await user.json("show", "green");
    assert.deepEqual([status, reason], ["failed", "still red after 2 runs: reached --max-runs 2"]);
    const { check, status: ofRun } = await user.lastRun("green");
    assert.deepEqual([check, ofRun], [{ before: 1, after: 1 }, "succeeded"], "progress is no failure of the run");
    const shown = (await user.ok("list")) + JSON.stringify(user.heard());
    assert.doesNotMatch(shown, /succeeded|✓/);
    assert.equal(user.heard().length, 1);
  });

  it("an --until check that already passes costs no model call", async (t) => {
    const user = new User(t);
    await user.addDue("green", "fix it", "--until", "true");
    await user.ok("run-due");
    assert.deepEqual([(await user.json("show", "green")).status, user.calls().length], ["done", 0]);
  });

  it("--on-change takes a red table as a change, shows what is new in a long output, and logs shows it", async (t) => {
    const user = new User(t);
    const log = user.write("work/app.log", "an old line of the log\n".repeat(2200));
    await user.addDue("checks", "checks", "--on-change", "echo 'build fail'; exit 1");
    await user.addDue("log", "log", "--on-change", "cat app.log");
    await user.ok("run-due");
    appendFileSync(log, "a new error\n");
    await user.ok("run-due", "--now", "2099-01-01");
    assert.equal(user.calls().length, 3);
    assert.match(user.calls().at(-1)!.prompt, /```\n\+ a new error\n```$/);
    assert.match(await user.ok("logs", "checks"), /^gate +--on-change exited with status 1\n +build fail/m);
  });

  it("what a gate drained reaches the model, although run-now came meanwhile", async (t) => {
    const user = new User(t);
    user.write("work/inbox", "one letter\n");
    const gate = "test -s inbox && cat inbox && : >inbox && touch draining && until [ -e go ]; do sleep 0.02; done";
    await user.addDue("mail", "read it", "--if", gate);
    const pass = user.start(["run-due"]);
    await until("the gate runs", () => user.has("draining"));
    await user.ok("run-now", "mail");
    user.write(join(user.work, "go"), "");
    await pass.done;
    assert.deepEqual(
      user.calls().map(({ prompt }) => /one letter/.test(prompt)),
      [true],
    );
  });
});
