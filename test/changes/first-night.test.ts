// What a person meets who follows the README on an npm project.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Scratch } from "../support/scratch.ts";
import { EDITS, userWithProject } from "../support/project-user.ts";
import { User } from "../support/user.ts";

describe("a first night", { concurrency: 3 }, () => {
  it("a check that is a Node program is heard by the model, logs and accept, and taking the change ends the failure", async (t) => {
    const user = await userWithProject(t);
    const check = `node -e 'console.log("out", 1 + 1); console.error("err", 2 + 2); process.exit(3)'`;
    await user.ok("workflow", "enqueue", EDITS, "--id", "a", "--max-attempts", "2");
    assert.match(
      await user.ok("inbox"),
      /No worker is running the queue, which has 1 item\. Run: codex-loop workflow work/,
    );
    user.model.scriptFor = (prompt) =>
      /After the last run[^]*out 2\nerr 4/.test(prompt) ? "@model reply Heard" : prompt;
    await user.run("workflow", "work", "--worktree", "--verify", check);
    const logs = await user.ok("logs", "a");
    assert.match(
      logs,
      /codex +Heard\ncheck +failed with exit 3 after the work\n +out 2\n +err 4\ncommit +nothing new; still pending: 1 file/,
    );
    assert.match(await user.ok("inbox"), /^FAILED\n +a .*logs · diff$/m);
    await user.refused(1, /exited with status 3[^]*out 2\n +err 4/, "accept", "a");
    await user.ok("accept", "a", "--no-verify");
    assert.equal((await user.json("show", "a")).status, "done");
    assert.match(await user.ok("inbox"), /^Nothing waits/);
  });

  it("start says what a worktree lacks, and a check that is not installed there costs no call", async (t) => {
    const user = await userWithProject(t);
    user.write("work/.git/info/exclude", "node_modules\n");
    user.write("work/node_modules/.bin/runner", "#!/bin/sh\nexit 1\n", 0o755);
    user.write("work/new.test.js", "");
    const said = await user.ok(
      "start",
      "5m",
      "fix it",
      "--id",
      "a",
      "--worktree",
      "--until",
      "node_modules/.bin/runner",
    );
    assert.match(said, /not committed: new\.test\.js\.\nIts worktree will have no node_modules\. .*--setup/);
    await user.runs("a");
    assert.match((await user.json("show", "a")).reason, /cannot be run in a new worktree .*not found.*--setup/);
    assert.equal(user.model.requests.length, 0);
    await user.ok("resume", "a");
    await user.runs("a", 2);
    assert.equal(user.model.requests.length, 1);
  });

  it("a reply after a discard tells the thread, once, that its edits are gone", async (t) => {
    const user = await User.withProject(t);
    await user.addOnce("a", "!echo x >>file", "--worktree");
    await user.ok("run-due");
    await user.ok("discard", "a", "--reason", "wrong file");
    for (const text of ["try again", "thanks"]) {
      await user.ok("reply", "a", text);
      await user.ok("run-due");
    }
    const [first, second] = user
      .calls()
      .slice(-2)
      .map(({ prompt }) => prompt);
    assert.match(first!, /discarded your earlier change.* Their reason: wrong file\n\nThe user replies:\ntry again/);
    assert.equal(second, "The user replies:\nthanks");
  });

  it("a loop whose check passed before any call is in the inbox, with its prompt beside a generated id", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--next-run-at", "2020-01-01", "--prompt", "make the tests pass", "--until", "true");
    await scratch.ok("run-due");
    assert.match(
      await scratch.ok("inbox"),
      /t_\w+ +it has ended \(the --until check already passes.*\(for "make the tests pass"\)/,
    );
  });

  it("start does not turn work for now into a loop", async (t) => {
    await new Scratch(t).refused(2, /codex-loop do 'install lodash'\n/, "start", "now", "install", "lodash");
  });
});
