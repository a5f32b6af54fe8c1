// To try another release: CODEX_LOOP_TEST_CODEX=/path/to/codex npm test
import assert from "node:assert/strict";
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { OLDEST_CODEX, whyCodexIsTooOld } from "../../src/codex/version.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { FAKE_CODEX, Scratch } from "../support/scratch.ts";

function codexThatSays(scratch: Scratch, version: string): string {
  rmSync(join(scratch.bin, "codex"));
  const script = `#!/bin/sh\n[ "$1" != --version ] || exec echo '${version}'\nexec '${FAKE_CODEX}' "$@"\n`;
  return scratch.write("bin/codex", script, 0o755);
}

describe("a Codex that is too old", { concurrency: true }, () => {
  it("fails doctor, and start adds nothing", async (t) => {
    const scratch = new Scratch(t);
    codexThatSays(scratch, "codex-cli 0.128.0");
    const says = new RegExp(`is Codex 0.128.0, and codex-loop needs ${OLDEST_CODEX} or later[^]*npm install -g`);
    const { code, stdout } = await scratch.run("doctor");
    assert.match(stdout, says);
    assert.equal(code, 1);
    await scratch.refused(1, says, "start", "5m", "check CI");
    assert.deepEqual(await scratch.json("list"), []);
  });

  it("is told by number, and one with no release's version passes", () => {
    for (const [version, isTooOld] of [
      ["codex-cli 0.99.0", true],
      ["codex-cli 0.128.0-alpha.3", true],
      [`codex-cli ${OLDEST_CODEX}`, false],
      ["codex-cli 0.1000.0", false],
      ["codex-cli 1.0.0", false],
      ["codex-cli 0.0.0", false],
      ["a wrapper, version 0.1.0", false],
    ] as const) {
      const why = whyCodexIsTooOld("codex", version);
      assert.equal(why !== undefined, isTooOld, version);
    }
  });
});

describe("what a release of Codex must do", { concurrency: true }, () => {
  const configure = (scratch: Scratch, text: string) => appendFileSync(join(scratch.codexHome, "config.toml"), text);

  it("tell a task's sandbox before any model call, and give its check the same", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    await scratch.addDue("job", "@model run touch edited", "--until", "test -e edited && touch checked", "--in-place");
    await scratch.run("run-due");
    assert.deepEqual([(await scratch.json("show", "job")).status, model.requests.length], ["blocked", 0]);

    trust(scratch);
    configure(scratch, "sandbox_workspace_write.network_access = true\n");
    await scratch.ok("run-now", "job");
    await scratch.ok("run-due");
    const [run] = await scratch.runs("job");
    assert.deepEqual([run.status, run.sandbox], ["succeeded", { canEdit: true, network: true }]);
    assert.ok(existsSync(join(scratch.work, "checked")));
  });

  it("keep a read-only task from a saved allow rule, and from a file that the user's profile denies", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    const secret = scratch.write("private/key", "do-not-read");
    scratch.write("home/.codex/rules/saved.rules", `prefix_rule(pattern=["touch"], decision="allow")\n`);
    const profile = `{ extends = ":workspace", filesystem = { "${secret}" = "deny" } }`;
    configure(scratch, `default_permissions = "mine"\npermissions.mine = ${profile}\n`);
    const prompt = `@model run touch edited\n@model run cat ${secret}\n@model reply Done.`;
    await scratch.addDue("job", prompt, "--read-only", "--verify", `! grep -q do-not ${secret}`);
    await scratch.ok("run-due");
    assert.deepEqual([model.requests.length, existsSync(join(scratch.work, "edited"))], [3, false]);
    assert.doesNotMatch(JSON.stringify(model.requests), /do-not-read/);
  });

  for (const setting of ["", `sandbox_mode = "danger-full-access"\n`])
    it(`keep a read-only task from an allow rule, and still obey a forbidding one ${setting}`.trim(), async (t) => {
      const scratch = new Scratch(t);
      const model = await useRealCodex(scratch);
      configure(scratch, setting);
      trust(scratch);
      scratch.write("work/notes", "do-not-read");
      const rules = [`pattern=["touch"], decision="allow"`, `pattern=["cat"], decision="forbidden"`];
      scratch.write("home/.codex/rules/saved.rules", rules.map((rule) => `prefix_rule(${rule})\n`).join(""));
      await scratch.addDue("job", "@model run touch edited\n@model run cat notes\n@model run ls", "--read-only");
      await scratch.ok("run-due");
      assert.equal(existsSync(join(scratch.work, "edited")), false);
      const seen = JSON.stringify(model.requests.at(-1));
      assert.match(seen, /Read-only file system|Operation not permitted/);
      assert.match(seen, /policy forbids/);
      assert.doesNotMatch(seen, /do-not-read/);
    });

  it("record the tokens of a turn that fails", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    await scratch.addDue("job", "@model run true\n@model status 400");
    await scratch.run("run-due");
    assert.equal((await scratch.json("show", "job")).tokensUsed, 70);
  });
});
