import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it, type TestContext } from "node:test";
import { Queue } from "../queue/queue.ts";
import { NEEDS_TERMINAL, onTerminal, startOnTerminal } from "../support/terminal.ts";
import { Reviewer } from "./reviewer.ts";

/** A project with one change for each script, made in that order. */
async function withChanges(t: TestContext, scripts: Record<string, string>, ...flags: string[]): Promise<Queue> {
  const project = new Queue(t);
  await project.commitFiles({ "a.txt": "old\n", "test/a.test.js": "a test\n" });
  for (const [id, script] of Object.entries(scripts))
    await project.enqueue(id, `Please do ${id}\n!${script}; reply 'Do ${id} well. It was easy.'`, ...flags);
  await project.drain("--concurrency", "1");
  return project;
}

const subjects = (project: Queue) => project.shell("git log --format=%s | xargs -d'\\n'");
const waiting = async (project: Queue) =>
  (await project.json("inbox")).ready.map(({ taskId }: { taskId: string }) => taskId);

describe("review of changes", { concurrency: 2, ...NEEDS_TERMINAL }, () => {
  it("settles each change with one key, and goes on after a refusal", async (t) => {
    const project = await withChanges(t, { one: "echo new >a.txt", clash: "echo other >a.txt", bad: "touch b" });
    const reviewer = new Reviewer(project, ["review"]);
    assert.match(
      await reviewer.sees(),
      /^1 of 3 {2}one {2}Do one well\n {8}1 file \+1 −1\n\nasked +Please do one[^]*said +Do one well. It was easy.[^]*\n-old\n\+new\n\naccept, discard, reply, pull request, edit, skip, quit\? \[a,d,r,p,e,s,q\] $/,
    );
    assert.match(
      await reviewer.answers("a"),
      /accepted one[^]*2 of 3 {2}clash.*\n.*\n +! conflicts with main in a\.txt\.[^]*try again/,
    );
    assert.match((await project.run("diff", "clash")).stderr, /it conflicts with main in a\.txt\. .*retry clash/);
    assert.match(await reviewer.answers("a"), /clash was not accepted: it conflicts/);
    assert.match(await reviewer.answers("s"), /3 of 3 {2}bad/);
    const { code, shown } = await reviewer.endsWith("d");
    assert.match(shown, /discarded bad[^]*Left in the inbox: 1 ready/);
    assert.deepEqual([code, await subjects(project), await waiting(project)], [0, "Do one well first", ["clash"]]);
  });

  it("flags an edit to a test, and not a case that is added to it", async (t) => {
    const project = await withChanges(t, {
      adds: `echo 'test("more", () => {});' >>test/a.test.js`,
      silences: "echo 'process.exit(0);' >>test/a.test.js",
    });
    assert.doesNotMatch(
      (await project.ok("runs", "adds")) + (await project.ok("diff", "adds", "--commits")),
      /edits tests/,
    );
    assert.match(
      await project.ok("accept", "--all"),
      /^accepted adds .*\npassed over silences: it is flagged \(edits tests\)/,
    );
  });

  it("accepts nothing that was not seen", async (t) => {
    const project = await withChanges(t, { one: "echo new >a.txt" });
    const untouched = async () =>
      assert.deepEqual([await subjects(project), await waiting(project)], ["first", ["one"]]);

    await t.test("a key typed ahead, an arrow key and a paste do nothing, and Ctrl-C ends it", async () => {
      const reviewer = new Reviewer(project, ["review"]);
      reviewer.types("a");
      await reviewer.sees();
      await reviewer.answers("\x1b[A");
      await reviewer.answers("and more");
      assert.equal((await reviewer.endsWith("\x03")).code, 130);
      await untouched();
    });

    await t.test("a change that has grown since it was shown is shown again, and end of input leaves it", async () => {
      const reviewer = new Reviewer(project, ["review", "one"]);
      await reviewer.sees();
      project.write(join(project.store.require("one").status.change!.worktree!.path, "late.txt"), "slipped in\n");
      assert.match(await reviewer.answers("a"), /no longer the one that was shown[^]*\+slipped in/);
      assert.equal((await reviewer.endsWith("\x04")).code, 0);
      await untouched();
    });

    await t.test("off a terminal it prints the entry and reads no key", async () => {
      const { stdout } = await project.start(["review"], { input: "a\na\n" }).done;
      assert.match(stdout, /^1 of 1 {2}one {2}Do one well\n[^]*\+new\n/);
      assert.doesNotMatch(stdout, /accept, /);
      await untouched();
    });
  });

  it("offers no key to accept a change that is too long to show", async (t) => {
    const project = await withChanges(t, { huge: "printf %09000000d 0 >a.txt" });
    const shown = await new Reviewer(project, ["review"]).sees();
    assert.match(shown, /cannot be shown: it is over 8.0 MiB[^]*\ndiscard, reply, skip, quit\?/);
  });

  it("diff colours a change on a terminal, unless NO_COLOR is set", async (t) => {
    const project = await withChanges(t, { small: "echo new >a.txt" });
    const shown = async (env: object) =>
      (await startOnTerminal(project, ["diff"], { env: { GIT_PAGER: "cat", ...env } }).done).stdout;
    assert.ok((await shown({})).includes("\x1b[31m-old"));
    assert.match(await shown({ NO_COLOR: "1" }), /\n-old\r\n\+new\r\n/);
  });

  it("shows edits that were made in place, with the way back", async (t) => {
    const project = await withChanges(t, { direct: "echo new >a.txt" }, "--in-place");
    assert.match(
      await project.ok("review"),
      /direct edited your files[^]*To take that back:\n +git [^]*\n-old\n\+new\n/,
    );
  });

  it("shows what a person must know of a change", async (t) => {
    const script = String.raw`rm test/a.test.js; seq 60 >a.txt; printf '\033[8mhidden\n' >>a.txt; ln -s $HOME/.gitconfig link`;
    const project = await withChanges(t, { risky: script }, "--then", 'echo "$CODEX_LOOP_WARNINGS" >../warnings');

    await t.test("the inbox leads with the subject and sets the warnings apart", async () => {
      assert.match(
        await onTerminal(project, ["inbox"]),
        /risky {2}Do risky well\n +3 files \+62 −2 .*\n +! deletes tests\n/,
      );
      const [{ title, warnings }] = (await project.json("inbox")).ready;
      assert.deepEqual([title, warnings[0]], ["Do risky well", "deletes tests"]);
    });

    await t.test("--then gets the warnings", () => {
      assert.match(readFileSync(join(project.directory, "warnings"), "utf8"), /^deletes tests\n/);
    });

    const reviewer = new Reviewer(project, ["review"], {
      GIT_PAGER: "sed 's/^/paged /'",
      GIT_EDITOR: String.raw`f() { pwd; for file; do echo mine >>"$file"; done; }; f`,
    });
    await t.test("a long entry goes through the pager, with escape codes spelt out", async () => {
      assert.match(await reviewer.sees(), /paged +! deletes tests[^]*paged \+\\x1b\[8mhidden[^]*\n1 of 1 {2}risky/);
    });

    await t.test("an edit, made from the checkout and through no link, is shown and then lands", async () => {
      assert.match(await reviewer.answers("e"), new RegExp(`\n${project.work}\n[^]*paged \\+mine`));
      await reviewer.endsWith("a");
      assert.equal(await project.shell("git show HEAD:a.txt | tail -1; grep -c mine ~/.gitconfig || true"), "mine\n0");
    });
  });
});
