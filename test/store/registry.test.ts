import assert from "node:assert/strict";
import { existsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";

describe("the run registry", { concurrency: 4 }, () => {
  it("has the events of every kind of task, in a private file", async (t) => {
    const queue = new Queue(t);
    await queue.addDue("loop", "x");
    await queue.ok("add", "--id", "schedule", "--cron", "@daily", "--prompt", "x");
    await queue.ok("add", "--id", "once", "--when", "in 5m", "--prompt", "x");
    await queue.ok("run-due", "--now", "2099-01-01T00:00:00Z");
    await queue.enqueue("item");
    await queue.drain();
    // Adding a wake by hand needs a live thread.
    const target = { to: "00000000-0000-4000-8000-000000000000", endpoint: `unix://${queue.directory}/none` };
    queue.store.update((draft) =>
      draft.add({ id: "wake", spec: { ...draft.require("once").spec, ...target, wake: true }, dueAt: 9e12 }),
    );

    const lines = queue.registry();
    const events = (kind: string) => lines.filter((line) => line.kind === kind).map((line) => line.event);
    const ran = ["task.added", "run.started", "run.finished"];
    assert.deepEqual(["loop", "schedule", "once", "item", "wake"].map(events), [
      ran,
      ran,
      [...ran, "task.ended"],
      ["task.added", "item.claimed", "run.started", "run.finished", "task.ended"],
      ["task.added"],
    ]);
    const [run] = await queue.runs("item");
    const { at, ...finished } = lines.findLast((line) => line.event === "run.finished");
    assert.ok(at >= run.finishedAt);
    assert.deepEqual(finished, {
      event: "run.finished",
      taskId: "item",
      kind: "item",
      runId: run.id,
      status: "succeeded",
      exitCode: 0,
      tokens: run.tokens,
      threadId: run.threadId,
    });
    assert.equal(statSync(join(queue.root, "runs.jsonl")).mode & 0o777, 0o600);
  });

  it("holds no prompt, reply or secret, even where an error quotes them", async (t) => {
    const queue = new Queue(t);
    queue.configure({ telegram: { bot_token: "hush-hush-bot" } });
    await queue.enqueue("b");
    await queue.workflow("block", "--task", "b", "--reason", "hush-hush-bot and API_KEY=hush-key are wrong");
    queue.configure({});
    const script = `!reply hush; test -e tried || { touch tried; fail "cannot $(head -1 "$call.prompt"): password=hush"; }`;
    await queue.enqueue("a", `rename the hush project\n${script}`);
    assert.deepEqual((await queue.drain("--verify", "echo hush")).completed, ["a"]);
    const text = JSON.stringify(queue.registry());
    assert.doesNotMatch(text, /hush/);
    assert.match(text, /"lastError":"cannot \[redacted]: password=\[redacted]"/);
    assert.equal((await queue.item("b")).blockedReason, "[redacted] and API_KEY=[redacted] are wrong");
  });

  it("starts a new file past 10 MiB and keeps the one before", async (t) => {
    const queue = new Queue(t);
    const path = join(queue.root, "runs.jsonl");
    await queue.enqueue("a");
    truncateSync(path, 10 * 1024 * 1024);
    await queue.enqueue("b");
    assert.deepEqual([queue.registry().length, statSync(`${path}.1`).size], [1, 10 * 1024 * 1024]);
  });

  it("is turned off or moved by CODEX_LOOP_RUN_LOG, and health follows it", async (t) => {
    const queue = new Queue(t);
    const lag = async (...flags: string[]) => (await queue.workflow("health", ...flags)).health.runRegistryLagMs;
    queue.env.CODEX_LOOP_RUN_LOG = "0";
    await queue.enqueue("a");
    assert.equal(await lag(), null);
    queue.env.CODEX_LOOP_RUN_LOG = "~/logs/events.jsonl";
    await queue.enqueue("b");
    const moved = join(queue.home, "logs/events.jsonl");
    assert.equal(queue.registry(moved)[0].taskId, "b");
    const minuteLater = new Date(Math.round(statSync(moved).mtimeMs) + 60_000);
    assert.equal(await lag("--now", minuteLater.toISOString()), 60_000);
    assert.deepEqual([join(queue.root, "runs.jsonl"), join(queue.work, "0")].filter(existsSync), []);
  });

  it("fails no run when it cannot be written", async (t) => {
    const queue = new Queue(t);
    queue.env.CODEX_LOOP_RUN_LOG = join(queue.write("file", ""), "runs.jsonl");
    await queue.enqueue("a");
    assert.deepEqual((await queue.workflow("work")).completed, ["a"]);
    assert.equal((await queue.workflow("health")).health.runRegistryLagMs, null);
  });
});
