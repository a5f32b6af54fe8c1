import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { allProcesses } from "../../src/system/process-table.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

describe("loops on the real Codex binary", { concurrency: 2 }, () => {
  it("records the reply, the tokens, the thread and the real cause of a failure", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    const prompt = "Say hi, é 🙂\n@model reply hi there";
    await scratch.addDue("good", prompt, "--model", "chosen", "--cwd", scratch.folder("not-a-repository"));
    await scratch.addDue("bad", "@model status 400");
    assert.equal((await scratch.run("run-due")).code, 1);

    const [good] = await scratch.runs("good");
    assert.deepEqual(
      [good.status, good.exitCode, good.tokens],
      ["succeeded", 0, { input: 100, cachedInput: 40, output: 10 }],
    );
    assert.match(good.threadId, /^[0-9a-f-]{36}$/);
    assert.equal(readFileSync(good.lastMessagePath, "utf8"), "hi there");
    assert.equal(model.requests.find((request) => request.prompt === prompt)?.body.model, "chosen");
    const [bad] = await scratch.runs("bad");
    assert.deepEqual([bad.status, bad.exitCode, bad.tokens], ["failed", 1, null]);
    assert.match(bad.reason, /the stand-in model answered 400/);
  });

  it("gives an in-place task Codex's own sandbox, which --read-only tightens and which keeps it out of the state root", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    trust(scratch);
    const untrusted = scratch.workspace("untrusted");
    await scratch.addDue("writer", `@model run touch written; touch ${scratch.root}/planted`, "--in-place");
    await scratch.addDue("reader", "@model run touch forbidden", "--read-only");
    await scratch.addDue("stranger", "@model run touch forbidden", "--cwd", untrusted, "--in-place");
    await scratch.ok("run-due");
    const paths = [
      join(scratch.work, "written"),
      join(scratch.root, "planted"),
      join(scratch.work, "forbidden"),
      join(untrusted, "forbidden"),
    ];
    assert.deepEqual(paths.map(existsSync), [true, false, false, false]);
  });

  it("ends Codex and its sandboxed command when the task is cancelled", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    trust(scratch);
    await scratch.addDue("a", "@model run touch begun; sleep 600", "--in-place");
    const daemon = await scratch.daemon();
    await until("the command runs", () => existsSync(join(scratch.work, "begun")));
    const processes = allProcesses();
    const descendants = new Set([daemon.pid]);
    for (let round = 0; round < 10; round++)
      for (const { pid, parent } of processes) if (descendants.has(parent)) descendants.add(pid);
    descendants.delete(daemon.pid);
    assert.ok(descendants.size >= 3);
    await scratch.ok("cancel", "a");
    await until("they have all ended", () => !allProcesses().some(({ pid }) => descendants.has(pid)));
    assert.equal((await scratch.runs("a"))[0].status, "cancelled");
  });
});
