import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { readPlanItems, tickItems } from "../../src/task/plan.ts";
import { withEntry } from "../../src/task/progress.ts";
import { CHECK, CHECKED, Night } from "./night.ts";

describe("--plan", { concurrency: true }, () => {
  test("ticks each kept item in its commit, leaves the others open with a reason, and follows edits to the plan", async (t) => {
    const plan = "# Work\n- [x] Old\n- [ ] First\n  - in detail\n- [ ] Ask\n- [ ] Idle\n- [ ] Last\n";
    const night = await Night.with(t, { ...CHECKED, "PLAN.md": plan });
    await night.add(
      [
        "touch first; sed -i 's/\\[ \\]/[x]/' PLAN.md; reply 'Do the first'",
        "touch half; reply 'LOOP: blocked Which database?'",
        "reply 'That is so already'",
        `touch last; echo '- [ ] Added' >>${night.work}/PLAN.md; reply 'Do the last'`,
        "touch added; reply 'Do the added'",
      ],
      "--plan",
      "PLAN.md",
      "--verify",
      CHECK,
    );
    assert.match((await night.run("run-due")).stdout, /task a blocked: its plan has 2 items that it could not do/);
    assert.match((await night.prompts())[0]!, /under the heading "Work"[^]*\n\nFirst\n- in detail\n/);
    assert.equal(
      await night.shell(`git diff ${night.branch}~3 ${night.branch}~2 | grep '^[-+]- '`),
      "-- [ ] First\n+- [x] First",
    );
    assert.equal(await night.shell("cat PLAN.md"), `${plan}- [ ] Added`);
    assert.deepEqual((await night.json("show", "a")).progress, { kept: 3, dropped: 1, done: 4, total: 6 });
    assert.match(
      await night.ok("inbox"),
      /NEEDS YOU\n +a +4 of 6 items.*open: Ask \(Codex asks: Which database\?\); open: Idle \(it changed nothing: That is so already\)/,
    );

    // The user's new line is next to a tick, which Git alone would call a conflict.
    await night.shell("git commit -qam 'Plan more'");
    await night.ok("accept", "a");
    assert.equal(
      await night.shell("grep -c '\\[x\\]' PLAN.md; git ls-files | xargs"),
      "3\nPLAN.md added check.sh first last",
    );

    night.script(["touch asked; reply Asked", "touch idle; reply Idle"], 6);
    await night.ok("reply", "a", "Use SQLite");
    assert.match(await night.ok("run-due"), /task a done: every item of its plan is done/);
    assert.match((await night.prompts())[5]!, /\n\nAsk\n[^]*The user adds:\nUse SQLite/);
    assert.match((await night.prompts())[6]!, /\n\nIdle\n[^]*The user replied: Use SQLite/);
  });

  test("reads an ignored plan, and stops after three items in a row that it could not do", async (t) => {
    const night = await Night.with(t, { ".gitignore": ".ralph\n" });
    night.write(`${night.work}/.ralph/plan.md`, "\uFEFF1. One\r\n2. Two\r\n3. Three\r\n4. Four\r\n5. Five\r\n");
    await night.add(["touch one", "true", "true", "true"], "--plan", ".ralph/plan.md");
    assert.match((await night.run("run-due")).stdout, /task a blocked: 3 runs in a row kept nothing/);
    assert.deepEqual((await night.json("show", "a")).progress, { kept: 1, dropped: 0, done: 1, total: 5 });
  });
});

test("a tick changes nothing else of a plan", () => {
  const rows: [plan: string, item: number, ticked: string][] = [
    ["- [ ] a\n- [ ] b\n", 1, "- [ ] a\n- [x] b\n"],
    ["\uFEFF* [ ] a [ ] b\r\n  - [ ] c\r\n", 0, "\uFEFF* [x] a [ ] b\r\n  - [ ] c\r\n"],
    ["- [] a\r- [] b", 1, "- [] a\r- [x] b"],
    ["## A\n- [ ] tests\n## B\n- [ ] tests\n", 1, "## A\n- [ ] tests\n## B\n- [x] tests\n"],
    ["```\n- [ ] a\n```\n<!--\n- [ ] a\n-->\n- [ ] a\n", 0, "```\n- [ ] a\n```\n<!--\n- [ ] a\n-->\n- [x] a\n"],
    ["---\ntitle: x\n---\n1. [ ] a\n", 0, "---\ntitle: x\n---\n1. [x] a\n"],
    ["1. a  \r\n   more\r\n2. b\r\n", 0, "1. ~~a~~  \r\n   more\r\n2. b\r\n"],
    ["\uFEFF- **a** - b\n- c\n", 0, "\uFEFF- ~~**a** - b~~\n- c\n"],
  ];
  for (const [plan, index, ticked] of rows) {
    const { key } = readPlanItems(plan)[index]!;
    assert.equal(tickItems(plan, new Set([key])), ticked);
    assert.deepEqual(
      readPlanItems(ticked).flatMap((item) => (item.isOpen ? [] : item.key)),
      [key],
    );
  }
});

test("what a run is told of earlier ones is bounded, and favours those that were dropped", () => {
  let journal: ReturnType<typeof withEntry> = [];
  for (let run = 1; run <= 100; run++)
    journal = withEntry(journal, { subject: `${run} ${"x".repeat(500)}`, why: run % 5 ? undefined : "y".repeat(500) });
  assert.ok(JSON.stringify(journal).length < 5500);
  assert.equal(journal.filter(({ why }) => why).length, 11);
  assert.match(journal.at(-1)!.subject, /^100 /);
});

test("an item is not taken for its finished twin under another heading, once the user has removed that", () => {
  const [first, second, third] = ["A", "B", "C"].map((heading) => `## ${heading}\n- [ ] Write tests\n`);
  const { key: done } = readPlanItems(first + second + third)[0]!;
  for (const plan of [second + third, second])
    assert.deepEqual(
      readPlanItems(plan).filter(({ key }) => key === done),
      [],
    );
});
