import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import fc from "fast-check";
import { parse } from "yaml";
import { Refusal } from "../../src/base/errors.ts";
import { parseFrontMatter } from "../../src/task-file/front-matter.ts";
import { seeded } from "../support/arbitraries.ts";
import { PROJECT } from "../support/scratch.ts";

function ours(keys: string) {
  const { settings } = parseFrontMatter(`---\n${keys}---\nprompt`, "a.md");
  return Object.fromEntries(settings.map(({ key, value }) => [key, value]));
}

function theirs(keys: string) {
  const entries = Object.entries(parse(keys, { logLevel: "error" }) ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, typeof value === "number" ? String(value) : value]));
}

const joined = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { maxLength }).map((chosen) => chosen.join(""));
const mostly = (usual: string, ...others: string[]) =>
  fc.constantFrom(...Array(others.length * 4).fill(usual), ...others);
const text = joined(
  [
    ...`ab ab x y 1 0 7 . e - + _ 0x 0o .inf .NaN true False TRUE tRue null ~ yes no 9:00 é 😀 --- ... '' \\n \\" \\\\`.split(
      " ",
    ),
    ...`    \t#:'"\\|>*&!%@\`?,[]{}=</\u00a0\u2028\ufeff\r\x85\ufffe`.split(""),
  ],
  5,
);
const blockLine = fc
  .tuple(mostly("  ", "", " ", "   ", "    ", "\t", "  \t"), text)
  .map((parts) => `\n${parts.join("")}`);
const value = fc.oneof(
  text,
  text.map((inner) => `'${inner}'`),
  text.map((inner) => `"${inner}"`),
  fc
    .tuple(mostly("|", "|-", "|-", "|+", ">", "|2", "| # c", "|#c"), fc.array(blockLine, { maxLength: 4 }))
    .map(([header, lines]) => header + lines.join("")),
);
const pair = fc.tuple(
  mostly("", " ", "\t"),
  fc.constantFrom("a", "b", "max-runs", "when", "on", "if", "A", "null", "true", "e1"),
  mostly(": ", ":", " : ", ":\t", ":   ", "\t: "),
  value,
  mostly("", " ", " # c", "#c", "\t#"),
);
const line = fc.oneof(
  { arbitrary: pair.map((parts) => parts.join("")), weight: 6 },
  { arbitrary: fc.constantFrom("", " ", "    ", "\t", "# c", " # c", "   # c", "\t# c"), weight: 2 },
  text,
);
const keys = fc
  .tuple(fc.array(line, { minLength: 1, maxLength: 3 }), mostly("", " "), mostly("\n", "\r\n"))
  .map(([lines, margin, end]) =>
    lines
      .join("\n")
      .split("\n")
      .map((each) => margin + each + end)
      .join(""),
  )
  .filter((all) => !/^---[ \t]*\r?$/m.test(all));

describe("front matter", () => {
  test("what is accepted reads the same in a YAML parser, and the rest is refused with its line", () => {
    let accepted = 0;
    const agrees = (written: string) => {
      let read;
      try {
        read = ours(written);
      } catch (error) {
        assert.ok(error instanceof Refusal);
        return assert.match(error.message, /^a\.md:\d+: /);
      }
      accepted += Object.keys(read).length;
      assert.deepEqual(read, theirs(written));
    };
    fc.assert(fc.property(keys, agrees), seeded(Number(process.env.RUNS ?? 6000)));
    assert.ok(accepted > 500, `only ${accepted} keys were accepted`);
  });

  test("each recipe reads the same in a YAML parser", () => {
    const folder = join(PROJECT, "references/recipes");
    for (const name of readdirSync(folder)) {
      const written = readFileSync(join(folder, name), "utf8").split(/^---\n/m)[1]!;
      assert.deepEqual(ours(written), theirs(written));
    }
  });

  test("quotes, comments, booleans, blocks and stray spaces", () => {
    const written = `  # why\n  a :  x#1 # c  \n\n  b: 'it''s # so'\n  c: "\\"q\\"\\n"\n  d: True\n  e: 10\n  f: |\n    one\n\n     # two\n`;
    assert.deepEqual(ours(written), { a: "x#1", b: "it's # so", c: `"q"\n`, d: true, e: "10", f: "one\n\n # two\n" });
  });

  for (const [written, message] of [
    ["cron: */5 * * * *", /single quotes/],
    ["if: [ -f x ]", /single quotes/],
    ["then: echo done: ok", /single quotes/],
    ["base: 0123456", /single quotes/],
    [`if: "$A" = b`, /must end with it/],
    [`if: "grep \\d"`, /\\d cannot stand in double quotes/],
    ["when:daily", /space after its colon/],
    ["--when daily", /without the dashes/],
    ["- item", /is not key: value/],
    ["  nested: x", /same column/],
    ["when:", /has no value/],
    ["when:\nb: 1", /has no value/],
    ["on:\n  schedule:\n    - cron: 0 9 * * *", /on has nested keys/],
    ["tools:\n# which\n- gh", /tools has nested keys, a list/],
    ["if: >", /with \| or \|-/],
    ["A: again", /given twice/],
    ["if: true \x1b[2K", /control character/],
  ] as const) {
    test(`${JSON.stringify(written)} is refused`, () => {
      assert.throws(() => ours(`a: 1\n${written}\n`), { message: new RegExp(`^a\\.md:3: .*${message.source}`) });
    });
  }
});
