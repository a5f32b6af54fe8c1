import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { cutOffThenReplies, inMinutes, runDueAt, userWithProject } from "../support/project-user.ts";

describe("a try that goes on from one that was cut off", { concurrency: true }, () => {
  it("counts the first one's edits", async (t) => {
    const user = await userWithProject(t);
    user.model.scriptFor = cutOffThenReplies("Fixed it");
    await user.enqueue("a", "fix", "--verify", "grep fixed file");
    await user.drain();
    await user.drain("--now", inMinutes(5));
    const { outcome, change } = await user.lastRun("a");
    assert.deepEqual([outcome, change.files], ["changed", 1]);
  });

  it("replaces the unfinished commit with one that has the reply", async (t) => {
    const user = await userWithProject(t);
    user.model.scriptFor = cutOffThenReplies("Fix the rounding");
    const then = 'git log --format=%s "main..$CODEX_LOOP_BRANCH" >"$HOME/pushed"';
    await user.addOnce("a", "fix", "--worktree", "--then", then);
    await user.run("run-due");
    assert.match(await user.ok("show", "a"), /1 file \+1 −1, unfinished/);
    await runDueAt(user, 5);
    assert.match(await user.ok("inbox"), /Fix the rounding: 1 file \+1 −1 /);
    assert.equal((await user.lastRun("a")).outcome, "changed");
    await user.ok("accept", "a");
    assert.equal(await user.shell('cat "$HOME/pushed"; git log -1 --format=%s'), "Fix the rounding\nFix the rounding");
  });

  it("starts afresh once the task has moved to another directory", async (t) => {
    const user = await userWithProject(t);
    user.model.scriptFor = cutOffThenReplies("All done");
    await user.addOnce("a", "fix");
    await user.run("run-due");
    await user.ok("edit", "a", "--worktree");
    await runDueAt(user, 5);
    assert.match(user.model.requests.at(-1)!.prompt, /^fix/);
  });
});

it("a try that was cut off starts again once its change is discarded", async (t) => {
  const user = await userWithProject(t);
  user.model.scriptFor = cutOffThenReplies("Fixed the file");
  await user.addOnce("a", "fix", "--worktree");
  await user.run("run-due");
  await user.ok("discard", "a");
  await runDueAt(user, 3);
  assert.match(user.model.requests.at(-1)!.prompt, /^fix/);
});

it("a task whose tokens run out before its retry has failed", async (t) => {
  const user = await userWithProject(t);
  await user.addDue("a", "@model run true\n@model status 503", "--max-tokens", "50");
  await user.run("run-due");
  assert.match(await user.ok("inbox"), /FAILED\n.*--max-tokens 50 .* before its run could be tried again/);
});
