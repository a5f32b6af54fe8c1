import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { failedJob, type PullRequest, type WorkflowRun } from "../support/github.ts";
import { needs } from "../support/needs.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Project } from "./project.ts";

/** Real ids are past 32 bits. */
const ID = 20_000_000_000;
const run = (id: number, conclusion: string | null, more: Partial<WorkflowRun> = {}) => ({
  id: ID + id,
  conclusion,
  ...more,
});

describe("the recipes for GitHub, with the real gh", { concurrency: true, ...needs("gh", "posh") }, () => {
  test("watch-ci prints that commit's own result", async (t) => {
    const project = await Project.create(t);
    const tip = await project.sh("git push -q origin main:maintenance; git rev-parse main");
    const comments = Array.from({ length: 120 }, (_, index) => run(9 + index, "skipped", { event: "issue_comment" }));
    const annotation = "The job has exceeded the maximum execution time of 10m0s";
    const passed = /^success \d+ CI, on push: \S+\n$/;
    const rows: [string, Partial<WorkflowRun>[], RegExp][] = [
      [
        "beside a fork's run on its own main",
        [run(1, "success"), run(2, "failure", { head_sha: "fork", event: "pull_request" })],
        passed,
      ],
      [
        "when one workflow fails for the push and passes for the pull request",
        [run(1, "failure", { jobs: [{ conclusion: "failure" }] }), run(2, "success", { event: "pull_request" })],
        /^failure 20000000001 CI, on push: \S+\nThe job test-0: failure\n\(not available\)\n$/,
      ],
      [
        "when a job has timed out",
        [run(1, "cancelled", { jobs: [{ ...failedJob("waiting for the database", "cancelled"), annotation }] })],
        /^cancelled [^]*exceeded the maximum execution time[^]*waiting for the database/,
      ],
      ["under a page of runs for comments", [run(1, "success"), ...comments], passed],
      ["when a later run has replaced a cancelled one", [run(1, "cancelled"), run(2, "success")], passed],
    ];
    const resultOf = async (runs: Partial<WorkflowRun>[], env?: Record<string, string>) => {
      project.github.runs = runs.map((one) => ({ head_sha: tip, ...one }) as WorkflowRun);
      const { code, stdout, stderr } = await project.perform("watch-ci", "on-change", env);
      assert.deepEqual([code, stderr], [0, ""]);
      return stdout.replace(`commit ${tip}\n`, "");
    };
    for (const [title, runs, expected] of rows)
      await t.test(title, async () => assert.match(await resultOf(runs), expected));
    await t.test("inside Actions, where its own run is going and no branch is checked out", async () => {
      await project.sh("git checkout -q --detach");
      const env = { GITHUB_RUN_ID: String(ID + 2), GITHUB_REF_NAME: "main" };
      assert.match(await resultOf([run(1, "success"), run(2, null, { name: "codex-loop" })], env), passed);
    });
    await t.test("and nothing for a branch that is not pushed", async () => {
      await project.sh("git checkout -qb 'main#2'");
      assert.equal(await resultOf([run(1, "success")]), "");
    });
  });

  test("watch-ci calls the model once for each result, with the log that matters", async (t) => {
    const project = await Project.create(t);
    const { github } = project;
    const head_sha = await project.sh("git rev-parse main");
    await project.ok("add", "--id", "job", "--recipe", "watch-ci");
    const callsAfter = async (ci: string | null, lint: string | null) => {
      const jobs = [...Array(3).fill({ conclusion: "cancelled" }), failedJob("expected 3, got 4")];
      github.runs = [run(1, ci, { jobs }), run(2, lint, { name: "Lint" })].map((one) => ({ ...one, head_sha }));
      await project.turn();
      return project.calls().length;
    };
    assert.equal(await callsAfter(null, "success"), 0);
    github.down = /logs$/;
    assert.equal(await callsAfter("failure", null), 0);
    assert.match((await project.json("runs"))[0].reason, /HTTP 502/);
    github.down = undefined;
    assert.deepEqual([await callsAfter("failure", null), await callsAfter("failure", "success")], [1, 1]);
    const { prompt } = project.calls()[0]!;
    assert.match(prompt, /commit \w{40}\nfailure \d+ CI, on push: https:[^]*\nexpected 3, got 4\n/);
    assert.doesNotMatch(prompt, /Post job cleanup/);
    assert.equal(await callsAfter("success", "success"), 2);
  });

  test("pr-green neither starts nor pushes on main", async (t) => {
    const project = await Project.create(t);
    const tip = await project.sh("git push -q origin main:maintenance-docs; git rev-parse main");
    const fix = await project.sh("git commit -qm fix --allow-empty; git rev-parse main");
    const env = { CODEX_LOOP_BASE: "main@{upstream}", CODEX_LOOP_COMMIT: fix };
    const rows: [string, PullRequest][] = [
      ["for a pull request from maintenance-docs", { headRefName: "maintenance-docs" }],
      ["for one from a fork's main, at the same commit", { headRefName: "main", owner: "fork" }],
      ["for one whose head is another commit", { headRefName: "main", headRefOid: fix }],
    ];
    for (const [title, pull] of rows)
      await t.test(title, async () => {
        project.github.pulls = [pull];
        const [gate, push] = [
          await project.perform("pr-green", "if", env),
          await project.perform("pr-green", "then", env),
        ];
        assert.match(`${gate.code} ${gate.stdout}`, /^1 No open pull request/, gate.stderr);
        assert.match(push.stderr, /^Not pushed: the pull request/);
        assert.equal(await project.sh("git -C ../origin.git rev-parse main"), tip);
      });
  });

  test("pr-green pushes a checked fix to the pull request's branch, whichever is checked out by then", async (t) => {
    const project = await Project.create(t);
    const model = await useRealCodex(project);
    trust(project);
    await project.sh("git checkout -qb fix/topic; echo 'test -e fixed' >ok.sh; git add ok.sh; git commit -qm work");
    await project.refused(1, /git push -u/, "add", "--recipe", "pr-green");
    await project.sh("git push -qu origin fix/topic");
    await project.ok("add", "--id", "job", "--recipe", "pr-green", "--verify", "sh ok.sh");
    const main = await project.sh("git checkout -q main; git rev-parse main");
    const head = () => project.sh("git -C ../origin.git rev-parse fix/topic");
    project.github.pulls = [{ headRefName: "fix/topic" }];
    const ciSays = async (id: number, conclusion: string | null) => {
      const more = { head_branch: "fix/topic", event: "pull_request", jobs: [failedJob("fixed is missing")] };
      project.github.runs = [{ ...run(id, conclusion, more), head_sha: await head() }];
      return project.turn();
    };
    await ciSays(1, "success");
    assert.equal(model.requests.length, 0);

    model.scriptFor = () => "@model run touch fixed\n@model reply Add the missing file";
    const output = await ciSays(2, "failure");
    assert.match(model.requests[0]?.prompt ?? output, /fixed is missing/);
    assert.equal(await project.sh("git -C ../origin.git diff --name-only main fix/topic"), "fixed\nok.sh", output);
    const fixed = await head();

    model.scriptFor = () => "@model run mkdir .github; touch .github/ci.yml\n@model reply Edit the workflow";
    await ciSays(3, "failure");
    assert.match(await project.ok("logs", "job"), /Not pushed: the fix edits \.github/);
    model.scriptFor = () => "@model run rm -r .github fixed; echo true >ok.sh\n@model reply Drop the check";
    await ciSays(4, "failure");
    assert.match(await project.ok("logs", "job"), /Not pushed: the check passes only because the fix edits it/);
    assert.deepEqual([await head(), await project.sh("git -C ../origin.git rev-parse main")], [fixed, main]);

    project.github.pulls = [];
    await project.sh("git push -qd origin fix/topic");
    assert.match(await project.turn(), /gate closed/);
  });

  test("digest tries again after a 502, and calls the model only when something has happened", async (t) => {
    const project = await Project.create(t);
    const { github } = project;
    const at = "2030-01-01T09:00:00Z";
    const commit = { committer: { date: at }, author: { name: "Ann" }, message: "Fix the login\n\nLong story." };
    const issue = { number: 7, state: "open", created_at: at, updated_at: at, user: { login: "bo" }, comments: 2 };
    github.commits = [{ sha: "abcdef0123", commit }];
    const { nextRunAt } = await project.json("add", "--id", "job", "--recipe", "digest");
    github.down = /issues/;
    assert.match(await project.turn(), /HTTP 502/);
    assert.ok(Date.parse((await project.json("show", "job")).nextRunAt) - Date.parse(nextRunAt) < 120_000);
    github.down = undefined;
    await project.turn();
    await project.turn();
    assert.equal(project.calls().length, 1);
    github.issues = [
      { ...issue, title: "Crash" },
      { ...issue, number: 8, state: "closed", title: "Mend it", pull_request: { merged_at: at } },
    ];
    await project.turn();
    assert.match(
      project.calls()[1]!.prompt,
      /abcdef0 Ann: Fix the login\n[^]*issue #7 open.*Crash\n.*pull request #8 merged/,
    );
  });

  test("accept --pr opens a draft with the change's subject", async (t) => {
    const project = await Project.create(t);
    await project.addDue("job", "!touch fixed; reply '--Add the missing file'", "--worktree");
    await project.turn();
    assert.match(await project.ok("accept", "job", "--pr", "--branch", "fix"), /o\/r\/pull\/1/);
    const { draft, title, baseRefName, headRefName } = project.github.pulls[0]!;
    assert.deepEqual([draft, baseRefName, headRefName], [true, "main", "fix"]);
    assert.equal(title, await project.sh("git -C ../origin.git log -1 --format=%s fix"));
  });
});
