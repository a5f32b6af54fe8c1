import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { withoutEscapeCodes } from "../../src/base/text.ts";
import { readWords } from "../../src/cli/flags/pieces.ts";
import { type Commands, commandsIn, type Folder, topOfProject } from "../../src/project/toolchains.ts";
import { parseAt, readMoment, requireFutureSlot } from "../../src/schedule/when.ts";
import { firstFreeId } from "../../src/task/id.ts";
import { readListItems } from "../../src/task/markdown-list.ts";

describe("the open items of a Markdown list", () => {
  const rows: [claim: string, markdown: string, open: string[]][] = [
    ["are the unticked boxes", "- [ ] a\n- [x] b\n* [X] c\n+ [ ] d\n1. [ ] e\n- [-] f", ["a", "d", "e"]],
    ["include what is indented under them", "- [ ] a\n  more\n\n  - [ ] sub\n- [ ] b", ["a\nmore\n\n- [ ] sub", "b"]],
    ["are every bullet where there is no box", "Intro\n\n- a\n2) b\n- ~~c~~", ["a", "b"]],
    ["leave out plain bullets beside boxes", "- a note\n- [ ] a", ["a"]],
    ["leave out a group whose boxes are all ticked", "- a\n  - [x] b\n- c\n  - [ ] d", ["c\n- [ ] d"]],
    ["are not in code fences", "````\n```\n- [ ] no\n```\n````\n~~~\n- [ ] no\n~~~\n- [ ] a", ["a"]],
    ["keep their own code fences", "- [ ] a\n  ```\n  <!-- x\n  ```\n- [ ] b", ["a\n```\n<!-- x\n```", "b"]],
    ["are not in comments", "<!--\n- [ ] no\n-->\n- [ ] a <!-- why -->\n- [ ] use `<!--`", ["a", "use `<!--`"]],
    ["are not in front matter, nor a rule", "---\ntags:\n- no\n---\n* * *\n- a", ["a"]],
    ["may start with a link", "- [x](http://a) is slow", ["[x](http://a) is slow"]],
    ["survive CRLF, tabs and loose spacing", " -  [] a\r\n\tmore\r\n-[ ] b  \r\n- [ ]\r\n", ["a\nmore", "b"]],
    ["survive colour codes", "\x1b[31m- [ ] a\x1b[0m", ["a"]],
    ["go on over a wrapped line, and end at a heading", "- a\nb\n# C\ntext", ["a\nb"]],
  ];
  for (const [claim, markdown, open] of rows)
    test(claim, () =>
      assert.deepEqual(
        readListItems(markdown).flatMap(({ text, isOpen }) => (isOpen ? text : [])),
        open,
      ),
    );

  test("know their line and heading", () => {
    assert.deepEqual(readListItems("# A\n\n## B ##\n- [x] c"), [
      { text: "c", isOpen: false, hasBox: true, line: 4, heading: "B" },
    ]);
  });
});

describe("a project's set-up and check", () => {
  const folder = (files: Record<string, string>): Folder => ({
    has: (name) => name in files,
    read: (name) => files[name] ?? "",
  });
  const tested = { "package.json": `{"scripts":{"test":"jest"}}` };
  const pytest = { "pyproject.toml": `[dependency-groups]\ndev = ["pytest"]` };
  const rows: [project: string, files: Record<string, string>, ...commands: Commands["setup"][]][] = [
    ["npm", { ...tested, "package-lock.json": "" }, "npm ci", "npm test"],
    ["npm with no lock file", { "package.json": `{"dependencies":{"a":"1"}}` }, "npm install --no-package-lock"],
    ["npm init", { "package.json": `{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}` }],
    ["a broken package.json", { "package.json": "{" }],
    ["pnpm", { ...tested, "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm test"],
    [
      "a pnpm workspace",
      { "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "" },
      "pnpm install --frozen-lockfile",
      "pnpm -r --workspace-concurrency=1 test",
    ],
    ["Yarn 1", { ...tested, "yarn.lock": "" }, "yarn install --frozen-lockfile", "yarn test"],
    ["Yarn 4", { ...tested, "yarn.lock": "", ".yarnrc.yml": "" }, "yarn install --immutable", "yarn test"],
    ["Bun", { ...tested, "bun.lock": "" }, "bun install --frozen-lockfile --backend=copyfile", "bun run test"],
    ["uv", { ...pytest, "uv.lock": "" }, "uv sync --frozen", "uv run --no-sync pytest"],
    [
      "uv with pytest as an extra",
      {
        "uv.lock": "",
        "pyproject.toml": `[project.optional-dependencies]\ndocs = ["a"]\ntest = [\n  "pytest>=8",\n]\n`,
      },
      "uv sync --frozen --extra test",
      "uv run --no-sync pytest",
    ],
    ["Poetry", { ...pytest, "poetry.lock": "" }, "POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install", "poetry run pytest"],
    [
      "a Cargo workspace",
      { "Cargo.toml": "[workspace]", "Cargo.lock": "" },
      "cargo fetch --locked",
      "cargo test --workspace",
    ],
    ["a Cargo library", { "Cargo.toml": "" }, "cargo fetch", "cargo test"],
    [
      "Go beside a package.json with no tests",
      { "go.mod": "", "package-lock.json": "" },
      "go mod download",
      "go test ./...",
    ],
    ["npm with its tests in make", { "package-lock.json": "", Makefile: "test:\n" }, "npm ci", "make test"],
    ["make", { Makefile: "test := 1\n.PHONY: test\nall check: a\n" }, undefined, "make check"],
  ];
  for (const [project, files, setup, verify] of rows)
    test(`are found for ${project}`, () => assert.deepEqual(commandsIn(folder(files)), { setup, verify }));

  test("are those of the workspace's top, seen from one of its packages", () => {
    const top = folder({ "pnpm-lock.yaml": "" });
    assert.equal(topOfProject([folder({}), folder(tested), top]), top);
  });
});

describe("the words of do", () => {
  test("keep the quotes around a phrase in mid-sentence", () => {
    assert.equal(readWords(["rename", "a b", "to", "c d"], undefined), `rename "a b" to "c d"`);
  });

  test("are refused where they may be several prompts", () => {
    for (const words of [
      ["fix a", "fix b"],
      ["fix a", "lint"],
      ["lint", "fix a", "fix b"],
    ])
      assert.throws(() => readWords(words, undefined), /prompts or one/);
  });

  test("give an id", () => {
    const rows: [prompt: string, taken: string[], id: string][] = [
      ["fix the rounding of negative fractions", [], "fix-rounding"],
      ["fix the rounding of negative fractions", ["fix-rounding"], "fix-rounding-negative"],
      ["Fix it!", ["fix", "fix-2"], "fix-3"],
      ["Prüfe ../die `API`", [], "prufe-die"],
      ["修复测试", [], "task"],
    ];
    for (const [prompt, taken, id] of rows)
      assert.equal(
        firstFreeId(prompt, (other) => taken.includes(other)),
        id,
      );
  });
});

describe("a time", () => {
  const now = Date.parse("2030-05-17T23:00Z");

  test("for --expires can be on the clock, or now", () => {
    const rows = { "7am": Date.parse("2030-05-18T07:00Z"), " NOW ": now, "every day": undefined, soon: undefined };
    for (const [text, at] of Object.entries(rows))
      assert.equal(
        readMoment(text, () => "UTC", now),
        at,
        text,
      );
  });

  test("of --at now is never in the past", () => {
    assert.equal(requireFutureSlot(parseAt("Now", "UTC", now), now + 5), now + 5);
  });
});

test("output loses its colours, cursor moves and links, and keeps its text", () => {
  assert.equal(
    withoutEscapeCodes("\x1b[1;31ma\x1b[0m\x1b[2K\x1b(B \x1b]8;;http://x\x07b\x1b]8;;\x1b\\ [1m"),
    "a b [1m",
  );
});
