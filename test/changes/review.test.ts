import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { until } from "../support/until.ts";
import { Project, text } from "./project.ts";

describe("review", { concurrency: 4 }, () => {
  it("shows a change, lands its runs as one commit beside the user's edits, and cleans up", async (t) => {
    const project = await Project.with(t, { file: "0\n", mine: "" }, "--verify", "grep -q 2 file");
    await project.turn("echo 1 >file; reply 'Raise the number.'");
    await project.turn("echo 2 >file; reply 'Once more.'");
    assert.match(await project.ok("diff", "a"), /^a: 1 file \+1 −1, check red → green\ndiff --git[^]*\n-0\n\+2\n$/);
    assert.match(await project.ok("diff", "A", "--stat"), /file \| 2 \+-/);
    await project.shell("echo edit >file; echo staged >mine; git add mine");
    await project.refused(1, /uncommitted edits to file are in the way/, "accept", "a");
    await project.shell("git checkout -q file");

    const { code, stdout, stderr } = await project.run("accept", "nothing", "a");
    assert.match(stderr, /^error: nothing was not accepted: There is no task[^\n]*\n$/);
    assert.match(`${code} ${stdout}`, /^1 accepted a as \w{7} on main: 1 file \+1 −1\n$/);
    assert.equal(await project.shell("git log --format='%s by %cn'"), "Raise the number by Test\nfirst by Test");
    assert.equal(await project.shell("git status --short; git branch; cat file"), "M  mine\n* main\n2");
    assert.deepEqual([await project.worktrees(), project.pending], [[], undefined]);
    await project.refused(1, /no pending change/, "accept", "a");
  });

  it("checks the merged tree when the base has moved, and changes nothing if that is red", async (t) => {
    const check = "touch output; test -e deps && ! test -e job -a -e user";
    const project = await Project.with(t, { file: "" }, "--setup", "touch deps", "--verify", check);
    await project.turn("touch job");
    await project.commit("touch user");
    const before = [await project.shell("git show-ref"), project.pending];
    await project.refused(1, /the --verify check exited with status 1.*accept a --no-verify/, "accept", "a");
    await project.ok("diff", "a");
    assert.deepEqual([await project.shell("git show-ref"), project.pending], before);
    await project.commit("mv user harmless");
    assert.match(await project.ok("accept", "a"), /1 file \+0 −0, check green/);
  });

  it("gives the check of a task with --timeout none longer than scheduler.timeout", async (t) => {
    const project = await Project.with(t, { file: "" }, "--timeout", "none", "--verify", "! test -e user || sleep 1.2");
    await project.turn("touch added");
    await project.commit("touch user");
    project.configure({ scheduler: { timeout: "1s" } });
    assert.match(await project.ok("accept", "a"), /check green/);
  });

  it("overwrites no ignored file of the user's", async (t) => {
    const project = await Project.with(t, { ".gitignore": ".env\n" });
    project.write("work/.env", "secret");
    await project.turn("rm .gitignore; echo job >.env");
    await project.refused(1, /\.env/, "accept", "a");
    assert.equal(await project.shell("git status --short; cat .env"), "secret");
  });

  it("keeps runs and a second accept away while it checks, and can be repeated after a SIGKILL", async (t) => {
    const check = 'if test -e user; then touch "$HOME/checking"; while test -e "$HOME/wait"; do sleep 0.02; done; fi';
    const project = await Project.with(t, { file: "" }, "--verify", check);
    await project.turn("touch job");
    await project.commit('touch user "$HOME/wait"');
    const accept = project.start(["accept", "a"]);
    await until("the check runs", () => existsSync(join(project.home, "checking")));
    await project.refused(1, /is working on its change/, "discard", "a");
    const daemon = await project.daemon();
    assert.match(await project.ok("status"), /accepted or discarded/);
    daemon.child.kill();
    await daemon.done;
    accept.child.kill("SIGKILL");
    await accept.done;
    assert.equal(await project.shell('rm "$HOME/wait"; git status --short; echo *'), "file user");
    await project.ok("accept", "a");
    assert.equal(await project.shell("git show --format= --name-only"), "job");
  });

  it("lands once when it is killed as the checkout moves", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch job");
    const git = `#!/bin/sh\ncase "$*" in *" merge --quiet"*) kill -KILL $PPID ;; esac\nexec /usr/bin/git "$@"`;
    project.write("bin/git", git, 0o755);
    assert.equal((await project.run("accept", "a")).signal, "SIGKILL");
    await until("Git has finished", async () => (await project.shell("git rev-list --count main")) === "2");
    assert.match(await project.ok("accept", "a"), /main has it already/);
    assert.equal(await project.shell("git status --short; git branch; git rev-list --count main"), "* main\n2");
  });

  it("discards under a ref, tells the next run why, and starts that afresh", async (t) => {
    const project = await Project.with(t, { file: "base\n" }, "--memory");
    await project.turn("echo job >file");
    const [{ ref }] = await project.json("discard", "a", "--reason", "Leave that file alone");
    assert.equal(await project.shell(`git show ${ref}:file; git branch`), "job\n* main");
    await project.turn("true");
    assert.match(project.calls()[1]!.prompt, /discarded the change: Leave that file alone/);
    assert.deepEqual([text(project.checkout.path, "file"), project.pending], ["base\n", undefined]);
    await project.ok("cancel", "a");
    assert.deepEqual(await project.worktrees(), []);
  });

  it("warns that a reason will not be seen, but only if the task will run again", async (t) => {
    const project = await Project.with(t, { file: "base\n" });
    const discard = async () => (await project.run("discard", "a", "--reason", "No")).stderr;
    await project.turn("echo one >file");
    assert.match(await discard(), /a has no memory.*edit a --memory/);
    await project.turn("echo two >file");
    await project.ok("cancel", "a");
    assert.equal(await discard(), "");
  });

  it("can give up a change whose repository is gone, and keeps it as a patch", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("echo job >file; reply 'Used ghp_0123456789abcdefghijklmnopqrstuvwxyz'");
    assert.equal(await project.shell(`git log -1 --format=%s ${project.pending!.commit}`), "Used [redacted]");
    await project.shell("mv work elsewhere; mkdir work", project.directory);
    const [{ patch }] = await project.json("discard", "a");
    assert.match(text(patch), /^\+job$/m);
    assert.equal(project.pending, undefined);
  });

  it("is refused while a run is in flight, and inside a run", async (t) => {
    const project = await Project.with(t, { file: "" });
    project.write(project.script, "touch job; hold");
    const runner = project.start(["run-due"]);
    await project.started(1);
    await project.refused(1, /a run is in flight/, "accept", "a");
    project.release();
    await runner.done;
    const inside = await project.start(["accept", "a"], { env: { CODEX_LOOP_JOB: "a" } }).done;
    assert.match(inside.stderr, /cannot be accepted from inside a codex-loop run/);
  });
});

it("a change whose discard was killed at its last step does not pass for accepted", async (t) => {
  const project = await Project.with(t, { file: "" });
  await project.turn("touch unwanted");
  const before = project.stateText();
  await project.ok("discard", "a");
  writeFileSync(join(project.root, "tasks.json"), before);
  await project.refused(1, /it has no pending change/, "accept", "a");
  const { change, landedTip, unread } = project.store.require("a").status;
  assert.deepEqual([change, landedTip, unread?.discarded], [undefined, undefined, ""]);
});
