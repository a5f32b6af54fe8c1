import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { LONG_AGO, Scratch } from "../support/scratch.ts";

const NOTHING = { added: [], updated: [], removed: [], unchanged: [] };
const DAILY = "when: daily 9:00";
const DUE = `interval: 5m\nnext-run-at: ${LONG_AGO}`;

function put(scratch: Scratch, name: string, keys = DAILY, prompt = "Review.", project = scratch.work): string {
  return scratch.write(join(project, `.codex/loops/${name}.md`), `---\n${keys}\n---\n${prompt}\n`);
}

const stateOf = (scratch: Scratch) => readFileSync(join(scratch.root, "tasks.json"), "utf8");

describe("apply", { concurrency: true }, () => {
  test("a file's life: added, run, edited, removed and back with its history", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id", "mine", "--prompt", "by hand");
    const path = put(scratch, "review", `${DUE}\ntimeout: 5m\nbare: true`);
    scratch.write("work/.codex/loops/README.md", "# Our jobs");
    assert.deepEqual(await scratch.json("apply"), { ...NOTHING, added: ["review"] });

    put(scratch, "review", `${DUE}\nbare: true`, "Review again.");
    put(scratch, "other");
    await scratch.ok("run-due");
    assert.deepEqual(
      scratch.calls().map(({ prompt }) => prompt),
      ["Review."],
    );
    assert.match(
      await scratch.ok("status"),
      /differ from the tasks: other\.md is new, review\.md changed\. Run: codex-loop apply\n/,
    );

    const { dueAt } = scratch.store.require("review").status;
    assert.match(
      await scratch.ok("apply"),
      /^added other\n[^]*^updated review\n +changes: prompt, timeout \(removed\)$/m,
    );
    const { spec, status } = scratch.store.require("review");
    assert.deepEqual(
      [spec.prompt, spec.timeoutMs, status.dueAt, status.totals?.runs],
      ["Review again.", undefined, dueAt, 1],
    );
    assert.deepEqual((await scratch.json("status")).warnings, []);

    rmSync(path);
    assert.match((await scratch.json("status")).warnings[0], /review\.md is gone/);
    assert.deepEqual(await scratch.json("apply"), { ...NOTHING, removed: ["review"], unchanged: ["other"] });
    assert.equal(scratch.store.require("review").status.phase, "cancelled");

    put(scratch, "review", `${DUE}\nbare: true`, "Review again.");
    assert.match(await scratch.ok("status"), /review\.md is new/);
    assert.deepEqual(await scratch.json("apply"), { ...NOTHING, added: ["review"], unchanged: ["other"] });
    const back = scratch.store.require("review").status;
    assert.deepEqual([back.phase, back.totals?.runs], ["active", 1]);

    rmSync(join(scratch.work, ".codex"), { recursive: true });
    assert.deepEqual(await scratch.json("apply"), { ...NOTHING, removed: ["review", "other"] });
    assert.equal(scratch.store.require("mine").status.phase, "active");
  });

  test("--dry-run shows each host command in full, as text, and runs and stores nothing", async (t) => {
    const scratch = new Scratch(t);
    const long = `touch ran; echo ${"x".repeat(600)} end`;
    const keys = `${DAILY}\nworktree: true\nif: ${long}\nsetup: npm ci\nthen: |\n  echo one\n  echo two\nverify: npm test`;
    put(scratch, "a", keys, "Hide \x1b[2J this");
    const output = await scratch.ok("apply", "--dry-run");
    assert.match(output, /^would add a$/m);
    assert.ok(output.includes(`if runs on the host:\n    | ${long}\n`), output);
    assert.ok(output.includes("setup runs on the host:\n    | npm ci\n"));
    assert.ok(output.includes("then runs on the host:\n    | echo one\n    | echo two\n"));
    assert.ok(output.includes("verify: npm test") && !output.includes("\x1b"));
    assert.ok(!existsSync(scratch.root) && !existsSync(join(scratch.work, "ran")));
  });

  test("a fresh clone, another shell, other line ends and new comments change nothing", async (t) => {
    const scratch = new Scratch(t);
    put(scratch, "a", "when: every 2h\nexpires: 7d", "One.\nTwo.");
    put(scratch, "b", "when: in 30m");
    await scratch.ok("apply");
    await scratch.ok("pause", "b");
    const before = stateOf(scratch);
    renameSync(scratch.work, `${scratch.work}-old`);
    cpSync(`${scratch.work}-old`, scratch.work, { recursive: true });
    scratch.write(
      "work/.codex/loops/a.md",
      "\ufeff--- \r\nExpires : 7d # a week\r\nwhen: 'every 2h' \r\n---\r\n\r\nOne.\r\nTwo.",
    );
    const elsewhere = { cwd: scratch.folder("work/src"), env: { PATH: `/opt/bin:${scratch.env.PATH}` } };
    assert.equal((await scratch.start(["apply"], elsewhere).done).stdout, "unchanged a\nunchanged b (paused)\n");
    assert.equal(stateOf(scratch), before);

    await scratch.ok("edit", "a", "--model", "other");
    assert.deepEqual((await scratch.json("apply")).updated, ["a"]);
    assert.equal(scratch.store.require("a").spec.model, undefined);

    renameSync(scratch.work, `${scratch.work}-moved`);
    await scratch.start(["apply"], { cwd: `${scratch.work}-moved` }).done;
    assert.deepEqual(
      scratch.store.read().tasks.map(({ spec }) => spec.cwd),
      Array(2).fill(`${scratch.work}-moved`),
    );
  });

  test("two projects have files of the same name, and after-task stays within each", async (t) => {
    const scratch = new Scratch(t);
    const app = scratch.workspace("app");
    scratch.write("app/.codex/loop/config.json", `{"scheduler":{"timezone":"Asia/Tokyo"}}`);
    for (const project of [scratch.work, app]) {
      put(scratch, "review", DAILY, "Review.", project);
      put(scratch, "follow", "after-task: review", "Follow up.", project);
    }
    await scratch.ok("apply");
    assert.deepEqual(await scratch.json("apply", app), { ...NOTHING, added: ["follow-app", "review-app"] });
    assert.equal(scratch.store.require("follow-app").spec.afterTask, "review-app");
    const { cwd, timezone } = await scratch.json("show", "review-app");
    assert.deepEqual([cwd, timezone], [app, "Asia/Tokyo"]);

    rmSync(join(app, ".codex/loops/review.md"));
    await scratch.refused(1, /follow\.md:2: --after-task "review" is neither a file/, "apply", app);
    put(scratch, "review", "after-task: follow", "Review.", app);
    await scratch.refused(1, /\.md:2: --after-task leads back/, "apply", app);
    rmSync(join(scratch.work, ".codex"), { recursive: true });
    assert.deepEqual((await scratch.json("apply")).removed, ["review", "follow"]);
    assert.equal(scratch.store.require("review-app").status.phase, "active");
  });

  test("a task that was added by hand keeps its id, and a read-only task its sandbox", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id", "review", "--prompt", "by hand");
    put(scratch, "review", `${DAILY}\nread-only: true`);
    assert.match((await scratch.run("apply")).stderr, /review was not made by apply, and runs as well as review-work/);
    assert.equal(scratch.store.require("review").spec.prompt, "by hand");
    put(scratch, "review", `${DAILY}\nread-only: false`);
    assert.match((await scratch.run("apply")).stderr, /review-work stays read-only/);
    assert.equal(scratch.store.require("review-work").spec.readOnly, true);
  });

  test("removing a file stops its run", async (t) => {
    const scratch = new Scratch(t);
    const path = put(scratch, "slow", DUE, "!hold");
    await scratch.ok("apply");
    const runner = scratch.start(["run-due"]);
    await scratch.started(1);
    rmSync(path);
    assert.equal(await scratch.ok("apply"), "removed slow\n");
    await runner.done;
    assert.equal((await scratch.runs("slow"))[0].status, "cancelled");
  });

  test("one bad file changes nothing, and is named with its line", async (t) => {
    const scratch = new Scratch(t);
    put(scratch, "a");
    await scratch.ok("apply");
    const before = stateOf(scratch);
    put(scratch, "a", DAILY, "Changed.");
    symlinkSync(scratch.home, join(scratch.work, "link"));
    scratch.write("home/secret", "A=1");
    execFileSync("mkfifo", [join(scratch.work, "pipe")]);
    for (const [keys, message, prompt] of [
      [`${DAILY}\nmax_runs: 3`, /z\.md:3: Unknown key "max_runs"\. Did you mean max-runs/],
      [`${DAILY}\nname: Nightly`, /z\.md:3: .*no key name\. The file's name is the task's id/],
      ["tz: UTC\nschedule: daily 9:00", /z\.md:3: .*no key schedule\. Give the schedule to when/],
      [`${DAILY}\nworktree: yes`, /z\.md:3: worktree is a switch/],
      [`${DAILY}\nsetup: npm ci`, /z\.md:3: --setup applies only with --worktree/],
      [`${DAILY}\nif: echo (`, /z\.md:3: --if: \/bin\/sh cannot read/],
      ["tz: UTC\nwhen: blue moon", /z\.md:3: /],
      ["model: m", /z\.md: Nothing says when the task runs/],
      [DAILY, /z\.md: There is no prompt/, ""],
      [DAILY, /z\.md: The file is past the limit/, "x".repeat(300_000)],
      [`${DAILY}\ncwd: ..`, /z\.md:3: cwd leads out of the project/],
      [`${DAILY}\ndotenv: link/secret`, /z\.md:3: dotenv leads out of the project/],
      [`${DAILY}\nprompt-file: ~/secret`, /z\.md:3: prompt-file leads out of the project/, ""],
      [`${DAILY}\nprompt-file: pipe`, /z\.md:3: prompt-file must name a regular file/, ""],
    ] as const) {
      put(scratch, "z", keys, prompt);
      await scratch.refused(1, message, "apply");
    }
    assert.match(await scratch.ok("status"), /a\.md changed, z\.md is new/);
    rmSync(join(scratch.work, ".codex/loops/z.md"));
    symlinkSync(join(scratch.home, "secret"), join(scratch.work, ".codex/loops/z.md"));
    await scratch.refused(1, /"z\.md" in \.codex\/loops is a link/, "apply");
    assert.equal(stateOf(scratch), before);
  });

  test("it is refused inside a run, without a folder, and where the folder is a link", async (t) => {
    const scratch = new Scratch(t);
    const { stderr } = await scratch.start(["apply"], { env: { CODEX_LOOP_JOB: "job" } }).done;
    assert.match(stderr, /refused inside a codex-loop run/);
    await scratch.refused(1, /There is no folder .*\.codex\/loops/, "apply");
    scratch.write("work/jobs/a.md", `---\n${DAILY}\ncwd: jobs\nread-only: true\nprompt-file: jobs/prompt.txt\n---\n`);
    scratch.write("work/jobs/prompt.txt", "From a file.\n");
    symlinkSync("../jobs", join(scratch.folder("work/.codex"), "loops"));
    await scratch.refused(1, /loops is a link/, "apply");
    await scratch.ok("apply", "jobs");
    const { cwd, prompt } = scratch.store.require("a").spec;
    assert.deepEqual([cwd, prompt], [join(scratch.work, "jobs"), "From a file."]);
  });
});
