import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { parseEndpoint } from "../../src/codex/app-server/endpoint.ts";
import { Scratch } from "../support/scratch.ts";
import { addReady, endsAs, shareServer, SIDE_BY_SIDE, UNKNOWN_THREAD, waitsBecause } from "./wakes.ts";

describe("adding a wake", SIDE_BY_SIDE, () => {
  const setUp = shareServer();
  const refusals: [command: string, code: number, message: RegExp][] = [
    ["add time --after 1m x", 2, /--to THREAD/],
    ["add time --to LIVE x", 2, /--after D or --at TIME/],
    ["add time --at 2020-01-01T00:00Z --to LIVE x", 1, /past/],
    ["add time --after 1m --to self x", 2, /CODEX_THREAD_ID, which is not set/],
    ["add time --after 1m --to 1234 x", 2, /"1234" is not a thread id/],
    ["add time --after 1m --to UNKNOWN x", 1, /knows no thread/],
    ["add time --after 1m --to LIVE --endpoint http://localhost:1 x", 2, /not an app-server address/],
    ["add --interval 5m --prompt x --to UNKNOWN", 1, /knows no thread/],
    ["add goal UNKNOWN --status complete --to LIVE x", 1, /knows no thread/],
    ["add goal LIVE --to LIVE x", 2, /Say what the goal must match/],
    ["add goal LIVE --status compleet --to LIVE x", 2, /not a goal status.*complete/],
    ["add goal LIVE --status complete --max-fires 2 --to LIVE x", 2, /only to a wake that repeats/],
    ["add stop UNKNOWN --to LIVE x", 1, /knows no thread/],
    ["add stop LIVE --repeat --to LIVE x", 2, /for ever/],
    ["add stop LIVE --repeat --turn latest --to LIVE x", 2, /do not go together/],
    [
      "add stop LIVE --to LIVE --endpoint unix://gone.sock x",
      1,
      /no Codex app-server is listening at unix:\/\/\/.*gone/,
    ],
    ["add approval UNKNOWN --to LIVE x", 1, /knows no thread/],
    ["add cmd --to LIVE x true", 2, /after --/],
    ["add cmd --to LIVE -- true", 2, /message/i],
    ["wait goal UNKNOWN --status complete", 1, /knows no thread/],
    ["wait goal LIVE --status complete --endpoint unix://gone.sock", 1, /no Codex app-server is listening/],
  ];

  it("names the cause of each mistake, and stores nothing", async (t) => {
    const { user, target } = await setUp(t);
    for (const [command, code, message] of refusals)
      await user.refused(
        code,
        message,
        ...command.replaceAll("LIVE", target.id).replace("UNKNOWN", UNKNOWN_THREAD).split(" "),
      );
    assert.equal(existsSync(user.root), false);
  });

  it("refuses wakes that would fire each other for ever, however they come about", async (t) => {
    const { server, user, target } = await setUp(t);
    const worker = await server.thread();
    await user.ok("add", "stop", worker.id, "--id", "ping", "--repeat", "--to", target.id, "ping");
    const back = ["add", "stop", target.id, "--id", "pong", "--repeat", "--to", worker.id, "pong"];
    await user.refused(2, /for ever/, ...back);
    await user.refused(2, /for ever/, "edit", "ping", "--to", worker.id);
    await user.ok(...back, "--max-fires", "3");
    await user.refused(2, /for ever/, "edit", "pong", "--clear", "max-runs");
  });

  it("keeps a wake whose server is down, at an endpoint that is stored absolute", async (t) => {
    const user = new Scratch(t);
    const { stdout, stderr } = await user.run(
      "add",
      "cmd",
      "--json",
      "--id",
      "w",
      "--to",
      UNKNOWN_THREAD,
      "--endpoint",
      "unix://later.sock",
      "x",
      "--",
      "true",
    );
    assert.match(stderr, /the message will wait, because no Codex app-server is listening/);
    assert.equal(JSON.parse(stdout).endpoint, `unix://${user.work}/later.sock`);
    await user.ok("run-due");
    await waitsBecause(user, /codex app-server --listen/);
  });

  it("reaches a socket through a path that is too long for a socket", async (t) => {
    const { server, user, target } = await setUp(t);
    const link = join(user.folder("deep".repeat(40)), "server.sock");
    symlinkSync(server.endpoint.slice("unix://".length), link);
    await addReady(user, target.id, "--endpoint", `unix://${link}`);
    await user.ok("run-due");
    await endsAs(user, "done");
  });

  it("lets a Codex thread name only this machine's servers", (t) => {
    t.after(() => delete process.env.CODEX_THREAD_ID);
    process.env.CODEX_THREAD_ID = UNKNOWN_THREAD;
    for (const local of ["ws://127.0.0.1:1", "ws://localhost:1", "ws://[::1]:1"])
      assert.equal(parseEndpoint(local), local);
    assert.throws(() => parseEndpoint("ws://127.0.0.1.invalid:1"), /only this machine's/);
    delete process.env.CODEX_THREAD_ID;
    assert.equal(parseEndpoint(" WS://other.invalid:1/"), "ws://other.invalid:1");
  });
});
