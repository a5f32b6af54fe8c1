import assert from "node:assert/strict";
import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { processInfo } from "../../src/system/process-table.ts";
import { RealUser } from "../support/real-user.ts";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

/** A copy of the program that a test can move or damage. Gives its entry script. */
function install(scratch: Scratch): string {
  for (const path of ["scripts/loop.mjs", "scripts/dist"])
    cpSync(join(PROJECT, path), join(scratch.directory, "install", path), { recursive: true });
  return join(scratch.directory, "install/scripts/loop.mjs");
}

describe("success is earned", { concurrency: 3 }, () => {
  it("not by a run whose steps cannot start, because the install has moved under its daemon", async (t) => {
    const scratch = new Scratch(t);
    const daemon = scratch.spawn(process.execPath, [install(scratch), "daemon"]);
    await until("the daemon is up", () => daemon.output.stdout.includes("daemon: started"));
    renameSync(join(scratch.directory, "install"), join(scratch.directory, "moved"));
    await scratch.addDue("a", "hi", "--verify", "true");
    const [{ status, reason }] = await scratch.runs("a");
    assert.deepEqual([status, scratch.calls()], ["failed", []]);
    assert.match(reason, /Cannot find module .*install\/scripts\/loop\.mjs/);
  });

  it("not by a run whose engine is killed, and its Codex is ended and its edit kept", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!echo x >new; kill -KILL $PPID; hold", "--worktree");
    assert.equal((await scratch.run("run-due")).code, 1);
    const [{ status, change }] = await scratch.runs("a");
    assert.deepEqual([status, change.files, processInfo(scratch.calls()[0]!.pid)], ["interrupted", 1, undefined]);
  });

  it("not by a step that meets a bug, whose stack trace stays with the run", async (t) => {
    const scratch = new Scratch(t);
    const entry = install(scratch);
    const bundle = join(entry, "../dist/codex-loop.js");
    writeFileSync(bundle, readFileSync(bundle, "utf8").replace(/async function runThen\(\w+\) \{/, "$& null.boom;"));
    await scratch.addDue("a", "hi", "--then", "true");
    assert.equal((await scratch.spawn(process.execPath, [entry, "run-due"]).done).code, 1);
    assert.match((await scratch.runs("a"))[0].stack, /^TypeError: .*boom.*\n +at (Object\.)?runThen /);
    assert.match(await scratch.ok("logs", "a"), /^stack +TypeError[^]*^result +failed .*the step then failed/m);
  });

  it("not by a tool call with no reply, which goes on in its thread", async (t) => {
    const user = await RealUser.create(t);
    user.model.scriptFor = (prompt) => (/cut off/.test(prompt) ? "@model reply Found it" : prompt);
    await user.addOnce("a", "@model run true\n@model empty");
    await user.ok("run-due");
    assert.deepEqual(user.heard(), []);
    await user.runNext("a");
    const [second, first] = await user.json("runs", "a");
    assert.deepEqual([first.status, second.status, second.threadId], ["failed", "succeeded", first.threadId]);
  });

  it("not by a loop that gives up without looking, which three such runs block", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!reply 'I cannot reach GitHub'");
    for (let run = 0; run < 3; run++) assert.match((await scratch.runNext("a")).stdout, /^run a blocked/);
    assert.match((await scratch.json("inbox")).needsYou[0].text, /^I cannot reach GitHub/);
  });
});

it("a question comes whole, with the sandbox beside it and no advice that its words suggest", async (t) => {
  const user = await RealUser.create(t);
  const question = `Should the Connect button ${"stay on the left of the bar, or ".repeat(20)}go?`;
  await user.addOnce("a", `@model reply LOOP: blocked ${question}`, "--worktree");
  await user.run("run-due");
  const [{ text }] = (await user.json("inbox")).needsYou;
  assert.equal(text, `${question} (Its sandbox can edit files and has no network.)`);
});

it("a task that the sandbox denies a shell write says how to allow edits", async (t) => {
  const user = await RealUser.create(t);
  await user.addOnce("a", "@model run touch built\n@model reply The build did not start.");
  await user.ok("run-due");
  assert.match((await user.json("inbox")).findings[0].text, /did not start.*denied it a write.*--worktree.*--in-place/);
});
