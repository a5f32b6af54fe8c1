// Runs go on while a change waits, so it can grow between the user's diff and their accept.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Project } from "./project.ts";

describe("accept after diff", { concurrency: 2 }, () => {
  it("refuses once, naming the files, if a run has added to the change in between", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch one");
    await project.ok("diff");
    await project.turn("rm file");
    await project.refused(1, /changed since diff showed it, in file\. .*diff a/, "accept");
    assert.equal(await project.shell("ls"), "file");
    await project.ok("accept");
    assert.equal(await project.shell("ls"), "one");
  });

  it("lands if a run has only caught up with the base, or the change that was shown is gone", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch dropped");
    await project.ok("diff");
    await project.ok("discard");
    await project.turn("touch one");
    await project.ok("accept");
    await project.turn("touch two");
    await project.ok("diff");
    await project.commit("touch mine");
    await project.turn("true");
    await project.ok("accept");
    assert.equal(await project.shell("echo *"), "file mine one two");
  });
});
