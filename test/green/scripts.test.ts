import assert from "node:assert/strict";
import { test } from "node:test";
import { scriptsOf } from "../../src/changes/scripts-of.ts";

const FILES = {
  "check.sh": '# runs ./x\ntest "$(node sum.js)" = 3 && node sum.js && sh tools/lint.sh && sh check.sh\n',
  "package.json": JSON.stringify({
    scripts: { pretest: "./x", test: "npm run -s unit", unit: "node --test run.js", bench: "node bench.js" },
  }),
  Makefile: "all: app\n\t./x\nbench: app warm\n\t@node bench.js\nwarm:\n\tsh tools/lint.sh\n",
  "web/package.json": JSON.stringify({ scripts: { test: "node ../run.js" } }),
  ...Object.fromEntries(
    "x bench.js run.js sum.js main.py tools/lint.sh tools/timing.py src/parser.js src/a.js dist/app.js"
      .split(" ")
      .map((path) => [path, ""]),
  ),
};

for (const [command, scripts, folder = ""] of [
  ["sh check.sh", "check.sh tools/lint.sh"],
  ["bash -euo pipefail 'tools/lint.sh' 2>&1", "tools/lint.sh"],
  ["CI=1 timeout 60 node --expose-gc bench.js src/a.js | tail -1", "bench.js"],
  ["./x && sh -c 'node run.js'", "x run.js"],
  ["uv run python3 -m tools.timing", "tools/timing.py"],
  ["npm test", "package.json x run.js"],
  ["npm run --silent bench", "package.json bench.js"],
  ["cd web && yarn test", "web/package.json run.js"],
  ["pnpm test", "web/package.json run.js", "web/"],
  ["make -j2 bench", "Makefile bench.js tools/lint.sh"],
  ["node --check src/parser.js", ""],
  ["node --check run.js", ""],
  ["node src/parser.js", ""],
  ["python main.py", ""],
  ["wc -c dist/app.js", ""],
  ["grep -c TODO src/a.js", ""],
  ["pytest src/", ""],
  ["python -m pytest run.js", ""],
  ["node sum.js | grep -qx 3", ""],
  ['test "$(node sum.js)" = 3', ""],
  ["sh ../check.sh; sh /check.sh; sh missing.sh", ""],
]) {
  test(`the scripts of \`${command}\` are: ${scripts || "none"}`, async () => {
    assert.equal((await scriptsOf(command, folder, async (path) => FILES[path])).join(" "), scripts);
  });
}
