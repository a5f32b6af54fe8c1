import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { GroupCommit } from "../../src/runner/group-commit.ts";
import { pause } from "../../src/task/manage.ts";
import { withStatus } from "../../src/task/task.ts";
import { codexLoop, LINUX_ONLY } from "../support/namespaces.ts";
import { Bot } from "../notify/bot.ts";
import { Queue } from "../queue/queue.ts";
import { startWired } from "../soak/tripwire.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const THREAD = "00000000-0000-4000-8000-000000000000";
const DAY = 86_400_000;

describe("one definition of a task", { concurrency: true }, () => {
  it("refuses to upsert a --read-only task into a thread, as edit does", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi", "--read-only");
    const refusal = /--read-only cannot apply with --to/;
    await scratch.refused(2, refusal, "add", "--id", "a", "--upsert", "--prompt", "hi", "--to", THREAD);
    await scratch.refused(2, refusal, "edit", "a", "--to", THREAD);
    assert.equal((await scratch.json("edit", "a", "--prompt", "still editable")).to, undefined);
  });

  it("counts a new --expires from now, and an unchanged one from when it was first said", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi");
    scratch.store.update((draft) => draft.change("a", (task) => withStatus(task, { createdAt: Date.now() - 9 * DAY })));
    const { expiresAt, status } = await scratch.addDue("a", "hi", "--upsert", "--expires", "1d");
    assert.equal(status, "active");
    assert.ok(Date.parse(expiresAt) > Date.now() + DAY / 2);
    assert.equal((await scratch.addDue("a", "hi", "--upsert", "--expires", "24h")).expiresAt, expiresAt);
  });
});

describe("what follows a run", { concurrency: true }, () => {
  it("is nothing, for a run-now that was paused and then met a usage limit", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id", "a", "--prompt", `!hold; fail "You've hit your usage limit."`);
    await scratch.ok("run-now", "a");
    const pass = scratch.start(["run-due"]);
    await scratch.started(1);
    await scratch.ok("pause", "a");
    scratch.release();
    assert.match((await pass.done).stdout, /run a limited/);
    await scratch.ok("run-due", "--now", new Date(Date.now() + DAY).toISOString());
    assert.deepEqual([scratch.calls().length, (await scratch.json("show", "a")).status], [1, "paused"]);
  });

  it("is a failure everywhere, when a task fails its own last attempt", async (t) => {
    const queue = new Queue(t);
    const bot = await Bot.listen(queue);
    queue.configure({ telegram: bot.section() });
    await queue.enqueue("a", "!codex-loop workflow fail --task a --error hopeless >/dev/null", "--max-attempts", "1");
    const { status, failed, code } = await queue.drain();
    assert.deepEqual([status, failed, code, bot.titles], ["failed", ["a"], 1, ["a failed"]]);
    assert.equal((await queue.runs("a"))[0].reason, "hopeless");
  });

  it("is stored when it is a retry, so that another runner makes it", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", `!fail "refresh token was already used"`);
    await scratch.run("run-due", "--now", "2030-01-01T00:00:00Z");
    const { nextRunAt, runCount } = await scratch.json("show", "a");
    assert.deepEqual([nextRunAt.slice(0, 18), runCount, scratch.calls().length], ["2030-01-01T00:00:0", 0, 1]);
    await scratch.runNext("a");
    assert.equal(scratch.calls().length, 2);
  });

  it("is read from every step, whichever of them the runner was killed in", async (t) => {
    const scratch = new Scratch(t);
    const step = (name: string, status: number) =>
      `echo >>../${name}; until [ -e ../go-${name} ]; do sleep 0.02; done; echo said ${name}; exit ${status}`;
    await scratch.addDue("a", "hi", "--verify", step("verify", 0), "--then", step("then", 0), "--read-only");
    for (const name of ["verify", "then"]) {
      const daemon = await scratch.daemon();
      await until(`${name} runs`, () => readFileSync(join(scratch.directory, name)));
      daemon.child.kill("SIGKILL");
      await daemon.done;
      scratch.write(`go-${name}`, "");
    }
    await scratch.ok("run-due");
    assert.match(await scratch.ok("logs", "a"), /after the work\n +said verify\nthen +said then/);
    assert.deepEqual([scratch.calls().length, (await scratch.json("show", "a")).lastStatus], [1, "succeeded"]);
  });
});

describe("the state", { concurrency: true }, () => {
  it("stays whole when a task holds a nested object with an id", async (t) => {
    const scratch = new Scratch(t);
    for (const id of ["a", "b", "c"]) await scratch.addDue(id, "hi");
    const path = join(scratch.root, "tasks.json");
    scratch.write(path, readFileSync(path, "utf8").replace('{"id":"a",', '{"id":"a","notes":[{},{"id":"b","x":1}],'));
    for (const id of ["a", "b"]) await scratch.ok("pause", id);
    assert.equal(JSON.parse(readFileSync(path, "utf8")).tasks.length, 3);
  });

  it("keeps nothing of a change that threw, and all of the others in its commit", async (t) => {
    const scratch = new Scratch(t);
    for (const id of ["a", "b"]) await scratch.addDue(id, "hi");
    const commits = new GroupCommit(scratch.store, () => {});
    const broken = commits.commit((draft) => [draft.change("a", pause), draft.require("missing")]);
    await Promise.all([assert.rejects(broken), commits.commit((draft) => draft.change("b", pause))]);
    const { tasks, log } = scratch.store.read();
    assert.deepEqual(
      [tasks.map((task) => task.status.phase), log.events.map((event) => event.taskId)],
      [["active", "paused"], ["b"]],
    );
  });

  it("keeps the events of a writer that was killed after its commit, for the registry and for each channel", async (t) => {
    const queue = new Queue(t);
    const bot = await Bot.listen(queue);
    queue.configure({ telegram: bot.section() });
    await queue.addDue("a", "hi");
    const afterSettling = { signal: "SIGKILL", only: "^appendFileSync .*/runs.jsonl .*run.finished" } as const;
    assert.equal((await startWired(queue, ["run-due"], [afterSettling]).done).signal, "SIGKILL");
    assert.deepEqual([queue.store.require("a").status.totals?.runs, bot.titles], [1, []]);
    for (let pass = 0; pass < 2; pass++) await queue.ok("run-due");
    assert.deepEqual(bot.titles, ["a succeeded"]);
    assert.deepEqual(
      queue.registry().map((line) => line.event),
      ["task.added", "run.started", "run.finished"],
    );
  });
});

describe("a config that cannot be used", { concurrency: true }, () => {
  it("leaves the daemon's last good one in force, and status names the variable", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("config", "set", "limits.daily_tokens", "1000");
    await scratch.daemon();
    await scratch.ok("config", "set", "limits.daily_tokens", "env:BUDGET");
    assert.match(
      await scratch.ok("status"),
      /limits\.daily_tokens refers to BUDGET, which the daemon's environment lacks/,
    );
    await scratch.addDue("a", "hi");
    assert.equal((await scratch.runs("a"))[0].status, "succeeded");
    assert.match(await scratch.ok("usage"), /1 run used.*\nSAVED counts/);
  });

  it("is refused by name when its directory cannot be read", LINUX_ONLY, async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ limits: { daily_tokens: 1 } });
    await scratch.addDue("a", "hi");
    chmodSync(dirname(scratch.configPath), 0);
    // In a user namespace of its own even root is held to the modes.
    const { code, stderr } = await scratch.spawn("unshare", ["--user", ...codexLoop("run-due")]).done;
    chmodSync(dirname(scratch.configPath), 0o700);
    assert.match(stderr, /config\.json cannot be read/);
    assert.deepEqual([code, scratch.calls()], [1, []]);
  });
});
