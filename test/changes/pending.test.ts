import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { EDITS, userWithProject } from "../support/project-user.ts";

describe("a job's change", { concurrency: true }, () => {
  it("follows a project that has moved", async (t) => {
    const user = await userWithProject(t);
    await user.addDue("a", EDITS, "--worktree");
    await user.ok("run-due");
    await user.shell("mv work moved; mkdir work", user.directory);
    await user.ok("edit", "a", "--workspace", join(user.directory, "moved"));
    await user.ok("accept", "a");
    assert.equal(await user.shell("cat moved/file", user.directory), "one\nx");
  });

  it("is not accepted on the word of a check that has been replaced", async (t) => {
    const user = await userWithProject(t);
    await user.addOnce("a", EDITS, "--worktree", "--verify", "true");
    await user.ok("run-due");
    await user.ok("edit", "a", "--verify", "false");
    await user.refused(1, /the check exited with status 1/, "accept", "a");
  });

  it("keeps its worktree while that holds a file too large to commit", async (t) => {
    const user = await userWithProject(t);
    await user.enqueue("a", "@model run truncate -s 11M data.csv\n@model reply Wrote it", "--worktree");
    await user.drain();
    await user.ok("run-due");
    assert.match(await user.ok("inbox"), /left out data\.csv/);
    await user.shell(`rm ${user.root}/worktrees/*/data.csv`);
    await user.ok("run-due");
    assert.equal(await user.shell(`ls ${user.root}/worktrees`), "");
  });
});
