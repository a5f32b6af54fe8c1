import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { appendJobSummary } from "../../src/cli/views/job-summary.ts";
import { HOUR } from "../../src/schedule/duration.ts";
import { newestRuns } from "../../src/store/history.ts";
import { cancel } from "../../src/task/manage.ts";
import { Scratch } from "../support/scratch.ts";
import { addQuestion, addRun, addTask, changed } from "./night.ts";

describe("beside the inbox", { concurrency: true }, () => {
  it("list has live tasks first, few ended ones, and projects when there are several", async (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      for (let index = 0; index < 8; index++) {
        addTask(scratch, draft, `old${index}`);
        draft.change(`old${index}`, cancel);
      }
      addTask(scratch, draft, "deep", { cwd: scratch.folder("work/src") });
      addTask(scratch, draft, "mine", { cwd: scratch.workspace("mine/app") });
      addTask(scratch, draft, "theirs", { cwd: scratch.workspace("theirs/app") });
    });
    assert.match(
      await scratch.ok("list"),
      /^ID +PROJECT +STATUS .*\ndeep +work .*\nmine +mine\/app .*\ntheirs +theirs\/app .*\n(old.*\n){5}And 3 more that ended: codex-loop list --all\n$/,
    );
    assert.match(await scratch.ok("list", "--here", "--all"), /^ID +STATUS .*\ndeep .*\n(old.*\n){8}$/);
  });

  it("runs picks by time and status, past a run that was recorded late", async (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      addTask(scratch, draft, "t");
      addRun(scratch, draft, "t", { cause: "timed-out", reason: "slow" });
      addRun(scratch, draft, "t", { cause: "failed", reason: "old", finishedAt: draft.now - 3 * HOUR });
      for (let index = 0; index < 25; index++) addRun(scratch, draft, "t");
    });
    const reasons = async (...flags: string[]) =>
      (await scratch.json("runs", ...flags)).map((run: { reason: string }) => run.reason);
    assert.equal((await reasons("--since", "2h")).length, 26);
    assert.deepEqual(await reasons("t", "--status", "Failed, timed-out"), ["old", "slow"]);
    assert.equal(await scratch.ok("runs", "--since", "2h", "--status", "failed"), "No runs match.\n");
    await scratch.refused(2, /"red" is not a run's status\. Choose from succeeded, /, "runs", "--status", "red");
  });

  it("a unique prefix names a task, but never one that add is given", async (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      for (const id of ["gh-1", "gh-12", "Review", "gh-old", "archived"]) addTask(scratch, draft, id);
      for (const id of ["gh-old", "archived"]) draft.change(id, cancel);
    });
    scratch.store.update((draft) => {
      draft.moveToArchive([draft.require("gh-old"), draft.require("archived")]);
    });
    const shownId = async (typed: string) => (await scratch.json("show", typed)).id;
    assert.deepEqual(await Promise.all(["gh-1", " ARC", "rev"].map(shownId)), ["gh-1", "archived", "Review"]);
    await scratch.refused(1, /"gh" is the start of several ids: gh-1, gh-12, gh-old\. /, "show", "gh");
    assert.match(await scratch.ok("add", "--id", "rev", "--upsert", "--prompt", "other"), /^added rev /);
    assert.equal(scratch.store.require("Review").spec.prompt, "the prompt of Review");
  });

  it("the job summary has outcomes, sizes and blocked runs", (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      for (const id of ["fix", "asks"]) addTask(scratch, draft, id);
      addRun(scratch, draft, "fix", changed("a".repeat(40), draft.now));
      addQuestion(scratch, draft, "asks", "Which one?");
    });
    const path = join(scratch.directory, "summary.md");
    appendJobSummary(path, { records: newestRuns(scratch.root, scratch.store.read(), 9), gatesClosed: 0, notes: [] });
    const summary = readFileSync(path, "utf8");
    assert.match(summary, /^\*\*Blocked:\*\* `asks`\n[^]*^\| `asks` \| blocked \|.* Which one\? \|$/m);
    assert.match(summary, /^\| `fix` \| succeeded \| \S+ \| 70 \| changed \| 2 files \+14 −3, check red → green \|/m);
  });
});
