import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { lockOwner } from "../../src/store/lock.ts";
import { pidOf } from "../../src/system/identity.ts";
import { CHECK, CHECKED, Night } from "../repeat/night.ts";
import { RealUser } from "../support/real-user.ts";
import { until } from "../support/until.ts";

const SIZED = { ...CHECKED, size: "412\n" };
const outcomes = async (night: Night) => (await night.history()).map(({ status, kept }) => `${status} ${kept}`);

describe("--lower and --higher", { concurrency: true }, () => {
  test("keep only the runs that improve the number, and tell Codex and the user how it went", async (t) => {
    const night = await Night.with(t, SIZED);
    await night.add(
      [
        "echo 350 >size; reply 'Inline the lexer\nLOOP: done'",
        "echo 377 >size; reply 'Add a cache'",
        "echo oops >size; reply 'Break the benchmark'",
        "echo 287 >size; reply 'Skip comments'",
        "reply 'LOOP: done'",
      ],
      "--lower",
      `echo >>${night.directory}/measured; touch report; cat size; echo 'warning 7' >&2`,
      "--verify",
      CHECK,
    );
    assert.match(await night.ok("run-due"), /task a done: Codex replied LOOP: done/);

    assert.deepEqual(await outcomes(night), [
      "succeeded true",
      "succeeded false",
      "failed false",
      "succeeded true",
      "succeeded false",
    ]);
    const runs = await night.history();
    assert.deepEqual([runs[1].metric, runs[2].metric], [{ before: 350, after: 377, samples: 1 }, null]);
    assert.equal(readFileSync(join(night.directory, "measured"), "utf8").length, 3 + 4);
    assert.equal(await night.shell(`git show ${runs[1].droppedRef}:size`), "377");
    assert.deepEqual(await night.subjects(), ["Inline the lexer", "Skip comments"]);
    assert.equal(await night.shell(`git diff --name-only main ${night.branch}`), "size");

    const prompt = (await night.prompts())[3]!;
    assert.match(prompt, /kept only if the last number that it prints is lower/);
    assert.match(prompt, /stands at 350\. It began at 412\./);
    assert.match(
      prompt,
      /Kept: Inline the lexer \(a gain: 412 → 350 \(−15%\)\)\nNot kept: Add a cache \(no gain: 350 → 377/,
    );
    assert.match(prompt, /Break the benchmark \(the --lower command printed no plain number on its last line: oops\)/);
    assert.deepEqual((await night.json("show", "a")).progress, { kept: 2, dropped: 2, first: 412, best: 287 });
    assert.match(await night.ok("show", "a"), /█▅▅▁/);
    assert.match(await night.ok("inbox"), /^READY\n.*412 → 287 \(−30%\), 2 kept, 2 dropped/);
    await night.ok("inbox", "--html", join(night.directory, "page.html"));
    const page = readFileSync(join(night.directory, "page.html"), "utf8");
    assert.deepEqual(page.match(/[\d]+, (kept|dropped)(?=<\/title>)/g), ["350, kept", "377, dropped", "287, kept"]);
  });

  test("call no model when the first measurement fails, or when the check is red already", async (t) => {
    const night = await Night.with(t, { ...SIZED, broken: "" });
    await night.add([], "--higher", "echo 5; echo 'no such file' >&2; exit 2");
    await night.run("run-due");
    assert.match((await night.json("show", "a")).reason, /--higher command exited with status 2: no such file/);
    await night.ok("edit", "a", "--higher", "cat size", "--verify", CHECK);
    await night.run("run-due");
    assert.match((await night.json("show", "a")).reason, /the check exits with status 1 before any work/);
    assert.deepEqual(night.calls(), []);
  });

  test("measure a noisy number in pairs, each side on its own build, also where only the check builds", async (t) => {
    const night = await Night.with(t, { size: "400\n", ".gitignore": "dist/\n" });
    const count = `${night.directory}/measured`;
    await night.add(
      ["echo 200 >size"],
      "--max-runs=1",
      "--lower",
      `cat dist/size >>${count}; echo $(cat dist/size).$(wc -l <${count} | tr -d ' ')`,
      "--verify",
      "mkdir -p dist; cp size dist",
    );
    await night.ok("run-due");
    const [{ kept, metric }] = await night.history();
    assert.deepEqual([kept, metric], [true, { before: 400.6, after: 200.7, samples: 6 }]);
    assert.equal(await night.shell(`xargs <${count}`), "400 400 400 200 400 400 200 200 400");
    assert.equal(await night.shell(`git show ${night.branch}:size`), "200");
  });

  test("give a run no credit for what the base has gained meanwhile, and let it resolve conflicts", async (t) => {
    const night = await Night.with(t, { one: "300\n", two: "111\n" });
    const onBase = (file: string, value: number) =>
      `(cd ${night.work}; echo ${value} >${file}; git -c user.name=u -c user.email=u@example.com commit -qam Base)`;
    await night.add(
      [`echo 290 >one; ${onBase("two", 11)}`, `echo 297 >one; ${onBase("one", 299)}`, "touch other", "echo 290 >one"],
      "--max-runs=4",
      "--lower",
      "echo $(($(grep -v '[<=>|]' one | head -n 1) + $(cat two)))",
    );
    await night.ok("run-due");
    assert.deepEqual(await outcomes(night), ["succeeded true", "succeeded false", "failed false", "succeeded true"]);
    assert.match((await night.prompts())[2]!, /only resolve the conflicts/);
    assert.match(await night.ok("show", "a"), /411 → 301 \(−27%\) on a base that has moved/);
  });

  test("measure while no other run is at work, and a kill frees those that wait", async (t) => {
    const night = await Night.with(t, SIZED);
    const [lock, at] = [join(night.store.root, "measure.lock"), (name: string) => join(night.directory, name)];
    await night.ok(
      "add",
      "--id=b",
      "--at=now",
      "--worktree",
      "--prompt",
      "!tool; touch b; hold b",
      "--verify",
      `test ! -e b || touch ${at("checked")}`,
    );
    const runner = night.start(["daemon"]);
    await until("the other task's turn", () => night.calls().length === 1);
    await night.add(
      [],
      "--max-runs=1",
      "--lower",
      `touch ${at("measured")}; while [ -d ${night.work} ]; do sleep 0.1; done`,
    );
    await until("the metric waits", () => lockOwner(lock) !== undefined);
    assert.equal(existsSync(at("measured")), false);
    night.release("b");
    await until("the measurement", () => existsSync(at("measured")));
    assert.deepEqual([readdirSync(lockOwner(lock)!.entry), existsSync(at("checked"))], [["b"], false]);
    process.kill(pidOf(lockOwner(lock)!.identity), "SIGKILL");
    await until("the other task's check", () => existsSync(at("checked")));
    runner.child.kill();
    await runner.done;
  });

  test("drop a run that is killed while the kept files have its place, and keep its work", async (t) => {
    const night = await Night.with(t, SIZED);
    const count = join(night.directory, "measured");
    const killsEngine = `kill -9 $(ls ${night.store.root}/measure.lock | cut -d. -f1)`;
    // The fifth measurement is the first of the kept files in a pair.
    const metric = `echo >>${count}; n=$(($(wc -l <${count}))); [ $n != 5 ] || ${killsEngine}; echo $(cat size).$n`;
    await night.add(["echo 200 >size"], "--max-runs=1", "--lower", metric);
    await night.run("run-due");
    const [{ status, change, droppedRef }] = await night.history();
    assert.deepEqual([status, change], ["interrupted", null]);
    assert.equal(await night.shell(`git show ${droppedRef}:size`), "200");
  });

  test("hold up another run for only a share of its timeout, and then say that they were disturbed", async (t) => {
    const night = await Night.with(t, SIZED);
    const [began, ran] = [join(night.directory, "began"), join(night.directory, "ran")];
    const waits = `touch ${began}; until [ -e ${ran} ] || [ ! -d ${night.work} ]; do sleep 0.1; done; cat size`;
    await night.add(["true", "true"], "--max-runs=1", "--lower", waits);
    const runner = night.start(["daemon"]);
    await until("the measurement", () => existsSync(began));
    await night.ok("add", "--id=b", "--at=now", "--worktree", "--timeout=12s", "--prompt", `!tool; touch ${ran}`);
    await until("the run's end", () => night.store.require("a").status.last !== undefined);
    assert.match((await night.history())[0].note, /measured while another run was at work/);
    runner.child.kill();
    await runner.done;
  });

  test("are refused where they cannot apply, and named when do begins", async (t) => {
    const night = await Night.with(t, SIZED);
    await night.refused(2, /--lower goes with a task that starts once/, "start", "5m", "x", "--lower=true");
    await night.refused(2, /--higher keeps or drops each run in a worktree/, "do", "x", "--higher=true", "--in-place");
    await night.refused(2, /a task has one metric/, "do", "x", "--higher=true", "--lower=true");
    const said = await night.ok("do", "x", "--lower", "cat size", "--dry-run");
    assert.match(said.replace(/\s+/g, " "), /Lower: cat size\. .*At most 30 runs, or 10 in a row with no gain\./);
  });

  test("measure in the real sandbox", async (t) => {
    const user = await RealUser.create(t);
    await user.commitFiles({ size: "1,024.5 kB\n" });
    const metric = `touch ${user.work}/escaped 2>/dev/null; cat size >&2`;
    await user.addOnce("a", "@model run echo 0.9MB >size", "--lower", metric, "--max-runs=1");
    await user.ok("run-due");
    const { kept, metric: measured } = await user.lastRun("a");
    assert.deepEqual([kept, measured], [true, { before: 1024.5, after: 900, samples: 1 }]);
    assert.equal(user.has("escaped"), false);
  });
});
