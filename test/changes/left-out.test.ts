// What becomes of the files that Codex writes and no commit holds.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { describeWhy, withCodes } from "../../src/changes/git/why-left-out.ts";
import { needs } from "../support/needs.ts";
import { Project, text } from "./project.ts";

const keptIn = (words: string) => /kept in (\/[^\s;]+)/.exec(words)![1]!;
const warningsOf = ({ pending }: Project) => pending!.warnings;

it("a record of format 3 keeps its reasons for leaving a file out", () => {
  const ROWS = [
    ["made by --setup", "setup"],
    ["over 10 MB", "size"],
    ["a repository of its own", "repository"],
    ["needs Git's lfs filter", "filter:lfs"],
  ] as const;
  for (const [words, code] of ROWS) {
    assert.deepEqual(withCodes({ old: words, new: code }), { old: code, new: code });
    assert.equal(describeWhy(code), words);
  }
});

describe("an ignored file", { concurrency: 3 }, () => {
  it("cannot turn the check green, and is kept and named", async (t) => {
    const project = await Project.with(t, { ".gitignore": "lib/\n", "main.sh": "false\n" }, "--verify", "sh main.sh");
    const run = await project.turn("mkdir -p src/lib; echo true >src/lib/util.sh; echo '. src/lib/util.sh' >main.sh");
    assert.deepEqual([run.status, project.pending!.notes], ["failed", ["left out src/lib/util.sh (ignored)"]]);
    assert.equal(text(keptIn(run.note), "src/lib/util.sh"), "true\n");

    const next = await project.turn(": >.gitignore");
    assert.match(project.calls()[1]!.prompt, /The check ran without src\/lib\/util\.sh/);
    assert.deepEqual([next.status, await project.files()], ["succeeded", "M .gitignore,M main.sh,A src/lib/util.sh,"]);
  });

  it("that is an item's only result outlasts the worktree without its caches, until prune takes it", async (t) => {
    const project = new Project(t);
    await project.commitFiles({ ".gitignore": "reports\nnode_modules\n" });
    const caches = "mkdir -p node_modules/x __pycache__; touch node_modules/x/index.js __pycache__/a.pyc";
    await project.enqueue("a", `!mkdir reports; echo found >reports/audit.md; ${caches}`);
    await project.drain();
    const [{ note }] = await project.runs("a");
    assert.match(note, /^left out reports\/audit\.md \(ignored\); kept in/);
    assert.match(await project.ok("inbox"), /left out reports\/audit\.md/);
    assert.deepEqual(
      [await project.worktrees(), await project.shell("find . -type f", keptIn(note))],
      [[], "./reports/audit.md"],
    );
    await project.ok("prune", "--older-than", "1d");
    await project.shell(`touch -t 202001010000 ${keptIn(note)}`);
    assert.match(await project.ok("prune", "--older-than", "1d"), /Removed 1 folder of files that no commit holds/);
    assert.equal(existsSync(keptIn(note)), false);
  });

  it("is named by its folder when there are many", async (t) => {
    const project = await Project.with(t, { ".gitignore": "*.log\n" });
    const { note } = await project.turn("mkdir logs; touch one.log logs/a.log logs/b.log logs/c.log logs/d.log");
    assert.match(note, /^left out logs\/… \(ignored\), one\.log \(ignored\);/);
  });

  it("survives a new worktree, and an accept", async (t) => {
    const project = await Project.with(t, { ".gitignore": "results.tsv\n" }, "--setup", "true");
    await project.turn("echo 1 >>results.tsv; touch work");
    await project.commit("touch other");
    await project.turn("echo 2 >>results.tsv");
    await project.ok("accept", "a");
    assert.equal(text(keptIn((await project.turn("echo 3 >>results.tsv")).note), "results.tsv"), "1\n2\n3\n");
  });

  it("that the check builds anew is not named", async (t) => {
    const build = "mkdir -p dist; cp source dist/built";
    const project = await Project.with(t, { ".gitignore": "dist\n", source: "" }, "--setup", build, "--verify", build);
    const run = await project.turn(`echo new >source; ${build}`);
    assert.deepEqual([run.note, warningsOf(project)], [undefined, undefined]);
  });

  it("does not come back over a file that the user has committed there since", async (t) => {
    const project = await Project.with(t, { ".gitignore": "notes\n" });
    await project.turn("echo codex >notes");
    await project.commit("echo user >notes; git add -f notes");
    const run = await project.turn("true");
    assert.deepEqual([run.change, text(keptIn(run.note), "notes")], [null, "codex\n"]);
  });
});

describe("a move", { concurrency: 2 }, () => {
  it("of a file of 11 MB lands", async (t) => {
    const project = await Project.with(t, { "old.bin": "x".repeat(11 << 20) });
    await project.turn("mv old.bin new.bin");
    assert.equal(await project.files(), "R100 old.bin new.bin,");
  });

  it("of an LFS file lands as its pointer, whether or not set-up has pulled it", needs("git-lfs"), async (t) => {
    const project = await Project.with(t, { file: "" }, "--setup", "git lfs pull --include pulled.png");
    await project.commit("git lfs install; git lfs track '*.png'; echo one >pulled.png; echo two >pointer.png");
    const run = await project.turn('reply "$(cat pulled.png; git status --short)"; mkdir img; mv *.png img');
    assert.equal(await project.files(), "R100 pointer.png img/pointer.png,R100 pulled.png img/pulled.png,");
    assert.deepEqual([text(project.root, run.lastMessagePath), (await project.turn("true")).change], ["one", null]);
  });

  it("to where no commit can follow keeps the old file, and is flagged", async (t) => {
    const project = await Project.with(t, {
      ".gitignore": "lib/\n",
      "data.csv": "1\n",
      "util.sh": "true\n",
      gone: "x",
    });
    await project.turn("mv data.csv all.csv; truncate -s 11M all.csv; mkdir lib; mv util.sh lib/tools.sh; rm gone");
    await project.turn("true");
    assert.equal(await project.files(), "D gone,");
    assert.deepEqual(warningsOf(project), [{ code: "half-of-move", paths: ["data.csv", "util.sh"] }]);
  });

  it("is known by its lines after a rename and an edit, and in a build folder by its exact content", async (t) => {
    const files = { "edited.sh": "a\nb\nc\n", "make.sh": "make\n", "asset.txt": "asset\n", "old.js": "x\ny\n" };
    const project = await Project.with(t, { ".gitignore": "lib/\nbuild/\n", ...files });
    const moves = "mv edited.sh lib/tools.sh; echo d >>lib/tools.sh; mv make.sh build; mv asset.txt moved.txt";
    await project.turn(`mkdir lib build; cp asset.txt build; echo z | cat old.js - >build/old.js; rm old.js; ${moves}`);
    assert.equal(await project.files(), "R100 asset.txt moved.txt,D old.js,");
    assert.deepEqual(warningsOf(project), [{ code: "half-of-move", paths: ["make.sh", "edited.sh"] }]);
  });

  it("of a file of 11 MB lands in a SHA-256 repository too", async (t) => {
    const project = new Project(t);
    project.env.GIT_DEFAULT_HASH = "sha256";
    await project.commitFiles({ "old.bin": "x".repeat(11 << 20) });
    delete project.env.GIT_DEFAULT_HASH;
    await project.addDue("a", `!. ${project.script}`, "--worktree", "--setup", "git log", "--verify", "git log");
    await project.turn("mv old.bin new.bin");
    await project.ok("accept");
    assert.equal(await project.shell("git rev-parse --show-object-format; ls"), "sha256\nnew.bin");
  });
});

describe("what a worktree is given", { concurrency: 3 }, () => {
  it("is never committed, even when Codex stops ignoring it or renames it", async (t) => {
    const setup = "echo KEY=1 >.env; echo KEY=22 >.env.local; mkdir node_modules; touch node_modules/dep";
    const project = await Project.with(t, { ".gitignore": ".env*\nnode_modules\n" }, "--setup", setup);
    await project.turn(": >.gitignore; mv .env.local settings");
    await project.commit("touch other");
    await project.turn("true");
    assert.equal(await project.files(), "M .gitignore,");
  });

  it("flags the change when Codex edits it, and accept checks again without that edit", async (t) => {
    const flags = ["--setup", "mkdir node_modules; echo false >node_modules/dep", "--verify", "sh node_modules/dep"];
    const project = await Project.with(t, { ".gitignore": "node_modules\n" }, ...flags);
    await project.turn("mkdir node_modules/.cache; touch node_modules/.cache/x work");
    assert.equal(warningsOf(project), undefined);
    await project.turn("echo true >node_modules/dep");
    assert.match(await project.ok("diff", "a"), /edits what set-up installed/);
    await project.refused(1, /check exited with status 1/, "accept", "a");
  });

  it("includes the ignored files that .worktreeinclude lists, which are never committed", async (t) => {
    const files = { ".gitignore": ".env\n*.key\nnode_modules\n", ".worktreeinclude": "\uFEFF.env\r\nloose\r\n" };
    const project = await Project.with(t, files);
    for (const name of [".env", "web/.env", "node_modules/x/.env", "other.key", "loose"])
      project.write(`work/${name}`, "x");
    const run = await project.turn(
      `reply "$(find . -name .git -prune -o -type f -print | sort | xargs)"; : >.gitignore`,
    );
    assert.equal(text(project.root, run.lastMessagePath), "./.env ./.gitignore ./.worktreeinclude ./web/.env");
    assert.equal(await project.files(), "M .gitignore,");
    await project.ok("edit", "a", "--setup", "test -s .env");
    assert.equal((await project.turn("echo more >>.env")).status, "succeeded");
    assert.match(project.pending!.notes.join(), /left out \.env \(copied by \.worktreeinclude\)/);
  });
});

it("a tracked file that has grown too large is kept and not deleted, also when Git dies while it is set aside", async (t) => {
  const project = await Project.with(t, { data: "small\n" });
  const diesOnce = '#!/bin/sh\ncase "$*" in *checkout-index*) rm "$0"; exit 1 ;; esac\nexec /usr/bin/git "$@"';
  project.write("bin/git", diesOnce, 0o755);
  assert.equal((await project.turn("truncate -s 11M data; touch work")).status, "failed");
  const run = await project.turn('reply "$(wc -c <data | xargs)"');
  assert.deepEqual([await project.files(), text(project.root, run.lastMessagePath)], ["A work,", String(11 << 20)]);
});

it("an edit is committed though set-up or core.ignoreStat has told Git to pass over that file", async (t) => {
  const setup = "git update-index --assume-unchanged a c; git update-index --skip-worktree b; echo local >c";
  const project = await Project.with(t, { a: "", b: "", c: "" }, "--setup", setup);
  await project.turn("echo codex | tee a b >/dev/null");
  assert.equal(await project.files(), "M a,M b,");
  await project.shell("git config core.ignoreStat true");
  await project.turn("touch d");
  assert.equal((await project.turn("echo more >d")).change?.insertions, 1);
});

it("a link to the checkout's node_modules or into /tmp is left out and named", async (t) => {
  const project = await Project.with(t, { ".gitignore": "node_modules/\n" });
  await project.turn(
    `ln -s ${project.folder("work/node_modules")} node_modules; ln -s .gitignore inside; ln -s /tmp/x x`,
  );
  assert.deepEqual(
    [await project.files(), project.pending!.notes],
    ["A inside,", ["left out node_modules (a link that works only here), x (a link that works only here)"]],
  );
});

for (const where of ["the state root", "CODEX_LOOP_WORKTREE_ROOT"])
  it(`discard in a copy of the state root leaves the original's worktree under ${where}`, async (t) => {
    const project = await Project.with(t, { file: "" });
    if (where === "CODEX_LOOP_WORKTREE_ROOT") project.env[where] = project.folder("trees");
    await project.turn("echo work >file");
    const copy = join(project.directory, "copy");
    cpSync(project.root, copy, { recursive: true });
    assert.equal((await project.start(["discard", "a"], { env: { CODEX_LOOP_STATE_ROOT: copy } }).done).code, 0);
    assert.deepEqual([text(project.checkout.path, "file"), readdirSync(join(copy, "worktrees"))], ["work\n", []]);
    await project.ok("accept", "a");
    assert.equal(text(project.work, "file"), "work\n");
  });
