import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import fc from "fast-check";
import { fit, widthOf } from "../../src/cli/views/text-layout.ts";
import { Scratch } from "../support/scratch.ts";
import { NEEDS_TERMINAL, onTerminal, startOnTerminal } from "../support/terminal.ts";

const LONG_ID = "nightly-audit-of-every-dependency-in-the-whole-repository";
const ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m";
const ESCAPES_AS_TEXT = String.raw`\x1b[2J\x1b]0;title\x07\x9b31m`;

/** Counted apart from the code under test. These tests' only wide characters are kanji, kana and 🎉. */
function columnsOf(line: string): number {
  return line.replace(/[\u3040-\u9fff]|🎉/gu, "xx").length;
}

describe("the tables", { concurrency: true }, () => {
  const scratch = new Scratch({ after });
  before(async () => {
    await Promise.all([
      scratch.addDue("wide", `${"日本語のテキスト🎉".repeat(12)}\n!reply ${"返事🎉".repeat(40)}`),
      scratch.addDue("codes", `${ESCAPES}\n!reply '${ESCAPES}'\n!usage 5000 1000 200`),
      scratch.addDue(LONG_ID, "!fail 'the provider said no, and went on to explain why at considerable length'"),
      scratch.addDue("gated", "check CI", "--if", "false"),
    ]);
    await scratch.run("run-due");
  });

  for (const columns of [60, 80, 140]) {
    it(`fit a terminal of ${columns} columns and keep ids whole`, NEEDS_TERMINAL, async () => {
      for (const command of ["list", "runs", "status", "usage"]) {
        const screen = await onTerminal(scratch, [command], { columns });
        for (const line of screen.split("\n")) assert.ok(columnsOf(line) <= columns, `${command}: ${line}`);
        assert.ok(screen.includes(LONG_ID), screen);
      }
    });
  }

  it("keep their other columns in line beside a long id", NEEDS_TERMINAL, async () => {
    const lines = (await onTerminal(scratch, ["list"])).split("\n");
    const starts = lines.filter((line) => line.includes("active")).map((line) => line.indexOf("active"));
    assert.deepEqual(starts, Array(4).fill(lines[0]!.indexOf("STATUS")));
    assert.match(lines[0]!, /^ID +STATUS +SCHEDULE +NEXT +LAST +PROMPT$/);
    assert.ok(lines.includes("Nothing runs until you type: codex-loop daemon --detach"));
  });

  it("show escape codes in a prompt or a reply as text", NEEDS_TERMINAL, async () => {
    for (const args of [["list"], ["runs"], ["status"], ["show", "codes"]]) {
      const { stdout } = await startOnTerminal(scratch, args, { columns: 200, env: { NO_COLOR: "1" } }).done;
      assert.ok(stdout.includes(ESCAPES_AS_TEXT), stdout);
      assert.doesNotMatch(stdout, /[\x07\x1b\x9b]/);
    }
  });

  it("have colour on a terminal, and in a pipe one plain line for each row", NEEDS_TERMINAL, async () => {
    assert.ok((await startOnTerminal(scratch, ["list"]).done).stdout.includes("\x1b[31mfailed"));
    const piped = await scratch.ok("list");
    assert.match(piped, /^(.+\n){5}\n1 failed, 2 findings: codex-loop inbox\n$/);
    assert.ok(!piped.includes("\x1b"));
    assert.match(piped, /^wide +active +1m loop +\S.* succeeded /m);
    assert.match(piped, /^nightly\S+ +active .* failed .*\(last run failed: the provider said no/m);
  });

  it("give each run its outcome, tokens and reply or reason", async () => {
    const table = await scratch.ok("runs");
    assert.match(table, /codes .* succeeded +\S+ +4,200 +\\x1b/);
    assert.match(table, /repository .* failed +\S+ +- +the provider said no/);
    assert.equal((await scratch.ok("runs", "--limit", "1")).trimEnd().split("\n").length, 2);
  });

  it("wrap the whole prompt in show, under its label", NEEDS_TERMINAL, async () => {
    const screen = await onTerminal(scratch, ["show", "wide"], { columns: 60 });
    const prompt = screen.slice(screen.indexOf("\nprompt") + 1).trimEnd();
    for (const line of prompt.split("\n")) assert.ok(/^(prompt| {6}) {5}\S/.test(line) && columnsOf(line) <= 60, line);
    assert.ok(prompt.replace(/\s/g, "").includes("日本語のテキスト🎉".repeat(12)));
  });

  it("chart usage by day and by task, the costliest first", async () => {
    const chart = await scratch.ok("usage", "--days", "2");
    assert.equal(chart.match(/^\w{3} \d{4}-\d\d-\d\d /gm)?.length, 2);
    assert.match(chart, /^TASK .*\ncodes +1 +0 +4,200 {2}█{24}\nwide +1 +0 +70 {2}▌\n/m);
    assert.match(chart, /^gated +0 +1 +0$/m);
    assert.match(chart, /^3 runs used 4,270 tokens\. Gates saved 1 model call\. The count is partial for 3 runs/m);
  });
});

describe("an empty view", { concurrency: true }, () => {
  it("says what to do next, for the same state root", async (t) => {
    const scratch = new Scratch(t);
    assert.equal(
      await scratch.ok("list", "--state-root", "my root"),
      "No tasks. Add one with: codex-loop start 5m check CI --state-root 'my root'\n",
    );
    assert.equal(await scratch.ok("usage"), "No runs in the last 7 days.\n");
    await scratch.addDue("far", "hi", "--cwd", scratch.workspace("other"));
    assert.match(await scratch.ok("list", "--here"), /^No tasks here\. .*list --all$/m);
  });

  it("is not caused by a budget whose variable only the runner has", async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ limits: { daily_tokens: "env:BUDGET" } });
    await scratch.addDue("kept", "hi");
    assert.match(await scratch.ok("list"), /^kept /m);
  });
});

it("cuts a line between whole characters, and never past its width", () => {
  const pieces = ["a", " ", "語", "e\u0301", "🎉", "👍🏽", "🇯🇵", "👨‍👩‍👧", "❤️"];
  const property = fc.property(fc.array(fc.constantFrom(...pieces)), fc.integer({ min: 1, max: 20 }), (parts, room) => {
    const cut = fit(parts.join(""), room);
    const starts = Array.from({ length: parts.length + 1 }, (_, count) => parts.slice(0, count).join(""));
    return widthOf(cut) <= room && starts.includes(cut.replace(/…$/, ""));
  });
  fc.assert(property, { seed: 7 });
});
