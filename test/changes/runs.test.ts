import assert from "node:assert/strict";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Archive } from "../../src/store/archive.ts";
import { LAYOUT } from "../../src/store/root.ts";
import { notesOn } from "../../src/task/change-notes.ts";
import { commitMessage } from "../../src/task/commit-message.ts";
import { until } from "../support/until.ts";
import { Project, text } from "./project.ts";

describe("a task's branch", { concurrency: 4 }, () => {
  it("takes Codex's work and nothing else, whatever the user's Git would ask for", async (t) => {
    const setup = "mkdir deps; echo x >deps/lib; echo key >.env; echo set-up >>lock";
    const files = { ".gitignore": "*.log\n", lock: "1\n", "dir/file": "x\n", old: "a\nb\nc\n" };
    const project = await Project.with(t, files, "--setup", setup, "--verify", "date >report; test -e absent");
    project.write(
      "home/.gitconfig",
      "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n",
    );
    const run = await project.turn(`reply 'Tidied the tree. It was a mess.'; echo more >>.env; touch a.log; mkdir .codex
      mv old new; rm -r dir; ln -s /etc dir; echo y >"$(printf 'caf\\351')"; truncate -s 11M big`);
    assert.equal(await project.files(), 'A "caf\\351",A dir,D dir/file,R100 old new,');
    assert.deepEqual([run.status, run.change.files, run.check], ["failed", 4, { before: 1, after: 1 }]);
    assert.deepEqual(project.pending!.notes, ["left out big (over 10 MB), a.log (ignored), .env (made by --setup)"]);
    assert.equal(await project.shell(`git log -1 --format=%s ${run.change.commit}`), "[check failed] Tidied the tree");
    assert.equal((await project.turn("true")).change, null);
  });

  it("runs set-up only in a new worktree, again after it failed, and again when the base has moved", async (t) => {
    const setup = 'test ! -e dirty && touch dirty && cat file >>"$HOME/set-ups" && test -e "$HOME/ok"';
    const project = await Project.with(t, { file: "one\n", ".gitignore": "dirty" }, "--setup", setup);
    assert.match((await project.turn("true")).reason, /--setup command exited with status 1/);
    assert.equal(project.calls().length, 0);
    project.write("home/ok", "");
    await project.turn("echo codex >file");
    await project.turn("true");
    await project.commit("touch other");
    assert.equal((await project.turn("test -e other && grep codex file || fail stale")).status, "succeeded");
    assert.equal(text(project.home, "set-ups"), "one\none\none\n");
  });

  it("merges the base in without rewriting, and has Codex resolve conflicts", async (t) => {
    const project = await Project.with(t, { file: "base\n" });
    const first = await project.turn("echo codex >file");
    await project.commit("echo user >file");
    await project.refused(1, /conflicts with main in file.*retry a/, "accept", "a");
    assert.match((await project.turn("touch other")).reason, /left conflict markers in file/);
    assert.match(project.calls()[1]!.prompt, /left conflicts[^]*```\nfile\n```/);
    await project.refused(1, /has conflict markers in file/, "accept", "a", "--no-verify");
    assert.equal((await project.turn("grep -q '^<<<<<<<' file && echo both >file")).status, "succeeded");
    assert.match(project.calls()[2]!.prompt, /left conflicts/);
    await project.shell(`git merge-base --is-ancestor ${first.change.commit} ${project.checkout.branch}`);
    await project.ok("accept", "a");
    assert.equal(text(project.work, "file"), "both\n");
  });

  it("counts a change as accepted once it was squashed into the base, even if edited there since", async (t) => {
    const project = await Project.with(t, { file: "base\n" });
    await project.turn("echo codex >file");
    await project.commit(`git merge -q --squash ${project.checkout.branch}`);
    await project.commit("echo later >file");
    assert.equal((await project.turn("grep -qx later file || fail stale")).status, "succeeded");
    assert.equal(project.pending, undefined);
  });

  it("commits what a cancelled run had written", async (t) => {
    const project = await Project.with(t, { file: "base\n" });
    project.write(project.script, 'echo half >file; touch "$HOME/written"; hold');
    const runner = project.start(["run-due"]);
    await until("Codex has written", () => existsSync(join(project.home, "written")));
    await project.ok("cancel", "a");
    await runner.done;
    assert.match(await project.shell(`git log -1 --format=%s ${project.pending!.commit}`), /^\[unfinished\]/);
  });

  for (const [name, flags] of Object.entries({ fresh: "", shallow: "--depth 1" })) {
    it(`survives a root that is restored elsewhere beside a ${name} clone`, async (t) => {
      const project = await Project.with(t, { file: "base\n" }, "--setup", "touch deps");
      const { commit } = (await project.turn("echo codex >file")).change;
      await project.commit("touch other");
      await project.shell(`mv work origin; git clone -q ${flags} file://$PWD/origin work`, project.directory);
      const moved = join(project.directory, "restored");
      renameSync(project.root, moved);
      project.env.CODEX_LOOP_STATE_ROOT = moved;
      project.write(project.script, "test -e deps -a -e other && echo again >>file");
      await project.ok("run-now", "a");
      await project.ok("run-due");
      if (name === "fresh") assert.match(await project.shell("git rev-list --branches"), new RegExp(commit));
      await project.ok("accept", "a");
      assert.equal(text(project.work, "file"), "codex\nagain\n");
      assert.deepEqual([readdirSync(join(moved, "worktrees")), readdirSync(join(moved, "changes"))], [[], []]);
    });
  }

  it("goes on in a shallow clone that has only the tip of its branch", async (t) => {
    const project = await Project.with(t, { file: "base\n" });
    for (const line of ["one", "two", "three"]) await project.turn(`echo ${line} >>file`);
    const { branch } = project.checkout;
    const fetch = `git -C work fetch -q --depth 1 origin ${branch}:${branch}`;
    await project.shell(`mv work origin; git clone -q --depth 1 file://$PWD/origin work; ${fetch}`, project.directory);
    const { status, reason } = await project.turn("echo four >>file");
    assert.deepEqual([status, reason], ["succeeded", null]);
  });

  it("makes pending changes of what format 2 left, also for a task in the archive", async (t) => {
    const project = new Project(t);
    await project.commitFiles({ file: "base\n" });
    const old = async (id: string, status: string, edit: string) => {
      const checkout = {
        path: join(project.root, `worktrees/${id}-0123456789`),
        branch: `codex-loop/${id}-0123456789`,
      };
      await project.shell(`git worktree add -q -b ${checkout.branch} ${checkout.path}; cd ${checkout.path}; ${edit}`);
      const trigger = { kind: "queue", priority: 0, maxAttempts: 3 };
      return {
        id,
        kind: "item",
        prompt: "x",
        cwd: project.work,
        trigger,
        state: { status },
        createdAt: 1,
        updatedAt: 1,
        checkout,
      };
    };
    const tasks = [await old("live", "done", "echo edit >file"), await old("empty", "done", "true")];
    const archived = await old("archived", "done", "touch one; git add one; git commit -qm one; touch two");
    new Archive(project.root).append([archived as never]);
    const [shard] = readdirSync(join(project.root, LAYOUT.ended));
    project.write(join(project.root, LAYOUT.ended, shard!), `archived\t${JSON.stringify(archived)}\n`);
    project.write(join(project.root, "tasks.json"), JSON.stringify({ version: 2, tasks }));
    await project.commit("touch later");
    await project.ok("run-due");
    const sizes = project.store.read().tasks.map(({ id, status }) => [id, status.change?.pending?.files]);
    assert.deepEqual(Object.fromEntries(sizes), { live: 1, empty: undefined, archived: 2 });
    assert.equal((await project.worktrees()).length, 2);
  });

  it("comes back when the worktree and the branch were deleted", async (t) => {
    const project = await Project.with(t, { log: "" });
    await project.turn("echo ran >>log");
    const { path, branch } = project.checkout;
    rmSync(path, { recursive: true });
    await project.shell(`git update-ref -d refs/heads/${branch}`);
    await project.turn("echo ran >>log");
    assert.deepEqual([await project.worktrees(), text(path, "log")], [[path], "ran\nran\n"]);
  });
});

it("measures a change made in place, and only reads the user's repository", async (t) => {
  const project = new Project(t);
  await project.commitFiles({ file: "base\n", "a.test.js": "x\n" });
  await project.shell("echo mine >>file; echo staged >staged; git add staged");
  await project.addDue("a", `!. ${project.script}`, "--in-place", "--verify", "date +%N >report");
  const fingerprint = () => project.shell("find .git -type f | sort | xargs cksum");
  const before = await fingerprint();
  const { change, note } = await project.turn("echo codex >>file; rm a.test.js");
  assert.deepEqual(
    [change, note],
    [
      { commit: null, files: 2, insertions: 1, deletions: 1 },
      "deletes tests; passes with its edits to a.test.js, and was not tried without them",
    ],
  );
  assert.equal((await project.turn("true")).change, null);
  assert.equal(await fingerprint(), before);
});

it("makes a subject of a reply as models write them", () => {
  const subjects = {
    "Done. Updated `left-pad` to 1.3.0. All tests pass.": "Updated `left-pad` to 1.3.0",
    "## Summary\r\n\r\n- **Fixed** the race in [a.ts](/tmp/tree/a.ts:3).\r\n": "Fixed the race in a.ts",
    "\x1b[2Jgone\0": "\\x1b[2Jgone\\x00",
    "LOOP: quiet": "Work of a",
    ["word ".repeat(40)]: `${"word ".repeat(14)}w…`,
  };
  for (const [reply, subject] of Object.entries(subjects))
    assert.equal(commitMessage("a", reply).split("\n")[0], subject);
  assert.equal(commitMessage("a", "Fixed it. Twice.\n- one"), "Fixed it\n\nTwice.\n- one\n\nCodex-Loop-Task: a");
});

it("notes what a green check does not prove", () => {
  const rows = [
    ["adds", "test/new.js", ""],
    ["edits", "src/latest.ts", ""],
    ["edits", "pkg/io_test.go", "edits tests"],
    ["deletes", "src/FooTest.java", "deletes tests"],
    ["adds", ".github/workflows/ci.yml", "edits CI files"],
    ["edits", "web/package.json", "edits package.json"],
    ["adds", "src/AGENTS.md", "edits agent instructions"],
  ] as const;
  for (const [action, path, note] of rows)
    assert.equal(notesOn([{ action, path, insertions: 1, deletions: 1 }]).join(), note, path);
});
