// What happens to a night's work when the user, the base or a limit comes between its runs.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { afterReadingPlan, readPlanItems } from "../../src/task/plan.ts";
import type { Task } from "../../src/task/task.ts";
import { range } from "../queue/queue.ts";
import { until } from "../support/until.ts";
import { CHECK, CHECKED, Night } from "./night.ts";

const PLAN = { ...CHECKED, "PLAN.md": "- [ ] One\n- [ ] Two\n" };
const LIMIT = `fail "You've hit your usage limit. Try again later."`;

/** A turn that goes on in its thread is not sent the task's prompt, so a note carries the fake Codex's script. */
async function goOn(night: Night, script: string): Promise<void> {
  await night.ok("reply", "a", `Go on\n!tool; ${script}`);
  await night.ok("run-now", "a");
  await night.run("run-due");
}

describe("between the runs of a night", { concurrency: true }, () => {
  test("an accept during a usage limit leaves the half-done item to the turn that goes on", async (t) => {
    const night = await Night.with(t, PLAN);
    await night.add(["touch one", `touch half; ${LIMIT}`], "--plan", "PLAN.md", "--verify", CHECK);
    await night.run("run-due");
    await night.ok("accept", "a");
    await goOn(night, "touch rest");
    assert.equal(await night.shell(`git diff --name-only main ${night.branch} | xargs`), "PLAN.md half rest");
  });

  test("a turn that a usage limit cut off still gets its tries at a red check", async (t) => {
    const night = await Night.with(t);
    await night.add([`touch work broken; ${LIMIT}`], "--repeat", "--verify", CHECK, "--max-runs", "2");
    await night.run("run-due");
    await goOn(night, "true");
    assert.match((await night.prompts())[2]!, /Make the check pass/);
  });

  test("a fresh clone goes on with the kept runs, and says that it lacks the half-done one", async (t) => {
    const night = await Night.with(t, PLAN);
    await night.add(["touch one", `touch half; ${LIMIT}`], "--plan", "PLAN.md", "--verify", CHECK);
    await night.run("run-due");
    const fresh = "git clone -q --no-local --single-branch work fresh && rm -rf work && mv fresh work";
    await night.shell(fresh, night.directory);
    await goOn(night, "touch two");
    const [, , third] = await night.history();
    assert.match(`${third.status}: ${third.note}`, /^succeeded: .*not in this clone/);
    assert.match((await night.prompts())[2]!, /not in the files/);
    assert.equal(await night.shell(`git diff --name-only main ${night.branch} | xargs`), "PLAN.md one two");
  });

  test("a fresh clone gets each commit of a long change, of which a run bundles only the latest", async (t) => {
    const night = await Night.with(t);
    const turns = range(24).map((number) => `touch file-${number}; reply "Step ${number}"`);
    await night.add(turns, "--repeat", "--max-runs", "24");
    await night.ok("run-due");
    const stem = join(night.root, "changes", basename(night.branch));
    const endOf = async (suffix: string) => (await night.shell(`git bundle list-heads ${stem}.${suffix}`)).slice(0, 40);
    assert.deepEqual(await night.subjects(`${await endOf("bundle")}..${await endOf("later.bundle")}`), [
      "Step 23",
      "Step 24",
    ]);
    await night.shell(
      "git clone -q --no-local --single-branch work fresh; rm -rf work; mv fresh work",
      night.directory,
    );
    await night.ok("accept", "a");
    assert.deepEqual(
      await night.subjects("origin/main..main"),
      range(24).map((number) => `Step ${number}`),
    );
    assert.deepEqual(readdirSync(join(night.root, "changes")), []);
  });

  test("conflict markers that turn the check red excuse no run that leaves it red", async (t) => {
    const night = await Night.with(t, { "check.sh": "! grep -e '<<<' -e BUG file\n", file: "old\n" });
    const moveBase = `(cd ${night.work}; echo theirs >file; git -c user.name=U -c user.email=u@x commit -qam Theirs)`;
    const turns = [`echo ours >file; ${moveBase}; reply Ours`, "echo BUG >file; reply Bad"];
    await night.add(turns, "--repeat", "--verify", CHECK, "--max-runs", "2");
    await night.run("run-due");
    assert.deepEqual(await night.subjects(), ["Ours"]);
  });

  test("a plan in a folder and behind a link is ticked, and its change lands after the user has deleted it", async (t) => {
    const night = await Night.with(t, { "docs/plan.md": "\uFEFF* [ ] One\r\n" });
    await night.shell("ln -s docs/plan.md TODO");
    await night.add(["touch one"], "--plan", "TODO");
    await night.ok("run-due");
    assert.match(await night.shell(`git show ${night.branch}:docs/plan.md`), /\* \[x\] One/);
    await night.shell("git rm -q docs/plan.md; git commit -qm Finished");
    await night.ok("accept", "a");
    assert.equal(await night.shell("git ls-files"), "one");
  });

  test("a goal is not met while a --verify that the user named is red", async (t) => {
    const night = await Night.with(t, { ...CHECKED, broken: "" });
    await night.add(["touch goal", "rm broken"], "--repeat", "--verify", CHECK, "--until", "test -e goal");
    assert.match(await night.ok("run-due"), /task a done/);
    assert.equal(night.calls().length, 2);
  });

  test("a note that comes during the run that meets the goal still gets its run", async (t) => {
    const night = await Night.with(t);
    await night.add(["touch goal; hold", "touch docs"], "--repeat", "--until", "test -e goal");
    const runner = night.start(["run-due"]);
    await until("the first turn", () => night.calls().length === 1);
    await night.ok("reply", "a", "Add docs too");
    night.release("all");
    assert.match((await runner.done).stdout, /task a done/);
    assert.match((await night.prompts())[1]!, /Add docs too/);
  });

  test("a gate that closes ends the work, which has failed if its goal is still red", async (t) => {
    const night = await Night.with(t);
    const closed = `${night.directory}/closed`;
    await night.add([`touch one ${closed}`], "--repeat", "--until", "false", "--if", `test ! -e ${closed}`);
    assert.match((await night.run("run-due")).stdout, /task a failed: still red .*gate has closed/);
  });

  test("--through lands the commits before one that holds a secret", async (t) => {
    const night = await Night.with(t);
    const dotenv = night.write("secrets.env", "API_TOKEN=hunter2-hunter2-hunter2\n");
    const turns = ["touch one", "echo $API_TOKEN >two", "rm two; touch three"];
    await night.add(turns, "--repeat", "--max-runs", "3", "--dotenv", dotenv);
    await night.ok("run-due");
    await night.refused(1, /holds the secret API_TOKEN/, "accept", "a", "--through", "2");
    await night.ok("accept", "a", "--through", "1");
    await night.refused(1, /holds the secret API_TOKEN/, "accept", "a");
  });
});

test("a try that began with no item, or with another plan, is given no item to tick", () => {
  const status = { phase: "active", dueAt: 0, createdAt: 0, updatedAt: 0, next: { repair: 1 } };
  const task = { id: "a", spec: { plan: "PLAN.md", repeat: true }, status } as Task;
  const { next, phase } = afterReadingPlan(task, readPlanItems("- [ ] New\n")).status;
  assert.deepEqual([phase, next?.repair, next?.item], ["active", 1, undefined]);
});
