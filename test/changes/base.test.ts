import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Pinner } from "../../src/store/pin.ts";
import { applySpec } from "../../src/task/apply-spec.ts";
import { baseOf } from "../../src/task/base.ts";
import { withStatus } from "../../src/task/task.ts";
import { issue } from "../queue/queue.ts";
import { Project } from "./project.ts";

const taskIn = (cwd: string, base?: string) =>
  applySpec(undefined, { id: "a", spec: { prompt: "x", cwd, base, worktree: true, trigger: { kind: "queue" } } }, 0);

describe("a task's base", { concurrency: 4 }, () => {
  it("reads HEAD in --base as the branch that was checked out when the task was added", () => {
    const rows = [
      [undefined, "refs/heads/fix/$&"],
      ["HEAD", "refs/heads/fix/$&"],
      ["@", "refs/heads/fix/$&"],
      ["HEAD~2", "refs/heads/fix/$&~2"],
      ["@{upstream}", "fix/$&@{upstream}"],
      ["HEAD@{u}", "fix/$&@{u}"],
      ["main@{u}", "main@{u}"],
      ["HEADLESS", "HEADLESS"],
      ["origin/HEAD", "origin/HEAD"],
    ];
    for (const [typed, meant] of rows)
      assert.equal(baseOf(withStatus(taskIn("/work", typed), { pinned: "refs/heads/fix/$&" })), meant);
  });

  it("is the branch that a detached HEAD stands for, or else its commit", async (t) => {
    const project = new Project(t);
    await project.commitFiles({ file: "" });
    await project.shell("git switch -qc topic; for n in 1 2 3; do git commit -q --allow-empty -m $n; done");
    const rows = [
      ["git bisect start topic main", "refs/heads/topic"],
      ["git bisect reset; git rebase -q --exec false main || true", "refs/heads/topic"],
      ["git rebase --abort; git switch -q --detach main", "refs/heads/main"],
      ["git switch -q --detach topic^", await project.shell("git rev-parse topic^")],
      ["git update-ref refs/remotes/origin/ci HEAD", "refs/remotes/origin/ci"],
      ["git switch -q --orphan unborn", "refs/heads/unborn"],
    ] as const;
    for (const [script, pinned] of rows) {
      await project.shell(script);
      assert.equal(new Pinner().pin(taskIn(project.work)).status.pinned, pinned, script);
    }
  });

  it("is pinned by each command that adds a task, and changes only when the user chooses it again", async (t) => {
    const project = await Project.with(t, { ".codex/loops/filed.md": "---\ninterval: 1h\nworktree: true\n---\nx\n" });
    const pins = () => project.store.read().tasks.map((task) => baseOf(task).replace("refs/heads/", ""));
    await Promise.all([project.ok("apply"), project.enqueue("item"), project.ingest([issue(1)])]);
    await project.shell("git switch -qc feature; echo more >>.codex/loops/filed.md");
    await project.ok("apply");
    await project.addDue("a", "other words", "--worktree", "--upsert");
    await project.ok("edit", "a", "--prompt", "again");
    assert.deepEqual(pins(), ["main", "main", "main", "main"]);
    await project.ok("edit", "a", "--base", "HEAD");
    assert.equal(pins()[0], "feature");
    await project.shell("git init -q -b trunk ../other");
    await project.ok("edit", "a", "--workspace", "../other");
    assert.match(await project.ok("show", "a"), /^base +trunk$/m);
  });

  it("blocks the task when it is gone and names the fix, while the change can still be read", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch first");
    await project.shell("git branch -m trunk");
    const { status, reason } = await project.turn("touch second");
    assert.deepEqual([status, project.calls().length], ["blocked", 1]);
    assert.match(reason, /its base, main, names no commit.*codex-loop edit a --base BRANCH/);
    assert.match((await project.run("doctor")).stdout, /^fail +base +the base of a is main/m);
    assert.match(await project.ok("diff", "a"), /^a: 1 file/);
    await project.refused(1, /its base, main, is gone.*edit a --base BRANCH/, "accept", "a");
    await project.ok("edit", "a", "--base", "trunk");
    assert.equal((await project.turn("test -e first || fail lost")).status, "succeeded");
  });

  it("is found on the remote in a CI clone that has no branch of its own", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.commit("touch later");
    await project.shell("mv work origin; git clone -q origin work", project.directory);
    await project.shell("git switch -q --detach; git branch -qD main");
    assert.equal((await project.turn("test -e later || fail stale")).status, "succeeded");
  });

  it("is pinned once for a task of an earlier release, also while its change is being tried", async (t) => {
    const project = new Project(t);
    await project.commitFiles({ file: "" });
    await project.enqueue("replaced");
    await project.shell("git switch -qc topic; git switch -qc codex-loop/old-1");
    const checkout = { path: `${project.root}/worktrees/old-1`, branch: "codex-loop/old-1" };
    const { spec, status } = taskIn(project.work);
    const tasks = [{ id: "old", spec, status: { ...status, checkout } }];
    project.write(
      `${project.root}/tasks.json`,
      JSON.stringify({ ...JSON.parse(project.stateText()), version: 3, tasks }),
    );
    await project.enqueue("new", "x", "--base", "main");
    await project.shell("git switch -q main");
    assert.match((await project.run("doctor")).stdout, /^ok +base +the base of old is topic/m);
  });
});
