import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Project } from "../changes/project.ts";
import { Scratch } from "../support/scratch.ts";

const asNode = (version: string) => `Object.defineProperty(process.versions, "node", { value: "${version}" });`;
const WITHOUT_BUILTINS = "delete process.getBuiltinModule;";

/** It says that it is 2.37, and knows no `merge-tree --write-tree`. */
function installOldGit(scratch: Scratch): void {
  const script = `#!/bin/sh
case " $* " in
  " --version ") echo "git version 2.37.1 (Apple Git-137.1)" ;;
  *" merge-tree "*) echo "usage: git merge-tree <base-tree> <branch1> <branch2>" >&2; exit 129 ;;
  *) PATH=\${PATH#*${scratch.bin}:} exec git "$@" ;;
esac`;
  scratch.write("bin/git", script, 0o755);
}

const OLD_GIT = /git is Git 2\.37, and codex-loop needs Git 2\.38 or later/;

describe("what is too old or foreign", { concurrency: true }, () => {
  for (const [name, preload, line] of [
    ["Node 18", asNode("18.20.8") + WITHOUT_BUILTINS, /This is Node 18\.20\.8, and codex-loop needs Node 20\.19\+/],
    ["Node 20.18", asNode("20.18.3"), /This is Node 20\.18\.3/],
    ["Node 22.2", asNode("22.2.0") + WITHOUT_BUILTINS, /This is Node 22\.2\.0, .* or 22\.3\+/],
    ["Windows", 'Object.defineProperty(process, "platform", { value: "win32" });', /needs Linux or macOS.*WSL 2/],
  ] as const)
    it(`${name} gets one line`, async (t) => {
      const scratch = new Scratch(t);
      scratch.env.NODE_OPTIONS = `--require ${scratch.write("preload.cjs", preload)}`;
      assert.match((await scratch.refused(1, line, "list")).stderr, /^error: .*\n$/);
    });

  it("Git 2.37 gets one line before a task with a worktree is added, and stops no other task", async (t) => {
    const scratch = new Scratch(t);
    installOldGit(scratch);
    assert.match((await scratch.refused(1, OLD_GIT, "do", "fix it")).stderr, /^error: .*\n$/);
    await scratch.refused(1, OLD_GIT, "add", "--worktree", "--prompt=hi");
    await scratch.addDue("watches", "hi");
    assert.match((await scratch.run("doctor")).stdout, /^warn +git +.* is Git 2\.37/m);
    await scratch.ok("workflow", "enqueue", "--prompt=hi");
    await scratch.refused(1, OLD_GIT, "workflow", "work");
  });

  it("Git 2.37 is named by accept and doctor, for a change that already waits", async (t) => {
    const project = await Project.with(t, { file: "one" });
    await project.turn("echo two >file");
    await project.commit("touch other");
    installOldGit(project);
    await project.refused(1, OLD_GIT, "accept", "a");
    assert.match((await project.run("doctor")).stdout, /^fail +git +.* is Git 2\.37/m);
  });
});
