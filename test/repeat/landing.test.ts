import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { Owner } from "../support/scratch.ts";
import { CHECK, CHECKED, Night } from "./night.ts";

/** Three items of an ignored plan, each of which rewrites the same line. */
async function threeKeptRuns(t: Owner): Promise<Night> {
  const night = await Night.with(t, { ...CHECKED, ".gitignore": "PLAN.md\n", count: "0\n" });
  night.write(`${night.work}/PLAN.md`, "- One\n- Two\n- Three\n");
  const turns = ["One", "Two", "Three"].map((word) => `echo ${word} >count; touch ${word}; reply ${word}`);
  await night.add(turns, "--plan", "PLAN.md", "--verify", CHECK);
  await night.ok("run-due");
  return night;
}

describe("accepting a night's work", { concurrency: true }, () => {
  test("lands a commit for each kept run on a base that has moved, each through the user's hooks", async (t) => {
    const night = await threeKeptRuns(t);
    await night.shell("touch mine; git add mine; git commit -qm Mine");
    const hook = (name: string, script: string) =>
      night.shell(
        `mkdir -p .git/hooks; printf '#!/bin/sh\\n%s\\n' '${script}' >.git/hooks/${name}; chmod +x .git/hooks/${name}`,
      );
    await hook("pre-commit", "! grep -q Two count");
    await night.refused(1, /pre-commit hook refused its commit 2[^]*accept a --squash/, "accept", "a");
    await hook("pre-commit", "true");
    await hook("commit-msg", 'sed -i.old "1s/^/feat: /" "$1"');
    assert.match(await night.ok("accept", "a"), /^accepted a as 3 commits up to \w{7} on main: 4 files/);
    assert.deepEqual(await night.subjects("main~4..main"), ["Mine", "feat: One", "feat: Two", "feat: Three"]);
    assert.equal(await night.shell("git show main~1:count; git status --short"), "Two");
  });

  test("--through lands the first commits that diff --commits lists, and the rest go on waiting", async (t) => {
    const night = await threeKeptRuns(t);
    assert.match(await night.ok("diff", "a", "--commits"), /1 +\w{7} +2 files \+1 −1 +One\n.*Two\n *3 .*Three\n$/);
    await night.refused(1, /it has only 3 commits/, "accept", "a", "--through", "4");
    assert.match(await night.ok("accept", "a", "--through", "1"), /Still waiting: 2 commits/);
    assert.equal(await night.shell("cat count"), "One");
    assert.match(await night.ok("inbox"), /READY\n +a +Two: .*3 files \+1 −1/);

    await night.ok("discard", "a");
    night.script(["touch Two; reply Two", "touch Three; reply Three"], 4);
    await night.ok("retry", "a");
    await night.ok("run-due");
    assert.match((await night.prompts())[3]!, /ticked for you\.\n\nTwo\n/);
    await night.ok("accept", "a", "--squash");
    assert.deepEqual(await night.subjects("main~2..main"), ["One", "Two"]);
    assert.equal(await night.shell("git diff --name-only main~1 main | xargs"), "Three Two");
  });
});
