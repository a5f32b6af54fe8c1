import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { mergeOnto } from "../../src/changes/git/commits.ts";
import { Git } from "../../src/changes/git/git.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Project, text } from "./project.ts";

/** The subjects of all that a push of the task's branch would add to main, oldest first. */
const beyondMain = (project: Project) =>
  project.shell(`git log --reverse --format=%s ${project.checkout.branch} ^main | tr '\\n' ,`);

describe("a change holds only the task's own commits", { concurrency: 4 }, () => {
  it("when a private branch is checked out for one run, and merged after the next", async (t) => {
    const push = 'git log --format=%s "$CODEX_LOOP_BRANCH" >>"$HOME/pushed"';
    const project = await Project.with(t, { file: "" }, "--then", push);
    await project.commit("git switch -qc feature; touch feature");
    await project.turn("touch codex; reply Add");
    assert.equal(text(project.home, "pushed"), "Add\nfirst\n");
    await project.shell("git switch -q main");
    await project.turn("true");
    await project.shell("git merge -q feature");
    await project.ok("accept", "a");
    assert.equal(await project.shell("echo *"), "codex feature file");
  });

  it("when an older commit that happens to match a hunk is checked out, for a tidy and for a run", async (t) => {
    const project = await Project.with(t, { file: "good\n" });
    await project.commit("git branch release; echo bug >file; touch newer");
    await project.turn("echo good >file");
    await project.shell("git switch -q release");
    await project.ok("pause", "a");
    await project.ok("run-due");
    assert.equal(project.pending?.files, 1);
    await project.ok("resume", "a");
    await project.shell("git switch -q --detach");
    await project.turn("touch second");
    await project.shell("git switch -q main");
    await project.ok("accept", "a");
    assert.equal(await project.shell("echo *; cat file"), "file newer second\ngood");
  });

  it("when the user amends or resets a commit, with one commit left for each run", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.commit("echo secret >.env; touch kept");
    await project.turn("touch one; reply One");
    await project.commit("touch later");
    await project.turn("touch two; reply Two");
    await project.shell("git reset -q --hard HEAD^; git rm -q .env; git commit -q --amend -m amended");
    const { tips } = await project.turn("test ! -e .env || fail stale; touch three; reply Three");
    assert.equal(await beyondMain(project), "One,Two,Three,");
    assert.equal(await project.shell(`git log --format=%s ${tips.before}..${tips.after}`), "Three");
    await project.shell("git reset -q --hard HEAD^");
    assert.match(await project.ok("diff", "a"), /^a: 3 files/);
    assert.equal(await beyondMain(project), "One,Two,Three,");
  });

  it("when an earlier release began it on another branch, which the user then merges", async (t) => {
    const project = new Project(t);
    await project.commitFiles({ file: "" });
    await project.commit("git switch -qc feature; touch feature");
    await project.commit("git switch -q main; touch later");
    const [base = "", tip = ""] = await project
      .shell(
        `git rev-parse main; touch codex; git add codex; tree=$(git write-tree); git rm -qf codex
        GIT_COMMITTER_NAME=codex-loop git commit-tree -m Add -p feature -p main $tree; git merge -q --no-edit feature`,
      )
      .then((printed) => printed.split("\n"));
    const { tree } = await mergeOnto(new Git(project.work, project.env), { base, tip }, "main");
    assert.equal(await project.shell(`git ls-tree --name-only ${tree} | xargs`), "codex feature file later");
  });

  it("when Codex has resolved a conflict with the amended commit", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.commit("echo secret >file");
    await project.turn("touch one; reply One");
    await project.turn("echo codex >>file; reply Two");
    await project.shell("echo public >file; git commit -qa --amend -m amended");
    const { tips } = await project.turn("printf 'public\\ncodex\\n' >file; reply Resolve");
    assert.equal(await beyondMain(project), "One,Two,");
    assert.doesNotMatch(await project.shell(`git log -p ${tips.after}`), /secret/);
    assert.equal(await project.shell(`git rev-parse ${tips.after}^`), tips.before);
  });
});

it("keeps a reply that begins like the message of a catch-up, through a rewritten base and accept", async (t) => {
  const project = await Project.with(t, { file: "" });
  await project.turn("touch one; reply 'Merge the base into the derived class'");
  await project.shell("git commit -q --amend -m amended");
  await project.turn("touch two; reply Two");
  await project.commit("touch later");
  await project.turn("true");
  await project.ok("accept");
  const message = "Merge the base into the derived class\n\nTwo\n\nCodex-Loop-Task: a";
  assert.equal(await project.shell("git log -1 --format=%B"), message);
});

describe("a task's branch that the user has checked out", { concurrency: 2 }, () => {
  it("stays where it is, and later gets both Codex's commit and theirs", async (t) => {
    const project = await Project.with(t, { file: "" });
    const first = await project.turn("touch one");
    await project.shell(`git switch -q ${project.checkout.branch}`);
    assert.match((await project.turn("touch two")).note, /^you are using codex-loop\/a-\w+, so[^;]*$/);
    assert.equal(await project.shell("git rev-parse HEAD; git status --short"), first.change.commit);
    await project.commit("touch mine; git gc -q --prune=now");
    await project.shell("git switch -q main");
    await project.ok("accept", "a");
    assert.equal(await project.shell("echo *; git for-each-ref refs/codex-loop/next"), "file mine one two");
  });

  it("keeps both their commit there and their edit in the worktree", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch one");
    const { branch, path } = project.checkout;
    await project.shell(`git switch -q ${branch}; touch mine; git add .; git commit -qm mine; git switch -q main`);
    await project.shell(`touch ${path}/edited`);
    await project.ok("accept", "a");
    assert.equal(await project.shell("echo *"), "edited file mine one");
  });

  it("lands neither where those two conflict, until the markers are gone", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("echo codex >one");
    const { branch, path } = project.checkout;
    await project.shell(`git switch -q ${branch}; echo committed >one; git commit -qam mine; git switch -q main`);
    await project.shell(`echo edited >${path}/one`);
    for (let round = 0; round < 2; round++) await project.refused(1, /conflict markers in one/, "accept", "a");
    await project.shell(`grep -q committed ${path}/one && grep -q edited ${path}/one && echo both >${path}/one`);
    await project.ok("accept", "a");
    assert.equal(await project.shell("cat one"), "both");
  });

  it("keeps a commit that they make during a run, and outlives a discard", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch one");
    const { branch } = project.checkout;
    await project.turn(
      `touch two; cd ${project.work}; git switch -q ${branch}; touch mine; git add .; git commit -qm mine`,
    );
    assert.match(await project.ok("diff", "a"), /^a: 3 files/);
    await project.ok("discard", "a");
    assert.equal(await project.shell("git log -1 --format=%s; git status --short"), "mine");
  });
});

describe("a conflict is not resolved by leaving it alone", { concurrency: 2 }, () => {
  it("with markers of any length, or in a file that one side deleted", async (t) => {
    const attributes = "long conflict-marker-size=32\nshort conflict-marker-size=3\n";
    const project = await Project.with(t, { ".gitattributes": attributes, gone: "0\n", long: "0\n", short: "0\n" });
    await project.turn("echo codex | tee gone long short >/dev/null");
    await project.commit("rm gone; echo user | tee long short");
    assert.match((await project.turn("touch other")).reason, /left conflict markers in gone, long, short$/);
    await project.refused(1, /conflict markers in gone, long, short/, "accept", "a", "--no-verify");
  });

  it("in a binary file, where the real Codex can take either side from its sandbox", async (t) => {
    const project = new Project(t);
    await project.commitFiles({ logo: "\0first" });
    await useRealCodex(project);
    trust(project);
    await project.addDue("a", `@model run sh ${project.script}`, "--worktree");
    await project.turn("printf '\\0codex' >logo");
    await project.commit("printf '\\0user' >logo");
    assert.match((await project.turn("true")).reason, /left conflict markers in logo/);
    await project.refused(1, /conflict.* in logo/, "accept", "a");
    await project.turn("$(grep -om1 'git cat-file blob [0-9a-f]*' logo) >taken; mv taken logo");
    await project.ok("accept", "a");
    assert.equal(text(project.work, "logo"), "\0codex");
  });
});

it("runs no set-up script that --then has pushed into the base, also after the user's rebase", async (t) => {
  const push = 'git update-ref refs/heads/login "$CODEX_LOOP_COMMIT"';
  const flags = ["--base", "login", "--setup", "sh setup.sh", "--then", push];
  const project = await Project.with(t, { "setup.sh": 'echo user >>"$HOME/ran"' }, ...flags);
  await project.shell("git branch login");
  await project.turn(`echo 'echo codex >>"$HOME/ran"' >setup.sh`);
  await project.commit("touch later");
  await project.shell("git switch -q login; git rebase -q main");
  assert.match((await project.turn("grep -q codex setup.sh || fail stale")).note, /unreviewed commits of Codex/);
  assert.equal(text(project.home, "ran"), "user\nuser\n");
});
