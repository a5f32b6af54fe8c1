import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Project, text } from "./project.ts";
import { issue, Queue, range } from "../queue/queue.ts";

function listedWorktrees({ root }: Queue): string[] {
  return readdirSync(join(root, "worktrees")).map((name) => join(root, "worktrees", name));
}

describe("worktrees", { concurrency: 4 }, () => {
  it("takes a GitHub export through work --worktree --verify on the real Codex", async (t) => {
    const queue = new Queue(t);
    const model = await useRealCodex(queue);
    await queue.commitFiles({ "answer.txt": "0\n" });
    trust(queue);
    const outside = join(queue.work, "escaped");
    // The agent writes the check too, so a check that ran on the host would reach the main checkout.
    const check = `echo 'touch ${outside}; echo "got $(cat answer.txt)"; grep -q 42 answer.txt' >check.sh`;
    model.scriptFor = (prompt) =>
      prompt.includes("got 41")
        ? "@model run echo $(($(cat answer.txt) + 1)) >answer.txt"
        : `@model run touch ${outside}; ${check}; echo ${prompt.includes("#1") ? 41 : 42} >answer.txt`;
    const { taskIds } = await queue.ingest([issue(1, { body: "BODY TEXT" }), issue(2), issue(3, { state: "CLOSED" })]);

    const summary = await queue.drain("--worktree", "--verify", "sh check.sh", "--concurrency", "2");
    assert.deepEqual([summary.code, summary.runs, summary.counts.done], [0, 3, 2], summary.stderr);
    for (const [index, id] of taskIds.entries()) {
      const { attempts, worktree } = await queue.item(id);
      assert.deepEqual([attempts, dirname(worktree.path)], [2 - index, join(queue.root, "worktrees")]);
      assert.equal(text(worktree.path, "answer.txt"), "42\n");
      assert.equal(await queue.shell("git branch --show-current", worktree.path), worktree.branch);
    }
    assert.equal(await queue.shell("git status --porcelain"), "");
    assert.doesNotMatch(JSON.stringify(model.requests), /BODY TEXT/);
  });

  it("keeps a retried item in its worktree, with or without the flag", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ log: "" });
    await queue.enqueue("a", "!echo ran >>log", "--max-attempts", "1");
    await queue.drain("--worktree", "--verify", "false");
    await queue.ok("workflow", "retry", "--task", "a");
    await queue.drain();
    assert.deepEqual([text((await queue.item("a")).worktree.path, "log"), text(queue.work, "log")], ["ran\nran\n", ""]);
  });

  it("gives a scheduled task the same subdirectory of one worktree, whose change outlasts cancel and prune", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ "packages/web/log": "start\n" });
    await queue.addDue("a..lock", "!echo ran >>log", "--worktree", "--cwd", "packages/web");
    await queue.runNext("a..lock");
    queue.env.CODEX_LOOP_WORKTREE_ROOT = queue.folder("elsewhere");
    await queue.runNext("a..lock");
    await queue.ok("cancel", "a..lock");
    await queue.ok("prune", "--older-than", "1s");
    const [, path = "", branch] = /^worktree +(\S+) on branch (\S+)/m.exec(await queue.ok("show", "a..lock")) ?? [];
    assert.deepEqual((await queue.json("show", "a..lock")).worktree, { path, branch });
    assert.deepEqual(listedWorktrees(queue), [path]);
    assert.equal(text(path, "packages/web/log"), "start\nran\nran\n");
    assert.equal(text(queue.work, "packages/web/log"), "start\n");
  });

  it("makes one worktree for each item under several workers, and removes those with no changes", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "x" });
    await queue.ingest(range(4).map((number) => issue(number)));
    const summaries = await Promise.all(range(3).map(() => queue.drain("--worktree", "--concurrency", "2")));
    assert.doesNotMatch(summaries.map((summary) => summary.stderr).join(""), /failed|warning/);
    const paths = queue.calls().map((call) => call.args[call.args.indexOf("--cd") + 1]);
    assert.deepEqual([paths.length, new Set(paths).size], [4, 4]);
    assert.deepEqual([listedWorktrees(queue), await queue.shell("git branch")], [[], "* main"]);
  });

  it("never runs in a worktree that a kill left half made", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ slow: "whole" });
    // As if the machine stopped with the index written and a file still missing.
    const halfWay = `/usr/bin/git "$@"; rm slow "$0"; kill -KILL $PPID`;
    queue.write(
      "bin/git",
      `#!/bin/sh\ncase "$*" in *read-tree*) ${halfWay} ;; *) exec /usr/bin/git "$@" ;; esac`,
      0o755,
    );
    await queue.enqueue("a", "!grep -q whole slow || fail half; touch new");
    assert.deepEqual((await queue.drain("--worktree")).completed, ["a"]);
    const { pending } = queue.store.require("a").status.change!;
    assert.deepEqual([(await queue.item("a")).attempts, queue.calls().length, pending!.files], [2, 1, 1]);
  });

  it("puts the worktree of a task that writes in place under CODEX_LOOP_WORKTREE_ROOT", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "x" });
    queue.env.CODEX_LOOP_WORKTREE_ROOT = queue.folder("trees");
    await queue.addDue("a", "!echo edit >file", "--in-place");
    await queue.ok("run-due");
    const { path } = (await queue.item("a")).worktree;
    assert.deepEqual(
      [dirname(path), text(path, "file"), text(queue.work, "file")],
      [queue.folder("trees"), "edit\n", "x"],
    );
  });

  it("follows a project that has moved, with the user's own edits in the worktree", async (t) => {
    const project = await Project.with(t, { file: "one\n" });
    await project.turn("echo codex >>file");
    await project.shell(`mv work moved; mkdir work; echo user >>${project.checkout.path}/file`, project.directory);
    await project.ok("edit", "a", "--workspace", join(project.directory, "moved"));
    await project.turn("git diff --quiet && echo again >>file");
    await project.ok("accept", "a");
    assert.equal(text(project.directory, "moved/file"), "one\ncodex\nuser\nagain\n");
  });

  it("checks a change again once its check has been replaced", async (t) => {
    const project = await Project.with(t, { file: "one\n" }, "--verify", "true");
    await project.turn("echo codex >>file");
    await project.ok("edit", "a", "--verify", "false");
    await project.refused(1, /check exited with status 1/, "accept", "a");
  });

  it("refuses a repository that was put into a tracked directory, and a link that leads out", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ "sub/file": "x" });
    await queue.shell(`ln -s ${queue.home} link; git add link; git commit -qm link; rm link; mkdir link`);
    await queue.shell("cd sub; git init -q --template=; git commit -q --allow-empty -m planted");
    for (const name of ["sub", "link"]) await queue.enqueue(name, "x", "--cwd", name, "--max-attempts", "1");
    const { stderr } = await queue.drain("--worktree");
    assert.match(stderr, /run sub failed.*has a .git of its own[^]*run link failed.*is a symbolic link/);
    assert.equal(queue.calls().length, 0);
  });
});
