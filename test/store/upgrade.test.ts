import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { lockRunner } from "../../src/store/runner-lock.ts";
import { ownIdentity } from "../../src/system/identity.ts";
import { Bot } from "../notify/bot.ts";
import { type Owner, PROJECT, Scratch } from "../support/scratch.ts";

/** Written by release 0.1.0, whose daemon was killed with a run in flight. That run has ended since. */
function inUse(owner: Owner, change = (text: string) => text) {
  const scratch = new Scratch(owner);
  cpSync(join(PROJECT, "state-fixtures/version-2-in-use"), scratch.root, { recursive: true });
  const path = join(scratch.root, "tasks.json");
  const moved = readFileSync(path, "utf8")
    .replaceAll("/srv/widgets", scratch.work)
    .replaceAll("/srv/loop-state", scratch.root);
  const original = change(moved);
  scratch.write(path, original);
  return { scratch, original, stateText: (name = "tasks.json") => readFileSync(join(scratch.root, name), "utf8") };
}

describe("a root in format 2", { concurrency: true }, () => {
  it("keeps its hold, lease, wake, worktree and run in flight, and its old file", async (t) => {
    const { scratch, original, stateText } = inUse(t);
    const seen = () =>
      Promise.all([["list", "--all"], ["workflow", "status"], ["runs"]].map((words) => scratch.json(...words)));
    const before = await seen();
    await scratch.ok("prune", "--older-than", "3650d");
    await scratch.ok("edit", "failing", "--chat-id", "1");
    assert.deepEqual([stateText("tasks.v2.json"), JSON.parse(stateText()).version], [original, 4]);
    assert.deepEqual((await seen()).slice(1), before.slice(1));

    const { hold, runs } = JSON.parse((await scratch.run("run-due", "--json", "--now", "2027-01-02T12:20Z")).stdout);
    assert.deepEqual([hold.until, scratch.calls()], ["2099-01-05T18:15:00.000Z", []]);
    assert.deepEqual(
      runs.map((run) => [run.taskId, run.exitCode, run.reason]),
      [["flying", 0, "the --until check exited with status 3"]],
    );
    const [edited, leased] = before[1].state.tasks;
    // The fixture's repository is not here, so the worktree's files are set aside under a name that starts alike.
    const kept = await scratch.spawn("sh", ["-c", 'cat "$0"*/a.txt', edited.worktree.path]).done;
    assert.equal(kept.stdout, "changed\n");
    await scratch.ok("workflow", "complete", "--task", "leased", "--lease", leased.lease.id);
    assert.match((await scratch.json("show", "reminder")).reason, /no Codex app-server/);
  });

  it("does not alert again to a failure that the earlier release had told of", async (t) => {
    const { scratch } = inUse(t, (text) => text.replace('"failuresInARow":1', '$&,"alerted":"broken"'));
    const bot = await Bot.listen(scratch);
    scratch.configure({ telegram: bot.section(), notifications: { send_on_success: false } });
    await scratch.ok("run-now", "failing");
    assert.match((await scratch.run("run-due")).stdout, /run failing failed/);
    assert.deepEqual(
      bot.titles.filter((title) => title.startsWith("failing")),
      [],
    );
  });

  for (const hasTasks of [true, false]) {
    it(`is left to a daemon of that release, with ${hasTasks ? "tasks" : "no task yet"}, until it is stopped`, async (t) => {
      const scratch = hasTasks ? inUse(t).scratch : new Scratch(t);
      const { entry } = lockRunner(scratch.root, "daemon");
      renameSync(entry, entry.replace(/_4$/, hasTasks ? "_3" : ""));
      const names = readdirSync(scratch.root);
      for (const words of [
        ["add", "--prompt", "hi"],
        ["start", "10m", "hi"],
      ])
        await scratch.refused(1, /earlier release .*Nothing was changed.*codex-loop daemon stop --drain/, ...words);
      assert.deepEqual(readdirSync(scratch.root), names);
      assert.match((await scratch.run("doctor")).stdout, /^fail +runner +a daemon of an earlier release/m);
    });
  }

  it("is left to a worker of that release", async (t) => {
    const { scratch } = inUse(t, (text) => text.replace('"kind":"exec"', `$&,"supervisor":"${ownIdentity()}"`));
    await scratch.refused(1, /workflow work of an earlier release.*kill -USR2/, "pause", "failing");
  });
});
