import assert from "node:assert/strict";
import { readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { RealAppServer } from "../support/app-server.ts";
import type { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { Proxy, withoutQueue } from "./proxy.ts";
import { addReady, endsAs, NO_POLLING, shareServer, SIDE_BY_SIDE, waitsBecause } from "./wakes.ts";

/** Runs `run-due` as cron would, until the wake has ended. */
function passesUntilEnded(user: Scratch) {
  return until("the wake has ended", async () => {
    await user.run("run-due");
    return user.store.require("w").status.phase !== "active";
  });
}

describe("a runner that dies around delivery", SIDE_BY_SIDE, () => {
  const setUp = shareServer();
  const moments = [
    { when: "before the request leaves", forwards: false, afterMs: 0 },
    ...[0, 10, 80].map((afterMs) => ({ when: `${afterMs} ms after the request`, forwards: true, afterMs })),
  ];

  for (const method of ["thread/queue/add", "turn/start", "turn/steer"]) {
    for (const { when, forwards, afterMs } of moments) {
      it(`delivers exactly once by ${method} when killed ${when}`, async (t) => {
        const { server, user, target } = await setUp(t);
        const proxy = await Proxy.start(user, server);
        const turn = await target.busy();
        if (method !== "turn/steer") await turn.end();
        await addReady(user, target.id, "--endpoint", proxy.endpoint, "--allow-active");
        const daemon = user.start(["daemon"]);
        proxy.intercept = async (message, link) => {
          const isTheSend = message.method === method && proxy.count(method) === 1;
          if (method === "turn/start" && !isTheSend) return withoutQueue(message, link);
          if (forwards || !isTheSend) link.forward(message);
          if (!isTheSend) return;
          if (afterMs > 0) await sleep(afterMs);
          daemon.child.kill("SIGKILL");
        };
        assert.equal((await daemon.done).signal, "SIGKILL");
        await turn.end();
        await passesUntilEnded(user);
        await endsAs(user, "done");
        assert.deepEqual([await target.count("wake up"), await target.queued()], [1, []]);
        assert.equal((await user.runs("w")).length, 1);
      });
    }
  }

  it("does not queue a second copy of a message that is still waiting", async (t) => {
    const { user, target } = await setUp(t);
    const turn = await target.busy();
    await addReady(user, target.id);
    for (const signal of ["SIGKILL", "SIGTERM"] as const) {
      const daemon = await user.daemon();
      await waitsBecause(user, /queued behind/);
      daemon.child.kill(signal);
      await daemon.done;
    }
    await user.ok("run-due");
    assert.deepEqual(await target.queued(), ["wake up"]);
    await turn.end();
    await passesUntilEnded(user);
    assert.equal(await target.count("wake up"), 1);
  });

  for (const arrives of [true, false]) {
    it(`delivers once when the connection drops ${arrives ? "after" : "before"} the send arrives`, async (t) => {
      const { server, user, target } = await setUp(t);
      const proxy = await Proxy.start(user, server);
      proxy.intercept = (message, link) => {
        const isTheSend = message.method === "thread/queue/add" && proxy.count("thread/queue/add") === 1;
        if (arrives || !isTheSend) link.forward(message);
        if (isTheSend) link.cut();
      };
      await addReady(user, target.id, "--endpoint", proxy.endpoint);
      await user.daemon(...NO_POLLING);
      await endsAs(user, "done");
      assert.deepEqual([await target.count("wake up"), proxy.count("thread/queue/add")], [1, arrives ? 1 : 2]);
    });
  }

  it("calls a message uncertain when its trace is gone, and resends it only on run-now", async (t) => {
    const { user, target } = await setUp(t);
    await target.say();
    const turn = await target.busy();
    await addReady(user, target.id);
    await user.ok("run-due");
    await turn.end();
    await until("it has run", () => target.count("wake up"));
    await target.ended((await target.request("thread/turns/list")).data[0].id);
    await target.request("thread/revert", { beforeTurnId: turn.turnId });
    assert.equal((await user.run("run-due")).code, 1);
    assert.match(await endsAs(user, "uncertain"), /codex-loop run-now w/);
    assert.match(await user.ok("run-due"), /no due tasks/);
    assert.equal(await target.count("wake up"), 0);
    await user.ok("run-now", "w");
    await user.ok("run-due");
    await endsAs(user, "done");
    assert.equal(await target.count("wake up"), 1);
  });

  it("does not resend an unacknowledged message when the history was rewritten meanwhile", async (t) => {
    const { server, user, target } = await setUp(t);
    const proxy = await Proxy.start(user, server);
    await target.say();
    const boundary = await target.say();
    await addReady(user, target.id, "--endpoint", proxy.endpoint);
    const daemon = user.start(["daemon"]);
    proxy.intercept = (message, link) =>
      message.method === "thread/queue/add" ? daemon.child.kill("SIGKILL") : link.forward(message);
    await daemon.done;
    await target.request("thread/revert", { beforeTurnId: boundary });
    await user.run("run-due");
    assert.match(await endsAs(user, "uncertain"), /history was rewritten/);
    assert.equal(proxy.count("thread/queue/add"), 1);
  });

  it("idles without writing state or spinning, and disconnects after the last wake", async (t) => {
    const { server, user, target, add } = await setUp(t);
    const proxy = await Proxy.start(user, server);
    await add("stop", target.id, "--endpoint", proxy.endpoint);
    const probe = ["sh", "-c", "echo >> probes; false"];
    await user.ok("add", "cmd", "--id", "probe", "--to", target.id, "x", "--", ...probe);
    const probes = () => readFileSync(join(user.work, "probes")).length;
    await user.daemon("--poll-ms", "100");
    await Promise.all([waitsBecause(user, /waiting for a turn/), waitsBecause(user, /status 1/, "probe")]);
    const written = () => statSync(join(user.root, "tasks.json")).mtimeMs;
    const before = { written: written(), probes: probes() };
    await until("five more polls have passed", () => probes() >= before.probes + 5);
    assert.equal(written(), before.written);
    const looks = proxy.count("thread/turns/list");
    assert.ok(looks <= 3, `${looks} looks`);
    assert.equal(proxy.connections, 1);
    await user.ok("cancel", "w");
    await until("the runner has disconnected", () => proxy.connections === 0);
  });

  it("leaves a thread in another process alone until its file moves, and still ends a wake that expires", async (t) => {
    const { server, user, target, add } = await setUp(t);
    const proxy = await Proxy.start(user, server);
    const exec = (...words: string[]) => user.spawn(`${server.home.bin}/codex`, ["exec", "--json", ...words]).done;
    const threadId = JSON.parse((await exec("hello")).stdout.split("\n")[0]!).thread_id;
    utimesSync((await server.request("thread/read", { threadId })).thread.path, 1e9, 1e9);
    await add("stop", threadId, "--endpoint", proxy.endpoint);
    await user.ok("add", "stop", target.id, "--id", "brief", "--expires", "2s", "--to", target.id, "x");
    const before = proxy.count("thread/turns/list");
    await user.daemon("--poll-ms", "250");
    await until("four polls have passed", () => proxy.count("thread/loaded/list") >= 4);
    assert.ok(proxy.count("thread/turns/list") - before <= 2);
    assert.match(await endsAs(user, "failed", "brief"), /expired/);
    await exec("resume", threadId, "again");
    await endsAs(user, "done");
  });
});

describe("an app-server that goes away", SIDE_BY_SIDE, () => {
  it("keeps wakes while it is down, holds up no other task, and rescans after the restart", async (t) => {
    const server = await RealAppServer.start(t);
    const user = server.user(t);
    const [worker, target] = [await server.thread(), await server.thread()];
    await target.say();
    await worker.busy();
    await user.ok("add", "stop", worker.id, "--id", "w", "--to", target.id, "wake up");
    await user.daemon(...NO_POLLING);
    await waitsBecause(user, /waiting for a turn/);
    await server.crash();
    await waitsBecause(user, /no Codex app-server is listening/);
    await user.addDue("other", "hi");
    assert.equal((await user.runs("other"))[0].status, "succeeded");

    // The turn that the crash cut off never gets an end time, and counts as ended once its thread is back at rest.
    await server.boot();
    await waitsBecause(user, /waiting for a turn/);
    await worker.request("thread/resume");
    await waitsBecause(user, /is not loaded/);
    await target.request("thread/resume");
    await endsAs(user, "done");
    assert.deepEqual(await target.history(), [["hello"], ["wake up"]]);
  });

  it("follows a queued message through a crash, and withdraws one that was cancelled meanwhile", async (t) => {
    const server = await RealAppServer.start(t);
    const user = server.user(t);
    const target = await server.thread();
    await target.busy();
    await addReady(user, target.id);
    await user.ok("add", "cmd", "--id", "unwanted", "--to", target.id, "unwanted", "--", "true");
    await user.daemon(...NO_POLLING);
    await Promise.all(["w", "unwanted"].map((id) => waitsBecause(user, /queued behind/, id)));
    await server.crash();
    assert.match((await user.run("cancel", "unwanted")).stderr, /may still be in the thread's queue/);
    await server.boot();
    await endsAs(user, "cancelled", "unwanted");
    await waitsBecause(user, /queued, but thread \S+ is not loaded/);
    await target.request("thread/resume");
    await endsAs(user, "done");
    assert.deepEqual((await target.history()).slice(1), [["wake up"]]);
  });

  it("keeps a wake through a server that drains, and delivers it once afterwards", async (t) => {
    const server = await RealAppServer.start(t);
    const user = server.user(t);
    const target = await server.thread();
    const turn = await target.busy();
    await addReady(user, target.id);
    await user.daemon(...NO_POLLING);
    await waitsBecause(user, /queued behind/);
    const stopped = server.drain();
    await until("it drains", () =>
      server.request("thread/start", {}).then(
        () => false,
        (error: Error) => /draining/.test(error.message),
      ),
    );
    turn.release();
    await stopped;
    await server.boot();
    await target.request("thread/resume");
    await endsAs(user, "done");
    assert.equal(await target.count("wake up"), 1);
  });

  it("works over ws://, and a daemon stops at once though the server hangs", async (t) => {
    const server = await RealAppServer.start(t, "ws://127.0.0.1:0");
    const user = server.user(t);
    const target = await server.thread();
    await addReady(user, target.id, "--endpoint", server.endpoint);
    await user.ok("add", "approval", target.id, "--id", "idle", "--to", target.id, "--endpoint", server.endpoint, "x");
    const daemon = await user.daemon(...NO_POLLING);
    await endsAs(user, "done");
    assert.deepEqual(await target.history(), [["wake up"]]);

    server.signal("SIGSTOP");
    await user.ok("run-now", "idle");
    await user.addDue("other", "hi");
    await user.runs("other");
    daemon.child.kill("SIGTERM");
    await daemon.done;
    server.signal("SIGCONT");
    assert.doesNotMatch((await user.json("show", "idle")).reason, /did not answer/);
  });
});
