import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { asksForFix } from "../../src/task/fix-it.ts";
import { addQuestion, addRun, addTask } from "../inbox/night.ts";
import { userWithProject } from "../support/project-user.ts";
import { Scratch } from "../support/scratch.ts";
import { NEEDS_TERMINAL } from "../support/terminal.ts";
import { Reviewer } from "./reviewer.ts";

describe("review of questions, failures and findings", { concurrency: 2, ...NEEDS_TERMINAL }, () => {
  it("takes questions first, and offers each kind its own keys", async (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      for (const id of ["news", "broken"]) addTask(scratch, draft, id);
      addTask(scratch, draft, "asks", { trigger: { kind: "queue" } });
      addRun(scratch, draft, "news", { outcome: "reported", reply: "There is a new release." });
      addRun(scratch, draft, "broken", { cause: "failed" });
      addQuestion(scratch, draft, "asks", "Which mode?", "I looked.\nLOOP: blocked Which mode?");
    });
    const reviewer = new Reviewer(scratch, ["review"], { GIT_EDITOR: "printf 'Half to even.\\nAlways.' >" });
    assert.match(
      await reviewer.sees(),
      /^1 of 3 {2}asks {2}has a question[^]*I looked.\nasks +Which mode\?[^]*\[r,t,c,s,q\]/,
    );
    assert.match(await reviewer.answers("?"), /t {2}run the task again now/);
    await reviewer.answers("r");
    assert.match(await reviewer.answers("e\r"), /answered asks[^]*2 of 3 {2}broken {2}failed[^]*\[r,t,l,m,s,q\]/);
    assert.match(await reviewer.answers("t"), /retrying broken[^]*3 of 3 {2}news[^]*new release[^]*\[f,r,m,s,q\]/);
    await reviewer.endsWith("m");
    assert.equal(scratch.store.require("asks").status.next?.answer?.text, "Half to even.\nAlways.");
    assert.ok(scratch.store.require("broken").status.next?.requestedAt);
    assert.deepEqual((await scratch.json("inbox")).findings, []);
  });

  it('turns "fix it" to a task that only watches into a change, on the real Codex', async (t) => {
    const user = await userWithProject(t);
    user.model.scriptFor = (prompt) =>
      prompt.startsWith("Fix it") && prompt.includes("says one")
        ? "@model run echo two >file\n@model reply Say two"
        : "@model run cat file\n@model reply The file says one.";
    await user.addOnce("watch", "read the file");
    await user.ok("run-due");

    await t.test("off a terminal, reply spends no call and names the command", async () => {
      await user.refused(
        1,
        /only watches[^]*codex-loop do --id fix-watch .*Fix it[^]*says one/,
        "reply",
        "watch",
        "Fix it",
      );
      assert.equal(user.store.require("watch").status.next, undefined);
    });

    await t.test("on a terminal, reply offers the task", async () => {
      const reviewer = new Reviewer(user, ["reply", "watch", "fix", "it"]);
      assert.match(await reviewer.sees(), /only watches and cannot edit[^]*\[y,n,r\]/);
      assert.equal((await reviewer.endsWith("n")).code, 1);
    });

    await t.test("review hands it over, and the change is the next to review", async () => {
      const reviewer = new Reviewer(user, ["review"]);
      await reviewer.sees();
      await reviewer.answers("r");
      await reviewer.answers("Fix it\r");
      assert.match((await reviewer.endsWith("y")).shown, /fix-watch: working on a copy of main/);
      await user.runs("fix-watch");
      assert.match(await user.ok("review"), /^1 of 1 {2}fix-watch {2}Say two[^]*\n-one\n\+two\n/);
    });
  });
});

describe("a reply that asks for a fix", () => {
  const rows: [reply: string, isOne: boolean][] = [
    ["fix it", true],
    ["  Yes, please FIX that.", true],
    ["go ahead and fix it", true],
    ["Could you repair the test?", true],
    ["apply the patch", true],
    ["don't fix it", false],
    ["how would you fix it?", false],
    ["fixed, thanks", false],
    ["fix-login is the branch", false],
    ["go ahead", false],
  ];
  for (const [reply, isOne] of rows)
    it(`${isOne ? "is" : "is not"} "${reply}"`, () => assert.equal(asksForFix(reply), isOne));
});
