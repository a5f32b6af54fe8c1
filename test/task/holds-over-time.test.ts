import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Scratch } from "../support/scratch.ts";
import { inMinutes, runDueAt, userWithProject } from "../support/project-user.ts";
import { User } from "../support/user.ts";

describe("a hold", { concurrency: true }, () => {
  it("for the reserve ends with a login by API key", async (t) => {
    const user = await userWithProject(t);
    user.model.headers = {
      "x-codex-primary-used-percent": "93",
      "x-codex-primary-reset-at": `${Math.floor(Date.now() / 1000) + 5 * 86_400}`,
    };
    await user.addDue("a", "hi");
    await user.ok("run-due");
    assert.equal((await user.json("run-due", "--now", inMinutes(10))).hold.cause, "reserve");
    user.model.headers = {};
    await user.shell("echo sk-made-up | codex login --with-api-key");
    const config = join(user.codexHome, "config.toml");
    user.write(config, readFileSync(config, "utf8").replace("wire_api", "requires_openai_auth = true, $&"));
    assert.equal((await user.json("run-due", "--now", inMinutes(60))).runs.length, 1);
  });

  it("that one task keeps renewing lets the others go first", async (t) => {
    const user = await userWithProject(t);
    await user.addDue("bad", "@model status 401");
    await user.addOnce("good", "@model reply hi");
    await runDueAt(user, 0, 6);
    assert.equal((await user.lastRun("good")).status, "succeeded");
  });

  it("is announced again when it grows by days, and start names it", async (t) => {
    const user = await userWithProject(t);
    user.model.scriptFor = () => "@model limit 60";
    await user.addDue("a", "hi");
    await user.run("run-due");
    user.model.scriptFor = () => "@model limit 518400";
    await runDueAt(user, 5);
    assert.deepEqual(
      user.heard().map(({ event }) => event),
      ["held", "held"],
    );
    assert.match(await user.ok("start", "5m", "look"), /But runs are on hold: .*usage limit/);
  });
});

describe("the inbox", { concurrency: true }, () => {
  it("tells of a watch that its budget has ended, and of a one-shot that was skipped", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("watch", "!tool; reply 'LOOP: quiet'", "--max-tokens", "50");
    await scratch.ok("add", "--id", "late", "--at", inMinutes(2), "--skip-if-late", "1m", "--prompt", "x");
    await scratch.ok("run-due", "--now", inMinutes(10));
    const inbox = await scratch.ok("inbox");
    assert.match(inbox, /watch +it has ended \(reached --max-tokens 50/);
    assert.match(inbox, /late +it has ended \(skipped/);
  });

  it("shows a finding beside a change that waits, and why a set-up failed", async (t) => {
    const user = await User.withProject(t);
    const script = user.write("turn.sh", "echo x >>file; reply Fixed");
    await user.addDue("a", `!. ${script}`, "--worktree");
    await user.addOnce("b", "x", "--worktree", "--setup", "echo no lock file; exit 1");
    await runDueAt(user, 0);
    user.write(script, "reply 'Found a CVE'");
    await runDueAt(user, 5);
    assert.match(await user.ok("inbox"), /1 finding: Found a CVE[^]*nothing else was run: no lock file/);
  });
});
