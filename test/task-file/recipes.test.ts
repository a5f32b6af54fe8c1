import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { needs } from "../support/needs.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { failedLog, Project, workflowRun } from "./project.ts";

describe("the recipes", { concurrency: true, ...needs("jq") }, () => {
  test("watch-ci calls the model once for each result, with the log that matters", async (t) => {
    const project = await Project.create(t);
    await project.ok("add", "--id", "job", "--recipe", "watch-ci");
    const callsAfter = async (...runs: object[]) => {
      project.answer("runs", runs);
      await project.turn();
      return project.calls().length;
    };
    const older = workflowRun(1, "aaa", "failure");
    const lint = (conclusion: string) => workflowRun(3, "bbb", conclusion, { workflowName: "Lint" });
    assert.equal(await callsAfter(workflowRun(2, "bbb", ""), older), 0);

    project.write("github/2.log", failedLog("expected 3, got 4"));
    assert.equal(await callsAfter(lint(""), workflowRun(2, "bbb", "failure"), older), 1);
    const { prompt } = project.calls()[0]!;
    assert.match(prompt, /commit bbb\n2 CI: failure https:[^]*\ntest\texpected 3, got 4\n/);
    assert.doesNotMatch(prompt, /Post job cleanup|runs\/1\b/);
    assert.equal(await callsAfter(lint("success"), workflowRun(2, "bbb", "failure"), older), 1);

    project.write("github/down", "");
    assert.match(await project.turn(), /error connecting to api\.github\.com/);
    rmSync(join(project.github, "down"));
    assert.equal(await callsAfter(workflowRun(4, "ccc", "success"), older), 2);
    assert.match(project.calls()[1]!.prompt, /commit ccc\n- CI: success\n/);
    assert.equal(await callsAfter(workflowRun(5, "ddd", "failure")), 3);
    assert.match(project.calls()[2]!.prompt, /log not found/);
  });

  test("digest calls the model only when something has happened", async (t) => {
    const project = await Project.create(t);
    const at = "2030-01-01T09:00:00Z";
    const commit = { committer: { date: at }, author: { name: "Ann" }, message: "Fix the login\n\nLong story." };
    const issue = { number: 7, state: "open", created_at: at, updated_at: at, user: { login: "bo" }, comments: 2 };
    project.answer("commits", [{ sha: "abcdef0123", commit }]);
    project.answer("issues", []);
    await project.ok("add", "--id", "job", "--recipe", "digest");
    await project.turn();
    await project.turn();
    assert.equal(project.calls().length, 1);
    project.answer("issues", [
      { ...issue, title: "Crash" },
      { ...issue, number: 8, state: "closed", title: "Mend it", pull_request: { merged_at: at } },
    ]);
    await project.turn();
    assert.match(
      project.calls()[1]!.prompt,
      /abcdef0 Ann: Fix the login\n[^]*issue #7 open.*Crash\n.*pull request #8 merged/,
    );
  });

  test("fix-until-green ends when npm test passes", async (t) => {
    const project = await Project.create(t, { "package.json": `{"scripts":{"test":"cat fixed"}}` });
    const model = await useRealCodex(project);
    trust(project);
    await project.ok("add", "--id", "job", "--recipe", "fix-until-green");
    model.scriptFor = () => "@model run touch fixed";
    await project.turn();
    assert.equal((await project.json("show", "job")).status, "done");
    assert.match(model.requests[0]!.prompt, /fixed: No such file/);
  });
});
