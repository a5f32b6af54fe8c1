// A check sees the files that the commit will have.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Project } from "./project.ts";

/** This check repairs what it finds and then fails, as pre-commit does. */
const FIXER = "grep -q good file || { echo still good >file; false; }";

describe("a check is not turned green", { concurrency: 3 }, () => {
  it("by its own repair of a tracked file, before Codex or after it", async (t) => {
    const project = await Project.with(t, { file: "bad\n" }, "--verify", FIXER);
    assert.deepEqual((await project.turn("echo worse >other")).check, { before: 1, after: 1 });
    await project.turn("echo worse >file");
    assert.deepEqual((await project.turn("true")).check, { before: 1, after: 1 });
  });

  it("by an empty folder of Codex's, while those of set-up stay", async (t) => {
    const flags = ["--setup", "mkdir -p src/tmp", "--verify", "test -d src/tmp && test -d logs/app"];
    const project = await Project.with(t, { "src/file": "" }, ...flags);
    assert.equal((await project.turn("mkdir -p logs/app; rm src/file")).status, "failed");
    assert.equal((await project.turn("mkdir -p logs/app; touch logs/app/.gitkeep")).status, "succeeded");
    assert.match(project.calls()[1]!.prompt, /The check ran without logs\/,/);
  });

  it("by a sparse checkout that hides the files of an earlier run", async (t) => {
    const project = await Project.with(t, { "in/file": "", "out/file": "" }, "--verify", "! test -e out/bug");
    await project.shell("git sparse-checkout set in");
    await project.turn("test ! -e out || fail 'not sparse'; mkdir out; echo 1 >out/bug");
    assert.equal((await project.turn("echo 2 >>out/bug")).status, "failed");
    await project.refused(1, /check exited with status 1/, "accept");
    await project.ok("accept", "--no-verify");
    assert.equal(await project.shell("git show HEAD:out/bug; git ls-files | xargs"), "1\n2\nin/file out/bug out/file");
  });
});
