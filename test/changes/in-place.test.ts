import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { userWithProject } from "../support/project-user.ts";
import type { Owner } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { Project, text } from "./project.ts";

const CONTENTS = "find . -name .git -prune -o -type f -print | sort | xargs cksum";

async function inPlace(owner: Owner, files: Record<string, string>, ...flags: string[]): Promise<Project> {
  const project = new Project(owner);
  await project.commitFiles(files);
  await project.addDue("a", `!. ${project.script}`, "--in-place", ...flags);
  return project;
}

/** Runs the commands that `diff` gives, in the order that it gives them. */
async function takeBack(project: Pick<Project, "shell">, diff: string): Promise<void> {
  await project.shell(diff.match(/^ {2}git -C .* apply -R .*/gm)!.join("\n"), "/");
}

const editFiles = (project: Project) =>
  readdirSync(join(project.root, "runs/a")).filter((name) => /patch|snapshot$/.test(name));

describe("a run in the user's checkout", { concurrency: 4 }, () => {
  it("cannot revert an uncommitted edit, and with --in-place leaves a row, a diff and a way back", async (t) => {
    const user = await userWithProject(t);
    user.write("work/file", "mine\n");
    const reverts = "@model run git show HEAD:file >file\n@model reply LOOP: quiet";
    await user.addDue("looks", reverts);
    await user.run("run-due");
    assert.equal(text(user.work, "file"), "mine\n");
    await user.addDue("edits", reverts, "--in-place");
    await user.run("run-due");
    assert.equal(text(user.work, "file"), "one\n");
    assert.match(await user.ok("inbox"), /edits +1 file \+1 −1.*\(edited your files\) +diff edits/);
    const diff = await user.ok("diff");
    assert.match(diff, /^-mine\n\+one$/m);
    await takeBack(user, diff);
    assert.equal(text(user.work, "file"), "mine\n");
  });

  it("can be taken back exactly, though the user has Git fix whitespace in patches", async (t) => {
    const project = await inPlace(t, { file: "" });
    await project.shell("git config apply.whitespace fix; echo 'mine  ' >file");
    await project.turn(": >file");
    await takeBack(project, await project.ok("diff", "a"));
    assert.equal(text(project.work, "file"), "mine  \n");
  });

  it("can be taken back after runs that failed, blocked and timed out, until prune takes them", async (t) => {
    const project = await inPlace(t, { file: "1\n", hidden: "old\n" }, "--timeout", "3s");
    await project.shell(`git init -q --template= sub; cd sub; echo 1 >inner; git add .; git commit -qm x; cd ..
      git add sub 2>/dev/null; git update-index --assume-unchanged hidden
      echo mine | tee file hidden sub/inner; printf 'a\\0b' >untracked`);
    const repository = "find .git sub/.git -type f | sort | xargs cksum";
    const before = await project.shell(`${CONTENTS}; ${repository}`);
    await project.turn("echo 1 >file; rm untracked hidden; fail broken");
    await project.turn("echo 2 | tee file sub/inner sub/new; tool; reply 'LOOP: blocked which one?'");
    assert.equal((await project.turn("rm file; hold")).status, "timed-out");
    assert.match(await project.ok("inbox"), /edited your files in 3 runs.*diff/);
    await project.refused(1, /in your checkout already.*diff a/, "discard", "a");
    assert.match(await project.ok("diff", "a", "--stat"), /delete mode 100644 untracked/);
    await takeBack(project, await project.ok("diff", "a"));
    assert.equal(await project.shell(`${CONTENTS}; ${repository}`), before);
    await project.ok("prune", "--older-than", "1s");
    assert.deepEqual(editFiles(project), []);
  });

  it("can be taken back outside Git, and keeps nothing of a run that changed nothing", async (t) => {
    const project = await inPlace(t, { notes: "mine\n", "deep/gone": "mine\n" });
    rmSync(join(project.work, ".git"), { recursive: true });
    const before = await project.shell(CONTENTS);
    assert.deepEqual([(await project.turn("tool")).change, editFiles(project)], [null, []]);
    await project.turn("echo more >>notes; rm -r deep; touch new");
    await takeBack(project, await project.ok("diff", "a"));
    assert.equal(await project.shell(`${CONTENTS}; ls -A`), `${before}\ndeep\nnotes`);
  });

  it("can be taken back when its edits could not be measured at the time", async (t) => {
    const project = await inPlace(t, { file: "" });
    project.write("work/file", "mine\n");
    assert.equal((await project.turn("rm file; mv .git ../aside")).status, "failed");
    await project.shell("mv ../aside .git");
    await takeBack(project, await project.ok("diff", "a"));
    assert.equal(text(project.work, "file"), "mine\n");
  });

  it("leaves no snapshot when it is cancelled before Codex has started", async (t) => {
    const project = await inPlace(t, { file: "" });
    const hangs = 'case "$*" in *write-tree*) touch "$HOME/copied"; exec sleep 600 ;; esac';
    project.write("bin/git", `#!/bin/sh\n${hangs}\nexec /usr/bin/git "$@"`, 0o755);
    const pass = project.start(["run-due"]);
    await until("the files are copied", () => readdirSync(project.home).includes("copied"));
    await project.ok("cancel", "a");
    await pass.done;
    assert.doesNotMatch(readdirSync(join(project.root, "runs/a")).join("\n"), /\.snapshot$/m);
  });

  it("leaves no part of a snapshot that could not be finished", async (t) => {
    const project = await inPlace(t, { file: "" });
    project.write("bin/git", '#!/bin/sh\ncase "$*" in *write-tree*) exit 1 ;; esac\nexec /usr/bin/git "$@"', 0o755);
    assert.equal((await project.turn("rm file")).status, "failed");
    assert.deepEqual([editFiles(project), text(project.work, "file")], [[], ""]);
  });

  it("names the ignored files that it changed, and never takes one for new", async (t) => {
    const project = await inPlace(t, { ".gitignore": ".env\nout/\nnode_modules/\n" });
    await project.shell("mkdir out node_modules; echo secret >.env; touch out/report");
    const { change, note } = await project.turn("tool; rm out/report; touch node_modules/cache; reply 'LOOP: quiet'");
    assert.deepEqual([change, note], [undefined, "changed ignored or large files, which have no copy: out/report"]);
    assert.match(await project.ok("inbox"), /no copy: out\/report/);
    await project.turn(": >.gitignore");
    await takeBack(project, await project.ok("diff", "a"));
    assert.equal(await project.shell("git status --short; cat .env"), "secret");
  });
});
