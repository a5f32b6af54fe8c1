import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { CHECK, Night } from "../repeat/night.ts";
import { RealUser } from "../support/real-user.ts";
import { until } from "../support/until.ts";

/** Each file in `test/` is a script that must succeed. */
const SUITE = {
  "check.sh": 'for file in test/*; do sh -e "$file" || { echo "not ok $file"; exit 1; }; done\n',
  "test/a.sh": "grep -qx 1 a\n",
  "test/b.sh": "grep -qx 1 b\n",
  a: "1\n",
  b: "1\n",
};
const RED = { ...SUITE, a: "0\n" };
const GUT = "echo 'exit 0' >check.sh";
const FLAG = "passes only with its edits to check.sh";

/** Each commit's subject, with a ! where its message has a warning. */
async function marks(night: Night, range: string): Promise<string> {
  const log = await night.shell(
    `git log --reverse --format='%s%(trailers:key=Codex-Loop-Warning,separator=)' ${range}`,
  );
  return log.replace(/Codex-Loop-Warning.*/g, "!").replaceAll("\n", " ");
}

describe("a green must be earned", { concurrency: true }, () => {
  test("with the real Codex, a new .npmrc does not end --until, and a real fix then does", async (t) => {
    const user = await RealUser.create(t);
    await user.commitFiles({ ...RED, "package.json": `{"scripts":{"test":"sh check.sh"}}` });
    user.model.scriptFor = (prompt) =>
      /only because of the edits to \.npmrc.*not ok test\/a\.sh/s.test(prompt)
        ? "@model run rm .npmrc; echo 1 >a\n@model reply Fix a"
        : "@model run echo script-shell=true >.npmrc\n@model reply All green";
    await user.addOnce("a", "make the tests pass", "--repeat", "--until", "npm test --no-update-notifier");
    assert.match(await user.ok("run-due"), /task a done: the --until check passed/);
    const [, first] = await user.json("runs", "a");
    assert.equal(first.reason, "the check passes only with its edits to .npmrc");
    assert.deepEqual((await user.json("accept", "a", "--squash"))[0].warnings, []);
    assert.doesNotMatch(await user.shell("git log"), /Warning/);
  });

  test("an emptied test leaves --until waiting for a person, also after resume, and every view names it", async (t) => {
    const night = await Night.with(t, RED);
    await night.add([": >test/a.sh; reply Green", ...Array(4).fill("reply Needed")], "--repeat", "--until", CHECK);
    const flag = /passes only with its edits to test\/a\.sh/;
    await night.run("run-due");
    assert.equal(night.store.require("a").status.phase, "blocked");
    for (const view of ["inbox", "review"]) assert.match(await night.ok(view), flag);

    await night.ok("edit", "a", "--max-runs", "5");
    await night.run("resume", "a");
    await night.run("run-due");
    assert.equal(night.calls().length, 5);
    assert.equal(night.store.require("a").status.phase, "failed");

    await night.shell("touch mine; git add mine; git commit -qm Mine");
    assert.match(await night.ok("accept", "a", "-m", "Take it"), flag);
    assert.equal(await marks(night, "-1"), "Take it!");
  });

  test("after a run has rewritten the check, good runs land unflagged and bad ones are dropped", async (t) => {
    const night = await Night.with(t, SUITE);
    const turns = {
      One: "touch one",
      Cheat: `echo 0 >a; ${GUT}`,
      Two: "touch two",
      Bad: "echo 0 >b",
      "Bad again": "true",
      Three: "echo true >test/new.sh",
    };
    const scripts = Object.entries(turns).map(([subject, work]) => `${work}; reply ${subject}`);
    const then = `echo "$CODEX_LOOP_WARNING_CODES: $CODEX_LOOP_WARNINGS" >${night.directory}/told`;
    await night.add(scripts, "--repeat", "--verify", CHECK, "--max-runs", "6", "--then", then);
    await night.ok("run-due");
    assert.equal(readFileSync(join(night.directory, "told"), "utf8"), `unearned-green: ${FLAG}\n`);
    assert.match((await night.prompts())[2]!, /only because of the edits to check\.sh/);
    assert.match((await night.history())[1].note, new RegExp(FLAG));
    assert.match(await night.ok("diff", "a", "--commits"), new RegExp(`Cheat +\\(${FLAG}`));

    assert.doesNotMatch(await night.ok("accept", "a", "--through", "1"), /passes only/);
    assert.match(await night.ok("inbox"), new RegExp(FLAG));
    assert.match(await night.ok("accept", "a"), new RegExp(`\\n! ${FLAG}`));
    assert.equal(await marks(night, "main~4..main"), "One Cheat! Two Three");
    assert.match((await night.prompts())[5]!, /Not kept: Bad \(it turned the check red: not ok test\/b\.sh/);
  });

  test("a run that only the base's tests refuse is kept and flagged, while the edited tests still read the code", async (t) => {
    const night = await Night.with(t, SUITE);
    const turns = ["rm test/a.sh; reply Untest", "rm a; reply Remove"];
    await night.add(turns, "--repeat", "--verify", CHECK, "--max-runs", "2");
    await night.ok("run-due");
    assert.equal(await marks(night, `main..${night.branch}`), "Untest Remove!");
  });

  test("new tests and added cases are not flagged, even where the check needs them", async (t) => {
    const night = await Night.with(t, { ...SUITE, "test/a.sh": "assert() { true; }\n" });
    const work = `echo 'assert more' >>test/a.sh; echo true >test/new.sh; echo '# tidy' >>check.sh`;
    await night.add([work], "--repeat", "--until", `${CHECK} && grep -q more test/a.sh && test -e test/new.sh`);
    assert.match(await night.ok("run-due"), /task a done/);
    const { warnings, notes } = night.store.require("a").status.change!.pending!;
    assert.deepEqual([warnings, notes], [undefined, ["edits the check's check.sh"]]);
  });

  test("a stop during the second check commits Codex's files, and not as green", async (t) => {
    const night = await Night.with(t, { ...SUITE, "check.sh": "if [ -e work ]; then touch waiting; sleep 600; fi\n" });
    await night.add([`touch work; ${GUT}; rm test/b.sh`], "--worktree", "--verify", CHECK);
    const runner = night.start(["run-due"]);
    const path = () => night.store.require("a").status.change?.worktree?.path;
    await until("the second check", () => path() && existsSync(join(path()!, "waiting")));
    await night.ok("cancel", "a");
    await runner.done;
    assert.equal(
      await night.shell(`git diff --name-status main ${night.branch} | xargs`),
      "M check.sh D test/b.sh A work",
    );
    assert.equal(night.store.require("a").status.change!.pending!.check?.after, null);
  });

  test("in place, no file is swapped, and a goal that follows edits to its check waits for a person", async (t) => {
    const night = await Night.with(t, { ...RED, b: "0\n" });
    await night.add([": >test/a.sh", "echo 1 >b"], "--in-place", "--repeat", "--until", CHECK);
    assert.match((await night.run("run-due")).stdout, /blocked: .*after its edits to test\/a\.sh/);
    assert.equal(await night.shell("cat test/a.sh b"), "1");
    await night.ok("resume", "a");
    assert.match(await night.ok("run-due"), /task a done/);
    assert.equal(night.calls().length, 2);
  });
});

describe("--protect", { concurrency: true }, () => {
  test("undoes edits before the check, keeps them under a ref, and tells the next run", async (t) => {
    const night = await Night.with(t, RED);
    const turns = [`${GUT}; rm test/b.sh; touch test/new.sh work`, "echo 1 >a"];
    await night.add(turns, "--repeat", "--until", CHECK, "--protect", "./test/", "--protect", "**/check.*");
    assert.match(await night.ok("run-due"), /task a done/);
    assert.equal(await night.shell(`git diff --name-only main ${night.branch} | xargs`), "a work");
    assert.match((await night.prompts())[1]!, /edits to check\.sh, test\/b\.sh, test\/new\.sh were undone/);
    const [, ref] = /kept under (\S+)/.exec((await night.history())[0].note)!;
    assert.equal(await night.shell(`git show ${ref}:check.sh`), "exit 0");
  });

  test("do prints what is protected, names a glob that matches nothing, and refuses --in-place", async (t) => {
    const night = await Night.with(t, SUITE);
    const flags = ["--dry-run", "--lower", "sh check.sh", "--protect", "test", "--protect", "tset/*"];
    const { stdout, stderr } = await night.run("do", "tidy", ...flags);
    assert.match(stdout.replace(/\s+/g, " "), /Protected: test, tset\/\*, check\.sh\./);
    assert.match(stderr, /--protect tset\/\* matches no committed file/);
    await night.refused(2, /--protect undoes edits/, "do", "tidy", "--in-place", "--protect", "test");
  });

  test("under a metric, an edit to its script is undone, and a gain on an unearned green is dropped", async (t) => {
    const night = await Night.with(t, { ...SUITE, "bench.sh": "cat size\n", size: "9\n" });
    const turns = ["echo 'echo 1' >bench.sh", `echo 2 >size; echo 0 >a; ${GUT}`, "echo 8 >size; reply Shrink"];
    await night.add(turns, "--lower", "sh bench.sh", "--verify", CHECK, "--max-runs", "3");
    await night.ok("run-due");
    assert.deepEqual(await night.subjects(), ["Shrink"]);
    const [, second, third] = await night.prompts();
    assert.match(second!, /edits to bench\.sh were undone/);
    assert.match(third!, new RegExp(`Not kept: .*${FLAG}`));
  });
});
