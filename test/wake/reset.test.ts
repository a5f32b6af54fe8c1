// Going on after a usage limit, on the real app-server.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { type LiveThread, RealAppServer } from "../support/app-server.ts";
import { logIn } from "../support/real-user.ts";
import type { Owner, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { Proxy } from "./proxy.ts";
import { addReady, endsAs, hasFired, waitsBecause } from "./wakes.ts";

const FINISH_GOAL = 'tool goals.update_goal {"status":"complete"}';
const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();
const goalOf = async (thread: LiveThread) => (await thread.request("thread/goal/get")).goal.status;
const atRest = (thread: LiveThread) =>
  until("the thread is at rest", async () => (await thread.request("thread/read")).thread.status.type !== "active");

/** While `plan.isSpent`, the model refuses every request and names a time an hour away. */
async function setUp(t: Owner, { hasMeter = false } = {}) {
  const plan = { isSpent: true, usedPercent: 100, steps: [] as string[] };
  const server = await RealAppServer.start(t, "unix://", (home, model) => {
    if (hasMeter) logIn(Object.assign(home, { model }) as never, 4_102_444_800);
  });
  // A goal's turns have no message to count from, so every line of the script is the next step.
  server.model.scriptFor = () =>
    `@model ${plan.isSpent ? "limit 3600" : (plan.steps.shift() ?? "reply ok")}\n`.repeat(20);
  server.model.other = (request, response) => {
    const primary_window = {
      used_percent: plan.usedPercent,
      limit_window_seconds: 18_000,
      reset_after_seconds: 3600,
      reset_at: 2_000_000_000,
    };
    const allowed = plan.usedPercent < 100;
    response
      .writeHead(request.url!.endsWith("/wham/usage") ? 200 : 404, { "content-type": "application/json" })
      .end(JSON.stringify({ plan_type: "plus", rate_limit: { allowed, limit_reached: !allowed, primary_window } }));
  };
  const user = server.user(t);
  const thread = (cwd = user.work) => server.thread({ cwd });
  const limitedGoal = async () => {
    const pursuer = await thread();
    await pursuer.request("thread/goal/set", { objective: "port the parser" });
    await until("the limit has stopped the goal", async () => {
      const { data } = await pursuer.request("thread/turns/list");
      return data[0]?.completedAt && (await goalOf(pursuer)) === "usageLimited";
    });
    return pursuer;
  };
  return { server, user, plan, thread, limitedGoal };
}

/** The daemon that the command starts is stopped, so that `run-due` can serve the wake at a later time. */
async function addWithoutDaemon(user: Scratch, ...words: string[]) {
  assert.equal((await user.start(["add", "reset", ...words]).done).code, 0);
  await user.ok("daemon", "stop");
}

describe("add reset", { concurrency: 3 }, () => {
  it("finds the limited thread, starts the daemon, and sends one message at the time that Codex named", async (t) => {
    const { server, user, plan, thread } = await setUp(t);
    const [target, elsewhere] = [await thread(), await thread(user.folder("other"))];
    await elsewhere.say();
    await user.refused(
      1,
      new RegExp(`No open thread in this directory[^]*--to ${elsewhere.id} .*other`),
      "add",
      "reset",
    );
    await target.say("port the parser");
    // Typed in Codex, the command is a turn of the thread.
    await target.request("thread/shellCommand", { command: "true" });

    const { stdout } = await user.start(["add", "reset", "--id", "w"]).done;
    assert.match(stdout.replace(/\s+/g, " "), new RegExp(`Thread ${target.id} will go on when .* Codex puts at`));
    await waitsBecause(user, /usage limit lasts until 20/);
    assert.match(await user.ok("list"), /limit reset/);
    await user.ok("daemon", "stop");
    plan.isSpent = false;
    await user.ok("run-due", "--now", inHours(0.9));
    assert.equal(server.model.requests.length, 2);

    await user.ok("run-due", "--now", inHours(1.1));
    await endsAs(user, "done");
    assert.deepEqual(await target.history(), [["port the parser"], [], ["continue"]]);
  });

  it("restarts a goal when the meter shows room beyond the reserve, and again after the next limit", async (t) => {
    const { server, user, plan, limitedGoal } = await setUp(t, { hasMeter: true });
    const target = await limitedGoal();
    await user.daemon("--poll-ms", "5");
    const added = await user.json("add", "reset", "--id", "w", "--max-fires", "2");
    assert.deepEqual([added.kind, added.to, added.condition.kind], ["wake", target.id, "reset"]);
    await waitsBecause(user, /usage limit lasts until 2033/);
    Object.assign(plan, { isSpent: false, usedPercent: 95, steps: ["reply a first turn", "hold work"] });
    await waitsBecause(user, /reserve_percent keeps the plan's last 10%/);
    assert.equal(target.modelRequests().length, 1);

    plan.usedPercent = 5;
    await hasFired(user, 1);
    assert.equal(await goalOf(target), "active");
    await until("the goal is with the model", () => target.modelRequests().length === 3);
    Object.assign(plan, { isSpent: true, usedPercent: 100 });
    server.model.release("work");
    await waitsBecause(user, /usage limit lasts/);
    Object.assign(plan, { isSpent: false, usedPercent: 5, steps: [FINISH_GOAL] });
    assert.match(await endsAs(user, "done"), /--max-fires 2/);
    await until("the goal is complete", async () => (await goalOf(target)) === "complete");
    assert.deepEqual((await target.history()).flat(), []);
    assert.deepEqual(
      (await user.runs("w", 2)).map((run) => run.deliveryMode),
      ["goal", "goal"],
    );
  });

  it("lists several limited threads, and leaves alone those that the user has taken in hand", async (t) => {
    const { user, plan, thread, limitedGoal } = await setUp(t);
    const [plain, pursuer] = [await thread(), await limitedGoal()];
    await plain.say("port the lexer");
    const { stderr } = await user.refused(2, /2 open threads here/, "add", "reset");
    assert.ok(stderr.includes(`--to ${plain.id}  port the lexer`) && stderr.includes(pursuer.id), stderr);
    await user.refused(2, /Name the thread with: --to self/, "add", "reset", "self");

    await user.daemon();
    await user.ok("add", "reset", "--id", "first", "--to", plain.id);
    assert.match(await user.ok("add", "reset", "--id", "plain", "--to", plain.id), /replaces\s+first/);
    await user.ok("add", "reset", "--id", "goal", "--to", pursuer.id);
    await user.refused(2, /add reset --to/, "edit", "goal", "--to", plain.id);
    await pursuer.request("thread/goal/set", { status: "paused" });
    plan.isSpent = false;
    await plain.say("go on");
    await endsAs(user, "cancelled", "first");
    assert.match(await endsAs(user, "superseded", "plain"), /has gone on/);
    assert.match(await endsAs(user, "superseded", "goal"), /was paused/);
    assert.deepEqual([await goalOf(pursuer), pursuer.modelRequests().length], ["paused", 1]);
    assert.equal(await plain.count("continue"), 0);
  });

  for (const arrives of [false, true]) {
    it(`restarts a goal once when its runner is killed ${arrives ? "after" : "before"} the request arrives`, async (t) => {
      const { server, user, plan, limitedGoal } = await setUp(t);
      const [target, proxy] = [await limitedGoal(), await Proxy.start(user, server)];
      await addWithoutDaemon(user, "--id", "w", "--endpoint", proxy.endpoint);
      Object.assign(plan, { isSpent: false, steps: [FINISH_GOAL] });
      const runner = user.start(["run-due", "--now", inHours(2)]);
      proxy.intercept = (message, link) => {
        const isTheSend = message.method === "thread/goal/set" && proxy.count(message.method) === 1;
        if (arrives || !isTheSend) link.forward(message);
        if (isTheSend) runner.child.kill("SIGKILL");
      };
      assert.equal((await runner.done).signal, "SIGKILL");
      // A `!command` is a turn of the thread, and must not pass for the goal's.
      if (!arrives) await target.request("thread/shellCommand", { command: "true" });
      await until("another turn has ended", async () => {
        const { data } = await target.request("thread/turns/list");
        return data.length === 2 && data[0].completedAt;
      });

      await user.ok("run-due", "--now", inHours(2));
      assert.match(await endsAs(user, "done"), /goal active again/);
      assert.equal(proxy.count("thread/goal/set"), arrives ? 1 : 2);
      await until("the goal is complete", async () => (await goalOf(target)) === "complete");
    });
  }

  it("stays armed when the limit refuses the goal again, and when a reminder gets in first", async (t) => {
    const { user, plan, limitedGoal } = await setUp(t);
    const target = await limitedGoal();
    await addWithoutDaemon(user, "--id", "w");
    await user.ok("run-now", "w");
    await user.run("run-due");
    await atRest(target);
    await user.ok("run-due");
    await waitsBecause(user, /usage limit lasts/);
    assert.deepEqual([(await user.runs("w"))[0].status, target.modelRequests().length], ["limited", 2]);

    await user.ok("pause", "w");
    plan.isSpent = false;
    await user.ok("add", "time", "--after", "1m", "--to", target.id, "a reminder");
    await user.ok("run-due", "--now", inHours(2));
    await atRest(target);
    plan.steps = [FINISH_GOAL];
    await user.ok("resume", "w");
    await user.ok("run-due", "--now", inHours(2));
    assert.match(await endsAs(user, "done"), /goal active again/);
    assert.equal(await target.count("a reminder"), 1);
  });
});

it("a wake that a limit refuses is not done, waits without turns, and is sent again when the limit is over", async (t) => {
  const { user, plan, thread } = await setUp(t);
  const target = await thread();
  await addReady(user, target.id);
  await user.run("run-due");
  await user.ok("run-due");
  await waitsBecause(user, /usage limit lasts until/);
  assert.deepEqual([(await user.runs("w"))[0].status, target.modelRequests().length], ["limited", 1]);

  plan.isSpent = false;
  await user.ok("run-due", "--now", inHours(1.1));
  await endsAs(user, "done");
  assert.equal(target.modelRequests().length, 2);
});
