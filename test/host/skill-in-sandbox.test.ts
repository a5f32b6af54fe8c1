// The skill and the command line as an agent meets them, on the real Codex binary and in its real sandbox.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { liveRunner } from "../../src/store/runner-lock.ts";
import { plainText } from "../support/model.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { FAKE_CODEX, Scratch } from "../support/scratch.ts";
import { read, userSkill } from "./support.ts";

const SAYS_SANDBOX = /^error: Codex's sandbox does not let this command .*again, by itself, outside the sandbox/m;

/** Runs each command line in one sandbox that may write the workspace. */
async function inSandbox(scratch: Scratch, commands: string[]): Promise<{ output: string; code: number }[]> {
  const script = commands.map((command) => `codex-loop ${command} 2>&1; echo "@@$?"`).join("\n");
  const { stdout } = await scratch.spawn("codex", ["sandbox", "-P", ":workspace", "--", "sh", "-c", script]).done;
  const results = [...stdout.matchAll(/(.*?)@@(\d+)\n/gs)];
  assert.equal(results.length, commands.length, stdout);
  return results.map(([, output = "", code]) => ({ output, code: Number(code) }));
}

async function assertAllSaySandbox(scratch: Scratch, commands: string[]): Promise<void> {
  for (const [index, { output, code }] of (await inSandbox(scratch, commands)).entries()) {
    assert.match(output, SAYS_SANDBOX, `${commands[index]}: ${output}`);
    assert.equal(code, 1);
  }
}

describe("inside Codex", { concurrency: true }, () => {
  test("$loop brings the installed skill to the model, and its script runs from the installed copy", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    await scratch.ok("skill", "install");
    await scratch.addDue("existing", "hello");
    model.scriptFor = () => `@model run ${process.execPath} ${userSkill(scratch)}/scripts/loop.mjs list`;
    const { stdout } = await scratch.spawn("codex", ["exec", "-"], { input: "$loop list" }).done;
    const sent = model.requests[0]!.body.input.map((item) => plainText(item.content)).join("\n");
    assert.ok(sent.includes(read(userSkill(scratch), "SKILL.md").trim()));
    assert.ok(sent.includes(join(userSkill(scratch), "SKILL.md")), "the model is told where the skill is");
    assert.match(stdout, /exited with code 0.*existing/s);
  });

  test("with no daemon, a changing command says that the sandbox stopped it, and changes nothing", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    await assertAllSaySandbox(scratch, [
      "start 1m hello",
      "add --prompt hello",
      "daemon --detach",
      "skill install",
      "skill install --project",
      "systemd install",
      // This root can be written, but the daemon would die with the command.
      "start 1m hello --state-root state",
      "daemon --detach --state-root state",
    ]);
    assert.deepEqual([scratch.root, userSkill(scratch), join(scratch.work, "state")].filter(existsSync), []);
  });

  test("with a daemon, reading commands report it as alive and changing commands leave it be", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    await scratch.addDue("ci", "!reply all green");
    const daemon = await scratch.daemon("--codex-bin", FAKE_CODEX);
    await scratch.runs("ci");
    const before = read(scratch.root, "tasks.json");

    const reading = await inSandbox(scratch, ["list", "status", "status --json", "runs ci", "logs ci", "doctor"]);
    for (const { output, code } of reading) assert.equal(code, 0, output);
    const [list, status, json, runs, logs, doctor] = reading.map(({ output }) => output);
    assert.match(list!, /^ci .*active/m);
    for (const text of [status!, doctor!]) assert.match(text, new RegExp(`daemon.*pid ${daemon.pid}\\b`));
    assert.doesNotMatch(status! + doctor!, /stale|stalled|another host/);
    const { lockPresent, lockStale } = JSON.parse(json!);
    assert.deepEqual({ lockPresent, lockStale }, { lockPresent: true, lockStale: false });
    assert.match(runs!, /succeeded/);
    assert.match(logs!, /succeeded/);

    await assertAllSaySandbox(scratch, ["start 1m hello", "cancel ci", "run-due", "daemon stop", "config init"]);
    assert.equal(read(scratch.root, "tasks.json"), before);
    assert.equal(liveRunner(scratch.root)?.pid, daemon.pid);
  });

  test("an in-place task may edit its project only once that is trusted, and never the state root", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    const files = [join(scratch.work, "edited"), join(scratch.root, "planted")];
    await scratch.addDue("job", `@model run touch ${files.join(" ")}`, "--in-place");
    await scratch.ok("run-due");
    assert.deepEqual(files.map(existsSync), [false, false]);
    trust(scratch);
    await scratch.runNext("job");
    assert.deepEqual(files.map(existsSync), [true, false]);
  });

  test("a daemon that an agent starts outlives Codex, and its tasks get none of the thread's variables", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    scratch.configure({ codex: { binary: FAKE_CODEX } });
    model.scriptFor = () => `@model run ${scratch.bin}/codex-loop start 1m '!hold' --id job`;
    await scratch.spawn("codex", ["exec", "--sandbox", "danger-full-access", "start it"]).done;
    scratch.release();
    assert.equal((await scratch.runs("job"))[0].status, "succeeded");
    assert.equal(liveRunner(scratch.root)?.health, "running");
    const names = scratch.calls()[0]!.env.match(/^(CODEX_\w+|NO_COLOR|\w*PAGER|TERM)(?==)/gm);
    assert.deepEqual(names?.toSorted(), [
      "CODEX_HOME",
      "CODEX_LOOP_JOB",
      "CODEX_LOOP_STATE_ROOT",
      "CODEX_LOOP_WORKSPACE",
    ]);
  });
});
