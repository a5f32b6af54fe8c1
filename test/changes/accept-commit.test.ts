import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { needs } from "../support/needs.ts";
import type { Owner } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { Project, text } from "./project.ts";

const USERS_WORK = "git status --short; git diff --cached; git diff; cat untracked";
const EVERYTHING = `${USERS_WORK}; git rev-parse HEAD; git stash list`;

/** A pending change beside staged, unstaged and untracked work. As with husky, the hooks are in an ignored folder. */
async function besideUsersWork(owner: Owner) {
  const project = await Project.with(owner, { file: "old\n", mine: "", ".gitignore": ".hooks/\n" });
  await project.turn("echo new >file; mkdir deep; echo new >deep/added; reply 'Renew the file.'");
  await project.shell(`echo staged >mine; git add mine; echo new >>mine; echo new >untracked
    git config core.hooksPath .hooks`);
  const hook = (name: string, script: string) => project.write(`work/.hooks/${name}`, `#!/bin/sh\n${script}`, 0o755);
  return { project, hook, before: await project.shell(EVERYTHING), work: await project.shell(USERS_WORK) };
}

describe("the commit that accept makes", { concurrency: 4 }, () => {
  it("is refused in the words of a hook, with nothing changed, until --no-verify", async (t) => {
    const { project, hook, before } = await besideUsersWork(t);
    hook("pre-commit", "echo not $(git diff --cached --name-only) with $(cat file); exit 1");
    await project.refused(1, /pre-commit hook refused it.*--no-verify\n {2}not deep\/added file with new/, "accept");
    await project.refused(1, /not deep\/added file with new/, "accept", "--branch", "side");
    assert.equal(await project.shell(`${EVERYTHING}; git branch --list side; git worktree prune -nv 2>&1`), before);
    await project.ok("accept", "--no-verify");
    assert.equal(text(project.work, "file"), "new\n");
  });

  it("has the message from -m as commit-msg leaves it, and none of the user's work", async (t) => {
    const { project, hook, work } = await besideUsersWork(t);
    hook("pre-commit", "git add -A");
    hook("commit-msg", `grep -q '^fix: ' "$1" || { echo 'no type' >&2; exit 1; }; echo 'Hooked: yes' >>"$1"`);
    await project.refused(1, /commit-msg hook refused it[^]*no type/, "accept");
    const [{ ref }] = await project.json("accept", "-m", "fix: $(it)");
    const commit = await project.shell("git show --format=%B --name-only");
    assert.equal(commit, "fix: $(it)\n\nCodex-Loop-Task: a\nHooked: yes\n\n\ndeep/added\nfile");
    assert.equal(await project.shell(USERS_WORK), work);
    assert.equal(await project.shell(`git reset -q --hard HEAD^; git gc -q --prune=now; git show ${ref}:file`), "new");
  });

  it("takes in what a hook rewrites only once diff can show it", async (t) => {
    const { project, hook, before, work } = await besideUsersWork(t);
    hook("pre-commit", "if grep -q new file; then sed -i.old s/new/NEW/ file mine; rm *.old; git add file; fi");
    await project.refused(1, /mine changed while your hooks ran[^]*hooks rewrote file\. .*diff a/, "accept");
    assert.equal(await project.shell(EVERYTHING), before);
    assert.match(await project.ok("diff"), /^-old\n\+NEW$/m);
    await project.ok("accept");
    assert.equal(
      await project.shell(`git log -1 --format=%B; cat file`),
      "Renew the file\n\nCodex-Loop-Task: a\n\nNEW",
    );
    assert.equal(await project.shell(USERS_WORK), work);
  });

  it("is given up when accept is stopped during a hook, and what the user saved meanwhile stays", async (t) => {
    const { project, hook } = await besideUsersWork(t);
    hook("pre-commit", 'touch "$HOME/hooked"; sleep 60');
    const accept = project.start(["accept"]);
    await until("the hook runs", () => existsSync(join(project.home, "hooked")));
    project.write("work/untracked", "saved");
    accept.child.kill();
    assert.match((await accept.done).stderr, /accept was stopped/);
    assert.equal(await project.shell("git status --short; cat untracked"), "MM mine\n?? untracked\nsaved");
  });

  it("is signed if the user signs, or else not made", needs("ssh-keygen"), async (t) => {
    const { project, before } = await besideUsersWork(t);
    await project.shell(`git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/key`);
    await project.refused(1, /could not be signed/, "accept");
    assert.equal(await project.shell(EVERYTHING), before);
    await project.shell(`ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.com $(cat ~/key.pub)" >~/signers`);
    await project.ok("accept");
    assert.equal(await project.shell(`git -c gpg.ssh.allowedSignersFile="$HOME/signers" log -1 --format=%G?`), "G");
  });

  it("waits for a git am or git revert -n to be finished", async (t) => {
    const project = await Project.with(t, { file: "" });
    await project.turn("touch added");
    await project.commit("echo mine >file");
    await project.shell("git format-patch -1 --stdout >../patch; git am -q ../patch || true");
    await project.refused(1, /a git am is in progress/, "accept");
    await project.shell("git am --abort; git revert -n HEAD");
    await project.refused(1, /a git revert is in progress/, "accept");
  });
});
