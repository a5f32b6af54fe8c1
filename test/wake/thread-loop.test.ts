import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { endsAs, hasFired, NO_POLLING, shareServer, SIDE_BY_SIDE, waitsBecause } from "./wakes.ts";

/** Serves the loop's next slot, and makes further passes until the woken turn has ended. */
async function serveSlot(user: Scratch): Promise<void> {
  const { nextRunAt } = await user.json("show", "w");
  await until("the run has ended", async () => {
    await user.run("run-due", "--now", nextRunAt);
    return !user.store.require("w").status.run;
  });
}

describe("a loop inside a thread", SIDE_BY_SIDE, () => {
  const setUp = shareServer();

  it("counts its interval from the end of the woken turn", async (t) => {
    const { server, user, target } = await setUp(t);
    await user.addDue("w", "@model hold interval", "--to", target.id);
    await user.daemon(...NO_POLLING);
    await waitsBecause(user, /the woken turn is running/);
    const releasedAt = Date.now();
    server.model.release("interval");
    const [run] = await user.runs("w");
    assert.equal(run.status, "succeeded");
    assert.ok(Date.parse(run.finishedAt) >= releasedAt);
    assert.equal(Date.parse((await user.json("show", "w")).nextRunAt), Date.parse(run.finishedAt) + 60_000);
    assert.deepEqual(user.calls(), []);
  });

  it("does so too when run-due comes by long after that end", async (t) => {
    const { server, user, target } = await setUp(t);
    await user.addDue("w", "@model hold late", "--to", target.id);
    await user.ok("run-due");
    const [turn] = (await target.request("thread/turns/list")).data;
    server.model.release("late");
    await target.ended(turn.id);
    // Codex gives end times in whole seconds, so a later pass needs more than one to tell itself apart.
    await sleep(2100);
    const passAt = Date.now();
    await user.ok("run-due");
    assert.ok(Date.parse((await user.runs("w"))[0].finishedAt) < passAt);
  });

  it("never piles up messages behind a busy thread", async (t) => {
    const { user, target } = await setUp(t);
    await target.busy();
    await user.ok("add", "--id", "w", "--when", "every 1m", "--to", target.id, "--prompt", "tick");
    for (const minutes of [2, 4, 60])
      await user.ok("run-due", "--now", new Date(Date.now() + minutes * 60_000).toISOString());
    assert.deepEqual(await target.queued(), ["tick"]);
  });

  it("start --to self begins at once, and goes on after the user interrupts a woken turn", async (t) => {
    const { user, target } = await setUp(t);
    user.env.CODEX_THREAD_ID = target.id;
    await user.ok("start", "5m", "@model hold never", "--id", "w", "--to", "self");
    await waitsBecause(user, /the woken turn is running/);
    await target.request("turn/interrupt", { turnId: (await target.request("thread/turns/list")).data[0].id });
    await hasFired(user, 1);
    assert.equal(user.store.require("w").status.last?.status, "interrupted");
    await user.ok("run-now", "w");
    await until("the next message runs", async () => (await target.history()).length === 2);
  });

  it("sends nothing through a closed gate, and the gate's output through an open one", async (t) => {
    const { user, target } = await setUp(t);
    user.write("work/status", "red");
    await user.addDue("w", "check", "--to", target.id, "--if", "test -f go", "--on-change", "cat status");
    await serveSlot(user);
    user.write("work/go", "");
    await serveSlot(user);
    await serveSlot(user);
    user.write("work/status", "green");
    await serveSlot(user);
    const messages = (await target.history()).flat();
    assert.deepEqual(
      messages.map((message) => /^check\n[^]*```\n(\w+)/.exec(message)?.[1]),
      ["red", "green"],
    );
    assert.equal((await user.json("show", "w")).gateSkips, 2);
  });

  it("records a failed turn as a failure, and offers its change again", async (t) => {
    const { user, target } = await setUp(t);
    await user.addDue("w", "@model status 400", "--to", target.id, "--on-change", "echo same", "--max-failures", "2");
    await serveSlot(user);
    await serveSlot(user);
    assert.match(await endsAs(user, "failed"), /--max-failures 2.*answered 400/);
  });

  it("holds at a usage limit without using up a run", async (t) => {
    const { user, target } = await setUp(t);
    await user.addDue("w", "@model limit 7200", "--to", target.id, "--max-runs", "1");
    await user.daemon(...NO_POLLING);
    assert.equal((await user.runs("w"))[0].status, "limited");
    assert.ok(Date.parse((await user.json("status")).heldUntil) > Date.now() + 3_600_000);
    assert.equal((await user.json("show", "w")).status, "active");
    assert.equal(target.modelRequests().length, 1);
  });

  it("counts its own turns and their subagents for usage and --max-tokens, and not the owner's", async (t) => {
    const { server, user, target } = await setUp(t);
    await target.say();
    const waits = `until [ -e ${user.directory}/answered ]; do sleep 0.05; done`;
    const script = `@model tool multi_agent_v1.spawn_agent {"message":"child"}\n@model run ${waits}`;
    await user.addDue("w", script, "--to", target.id, "--max-tokens", "250");
    await user.daemon(...NO_POLLING);
    // The subagent's session names its parent, and the parent's own has the end of the owner's turn.
    const search = `grep -rl ${target.id} ${server.home.codexHome}/sessions | xargs grep -l task_complete | wc -l`;
    await until(
      "the subagent has answered",
      async () => Number((await user.spawn("sh", ["-c", search]).done).stdout) > 1,
    );
    user.write("answered", "");
    assert.match(await endsAs(user, "done"), /--max-tokens 250 with 280 tokens/);
    assert.ok(!(await user.runs("w"))[0].tokensPartial);
    assert.match(await user.ok("usage"), /\b280\b/);
  });

  it("counts a turn that failed, makes no second try, and waits once limits.daily_tokens is spent", async (t) => {
    const { user, target } = await setUp(t);
    user.configure({ limits: { daily_tokens: 70 } });
    await user.addDue("w", "@model run true\n@model status 429", "--to", target.id);
    await user.daemon(...NO_POLLING);
    const [{ status, tokens, retryAt }] = await user.runs("w");
    assert.deepEqual([status, tokens, retryAt ?? null], ["failed", { input: 100, cachedInput: 40, output: 10 }, null]);
    assert.match(await user.ok("status"), /limits\.daily_tokens/);
  });

  it("ends at --max-runs", async (t) => {
    const { user, target } = await setUp(t);
    await user.addDue("w", "tick", "--to", target.id, "--max-runs", "2");
    await serveSlot(user);
    await serveSlot(user);
    assert.match(await endsAs(user, "done"), /--max-runs 2/);
    assert.deepEqual(await target.history(), [["tick"], ["tick"]]);
  });

  it("ends at --expires, and takes back a message that is still queued", async (t) => {
    const { user, target } = await setUp(t);
    await target.busy();
    const { expiresAt } = await user.addDue("w", "tick", "--to", target.id, "--expires", "1h");
    await user.ok("run-due");
    assert.deepEqual(await target.queued(), ["tick"]);
    await user.ok("run-due", "--now", expiresAt);
    assert.match(await endsAs(user, "done"), /expired/);
    assert.deepEqual(await target.queued(), []);
  });

  it("loops in an ephemeral thread", async (t) => {
    const { server, user, target } = await setUp(t, { ephemeral: true });
    await user.addDue("w", "@model hold ephemeral", "--to", target.id);
    await user.daemon(...NO_POLLING);
    await waitsBecause(user, /the woken turn is running/);
    server.model.release("ephemeral");
    const [{ status, tokensPartial }] = await user.runs("w");
    assert.deepEqual([status, tokensPartial], ["succeeded", true]);
  });
});
