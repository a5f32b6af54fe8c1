import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { until } from "../support/until.ts";
import { linesIn, runDueAt, userWithProject } from "../support/project-user.ts";
import { User } from "../support/user.ts";

const EDITS = "!echo x >>file; reply Fixed";

describe("--then", { concurrency: true }, () => {
  it("ends an --until task that is green, though it fails", async (t) => {
    const user = await User.withProject(t);
    await user.addDue("a", EDITS, "--worktree", "--until", "grep x file", "--then", "exit 1");
    await runDueAt(user, 0, 5);
    assert.equal(user.calls().length, 1);
    assert.match(await user.ok("inbox"), /check passed, but the --then command exited with status 1/);
  });

  it("is not repeated, nor is Codex, when the worker is stopped during it", async (t) => {
    const user = await User.withProject(t);
    const calls = join(user.home, "calls");
    await user.enqueue("a", EDITS, "--worktree", "--then", `echo x >>${calls}; sleep 99`);
    const worker = user.start(["workflow", "work"]);
    await until("--then runs", () => existsSync(calls));
    worker.child.kill("SIGINT");
    await worker.done;
    await user.drain();
    assert.deepEqual([user.calls().length, linesIn(calls)], [1, 1]);
    assert.match((await user.lastRun("a")).reason, /--then command did not finish/);
  });

  it("does not run in a worktree with no commit, where a script's push would delete the branch", async (t) => {
    const user = await User.withProject(t);
    await user.shell("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main:login");
    user.write("work/.codex/push.sh", '#!/bin/sh\ngit push origin "$CODEX_LOOP_COMMIT:refs/heads/login"\n', 0o755);
    await user.addOnce("a", "!tool; reply 'Nothing to update'", "--worktree", "--then", ".codex/push.sh");
    await user.ok("run-due");
    assert.match(await user.shell("git ls-remote origin"), /refs\/heads\/login/);
    assert.match(await user.ok("logs", "a"), /not run, because there is no commit/);
  });

  it("gets the reply of a task that only reads, with a plain --dotenv word as it is", async (t) => {
    const user = await userWithProject(t);
    const flags = ["--then", 'cp "$CODEX_LOOP_REPLY_FILE" ~/posted'];
    const dotenv = user.write("home/task.env", "NODE_ENV=production\n");
    await user.addOnce("a", "@model reply production is down", ...flags, "--dotenv", dotenv);
    await user.ok("run-due");
    assert.equal(await user.shell("cat ~/posted"), "production is down");
  });
});
