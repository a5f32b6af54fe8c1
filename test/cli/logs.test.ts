import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { NEEDS_TERMINAL, onTerminal } from "../support/terminal.ts";

const PATCH = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: notes.md\n+hello\n*** End Patch\nEOF";

describe("logs, on the real Codex binary", { concurrency: true }, () => {
  it("shows commands as written, their output, edits, the reply and the tokens", NEEDS_TERMINAL, async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    trust(scratch);
    const command = `seq 12; echo "it's $((1 + 1))"; exit 3`;
    const reply = `Done \x1b[2J 日本語 🎉 ${"and so on ".repeat(12)}end.`;
    const script = [`run ${command}`, `tool exec_command ${JSON.stringify({ cmd: PATCH })}`, `reply ${reply}`];
    await scratch.addDue("work", script.map((line) => `@model ${line}`).join("\n"), "--in-place");
    await scratch.ok("run-due");

    const text = await scratch.ok("logs", "work");
    assert.ok(text.includes(`\ncommand  ${command}\n`), text);
    assert.match(text, /^ +… \d+ earlier lines\n +4\n[^]* +12\n +it's 2\n +exit 3\nedit +add notes\.md\n/m);
    assert.ok(text.includes(`\ncodex    ${reply.replace("\x1b", "\\x1b")}\n`), text);
    assert.match(
      text,
      /^tokens +210 \(180 input \+ 30 output; 120 cached are not counted\)\nresult +succeeded after \S+\n$/m,
    );

    const screen = await onTerminal(scratch, ["logs", "work"], { columns: 60 });
    assert.match(screen, /^codex {4}Done .*(\n {9}(and|so|on)\b.*){2}end\.$/m);
    const { events, run } = await scratch.json("logs", "work");
    assert.deepEqual(
      [events[0].type, events.at(-1).type, run.status],
      ["thread.started", "turn.completed", "succeeded"],
    );
  });

  it("shows a failed turn's cause, without Codex's routine warnings on stderr", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    await scratch.addDue("bad", "@model status 400");
    await scratch.run("run-due");
    const text = await scratch.ok("logs", "bad");
    assert.match(
      text,
      /^warning .*\nerror .*answered 400.*\nresult +failed after \S+ the stand-in model answered 400\n$/m,
    );
  });

  it("--follow shows a run as it goes, and ends with it", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    await scratch.daemon();
    await scratch.addDue("live", "@model run echo early\n@model hold late");
    const follower = scratch.start(["logs", "live", "--follow"]);
    await until("the command's output is shown", () => /^ +early$/m.test(follower.output.stdout));
    assert.match(await scratch.ok("logs", "live"), /^running +for \w+; add --follow/m);
    model.release("late");
    const { code, stdout } = await follower.done;
    assert.match(stdout, /^command +echo early\n[^]*early\ncodex +late\ntokens .*\nresult +succeeded/m);
    assert.equal(code, 0);
  });
});

describe("logs", { concurrency: true }, () => {
  it("reaches earlier runs, and shows stderr or a check's output when that is the cause", async (t) => {
    const scratch = new Scratch(t);
    const prompt = "![ -e once ] || { touch once; echo 42; echo 'Error: no disk' >&2; exit 9; }";
    await scratch.addDue("job", prompt, "--verify", "echo 2 tests failed; exit 1", "--in-place");
    assert.equal(await scratch.ok("logs", "job"), "job has not run yet.\n");
    await scratch.run("run-due");
    await scratch.runNext("job");
    assert.match(
      await scratch.ok("logs", "job"),
      /^check +failed with exit 1 before the work\n[^]*^check +failed with exit 1 after the work\n +2 tests failed\nchange +no changes, check red as before\n.*\nresult +failed .*--verify check/m,
    );
    const earlier = /^stderr +Error: no disk\n(change .*\n)?result +failed/m;
    assert.match(await scratch.ok("logs", "job", "--run", "2"), earlier);
    assert.match(await scratch.ok("logs", "job", "--run", (await scratch.runs("job", 2))[1].id), earlier);
    await scratch.refused(1, /job has no run "3".*runs job/, "logs", "job", "--run", "3");
  });

  it("--follow says why a due run has not started", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("ahead", "!hold", "--in-place");
    await scratch.daemon();
    await scratch.started(1);
    await scratch.addDue("behind", "hi", "--in-place");
    const follower = scratch.start(["logs", "behind", "--follow"]);
    await until("it says why", () => follower.output.stderr.includes("ahead is running in the same directory"));
    scratch.release();
    assert.match((await follower.done).stdout, /^result +succeeded/m);
  });
});
