import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { compareByCount, compareScrolled, linesOf } from "../../src/run/changed-lines.ts";
import { gateSections } from "../../src/run/gate-prompt.ts";

describe("the lines that changed", () => {
  const rows = [
    ["a status", "a b", "a c", "c", "b"],
    ["another order", "a b c d", "d a b c", "", ""],
    ["a line that comes once more", "a b", "b a b", "b", ""],
    ["a scrolled line whose twin has left", "E a b c", "a b c E", "E", "E"],
    ["a scrolled log of equal lines", "E o o o o", "o o o o E", "E", "E"],
  ] as const;
  for (const [title, before, after, added, gone] of rows)
    it(title, () => {
      const [earlier, lines] = [before.split(" "), after.split(" ")];
      const changed = compareScrolled(earlier, lines) ?? compareByCount(earlier, lines);
      assert.deepEqual([changed.added.join(" "), changed.gone.join(" ")], [added, gone]);
    });
});

describe("a gate's output in the prompt", () => {
  const many = Array.from({ length: 9000 }, (_, index) => `line ${index}`).join("\n");
  const json = (value: string) => `${"a".repeat(30_000)}${value}${"b".repeat(30_000)}`;
  const rows: [string, string | undefined, string, RegExp, number?][] = [
    [
      "is whole after its new lines",
      "a\nb",
      "a\nc",
      /```\n\+ c\n- b\n```\nThis is its whole output.*\n```\na\nc\n```$/,
    ],
    ["comes once when all of it is new", "a", "b", /^[^`]*Every line is new.*\n```\nb\n```$/],
    ["says so when it has become empty", "a", "", /It now prints nothing.*\n```\n- a\n```$/],
    [
      "names its file when it is cut",
      undefined,
      many,
      /in WHOLE\.[^]*\nline 0\n[^]*\n\[…\] [\d,]+ lines\n[^]*line 8999\n/,
    ],
    ["names a second file when its new lines are cut", "a", many, /in WHOLE\..* in CHANGES\. Read or search/],
    ["shows one long line where it differs", json("old"), json("new"), /\+ \[…\]a+newb+\[…\]\n- \[…\]a+oldb/],
    ["says what was too much to keep", undefined, many, /Its first 2\.0 KiB were too much to keep/, 2048],
  ];
  for (const [title, earlier, text, expected, droppedBytes = 0] of rows)
    it(title, () => {
      const changed =
        earlier === undefined
          ? undefined
          : { ...compareByCount(linesOf(earlier), linesOf(text)), save: () => "CHANGES" };
      const output = { flag: "--on-change", exitCode: 0, text, droppedBytes };
      const prompt = gateSections(output, () => "WHOLE", changed).join("\n");
      assert.match(prompt, expected);
      assert.ok(prompt.length < 20_000);
    });
});
