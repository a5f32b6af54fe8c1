// The Git directory that set-up and Codex see in a worktree.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, it } from "node:test";
import { userWithProject } from "../support/project-user.ts";
import { Project, text } from "./project.ts";

/** The first is what lefthook does, and the second what husky does. */
const INSTALL_HOOKS =
  'echo planted >"$(git rev-parse --git-path hooks)/pre-commit"; git config core.hooksPath .husky/_';
const GIT = "git -c protocol.file.allow=always";

describe("a worktree's own Git", { concurrency: 3 }, () => {
  for (const [whose, hooks] of Object.entries({ "the repository's": "work/.git/hooks", global: "home/hooks" }))
    it(`takes the hooks that set-up installs, and leaves ${whose} hooks and config as they were`, async (t) => {
      const project = await Project.with(t, { file: "" }, "--setup", INSTALL_HOOKS);
      const hook = project.write(`${hooks}/pre-commit`, "the user's");
      if (whose === "global") await project.shell("git config --global core.hooksPath ~/hooks");
      const settings = () => [text(hook), text(project.work, ".git/config"), text(project.home, ".gitconfig")];
      const before = settings();
      assert.equal((await project.turn("echo x >file")).status, "succeeded");
      assert.deepEqual([settings(), await project.files()], [before, "M file,"]);
    });

  it("has the tags, remotes and settings of a shallow, partial clone, and no copy of a credential", async (t) => {
    const setup =
      "{ git describe --tags; git rev-parse --abbrev-ref origin/HEAD; git config work.token; git log --format=%s; git fetch -q; git show origin/old:file; } >~/seen";
    const project = await Project.with(t, { file: "old\n" }, "--setup", setup);
    await project.commit("git branch old; echo new >file");
    await project.shell("git tag -am one v1; git config uploadpack.allowFilter true");
    const clone = "git clone -q --depth 1 --no-single-branch --filter=blob:none file://$PWD/origin work";
    await project.shell(`mv work origin; ${clone}; git -C work config http.extraHeader s3cret`, project.directory);
    project.write("home/for-work", "[work]\ntoken = s3cret\n");
    await project.shell(`git config --global includeIf.gitdir:${project.work}/.path ~/for-work`);
    await project.turn("touch new");
    assert.equal(text(project.home, "seen"), "v1\norigin/main\ns3cret\nmine\nold\n");
    assert.equal(await project.shell(`grep -rl s3cret ${project.root} || true`), "");
  });

  it("tells Codex the truth in its sandbox, run after run", async (t) => {
    const user = await userWithProject(t);
    const look =
      "{ git branch --show-current; git status --short; git diff --numstat; git log --format=%s; } >seen.txt";
    user.write("work/.git/info/exclude", "seen.txt\n");
    await user.addDue("a", `@model run echo x >>file; ${look}; touch .git/planted\n@model reply Added x`, "--worktree");
    await user.runNext("a");
    await user.runNext("a");
    const { path, branch } = (await user.json("show", "a")).worktree;
    assert.equal(text(`${path}.left-out`, "seen.txt"), `${branch}\n M file\n1\t0\tfile\nAdded x\nfirst\n`);
    assert.deepEqual([await user.shell("git status --short", path), existsSync(`${path}/.git/planted`)], ["", false]);
  });

  const layouts = {
    "a submodule": `git init -q outer; cd outer; ${GIT} submodule -q add ../work inner`,
    "a checkout of a bare repository":
      "git clone -q --bare work proj.git; git -C proj.git worktree add -q ../outer/inner main",
  };
  for (const [layout, script] of Object.entries(layouts))
    it(`lets Codex edit in ${layout}`, async (t) => {
      const user = await userWithProject(t);
      const cwd = join(user.directory, "outer/inner");
      await user.shell(script, user.directory);
      await user.shell(`printf '\\n[projects."${cwd}"]\\ntrust_level = "trusted"\\n' >>${user.codexHome}/config.toml`);
      await user.addOnce("a", "@model run git log --format=%s >file\n@model reply Done", "--worktree", "--cwd", cwd);
      await user.ok("run-due");
      await user.ok("accept", "a");
      assert.equal(text(cwd, "file"), "first\n");
    });

  it("replaces the link of an earlier release's worktree, whose edits and ignored output are kept", async (t) => {
    const project = await Project.with(t, { ".gitignore": "*.log\n", file: "" });
    await project.turn("echo first >file");
    const { path, branch } = project.checkout;
    const recordPath = join(project.root, "changes", `${basename(path)}.json`);
    const { base, tip, tree } = JSON.parse(text(recordPath));
    project.write(recordPath, JSON.stringify({ base, tip, tree, worktree: "committed", leftOut: {} }));
    rmSync(path, { recursive: true });
    await project.shell(`git worktree add -q ${path} ${branch}; cd ${path}; echo more >>file; echo output >run.log`);

    assert.match(await project.ok("diff", "a"), /left out run\.log \(ignored\)[^]*\+first\n\+more/);
    assert.equal(await project.shell(`git worktree list | wc -l | xargs; git -C ${path} status --short`), "1");
    await project.ok("accept", "a");
    assert.equal(text(`${path}.left-out`, "run.log"), "output\n");
  });
});
