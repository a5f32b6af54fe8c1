import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { logIn, LOGINS, RealUser } from "../support/real-user.ts";
import { until } from "../support/until.ts";

const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;
const refuse = (error: object, headers = {}) => `@model refuse ${JSON.stringify({ error, headers })}`;
const reached = (type: string) => refuse({ type: "usage_limit_reached" }, { "x-codex-rate-limit-reached-type": type });

describe("holds, as the real Codex words them", { concurrency: 3 }, () => {
  it("start with every limit message, use up nothing, and alert once", async (t) => {
    const user = await RealUser.create(t);
    const limits = [
      [reached("workspace_owner_credits_depleted"), /out of credits\. Add credits/],
      [reached("workspace_member_usage_limit_reached"), /spend cap/],
      [refuse({ type: "insufficient_quota", code: "project_spend_limit_exceeded" }), /spend limit/],
      [refuse({ type: "usage_not_included" }), /upgrade to Plus/],
    ] as const;
    await user.addDue("a", "hi");
    for (const [script, message] of limits) {
      user.model.scriptFor = () => script;
      await user.ok("run-now", "a");
      const { hold, runs } = await user.json("run-due");
      assert.deepEqual([hold.cause, runs.map((run) => run.status)], ["usage-limit", ["limited"]]);
      assert.match(hold.reason, message);
    }
    assert.deepEqual([user.heard().map(({ event }) => event), (await user.json("show", "a")).runCount], [["held"], 0]);
  });

  it("keep back only the model whose limit is reached", async (t) => {
    const user = await RealUser.create(t);
    const headers = {
      "x-codex-active-limit": "codex_other",
      "x-codex-other-limit-name": "Big",
      "x-codex-other-primary-used-percent": "100",
    };
    await user.addDue(
      "big",
      refuse({ type: "usage_limit_reached", resets_at: inSeconds(300_000) }, headers),
      "--model",
      "big",
    );
    await user.ok("run-due");
    await user.addDue("same", "hi", "--model", "big");
    await user.addDue("small", "hi", "--model", "small");
    const { runs, hold } = await user.json("run-due");
    assert.deepEqual(
      runs.map((run) => run.taskId),
      ["small"],
    );
    assert.match(hold.reason, /usage limit for Big/);
  });

  it("start with a login that has expired, and say to log in", async (t) => {
    const user = await RealUser.create(t);
    logIn(user, 1);
    const config = join(user.codexHome, "config.toml");
    user.write(config, readFileSync(config, "utf8").replace("wire_api =", "requires_openai_auth = true, wire_api ="));
    user.model.other = (request, response) =>
      response.writeHead(request.url === "/refresh" ? 401 : 404).end(`{"error":{"code":"refresh_token_expired"}}`);
    user.model.scriptFor = () => "@model status 401";
    for (const id of ["a", "b"]) await user.enqueue(id);
    const { status, hold, counts, stderr } = await user.drain();
    assert.deepEqual([status, hold.cause, counts.queued], ["held", "login", 2]);
    assert.match(stderr, /Nothing will resume by itself/);
    assert.deepEqual(
      user.heard().map(({ text }) => /codex login/.test(text)),
      [true],
    );
  });
});

describe("the reserve, on the real Codex binary", { concurrency: 2 }, () => {
  it("follows the reading that a run leaves, and lets run-now pass", async (t) => {
    const user = await RealUser.create(t);
    const resetsAt = inSeconds(3600);
    user.model.headers = {
      "x-codex-secondary-used-percent": "93",
      "x-codex-secondary-window-minutes": "10080",
      "x-codex-secondary-reset-at": `${resetsAt}`,
    };
    for (const id of ["a", "b"]) await user.addDue(id, "hi");
    const { runs, hold } = await user.json("run-due", "--concurrency", "1");
    assert.deepEqual([runs.length, hold.cause, Date.parse(hold.until)], [1, "reserve", resetsAt * 1000]);
    for (const verb of ["status", "usage"]) assert.match(await user.ok(verb), /^7d +█{19}░ 93% used, resets in /m);
    await user.ok("run-now", "b");
    assert.equal((await user.json("run-due")).runs.length, 1);
    assert.equal(user.heard().filter(({ event }) => event === "held").length, 1);
    assert.equal((await user.json("run-due", "--now", new Date(resetsAt * 1000).toISOString())).runs.length, 2);
  });

  it("asks Codex when its reading is stale, before any token is spent", async (t) => {
    const user = await RealUser.create(t);
    logIn(user, 4_102_444_800);
    let used = 95;
    user.model.other = (request, response) => {
      const primary_window = {
        used_percent: used,
        limit_window_seconds: 18_000,
        reset_after_seconds: 9000,
        reset_at: inSeconds(9000),
      };
      const usage = { plan_type: "plus", rate_limit: { allowed: true, limit_reached: false, primary_window } };
      response
        .writeHead(request.url!.endsWith("/wham/usage") ? 200 : 404, { "content-type": "application/json" })
        .end(JSON.stringify(usage));
    };
    await user.addDue("a", "hi", "--effort", "low");
    assert.deepEqual([(await user.json("run-due")).hold?.cause, user.model.requests.length], ["reserve", 0]);
    used = 20;
    await user.ok("run-due", "--now", new Date(Date.now() + 360_000).toISOString());
    assert.deepEqual(
      user.model.requests.map(({ body }) => body.reasoning.effort),
      ["low"],
    );
  });
});

describe("accounts, on the real Codex binary", { concurrency: 3 }, () => {
  for (const { onPlan, title } of LOGINS)
    it(`count a turn that failed or timed out towards --max-tokens, ${title}`, async (t) => {
      const user = await RealUser.create(t, { onPlan });
      const flags = ["--max-tokens", "0.05k", "--read-only"];
      await user.addDue("failed", "@model run true\n@model status 400", ...flags);
      await user.addDue("stopped", "@model run true\n@model hold", ...flags);
      const pass = user.start(["run-due"]);
      await until("both have made their second request", () => user.model.requests.length === 4);
      await user.runs("failed");
      pass.child.kill("SIGTERM");
      await pass.done;
      assert.deepEqual(
        (await user.json("list")).map((task) => [task.status, task.tokensUsed]),
        [
          ["done", 70],
          ["done", 70],
        ],
      );
      assert.deepEqual((await user.json("usage")).total, { runs: 2, tokens: 140, saved: 0 });
    });

  for (const { onPlan, title } of LOGINS)
    it(`count subagents, ${title}`, async (t) => {
      const user = await RealUser.create(t, { onPlan });
      const spawn = onPlan
        ? `@model tool collaboration.spawn_agent {"message":"help","task_name":"helper","fork_turns":"none"}`
        : `@model tool multi_agent_v1.spawn_agent {"message":"help"}`;
      await user.addDue("a", `${spawn}\n@model hold parent`);
      const pass = user.start(["run-due"]);
      const hasAnswered = () =>
        user
          .spawn("grep", ["-rl", "task_complete", join(user.codexHome, "sessions")])
          .done.then(({ stdout }) => stdout);
      await until("the subagent has answered", hasAnswered);
      user.model.release("parent");
      await pass.done;
      assert.ok(user.model.requests.length >= 3);
      assert.equal((await user.json("usage")).total.tokens, 70 * user.model.requests.length);
    });
});

it("work --detach hands the queue to the daemon with its flags, until it is empty", async (t) => {
  const queue = new Queue(t);
  await queue.enqueue("limited", `!test -e tried || { touch tried; fail "You've hit your usage limit."; }`);
  await queue.enqueue("second");
  assert.equal((await queue.workflow("work", "--detach", "--model", "night")).status, "detached");
  await until("the limit holds it", () => queue.store.read().limits);
  assert.match(await queue.ok("status"), /2 queued; the daemon works through it/);
  await queue.addDue("lifts", "hi");
  await queue.ok("run-now", "lifts");
  await until("the daemon has left the queue", () => !queue.store.read().queue);
  assert.equal((await queue.workflow("health")).health.counts.done, 2);
  assert.equal(queue.calls().filter(({ args }) => args.includes("night")).length, 3);
});
