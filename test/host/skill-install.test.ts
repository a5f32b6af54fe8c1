import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { read, rulePath, runInstalled, userSkill } from "./support.ts";

const skillNamed = (name: string) => `---\r\nname: "${name}"\r\ndescription: another\r\n---\r\nText.\r\n`;
const filesIn = (...path: string[]) => readdirSync(join(...path)).toSorted();

describe("skill install", { concurrency: true }, () => {
  test("copies just what the skill needs, and no rule", async (t) => {
    const scratch = new Scratch(t);
    const folder = userSkill(scratch);
    const { stdout, stderr } = await scratch.run("skill", "install");
    assert.match(stdout, /^installed the loop skill .*\n.*\$loop 5m/);
    assert.equal(stderr, "");
    assert.deepEqual(filesIn(folder), [".codex-loop", "SKILL.md", "references", "scripts"]);
    assert.deepEqual(filesIn(folder, "scripts"), ["dist", "loop.mjs"]);
    for (const part of ["scripts/dist", "references"]) assert.deepEqual(filesIn(folder, part), filesIn(PROJECT, part));
    assert.equal(read(folder, "SKILL.md"), read(PROJECT, "SKILL.md"));
    assert.equal(existsSync(rulePath(scratch)), false);
  });

  test("an upgrade replaces its own parts and keeps the user's files, as does an uninstall", async (t) => {
    const scratch = new Scratch(t);
    const folder = userSkill(scratch);
    await scratch.ok("skill", "install");
    scratch.write(join(folder, "SKILL.md"), "an older version");
    const dropped = scratch.write(join(folder, "scripts/dist/dropped.js"), "");
    scratch.write(join(folder, "agents/openai.yaml"), "mine");
    assert.equal((await scratch.json("skill", "install")).status, "upgraded");
    assert.equal(read(folder, "SKILL.md"), read(PROJECT, "SKILL.md"));
    assert.equal(existsSync(dropped), false);

    await scratch.ok("skill", "uninstall");
    assert.deepEqual(filesIn(folder), ["agents"]);
    assert.equal((await scratch.json("skill", "install")).status, "installed");
    assert.equal(read(folder, "agents/openai.yaml"), "mine");
  });

  test("the installed copy upgrades itself, keeps its rule, and removes itself", async (t) => {
    const scratch = new Scratch(t);
    const folder = userSkill(scratch);
    await scratch.ok("skill", "install", "--allow-wakes");
    const before = [read(folder, "SKILL.md"), read(rulePath(scratch))];
    assert.match((await runInstalled(scratch, "skill", "install")).stdout, /^upgraded .*\nAgents may/);
    assert.deepEqual([read(folder, "SKILL.md"), read(rulePath(scratch))], before);

    await runInstalled(scratch, "skill", "install", "--project");
    assert.equal(read(scratch.work, ".agents/skills/loop/SKILL.md"), read(PROJECT, "SKILL.md"));

    assert.equal((await runInstalled(scratch, "skill", "uninstall")).code, 0);
    assert.deepEqual([folder, rulePath(scratch)].filter(existsSync), []);
    assert.equal((await scratch.json("skill", "uninstall")).status, "not-installed");
  });

  test("a foreign skill is neither replaced nor removed, also behind a link", async (t) => {
    const scratch = new Scratch(t);
    const theirs = scratch.write(join(userSkill(scratch), "SKILL.md"), skillNamed("loop"));
    mkdirSync(join(scratch.work, ".agents/skills"), { recursive: true });
    symlinkSync(userSkill(scratch), join(scratch.work, ".agents/skills/loop"));
    for (const args of [["install"], ["uninstall"], ["install", "--project"]]) {
      await scratch.refused(1, /was not made by "skill install".*Move it/, "skill", ...args);
    }
    assert.deepEqual(filesIn(userSkill(scratch)), ["SKILL.md"]);
    assert.equal(read(theirs), skillNamed("loop"));
  });

  test("a foreign rules file is neither replaced nor removed", async (t) => {
    const scratch = new Scratch(t);
    scratch.write(rulePath(scratch), "# mine\n");
    await scratch.refused(1, /was not written by codex-loop/, "skill", "install", "--allow-wakes");
    assert.equal(existsSync(userSkill(scratch)), false);
    await scratch.ok("skill", "uninstall");
    assert.equal(read(rulePath(scratch)), "# mine\n");
  });

  test("--project installs at the top of the repository and warns of each other skill named loop", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("skill", "install");
    scratch.write(join(scratch.codexHome, "skills/pack/repeat/SKILL.md"), skillNamed("loop"));
    scratch.write(join(scratch.codexHome, "skills/loop/SKILL.md"), skillNamed("unrelated"));
    const cwd = scratch.folder("work/src");
    const { stdout, stderr } = await scratch.start(["skill", "install", "--project", "--json"], { cwd }).done;
    const { path, rivals } = JSON.parse(stdout);
    assert.equal(path, join(scratch.work, ".agents/skills/loop"));
    assert.deepEqual(rivals, [userSkill(scratch), join(scratch.codexHome, "skills/pack/repeat")]);
    assert.equal(stderr.match(/^warning: .* a plain \$loop loads neither/gm)?.length, 2);

    await scratch.ok("skill", "uninstall", "--project");
    assert.deepEqual([path, userSkill(scratch)].map(existsSync), [false, true]);
  });

  test("with --project, the rule names a copy outside the repository", async (t) => {
    const scratch = new Scratch(t);
    const { path, rulePath: rule } = await scratch.json("skill", "install", "--project", "--allow-wakes");
    const script = join(scratch.home, ".agents/codex-loop/scripts/loop.mjs");
    assert.ok(read(rule).includes(script) && !read(rule).includes(scratch.work));
    assert.ok(read(join(path, "SKILL.md")).includes(script));
    assert.equal((await scratch.spawn(process.execPath, [script, "list"]).done).code, 0);
    await scratch.ok("skill", "uninstall", "--project");
    assert.deepEqual([path, rule, script].filter(existsSync), []);
  });

  test("no rule is written for a script that lives in a repository", async (t) => {
    const scratch = new Scratch(t);
    symlinkSync(scratch.folder("work/dotfiles"), join(scratch.home, ".agents"));
    await scratch.refused(1, /leads to .*dotfiles.*leave out --allow-wakes/, "skill", "install", "--allow-wakes");
    assert.deepEqual([rulePath(scratch), userSkill(scratch), join(scratch.work, ".agents")].filter(existsSync), []);
  });
});
