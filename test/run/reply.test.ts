import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { joinMessages } from "../../src/run/reply.ts";
import { RealUser } from "../support/real-user.ts";

const sends = (message: string) => `@model tool send_message_to_user_async ${JSON.stringify({ message })}`;
const asks = (title: string) =>
  `@model tool request_user_input_async ${JSON.stringify({ questions: [{ title, options: ["staging", "production"] }] })}`;

it("a LOOP: line speaks for its own message", () => {
  const rows = [
    [["It is down.", "LOOP: quiet"], "It is down.", undefined],
    [["Fine.\nLOOP: quiet", "LOOP: quiet"], "Fine.", "quiet"],
    [["Fine so far.\nLOOP: quiet", "It is down."], "Fine so far.\n\nIt is down.", undefined],
    [["LOOP: blocked a key", "I will wait."], "I will wait.", "blocked"],
    [["It was down.", "It is up.\nLOOP: done"], "It was down.\n\nIt is up.", "done"],
    [[], "", undefined],
  ] as const;
  for (const [messages, text, kind] of rows) {
    const reply = joinMessages(messages, { adaptive: true });
    assert.deepEqual([reply.text, reply.directive?.kind], [text, kind]);
  }
});

describe("the reply of a bundled model", { concurrency: 2 }, () => {
  it("has a finding that was sent before LOOP: quiet", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addDue("a", `@model run true\n${sends("The database is down")}\n@model reply LOOP: quiet`);
    await user.ok("run-due");
    assert.equal((await user.json("inbox")).findings[0].text, "The database is down");
    assert.match(user.heard()[0]!.text, /The database is down/);
  });

  it("tells a finding that was sent before a transient fault, once for all tries", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addOnce("a", `${sends("The database is down")}\n@model fail server_is_overloaded`);
    await user.ok("run-due");
    await user.ok("run-due", "--now", (await user.lastRun("a")).retryAt);
    await user.runs("a", 2);
    assert.equal((await user.json("inbox")).findings[0]?.text, "The database is down");
    assert.deepEqual(
      user.heard().map(({ text }) => text.split("\n\n").slice(0, 2)),
      [["a sent a finding", "The database is down"]],
    );
  });

  it("tells a finding that was sent before a failure, beside that failure", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addOnce("a", `${sends("The database is down")}\n@model fail context_length_exceeded`);
    await user.run("run-due");
    assert.match(await user.ok("inbox"), /ran out of room.*1 finding: The database is down/);
    assert.match(user.heard()[0]!.text, /^a failed[^]*ran out of room[^]*The database is down/);
  });

  it("blocks a loop at once with a question, and shows the findings before and after it", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addDue("a", `${sends("The database is down")}\n${asks("Which one?")}\n@model reply A disk is full.`);
    await user.run("run-due");
    const [{ text, remarks }] = (await user.json("inbox")).needsYou;
    assert.match(text, /^Which one\?/);
    assert.deepEqual(remarks, ["1 finding: The database is down A disk is full."]);
    assert.equal(user.heard().length, 1);
    assert.match(user.heard()[0]!.text, /^a is blocked\n\nWhich one.*\n\nThe database is down\n\nA disk is full/);
  });

  it("blocks the task with a question from Codex's own tool, until that is answered", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addOnce("a", `${asks("Which database?")}\n@model reply I will wait.`);
    await user.run("run-due");
    assert.match((await user.json("inbox")).needsYou[0].text, /^Which database\?\s- staging\s- production/);
    await user.ok("reply", "a", "staging");
    await user.ok("run-due");
    assert.equal((await user.json("show", "a")).status, "done");
  });

  it("is not its commentary, so a turn with nothing else is tried again", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addOnce("a", "@model comment I'll check the logs now.");
    await user.ok("run-due");
    const { reason, reply, retryAt } = await user.lastRun("a");
    assert.deepEqual([reason, reply, Boolean(retryAt), user.heard()], ["the model gave no reply", "", true, []]);
  });

  it("is no success when all that the turn did was send word that it cannot", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addOnce("a", `${sends("I cannot reach GitHub")}\n@model empty`);
    assert.match((await user.run("run-due")).stdout, /^run a blocked.*I cannot reach GitHub/);
  });

  it("gives a commit the subject of its closing message, and the inbox the finding before it", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.commitFiles({ file: "one\n" });
    const script = [sends("The old tests are flaky"), "@model run echo two >file", "@model reply Count to two"];
    await user.addOnce("a", script.join("\n"), "--worktree");
    await user.ok("run-due");
    assert.equal((await user.json("inbox")).ready[0].title, "Count to two");
    assert.match(await user.ok("inbox"), /1 finding: The old tests are flaky\)/);
    assert.equal((await user.lastRun("a")).reply, "The old tests are flaky\n\nCount to two");
  });
});
