import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { LINUX_ONLY, mountPrivately } from "../support/namespaces.ts";
import type { Owner } from "../support/scratch.ts";
import { Project } from "./project.ts";

const STATUS = "git status --short";

/** A pending change, and an edit of the user's beside it. `merging` runs first in the Git that is to land it. */
async function withGit(owner: Owner, merging: string) {
  const project = await Project.with(owner, { edited: "old\n", emptied: "old\n", gone: "old\n", mine: "" });
  await project.turn("echo new | tee edited emptied later; rm gone; mkdir -p gone/deep; echo new >gone/deep/added");
  await project.shell("echo edit >mine");
  const git = `#!/bin/sh\ncase "$*" in *" merge --quiet"*) rm $0; ${merging} ;; esac\nexec /usr/bin/git "$@"`;
  project.write("bin/git", git, 0o755);
  return project;
}

const HALF_WAY = "rm gone; mkdir -p gone/deep; echo new | tee edited gone/deep/added; : >emptied";

describe("a checkout that was cut off", { concurrency: 3 }, () => {
  it("is finished by the next accept, once Git's lock is gone and nothing of the user's is in the way", async (t) => {
    const project = await withGit(t, `${HALF_WAY}; touch .git/index.lock; kill -KILL $PPID $$`);
    assert.equal((await project.run("accept", "a")).signal, "SIGKILL");
    await project.refused(1, /Git was cut off.*rm \S+\/\.git\/index\.lock/, "accept", "a");
    await project.shell("rm .git/index.lock; echo theirs >edited");
    await project.refused(1, /edits to edited are in the way/, "accept", "a");
    assert.equal(await project.shell(`${STATUS}; cat edited gone`), "M edited\n M mine\ntheirs\nold");
    await project.shell("git checkout -q edited");
    await project.ok("accept", "a");
    assert.equal(await project.shell(`${STATUS}; cat emptied gone/deep/added later`), "M mine\nnew\nnew\nnew");
  });

  it("is taken back by discard", async (t) => {
    const project = await withGit(t, `${HALF_WAY}; kill -KILL $PPID $$`);
    await project.run("accept", "a");
    await project.ok("discard", "a");
    assert.equal(await project.shell(STATUS), "M mine");
  });

  it("is taken back at once when Git has moved the files and cannot move the branch", async (t) => {
    const project = await withGit(t, "touch .git/refs/heads/main.lock");
    await project.refused(1, /main\.lock/, "accept", "a");
    assert.equal(await project.shell(STATUS), "M mine");
    rmSync(join(project.work, ".git/refs/heads/main.lock"));
    await project.ok("accept", "a");
  });

  it("is taken back when the disk fills", LINUX_ONLY, async (t) => {
    const project = await Project.with(t, { large: "old\n" });
    await project.turn("echo new >added; yes | head -c 900000 >large");
    const small = await mountPrivately(project, "-t", "tmpfs", "-o", "size=2m", "none", project.work);
    const work = small.reach(project.work);
    cpSync(project.work, work, { recursive: true });
    const { bavail, bsize } = statfsSync(work);
    writeFileSync(join(work, ".git/filler"), Buffer.alloc(bavail * bsize - 200_000));
    assert.match((await small.start("accept", "a").done).stderr, /not accepted.*unable to write file large/);
    assert.deepEqual([readdirSync(work), readFileSync(join(work, "large"), "utf8")], [[".git", "large"], "old\n"]);
    rmSync(join(work, ".git/filler"));
    assert.match((await small.start("accept", "a").done).stdout, /^accepted a/);
  });

  it("is waited for while its Git is still at work", async (t) => {
    // It goes on once the next accept has come as far as looking at the repository.
    const nextAccept = `until test -e $HOME/next; do sleep 0.02; done; sleep 0.5`;
    const project = await withGit(t, `kill -KILL $PPID; ${nextAccept}`);
    await project.run("accept", "a");
    project.write("bin/git", `#!/bin/sh\ntouch $HOME/next; exec /usr/bin/git "$@"`, 0o755);
    assert.match(await project.ok("accept", "a"), /main has it already/);
    assert.equal(await project.shell(`${STATUS}; git rev-list --count main`), "M mine\n2");
  });
});
