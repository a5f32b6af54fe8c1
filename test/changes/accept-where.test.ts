import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Project, text } from "./project.ts";

const WITH_REMOTE = "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main";
/** It keeps its arguments, and fails while there is a file named offline. */
const GH = `#!/bin/sh
if test -e "$HOME/offline"; then echo 'no network' >&2; exit 1; fi
printf '%s\\n' "$@" >"$HOME/gh"; echo https://github.example/pull/1`;

describe("where accept lands a change", { concurrency: 4 }, () => {
  it("is never a branch other than its base, unless --branch names one", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch added");
    await project.commit("git switch -qc feature; touch private");
    await project.refused(1, /base is main, and you have feature checked out.*--branch NAME/, "accept");
    await project.refused(1, /feature is checked out in/, "accept", "--branch", "feature");
    await project.refused(1, /does not allow "a b"/, "accept", "--branch", "a b");
    assert.match(await project.ok("accept", "--branch", "fix"), /^accepted a as \w+ on fix/);
    assert.equal(
      await project.shell("git ls-tree --name-only fix; git status -sb; ls"),
      "added\nfile\n## feature\nfile\nprivate",
    );
  });

  it("is the branch that tracks a remote base, or any branch for a tag, at the paths that diff shows", async (t) => {
    const project = new Project(t);
    await project.commitFiles({ file: "1\n2\n3\n" });
    await project.shell(`${WITH_REMOTE}; git tag v1; git branch -m trunk`);
    await project.enqueue("remote", "!touch added", "--base", "origin/main");
    await project.enqueue("tag", "!echo 4 >>file", "--base", "v1");
    await project.drain();
    await project.refused(2, /2 changes wait in this project: .*Name one/, "accept");
    await project.commit("git mv file moved");
    await project.refused(1, /would change moved, which diff does not show/, "accept", "tag");
    await project.commit("git mv moved file");
    assert.match(await project.ok("accept", "remote", "tag"), /remote as \w+ on trunk.*\n.*tag as \w+ on trunk/);
  });

  it("is a pushed branch with a draft pull request under --pr, which publishes nothing of the user's", async (t) => {
    const project = await Project.with(t, { file: "" });
    project.write("bin/gh", GH, 0o755);
    await project.shell(WITH_REMOTE);
    await project.turn("touch added; reply 'Add a file. It is empty.'");
    await project.commit("touch private");
    await project.refused(1, /main has 1 commit of yours that origin lacks/, "accept", "--pr");
    assert.equal(await project.shell("git -C ../remote branch --format='%(refname)'"), "refs/heads/main");
    await project.shell("git push -q; touch ~/offline");
    await project.refused(1, /is pushed to origin, but gh opened no pull request[^]*no network/, "accept", "--pr");
    await project.shell("rm ~/offline");
    const [{ branch, pullRequest }] = await project.json("accept", "--pr");
    assert.equal(pullRequest, "https://github.example/pull/1");
    const asked = `pr\ncreate\n--draft\n--base=main\n--head=${branch}\n--title=Add a file\n--body=It is empty.\n`;
    assert.equal(text(project.home, "gh").slice(0, asked.length), asked);
    const pushed = await project.shell(`git -C ../remote log --format=%s main..${branch}; ls`);
    assert.deepEqual([pushed, project.pending], ["Add a file\nfile\nprivate", undefined]);
  });

  it("is nowhere under --all if it is red or flagged", async (t) => {
    const project = await Project.with(t, { "a.test.js": "x" }, "--verify", "test -e fix");
    await project.turn("touch bug");
    await project.enqueue("good", "!touch good");
    await project.enqueue("cheat", "!rm a.test.js");
    await project.drain();
    assert.match(
      await project.ok("accept", "--all"),
      /^accepted good .*\npassed over a: its check is red\npassed over cheat: it is flagged \(deletes tests\)\nTo land .* accept a\n$/,
    );
    assert.equal(await project.shell("ls"), "a.test.js\ngood");
  });
});
