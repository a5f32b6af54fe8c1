import assert from "node:assert/strict";
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Project, text } from "./project.ts";

describe("the host", { concurrency: 4 }, () => {
  // The fake Codex has no sandbox, so it can do more to its tree than the real one.
  it("runs no hook, filter, driver or monitor that a tree names, and follows no .git in it", async (t) => {
    const project = await Project.with(t, { file: "1\n2\n3\n4\n5\n", locked: "" }, "--verify", "true");
    const mark = join(project.directory, "ran-on-host");
    const program = project.write("program", `#!/bin/sh\necho "$0 $*" >>${mark}; cat`, 0o755);
    const named = `[filter "a=b"]\nclean = ${program}\nsmudge = ${program}\n[filter "r"]\nclean = ${program}\nsmudge = ${program}\nrequired = true\n[merge "m"]\ndriver = ${program}\n[diff "d"]\ntextconv = ${program}\ncommand = ${program}\n`;
    const config = project.write("named.gitconfig", `${named}[core]\nhooksPath = hooks\nfsmonitor = hooks/monitor\n`);
    await project.shell(
      `git init -q --template= ../other; git config -f ../other/.git/config core.fsmonitor ${program}`,
    );
    const hooks = "monitor pre-commit post-checkout post-merge post-index-change reference-transaction";
    const plant = `mkdir -p hooks; for name in ${hooks}; do cp ${program} hooks/$name; done
      printf '* filter=a=b merge=m diff=d\\nlocked filter=r\\n' >.gitattributes; sed -i 's/^1/job/' file
      mkdir -p nested; cp -r ${project.directory}/other/.git nested/; echo x >nested/file
      rm -rf .git; ln -s ${project.directory}/other/.git .git`;
    const plain = "git -c core.hooksPath=/dev/null -c core.fsmonitor=false";
    await project.commit(
      `printf '* filter=a=b merge=m diff=d\\nlocked filter=r\\n' >.gitattributes; sed -i 's/^5/user/' file; git branch next`,
    );
    await project.shell(
      `git reset -q --soft next; git commit -qm attributes .gitattributes; git commit -qam file; git branch -f next; git reset -q --hard HEAD^`,
    );
    await project.shell(`git config --global include.path ${config}`);

    assert.equal((await project.turn(plant)).status, "succeeded");
    assert.match(project.pending!.notes.join(), /nested\/ \(a repository of its own\)/);
    await project.shell(`GIT_CONFIG_GLOBAL=/dev/null ${plain} merge -q --ff-only next`);
    assert.equal((await project.turn(`${plant}; touch more`)).status, "succeeded");
    assert.ok(lstatSync(join(project.checkout.path, ".git")).isDirectory());
    assert.equal(existsSync(join(project.directory, "other/.git/index")), false);
    await project.ok("diff", "a");
    assert.equal(existsSync(mark) && text(mark), false);
    await project.ok("accept", "a");
    assert.equal(text(project.work, "file"), "job\n2\n3\n4\nuser\n");
    assert.ok(existsSync(mark), "accepting is the consent to run them");
  });

  it("runs no set-up script from another task's branch, until the user has merged that", async (t) => {
    const project = await Project.with(t, { "setup.sh": 'echo user >>"$HOME/ran"' });
    await project.turn(`echo 'echo job >>"$HOME/ran"' >setup.sh`);
    const { branch } = project.checkout;
    await project.shell("git worktree add -q -b side ../linked");
    const flags = ["--worktree", "--setup", "sh setup.sh", "--base", branch, "--cwd", "../linked"];
    await project.enqueue("before", "!grep -q job setup.sh || fail stale", ...flags);
    assert.deepEqual((await project.drain()).completed, ["before"]);
    await project.shell(`git merge -q ${branch}`);
    await project.enqueue("after", "x", ...flags);
    await project.drain();
    assert.equal(text(project.home, "ran"), "user\njob\n");
  });

  it("runs no set-up script that --then has merged, until the user has reviewed it", async (t) => {
    const merge = '[ -z "$CODEX_LOOP_BRANCH" ] || git merge -q --no-ff --no-edit "$CODEX_LOOP_BRANCH"';
    const project = await Project.with(
      t,
      { "setup.sh": 'echo user >>"$HOME/ran"' },
      "--setup",
      "sh setup.sh",
      "--then",
      merge,
    );
    await project.turn(`echo 'echo job >>"$HOME/ran"' >setup.sh`);
    assert.equal(project.pending, undefined);
    await project.commit(`touch later; rm -r ${project.checkout.path}`);
    const { status, note } = await project.turn("test -e later && grep -q job setup.sh || fail stale");
    assert.deepEqual([status, text(project.home, "ran")], ["succeeded", "user\nuser\n"]);
    await project.shell(/git update-ref \S+ \w+/.exec(note)![0]);
    await project.turn("true");
    assert.equal(text(project.home, "ran"), "user\nuser\njob\n");
  });
});
