import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { describe, it } from "node:test";
import { issue, Queue, range } from "./queue.ts";

const instant = (time: string) => `2030-01-01T${time}:00.000Z`;
const at = (time: string) => ["--now", instant(time)];

describe("the queue", { concurrency: 4 }, () => {
  it("takes an item from enqueue through a lease to done", async (t) => {
    const queue = new Queue(t);
    assert.deepEqual(await queue.workflow("schedule", "--worker", "ann"), { type: "idle" });
    assert.equal(existsSync(queue.root), false);
    const item = {
      id: "a",
      prompt: "do it",
      status: "queued",
      priority: 0,
      attempts: 0,
      maxAttempts: 3,
      cwd: queue.work,
      createdAt: instant("09:00"),
      updatedAt: instant("09:00"),
      lastError: null,
      blockedReason: null,
      lease: null,
    };
    assert.deepEqual(await queue.enqueue("a", "do it", ...at("09:00")), item);
    const { lease } = await queue.claim("ann", ...at("10:00"));
    assert.deepEqual(lease, {
      id: lease.id,
      workerId: "ann",
      renewedAt: instant("10:00"),
      expiresAt: instant("10:30"),
    });
    const renewed = await queue.workflow("heartbeat", "--task", "a", "--worker", "ann", ...at("10:20"));
    assert.deepEqual(renewed, { status: "running", taskId: "a" });
    assert.equal(await queue.claim("bob", ...at("10:49")), undefined);
    const completed = await queue.workflow("complete", "--task", "a", "--lease", lease.id, ...at("10:49"));
    assert.deepEqual(completed, { status: "done", taskId: "a" });
    assert.deepEqual(await queue.workflow("status"), {
      status: "ok",
      state: { tasks: [{ ...item, status: "done", attempts: 1, updatedAt: instant("10:49") }] },
    });
    await queue.refused(1, /already in use/, "workflow", "enqueue", "--id", "A", "--prompt", "other");
    await queue.refused(1, /already done/, "workflow", "fail", "--task", "a", "--error", "late");
  });

  it("keeps all of 20 parallel enqueues", async (t) => {
    const queue = new Queue(t);
    const added = await Promise.all(range(20).map((number) => queue.enqueue(`item-${number}`)));
    const { tasks } = (await queue.workflow("status")).state;
    assert.deepEqual(new Set(tasks), new Set(added));
  });

  it("gives one item to one of 10 parallel claims", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a");
    const winners = (await Promise.all(range(10).map((number) => queue.claim(`w${number}`)))).filter(Boolean);
    assert.deepEqual(winners, [await queue.item("a")]);
    assert.equal(winners[0].attempts, 1);
  });

  it("claims the highest priority, then the oldest", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("low", "x", "--priority", "-1", ...at("01:00"));
    await queue.enqueue("young", "x", ...at("03:00"));
    await queue.enqueue("old", "x", ...at("02:00"));
    await queue.enqueue("high", "x", "--priority", "5", ...at("04:00"));
    for (const id of ["high", "old", "young", "low"]) assert.equal((await queue.claim("ann")).id, id);
  });

  it("reclaims a lease from the instant it expires, and its old holder can change nothing", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a");
    const { lease } = await queue.claim("ann", ...at("10:00"));
    const health = async (time: string) => (await queue.workflow("health", ...at(time))).health;
    const active = await health("10:29");
    assert.deepEqual(active, {
      status: "healthy",
      counts: { queued: 0, running: 1, blocked: 0, done: 0, failed: 0 },
      runningTaskIds: ["a"],
      staleLeaseTaskIds: [],
      nextLeaseExpiresAt: instant("10:30"),
      runRegistryLagMs: active.runRegistryLagMs,
    });
    const stale = await health("10:30");
    assert.deepEqual([stale.status, stale.staleLeaseTaskIds, stale.nextLeaseExpiresAt], ["stalled", ["a"], null]);
    const reclaimed = await queue.claim("bob", ...at("10:30"));
    assert.deepEqual([reclaimed.attempts, reclaimed.lastError], [2, "the lease of worker ann expired"]);

    const before = queue.stateText();
    for (const verb of ["heartbeat", "fail", "block"])
      await queue.refused(1, /leased to worker "bob"/, "workflow", verb, "--task", "a", "--worker", "ann");
    await queue.refused(1, /no longer under lease/, "workflow", "complete", "--task", "a", "--lease", lease.id);
    assert.equal(queue.stateText(), before);
  });

  it("fails an item whose lease expires on its last attempt, until it is retried", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "x", "--max-attempts", "1");
    await queue.claim("ann", "--ttl-ms", "60000", ...at("10:00"));
    assert.equal(await queue.claim("bob", ...at("10:01")), undefined);
    assert.equal((await queue.workflow("health")).health.status, "failed");
    await queue.refused(1, /already failed.*workflow retry --task a/, "workflow", "complete", "--task", "a");
    assert.deepEqual(await queue.workflow("retry", "--task", "a"), { status: "queued", taskId: "a" });
    assert.equal((await queue.claim("bob")).attempts, 1);
  });

  it("requeues a failure while attempts are left, and lets only retry unblock an item", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a");
    await queue.claim("ann");
    assert.equal((await queue.workflow("fail", "--task", "a", "--error", "red")).status, "queued");
    await queue.refused(1, /Only a blocked, failed or done/, "workflow", "retry", "--task", "a");
    await queue.workflow("block", "--task", "a", "--reason", "needs a key");
    const { status, blockedReason, lastError } = await queue.item("a");
    assert.deepEqual([status, blockedReason, lastError], ["blocked", "needs a key", "red"]);
    assert.equal(await queue.claim("ann"), undefined);
    assert.equal((await queue.workflow("fail", "--task", "a", "--error", "no key will come")).status, "failed");
  });

  it("refuses a fractional priority and other tasks' ids, and stores a prompt that looks like a flag", async (t) => {
    const queue = new Queue(t);
    await queue.refused(2, /not a whole number/, "workflow", "enqueue", "--prompt", "x", "--priority", "1.5");
    assert.equal(existsSync(queue.root), false);
    assert.equal((await queue.enqueue("a", "--dry-run x")).prompt, "--dry-run x");
    await queue.addDue("nightly", "x");
    await queue.refused(1, /not a queue item/, "workflow", "complete", "--task", "nightly");
  });

  it("counts a finished item as existing when it is ingested again, however long ago it finished", async (t) => {
    const queue = new Queue(t);
    const entries = range(60).map((number) => issue(number));
    const [first, ...others] = (await queue.ingest(entries)).taskIds;
    await queue.workflow("complete", "--task", first);
    await queue.ok("cancel", ...others);
    assert.doesNotMatch(queue.stateText(), new RegExp(`"${first}"`), "it has moved to the archive");

    const again = await queue.ingest([...entries, issue(61, { state: "CLOSED" })]);
    const skipped = [{ index: 60, reason: "its state is closed" }];
    assert.deepEqual(again, { status: "ingested", enqueued: 0, existing: 60, skipped, taskIds: [] });
    assert.equal((await queue.item(first)).status, "done");
    assert.equal((await queue.workflow("health")).health.counts.done, 1);
  });

  it("ingests from stdin, warns of unreadable entries, and adds nothing from an export that was cut short", async (t) => {
    const queue = new Queue(t);
    const ingest = (input: string) =>
      queue.start(["workflow", "ingest-github", "--github-json", "-", "--priority", "2"], { input }).done;
    const text = JSON.stringify([issue(1), issue(1), issue(2, { state: "CLOSED" }), { number: 3 }], null, 2).replaceAll(
      "\n",
      "\r\n",
    );
    const cut = await ingest(text + text.slice(0, 50));
    assert.match(cut.stderr, /not complete JSON.*--limit/);
    assert.deepEqual([cut.code, existsSync(queue.root)], [1, false]);
    const { stdout, stderr } = await ingest(`\ufeff${text}`);
    assert.match(stderr, /1 of 4 entries could not be read.*index 3: it has no url/);
    const { enqueued, existing, taskIds } = JSON.parse(stdout);
    assert.deepEqual([enqueued, existing, (await queue.item(taskIds[0])).priority], [1, 1, 2]);
  });
});
