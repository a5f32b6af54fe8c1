import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Queue } from "../queue/queue.ts";
import { configureCodex } from "../support/real-codex.ts";
import { RealUser } from "../support/real-user.ts";
import type { Owner } from "../support/scratch.ts";

const LATER = ["--at", "2099-01-01T00:00Z"];
const NPM = { "package.json": `{"scripts":{"test":"x"}}`, "package-lock.json": "{}", ".gitignore": "installed\n" };
/** It stands in for npm, whose own start would cost more than the rest of a test. */
const FAKE_NPM = `#!/bin/sh
if [ "$1" = ci ]; then exec touch installed; fi
test -e installed && ! grep -s '' broken
`;

async function project(owner: Owner, files: Record<string, string> = { "README.md": "" }): Promise<Queue> {
  const user = new Queue(owner);
  user.write("bin/npm", FAKE_NPM, 0o755);
  await user.commitFiles(files);
  return user;
}

describe("do, with the real Codex", () => {
  test("works on a copy with the project's own commands, and repairs a red check in the same thread", async (t) => {
    const user = await RealUser.create(t);
    user.write("bin/npm", FAKE_NPM, 0o755);
    await user.commitFiles({ ...NPM, "src/a.js": "" });
    user.model.scriptFor = (prompt) =>
      prompt.startsWith("After the last run")
        ? "@model run rm broken\n@model reply Repair it"
        : "@model run echo 1 >src/a.js; printf '\\033[31mboom\\033[0m' >broken; echo $GOCACHE >$GOCACHE.probe && rm $GOCACHE.probe && echo cache is writable\n@model reply Keep the sign";

    const followed = await user.ok("do", "fix", "the", "rounding", "--follow");
    assert.match(followed, /^fix-rounding: working on a copy of main\. Set-up: npm ci\. Check: npm test\.\n/);
    assert.match(followed, /cache is writable.*codex +Keep the sign.*tokens +140 .*failed.*Repair it.*succeeded/s);
    assert.match(followed, /check +passed before the work\n.*check +failed with exit 1 after the work/s);
    assert.match(await user.ok("review"), /said +Keep the sign\n\s+Try 2, after a red check: Repair it\n/);
    const [first, second] = (await user.json("runs", "fix-rounding")).toReversed();
    assert.equal(second.threadId, first.threadId);
    const [asked, askedAgain] = [first, second].map(({ promptPath }) => readFileSync(promptPath, "utf8"));
    assert.equal(asked, `${user.model.requests[0]!.prompt}\n\n(Scheduler's note) ${user.model.requests[0]!.note}`);
    assert.match(asked!, /the check `npm test` passes.*first line becomes the commit's subject/s);
    assert.match(askedAgain!, /```\nboom\n```.*Your earlier edits for this task are in the files/s);

    await user.ok("accept", "fix-rounding");
    assert.equal(await user.shell("git show --format=%s --name-only"), "Keep the sign\n\nsrc/a.js");
  });

  test("leaves out a set-up that it found where Codex may write but does not trust the project", async (t) => {
    const user = await RealUser.create(t, { trusted: false });
    configureCodex(user, `sandbox_mode = "workspace-write"`);
    await user.commitFiles(NPM);
    const { stdout, stderr } = await user.run("do", "fix it", "--dry-run", "--json");
    assert.match(stderr, /npm ci is not run, because Codex does not trust this project/);
    assert.deepEqual([JSON.parse(stdout).setup, JSON.parse(stdout).verify], [undefined, "npm test"]);
    await user.refused(1, /Nothing was tried: Codex does not trust/, "init");
  });
});

describe("a red check", { concurrency: true }, () => {
  /** The fake Codex runs the lines of its prompt that start with "!", and a repair's prompt has the check's output. */
  const RED_AND_EDITS_AGAIN = `test ! -e made || { echo '!echo more >>made'; exit 1; }`;

  test("gets two more tries within one run-due, and only the last failure is notified", async (t) => {
    const user = await project(t);
    user.configure({ notifications: { command: ["/bin/sh", "-c", `cat >>${user.directory}/heard`] } });
    await user.ok("do", "--id", "a", "--prompt", "!touch made", "--verify", RED_AND_EDITS_AGAIN, ...LATER);
    await user.ok("daemon", "stop");
    await user.ok("run-now", "a");
    assert.equal((await user.run("run-due")).code, 1);
    assert.deepEqual(
      user.calls().map(({ args }) => args.includes("resume")),
      [false, true, true],
    );
    const { status, runCount } = await user.json("show", "a");
    assert.deepEqual([status, runCount], ["failed", 3]);
    assert.match(await user.ok("logs", "a"), /^change .*, check red$/m);
    assert.equal(readFileSync(join(user.directory, "heard"), "utf8").trim().split("\n").length, 1);
  });

  test("that was named must pass, and a try that changes nothing ends the tries", async (t) => {
    const user = await project(t);
    assert.equal((await user.run("do", "--prompt", "!touch made", "--verify", "false", "--follow")).code, 1);
    assert.equal(user.calls().length, 2);
    assert.match(user.calls()[1]!.prompt, /`false` exited with status 1\. It printed nothing\./);
  });

  test("can be retried or answered, and both say that the task runs again", async (t) => {
    const user = await project(t);
    await user.run("do", "--id", "a", "--prompt", "x", "--verify", "false", "--follow");
    await user.ok("daemon", "stop");
    assert.match(await user.ok("retry", "a"), /^retrying a .*\na will run again\.\n$/);
    assert.match(await user.ok("reply", "a", "go on"), /^answered a .*\na will run again, with your reply\.\n$/);
  });

  test("that was found red costs no tries, and lands only while the base is red too", async (t) => {
    const user = await project(t, { ...NPM, broken: "old fault\n" });
    const add = (id: string, edit: string) =>
      user.ok("do", "--id", id, "--prompt", `!${edit}`, "--setup", "npm ci", "--follow");
    assert.match(await add("a", "touch a"), /check red as before\nnote +the check was red before the work/);
    assert.match(user.calls()[0]!.prompt, /Break nothing more.*\n```\nold fault/);
    await add("b", "git rm -q .gitignore; rm installed; touch b");
    assert.equal(user.calls().length, 2);
    await user.ok("accept", "a");
    user.write("bin/npm", `#!/bin/sh\ntest "$1" = ci || test ! -e b\n`, 0o755);
    await user.refused(1, /on the merged tree, the project's check exited with status 1/, "accept", "b");
  });

  test("that is red on the base excuses no other check, and is not called green", async (t) => {
    const user = await project(t, { ...NPM, broken: "old fault\n" });
    const flags = ["--setup", "npm ci", "--until", "test -e a -a ! -e spoils || { echo spoilt; false; }"];
    await user.ok("do", "--id", "a", "--prompt", "!touch a", ...flags, "--follow");
    await user.shell("touch spoils; git add spoils; git commit -qm spoils");
    await user.refused(1, /on the merged tree, the --until check[^]*spoilt$/m, "accept", "a");
    await user.shell("git mv spoils harmless; git commit -qm harmless");
    const { stdout, stderr } = await user.run("accept", "a");
    assert.match(stderr, /the check is red with and without this change/);
    assert.match(stdout, /^accepted a as \w+ on main: 1 file \+0 −0\n$/);
  });
});

describe("do", { concurrency: true }, () => {
  test("warns of uncommitted files, but not of the list or plan that it reads from the checkout", async (t) => {
    const user = await project(t);
    for (const name of ["list.md", "other.md"]) user.write(`work/${name}`, "- [ ] one\n");
    for (const flag of ["--each", "--plan"])
      assert.match((await user.run("do", flag, "list.md", "--dry-run")).stderr, /not committed: other\.md\.$/m);
  });

  test("--each adds a task for each open item, and later only for new ones", async (t) => {
    const user = await project(t);
    user.write("work/TODO.md", "\uFEFF## API\r\n- [x] Publish\r\n- [ ] Add tests\r\n## CLI\r\n- [ ] Add tests\r\n");
    assert.match(
      await user.ok("do", "--each", "TODO.md", "--at", "in 2h"),
      /^2 tasks will start at \d\d:\d\d\. No check was found/,
    );
    await user.ok("cancel", "add-tests");
    user.write("work/TODO.md", "- [ ] Write docs\n- [ ] Add\n  tests\n- [ ] Add tests\n");
    const added = await user.json("do", "--each", "TODO.md", ...LATER);
    assert.deepEqual(
      added.map(({ id, prompt }: Record<string, string>) => [id, prompt]),
      [["write-docs", "Write docs"]],
    );
    assert.match(user.store.require("add-tests-2").spec.prompt, /^Add tests\n\n.*"CLI"/);
  });

  test("runs its tasks side by side", async (t) => {
    const user = await project(t);
    await user.ok("do", "--prompt", "!hold", "--each", user.write("list.md", "- one\n- two\n"));
    assert.equal((await user.started(2)).length, 2);
  });

  test("--follow ends at Ctrl-C, and the work goes on", async (t) => {
    const user = await project(t);
    const following = user.start(["do", "--id", "a", "--prompt", "!hold", "--follow"]);
    await user.started(1);
    process.kill(-following.pid, "SIGINT");
    assert.match((await following.done).stderr, /The work goes on/);
    user.release();
    assert.equal((await user.runs("a"))[0].status, "succeeded");
  });

  test("--dry-run takes the project's top, obeys none, and writes nothing", async (t) => {
    const user = await project(t, { ...NPM, "src/a.js": "" });
    const { stdout } = await user.start(["do", "fix it", "--verify", "None", "--dry-run", "--json"], {
      cwd: join(user.work, "src"),
    }).done;
    const { cwd, verify, kind } = JSON.parse(stdout);
    assert.deepEqual([cwd, verify, kind], [user.work, undefined, "once"]);
    assert.equal(existsSync(user.root), false);
  });

  test("needs a commit for a copy, and none for --in-place", async (t) => {
    const user = new Queue(t);
    await user.shell("git update-ref -d HEAD");
    await user.refused(1, /has no commit for a copy/, "do", "fix it");
    assert.match(await user.ok("do", "fix it", "--in-place", "--dry-run"), /^It would start now, in your checkout\./);
  });

  test("names the fix for a file given as the prompt, or one with no list", async (t) => {
    const user = await project(t);
    await user.refused(2, /--each README.md.*--prompt-file README.md/, "do", "README.md");
    await user.refused(1, /has no list/, "do", "--each", "README.md");
  });
});

test("work that names tonight is not started now in silence", async (t) => {
  const scratch = new Queue(t);
  await scratch.refused(2, /do 'fix the parser' --at 23:00/, "do", "fix", "the", "parser", "tonight");
  await scratch.refused(2, /do 'fix it' --at now/, "do", "Overnight, fix it");
});
