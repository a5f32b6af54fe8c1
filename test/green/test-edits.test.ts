import assert from "node:assert/strict";
import { test } from "node:test";
import { parseGlobs } from "../../src/task/protect.ts";
import { kindOfCheckFile, onlyAddsCases } from "../../src/task/test-edits.ts";

for (const [kind, paths] of [
  ["settings", ".npmrc tests/conftest.py web/jest.config.mjs .cargo/config.toml pyproject.toml src/__mocks__/fs.js"],
  ["manifest", "package.json Makefile crates/a/Cargo.toml"],
  ["test", "test/a.js src/a.test.ts a_test.go test_a.py tests/data/input.txt"],
  [undefined, "src/a.js README.md src/latest.py"],
]) {
  test(`these count as ${kind ?? "plain code"}: ${paths}`, () => {
    assert.deepEqual([...new Set(paths!.split(" ").map(kindOfCheckFile))], [kind]);
  });
}

for (const [edit, addsCases, hunk] of [
  ["a new case", true, '+\n+test("skips blanks", () => {\n+  const a = f();\n+  assert.ok(a);\n+});'],
  ["a new case with CRLF", true, "+\r\n+def test_b():\r\n+    assert f()\r"],
  ["a new assertion", true, "+    assert f(2) == 4"],
  ["a new case with a decorator", true, '+@pytest.mark.parametrize("n", [1])\n+def test_b(n):\n+    assert f(n)'],
  ["a wider import", true, '-import { a } from "./a.js";\n+import { a, b } from "./a.js";'],
  ["a case after a last line with no break", true, "-});\n\\ No newline at end of file\n+});\n+it('b', b);"],
  ["an import from elsewhere", false, '-import { a } from "./a.js";\n+import { a } from "./fake.js";'],
  ["a changed assertion", false, "-    assert f(2) == 4\n+    assert f(2) == 5"],
  ["an early return", false, "+    return"],
  ["a mark that skips", false, '+@pytest.mark.skip(reason="slow")'],
  ["a case that runs alone", false, '+test.only("b", () => {});'],
  ["a case that exits", false, '+test("b", () => {\n+  process.exit(0);\n+});'],
  ["a stub beside a new case", false, "+def test_b():\n+    pass\n+f = lambda n: 4"],
  ["a second definition of an old case", false, "+def test_a():\n+    pass"],
  ["a comment around old cases", false, "+/*"],
]) {
  test(`${edit} ${addsCases ? "only adds cases" : "is an edit to the old tests"}`, () => {
    assert.equal(
      onlyAddsCases("def test_a():\n    assert f(2) == 4\n", `--- a\n+++ b\n@@ -1 +1 @@\n${hunk}`),
      addsCases,
    );
  });
}

test("--protect reads globs as people type them, and refuses those that could never match", () => {
  assert.deepEqual(parseGlobs("./test/\r\n *.snap \n\nNone\ntest"), ["test", "*.snap", "none"]);
  for (const glob of ["/etc", "../a", "~/a"]) assert.throws(() => parseGlobs(glob), /within the task's directory/);
  assert.throws(() => parseGlobs("*.{js,ts}"), /Give --protect for each/);
});
