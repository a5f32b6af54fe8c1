// The real Codex as most people have it: a ChatGPT login and a bundled model.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { sessionPath } from "../../src/codex/session-files.ts";
import { editCodexConfig, RealUser } from "../support/real-user.ts";

describe("on a ChatGPT plan", { concurrency: 2 }, () => {
  it("being offline is tried again", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    // With this name and path Codex first looks up the account's route, as it does for its built-in provider.
    editCodexConfig(user, /name = "loopback"(.*)\/v1"/, `name = "OpenAI"$1/backend-api/codex"`);
    user.model.close();
    await user.addOnce("a", "hi");
    await user.ok("run-due");
    const { reason, retryAt } = await user.lastRun("a");
    assert.deepEqual([reason, Boolean(retryAt), user.heard()], ["workspace routing discovery failed", true, []]);
  });

  it("a failure is judged by its code, and not by words that would hold every task", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addOnce("a", "@model status 404 out of credits");
    const { runs, hold } = JSON.parse((await user.run("run-due", "--json")).stdout);
    assert.match(runs[0].reason, /out of credits/);
    assert.deepEqual([runs[0].status, hold], ["failed", null]);
  });

  it("only a task that repeats is told to look once and cannot sleep", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addDue("loop", "loop");
    await user.addOnce("once", "once");
    await user.ok("run-due");
    const seen = user.model.requests.map(({ prompt, note, body }) => [
      prompt,
      { isTold: /look once/.test(note!), canSleep: JSON.stringify(body).includes('"name":"sleep"') },
    ]);
    assert.deepEqual(Object.fromEntries(seen), {
      loop: { isTold: true, canSleep: false },
      once: { isTold: false, canSleep: true },
    });
  });

  it("a run's thread is labelled as an automation", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    await user.addOnce("a", "hi");
    await user.ok("run-due");
    const session = readFileSync(sessionPath(user.codexHome, (await user.lastRun("a")).threadId)!, "utf8");
    assert.equal(JSON.parse(session.split("\n")[0]!).payload.thread_source, "automation");
  });
});
