// When work that goes run after run ends by itself, and what its runs and its followers are told.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { spentBudget } from "../../src/task/budget.ts";
import { Night } from "./night.ts";

test("--repeat ends after 30 runs, unless it has a plan or a bound of its own", () => {
  const rows: [options: object, runs: number, ending?: string][] = [
    [{}, 29],
    [{}, 30, "default-runs"],
    [{ plan: "PLAN.md" }, 30],
    [{ maxTokens: 1000 }, 30],
    [{ expires: { at: 2 } }, 30],
    [{ expires: { at: 1 } }, 3, "expired"],
  ];
  for (const [options, runs, ending] of rows) {
    const spec = { trigger: { kind: "once" }, repeat: true, ...options };
    const status = { phase: "active", streak: { runs }, totals: { runs } };
    assert.equal(spentBudget({ spec, status }, 1)?.reason.code, ending);
  }
});

describe("long work", { concurrency: true }, () => {
  test("fails after three turns in a row that do not finish, and keeps none of them", async (t) => {
    const night = await Night.with(t);
    await night.add(Array(3).fill("touch half; fail Broken"), "--repeat");
    assert.match((await night.run("run-due")).stdout, /task a failed: 3 runs in a row did not finish: Broken/);
    assert.equal(night.store.require("a").status.change?.pending, undefined);
  });

  test("says which runs kept nothing, and how to go on once its limit is raised", async (t) => {
    const night = await Night.with(t);
    await night.add(["touch one; reply One", "reply Nothing"], "--repeat", "--max-runs", "2");
    await night.ok("run-due");
    assert.match(await night.ok("runs", "a"), /Nothing +\(nothing kept.*\n.*One +\(1 file/);
    assert.match((await night.run("edit", "a", "--max-runs", "3")).stderr, /To run it again: codex-loop resume a$/m);
  });

  test("an --until loop remembers its red runs, and reads a coloured check as plain text", async (t) => {
    const night = await Night.with(t);
    const check = String.raw`printf '\033[31mnot ok\033[0m 1\n'; false`;
    await night.addDue("a", "!tool; reply 'Tried a cache'", "--memory", "--until", check);
    for (let slot = 0; slot < 2; slot++) await night.runNext("a");
    assert.match((await night.prompts())[1]!, /Tried a cache \(The check stayed red\.\)[^]*\nnot ok 1\n/);
  });

  test("in place, edits to an ignored folder count as progress", async (t) => {
    const night = await Night.with(t, { ".gitignore": "data\n" });
    const turns = [1, 2, 3, 4].map((number) => `mkdir -p data; touch data/${number}`);
    await night.add(turns, "--in-place", "--repeat", "--until", "test -e data/4");
    assert.match(await night.ok("run-due"), /task a done: the --until check passed/);
  });

  test("a goal that fails only with uncommitted edits says so, and names --in-place", async (t) => {
    const night = await Night.with(t);
    await night.shell("touch broken");
    await night.add([], "--repeat", "--until", "sh check.sh");
    assert.match(await night.ok("run-due"), /already passes.*uncommitted edits, commit them or give --in-place/);
  });

  test("a follower gets no reply of a run that was dropped", async (t) => {
    const night = await Night.with(t, { size: "90\n" });
    const turns = ["echo 50 >size; reply Shrank", "echo 99 >size; reply Grew"];
    await night.add(turns, "--lower", "cat size", "--max-runs", "2");
    await night.ok("add", "--id", "b", "--after-task", "a", "--prompt", "Announce it");
    await night.ok("run-due");
    assert.deepEqual(night.store.require("b").status.unread?.heldReplies, ["Shrank"]);
  });
});
