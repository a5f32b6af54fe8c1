import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { until } from "../support/until.ts";
import { CHECK, CHECKED, Night } from "./night.ts";

/** A try in the same thread is not sent the task's prompt, so the check's output carries the fake Codex's script. */
const withTries = (night: Night) =>
  `${CHECK} || { echo '!n=$(wc -l <"$FAKE_CALLS/order"); tool; . ${night.directory}/turn-$((n))'; exit 1; }`;
const DONE = "\n\nLOOP: done";

describe("--repeat", { concurrency: true }, () => {
  test("keeps each run that helps as one commit, repairs or drops the others, and tells later runs", async (t) => {
    const night = await Night.with(t);
    night.configure({ notifications: { command: ["/bin/sh", "-c", `cat >>${night.directory}/heard`] } });
    await night.add(
      [
        "echo 1 >one; reply 'Add one'",
        `touch broken bad; reply 'Rewrite the lexer${DONE}'`,
        "touch worse",
        "touch worst",
        "echo 2 >two; touch broken; reply 'Add two'",
        "test -e two && rm broken; reply 'Removed the stray file'",
        `reply 'Nothing is left${DONE}'`,
      ],
      "--repeat",
      "--verify",
      withTries(night),
    );
    assert.match(await night.ok("run-due"), /task a done: Codex replied LOOP: done/);

    const runs = await night.history();
    assert.deepEqual(
      runs.map(({ kept }) => kept),
      [true, null, null, false, null, true, false],
    );
    assert.equal(new Set(runs.map(({ threadId }) => threadId)).size, 4);
    assert.deepEqual(await night.subjects(), ["Add one", "Add two"]);
    assert.equal(await night.shell(`git ls-tree --name-only ${night.branch} | xargs`), "check.sh one two");
    assert.match(await night.shell(`git ls-tree --name-only ${runs[3].droppedRef} | xargs`), /bad broken .*worst/);
    assert.match(
      (await night.prompts())[4]!,
      /Kept: Add one\nNot kept: Rewrite the lexer \(it turned the check red: not ok 1 parses tabs\)/,
    );
    assert.deepEqual((await night.json("show", "a")).progress, { kept: 2, dropped: 1 });
    assert.match(await night.ok("inbox"), /^READY\n +a +Add one: 2 kept, 1 dropped; 2 files \+2 −0, check green/);
    const heard = readFileSync(join(night.directory, "heard"), "utf8").trim().split("\n");
    assert.deepEqual(
      heard.map((line) => JSON.parse(line).title),
      ["a ended as done"],
    );
  });

  test("ends after three runs in a row that keep nothing, and says so", async (t) => {
    const night = await Night.with(t);
    await night.add(["reply Looked", "reply Looked", "reply Looked"], "--repeat");
    await night.ok("run-due");
    assert.match(await night.ok("inbox"), /FINDINGS\n +a +it has ended \(3 runs in a row kept nothing\): 0 kept/);
  });

  test("drops no run for a check that was red before, and under --until counts progress as success", async (t) => {
    const night = await Night.with(t, { ...CHECKED, broken: "" });
    await night.add(
      ["touch a", "touch b", "rm broken; touch c"],
      "--repeat",
      "--verify",
      CHECK,
      "--until",
      "test -e c",
    );
    assert.match(await night.ok("run-due"), /task a done: the --until check passed/);
    assert.deepEqual(
      (await night.history()).map(({ status, kept }) => `${status} ${kept}`),
      Array(3).fill("succeeded true"),
    );
    assert.deepEqual(await night.subjects(), ["ok", "ok", "ok"]);
  });

  test("gives a reply to the next run without stopping the work, and keeps a cancelled run off the branch", async (t) => {
    const night = await Night.with(t);
    await night.add(["touch one; hold first", "touch two; hold never"], "--repeat", "--verify", CHECK);
    const runner = night.start(["run-due"]);
    await until("the first turn", () => night.calls().length === 1);
    assert.match(await night.ok("reply", "a", "Leave the lexer alone"), /next run of a gets your note/);
    night.release("first");
    const { path } = night.store.require("a").status.change!.worktree!;
    await until("the second turn has written", () => existsSync(join(path, "two")));
    await night.ok("cancel", "a");
    await runner.done;
    const [first, second] = await night.prompts();
    assert.doesNotMatch(first!, /lexer/);
    assert.match(second!, /The user adds:\nLeave the lexer alone/);
    assert.equal(await night.shell(`git ls-tree --name-only ${night.branch} | xargs`), "check.sh one");
    assert.match(await night.shell(`git ls-tree --name-only ${(await night.history())[1].droppedRef}`), /two/);
  });

  test("waits at a question, and the answer goes on from the work that was begun", async (t) => {
    const night = await Night.with(t);
    await night.add(["touch half; reply 'LOOP: blocked Tabs or spaces?'"], "--repeat", "--verify", CHECK);
    await night.run("run-due");
    assert.deepEqual(await night.subjects(), []);
    await night.ok(
      "reply",
      "a",
      "Tabs\n!tool; test -e half && touch whole; reply \"$(printf 'Use tabs\\nLOOP: done')\"",
    );
    await night.ok("run-due");
    assert.equal(await night.shell(`git diff --name-only main ${night.branch} | xargs`), "half whole");
  });

  test("is refused where it cannot apply", async (t) => {
    const night = await Night.with(t, { "PLAN.md": "- [ ] a\n", "done.md": "- [x] a\n", "prose.md": "Hello\n" });
    await night.refused(2, /--repeat goes with a task that starts once/, "start", "5m", "x", "--repeat");
    await night.refused(2, /--plan keeps or drops each run in a worktree/, "do", "--plan", "PLAN.md", "--in-place");
    await night.refused(1, /Every item of .*done\.md is ticked/, "do", "--plan", "done.md");
    await night.refused(1, /prose\.md has no list/, "do", "--plan", "prose.md");
    await night.refused(1, /gone\.md cannot be read/, "do", "--plan", "gone.md");
  });
});

test("a scheduled task with --verify drops a run that turns the check red, and keeps its slots", async (t) => {
  const night = await Night.with(t);
  night.script(["touch one; reply One", "touch broken; reply Two", "true", "touch three; reply Three"]);
  const prompt = `!n=$(wc -l <"$FAKE_CALLS/order"); tool; . ${night.directory}/turn-$((n))`;
  await night.addDue("a", prompt, "--worktree", "--verify", withTries(night));
  for (let slot = 0; slot < 3; slot++)
    await night.run("run-due", "--now", new Date(night.store.require("a").status.dueAt! + 1000).toISOString());
  assert.deepEqual(await night.subjects(), ["One", "Three"]);
  assert.match((await night.prompts())[3]!, /Not kept: Two \(it turned the check red/);
});
