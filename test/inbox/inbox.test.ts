import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import type { Draft } from "../../src/store/draft.ts";
import { inboxRows } from "../../src/task/inbox-rows.ts";
import { EMPTY_INBOX, totalOf } from "../../src/task/inbox.ts";
import { cancel } from "../../src/task/manage.ts";
import { saying } from "../../src/task/reasons/reason.ts";
import { halt, withStatus } from "../../src/task/task.ts";
import { NEEDS_TERMINAL, onTerminal } from "../support/terminal.ts";
import { useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";
import { addQuestion, addRun, addTask, changed, ITEM, type PastRun } from "./night.ts";

const QUESTION = "Which rounding mode do you want for the invoices that were issued last year, half-up or half-even?";
const COMMIT = "a".repeat(40);

describe("the inbox after a night", { concurrency: true }, () => {
  const scratch = new Scratch({ after });
  const ids: Record<string, string> = {};
  before(() => {
    scratch.store.update((draft) => {
      addTask(scratch, draft, "gh-7", ITEM);
      addTask(scratch, draft, "gh-1", ITEM);
      addTask(scratch, draft, "deps", { cwd: scratch.workspace("web") });
      addTask(scratch, draft, "ci", { cwd: scratch.folder("work/packages/a") });
      ids["gh-7"] = addQuestion(scratch, draft, "gh-7", QUESTION);
      ids["gh-1"] = addRun(scratch, draft, "gh-1", changed(COMMIT, draft.now));
      ids.deps = addRun(scratch, draft, "deps", { cause: "failed", reason: "no \x1b[2J registry" });
      for (const reply of ["one", "two", "test_login fails"]) ids.ci = addRun(scratch, draft, "ci", { reply });
      addRun(scratch, draft, "ci", { cause: "gate-closed" });
    });
  });

  it("has one row for a task, says first that no runner is there, and writes nothing", async () => {
    const files = () => [readdirSync(scratch.root), statSync(scratch.root).mtimeMs];
    const earlier = files();
    const lines = (await scratch.ok("inbox")).replace(/ +/g, " ").trimEnd().split("\n");
    assert.match(lines.pop()!, /^1 quiet run · 420 tokens since \w{3} \d\d:\d\d$/);
    assert.deepEqual(lines, [
      "Nothing is running: there is no runner. Run: codex-loop daemon --detach",
      "",
      "NEEDS YOU",
      ` gh-7 work ${QUESTION} reply gh-7 '…'`,
      "READY",
      " gh-1 work 2 files +14 −3, check red → green diff · accept · discard",
      "FAILED",
      String.raw` deps web no \x1b[2J registry logs deps`,
      "FINDINGS",
      " ci work test_login fails (2 more) runs ci",
    ]);
    assert.deepEqual(files(), earlier);
  });

  it("gives scripts each row's run", async () => {
    const { quietRuns, tokens, ...lists } = await scratch.json("inbox");
    assert.deepEqual([quietRuns, tokens, Object.keys(lists)], [1, 420, ["needsYou", "ready", "failed", "findings"]]);
    for (const [row] of Object.values<Record<string, string>[]>(lists)) {
      assert.deepEqual(Object.keys(row!), ["taskId", "runId", "at", "text", "count", "title", "remarks", "warnings"]);
      assert.equal(row!.runId, ids[row!.taskId!]);
    }
    assert.equal(lists.findings[0].count, 3);
  });

  it("keeps to the repository with --here, from any directory in it", async () => {
    const { stdout } = await scratch.start(["inbox", "--here", "--json"], { cwd: scratch.folder("work/docs") }).done;
    const { needsYou, failed, findings, tokens } = JSON.parse(stdout);
    assert.deepEqual([needsYou.length, failed.length, findings.length, tokens], [1, 0, 1, 350]);
  });

  for (const columns of [50, 80]) {
    it(`fits ${columns} columns with the whole question and its command`, NEEDS_TERMINAL, async () => {
      const screen = await onTerminal(scratch, ["inbox"], { columns });
      for (const line of screen.split("\n")) assert.ok(line.length <= columns, line);
      assert.ok(screen.replace("reply gh-7 '…'", "").replace(/\s+/g, " ").includes(QUESTION), screen);
      assert.ok(screen.includes("reply gh-7 '…'"), screen);
    });
  }

  it("is the last line of status and list", async () => {
    assert.match(await scratch.ok("status"), /\n1 needs you, 1 ready, 1 failed, 1 finding: codex-loop inbox\n$/);
    assert.match(await scratch.ok("list", "--here"), /\n1 needs you, 1 ready, 1 finding: codex-loop inbox --here\n$/);
  });
});

describe("inbox clear", { concurrency: true }, () => {
  it("clears by id, by project or all, and leaves what waits for a person", async (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      for (const id of ["one", "two"]) addTask(scratch, draft, id);
      addTask(scratch, draft, "asks", ITEM);
      addTask(scratch, draft, "far", { cwd: scratch.workspace("far") });
      for (const id of ["one", "two", "far"]) addRun(scratch, draft, id, { reply: "news" });
      addRun(scratch, draft, "one", { cause: "failed", reason: "no" });
      addQuestion(scratch, draft, "asks", "Why?");
    });
    await scratch.refused(1, /There is no task "typo"/, "inbox", "clear", "two", "typo");
    assert.equal(
      await scratch.ok("inbox", "clear", "ONE", "asks"),
      "Cleared 1 failure and 1 finding.\nasks stays until it is dealt with: codex-loop reply asks '…'\n",
    );
    assert.deepEqual(await scratch.json("inbox", "clear", "--here"), { cleared: ["two"] });
    assert.deepEqual(await scratch.json("inbox", "clear"), { cleared: ["far"] });
    const { needsYou, findings, tokens } = await scratch.json("inbox");
    assert.deepEqual([needsYou.length, findings, tokens], [1, [], 0]);
  });

  it("creates no root, and neither does reading", async (t) => {
    const scratch = new Scratch(t);
    assert.equal(await scratch.ok("inbox"), "Nothing waits for you.\n");
    assert.equal(await scratch.ok("inbox", "clear"), "No failure or finding to clear.\n");
    assert.ok(!existsSync(scratch.root));
  });
});

it("follows a runner's runs, and says first that a hold keeps them back", async (t) => {
  const scratch = new Scratch(t);
  scratch.configure({ limits: { daily_tokens: 100 } });
  await Promise.all([
    scratch.addDue("bad", "!fail 'it broke'", "--read-only"),
    scratch.addDue("calm", "!hold\n!reply 'LOOP: quiet'", "--if", "echo news", "--read-only"),
    scratch.addDue("news", "!hold\n!reply 'CI is red'", "--read-only"),
    scratch.addDue("gated", "hi", "--if", "false"),
  ]);
  const pass = scratch.start(["run-due", "--concurrency", "4"]);
  await scratch.started(3);
  scratch.release();
  await pass.done;
  assert.match(
    await scratch.ok("inbox"),
    /^On hold: .*daily_tokens.*\n\nFAILED\n +bad +it broke +logs bad\nFINDINGS\n +news +CI is red\n2 quiet runs · 140 tokens/m,
  );
});

it("shows a real question until it is answered, also from inside Codex's sandbox", async (t) => {
  const scratch = new Scratch(t);
  await useRealCodex(scratch, { asInstalled: true });
  const prompt = String.raw`@model reply There are two.\nLOOP: blocked Which mode?`;
  await scratch.ok("workflow", "enqueue", "--id", "gh-7", "--read-only", "--prompt", prompt);
  await scratch.run("workflow", "work");
  await scratch.addDue("reader", "@model run codex-loop inbox", "--read-only");
  await scratch.ok("run-due");
  assert.match(await scratch.ok("logs", "reader"), /NEEDS YOU\n +gh-7 +Which mode\? .* reply gh-7 '…'/);
  await scratch.ok("reply", "gh-7", "half-even");
  assert.deepEqual((await scratch.json("inbox")).needsYou, []);
});

describe("what the inbox makes of", () => {
  const failure: PastRun = { cause: "failed", reason: "no" };
  const red: PastRun = { cause: "still-red", reason: "the check is red" };
  const stop = (phase: Parameters<typeof halt>[1], reason: string) => (draft: Draft) =>
    draft.change("t", (task) => halt(task, phase, saying(reason)));
  const question: PastRun = { cause: "blocked", reason: { code: "question", text: "why?" }, threadId: "thread" };
  const unchanged: PastRun = { reply: "Fixed it", change: null };
  const edit = changed(COMMIT, 0);
  const SIZE = "2 files +14 −3, check red → green";
  const cases: [string, object, (PastRun | ((draft: Draft) => unknown))[], string[]][] = [
    ["repeated failures", {}, [failure, failure], ["failed: no | 2 failures | logs t"]],
    ["a recovery", {}, [failure, { outcome: "quiet" }], []],
    ["a closed gate after a failed run", {}, [failure, { cause: "gate-closed" }], ["failed: no | logs t"]],
    ["a gate that works again", {}, [{ cause: "gate-broke", reason: "no" }, { cause: "gate-closed" }], []],
    ["a try that is made again", {}, [{ cause: "login-race", reason: "no" }], []],
    ["a check that is still red", {}, [red, red], []],
    [
      "a task that ends red",
      { until: "false", maxRuns: 2 },
      [red, red],
      ["failed: still red after 2 runs: reached --max-runs 2 | logs t"],
    ],
    ["a cancelled task's failure", {}, [failure, (draft) => draft.change("t", cancel)], []],
    ["an item with attempts left", ITEM, [failure], []],
    ["an item with none", { ...ITEM, maxAttempts: 2 }, [failure, failure], ["failed: no | logs t"]],
    ["an item that changed nothing", ITEM, [unchanged], ["findings: no changes: Fixed it"]],
    ["a wake's delivery", { wake: true, to: "thread", trigger: { kind: "stop", threadId: "other" } }, [{}], []],
    ["a loop's first blocked run", {}, [question], ["failed: blocked: why? | logs t"]],
    ["its third", {}, [question, question, question], ["needsYou: why? | reply t '…'"]],
    ["a blocked run that asked nothing", ITEM, [{ ...question, reason: "why?" }], ["needsYou: why? | resume t"]],
    ["edits in place", {}, [{ ...edit, reply: "Tidied", pending: undefined }], [`findings: ${SIZE}: Tidied`]],
    [
      "an accepted change",
      {},
      [edit, (draft) => draft.change("t", (task) => withStatus(task, { change: undefined }))],
      [],
    ],
    [
      "a change, a finding and a failure",
      {},
      [edit, { reply: "x" }, failure],
      [`ready: ${SIZE} | failed: no | 1 finding: x | diff t | accept t | discard t`],
    ],
    [
      "a failed task's change",
      {},
      [edit, stop("failed", "still red")],
      [`failed: still red | unreviewed: ${SIZE} | show t | diff t`],
    ],
    ["an item between two attempts", ITEM, [{ ...edit, ...failure }], []],
    ["a task that cannot run", {}, [stop("blocked", "trust it")], ["needsYou: trust it | resume t"]],
    ["an uncertain delivery", {}, [stop("uncertain", "who knows")], ["needsYou: who knows | run-now t"]],
  ];
  for (const [name, spec, steps, expected] of cases) {
    it(name, (t) => {
      const scratch = new Scratch(t);
      scratch.store.update((draft) => addTask(scratch, draft, "t", spec));
      for (const step of steps)
        scratch.store.update((draft) => (typeof step === "function" ? step(draft) : addRun(scratch, draft, "t", step)));
      assert.deepEqual(rowsOf(scratch), expected);
    });
  }

  it("many items that cannot run for one reason", (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      for (const id of ["a", "b", "c"]) {
        addTask(scratch, draft, id, ITEM);
        draft.change(id, (task) => withStatus(task, { reason: saying("trust it") }));
      }
    });
    assert.deepEqual(rowsOf(scratch), ["needsYou: trust it | and 2 more items | workflow work"]);
  });

  it("an item that waits for another, until that has failed for good", (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      addTask(scratch, draft, "first", { ...ITEM, maxAttempts: 1 });
      addTask(scratch, draft, "second", { ...ITEM, afterTask: "first" });
    });
    assert.deepEqual(rowsOf(scratch), []);
    scratch.store.update((draft) => addRun(scratch, draft, "first", failure));
    assert.equal(rowsOf(scratch)[0], "needsYou: it waits for first, which has failed for good | resume first");
  });

  it("hundreds of results that nobody clears", async (t) => {
    const scratch = new Scratch(t);
    scratch.store.update((draft) => {
      for (let index = 0; index < 120; index++) {
        addTask(scratch, draft, `i${index}`, { ...ITEM, cwd: `/projects/${index}` });
        addRun(scratch, draft, `i${index}`, { reply: "long ".repeat(500) });
      }
    });
    const { inbox = EMPTY_INBOX } = JSON.parse(readFileSync(join(scratch.root, "tasks.json"), "utf8"));
    assert.ok(JSON.stringify(inbox).length < 25_000);
    assert.equal(totalOf(inbox.tallies).tokens, 120 * 70);
    assert.match(
      await scratch.ok("inbox"),
      /^FINDINGS\n +i119 [^]*70 earlier results\. See: codex-loop runs --since 1d$/m,
    );
  });
});

function rowsOf({ store }: Scratch): string[] {
  const { tasks, inbox = EMPTY_INBOX } = store.read();
  return Object.entries(inboxRows(tasks, inbox)).flatMap(([section, rows]) =>
    rows.map(({ text, remarks, commands }) => `${section}: ${[text, ...remarks, ...commands].join(" | ")}`),
  );
}
