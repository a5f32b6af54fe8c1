import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { processInfo } from "../../src/system/process-table.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

describe("run-due", { concurrency: 4 }, () => {
  it("runs a due loop once, with the prompt byte for byte, and counts the interval from the end", async (t) => {
    const scratch = new Scratch(t);
    const prompt = `  it's "$HOME" \`id\` $(touch x); é 🙂\r\n!reply good\n`;
    await scratch.addDue("a", prompt);
    assert.equal(await scratch.ok("run-due"), "run a succeeded\n");
    assert.equal(await scratch.ok("run-due"), "run-due: no due tasks\n");

    const [run] = await scratch.runs("a");
    const [call, ...others] = scratch.calls();
    assert.deepEqual(others, []);
    assert.equal(call!.prompt, prompt);
    // The arguments between these choose the sandbox, which has tests of its own.
    const ends = [...call!.args.slice(0, 6), call!.args.at(-1)];
    assert.deepEqual(ends, ["exec", "--cd", scratch.work, "--json", "--output-last-message", run.lastMessagePath, "-"]);
    const path = [...new Set(scratch.env.PATH!.split(":"))].join(":");
    assert.ok(call!.args.includes(`shell_environment_policy.set.PATH="${path}"`));
    assert.deepEqual(
      [run.status, run.reason, run.exitCode, run.tokens],
      ["succeeded", null, 0, { input: 100, cachedInput: 40, output: 10 }],
    );
    assert.match(readFileSync(run.jsonlPath, "utf8"), new RegExp(run.threadId));
    assert.equal(readFileSync(run.lastMessagePath, "utf8"), "good");
    const task = await scratch.json("show", "a");
    assert.equal(Date.parse(task.nextRunAt) - Date.parse(run.finishedAt), 60_000);
    const logs = readdirSync(dirname(run.jsonlPath));
    assert.deepEqual(logs.map((name) => name.replace(run.id, "")).sort(), [
      ".exit",
      ".jsonl",
      ".last.txt",
      ".prompt",
      "history.log",
    ]);
    for (const name of logs) assert.equal(statSync(join(dirname(run.jsonlPath), name)).mode & 0o777, 0o600);
  });

  it("judges a run by its exit status and turn.failed, never by stderr", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("noisy", "!echo 'WARNING: just so you know' >&2");
    await scratch.addDue("turn", "!echo 'WARNING: unrelated' >&2; fail 'the model said no'");
    await scratch.addDue("stderr", "!echo 'Error: no such thing' >&2; echo 'WARNING: unrelated' >&2; exit 3");
    await scratch.addDue("zero", `!echo '{"type":"turn.failed","error":{"message":"late"}}'`);
    const { code, stdout } = await scratch.run("run-due");
    assert.equal(code, 1);
    assert.deepEqual(stdout.trim().split("\n").toSorted(), [
      "run noisy succeeded",
      "run stderr failed exit=3 Error: no such thing",
      "run turn failed exit=1 the model said no",
      "run zero failed exit=0 late",
    ]);
    const [noisy] = await scratch.runs("noisy");
    assert.match(readFileSync(noisy.jsonlPath.replace(".jsonl", ".stderr.txt"), "utf8"), /just so you know/);
  });

  it("keeps odd and huge output whole, in flat memory", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue(
      "odd",
      String.raw`!echo 42; echo null; printf '\377\376\n'; head -c 200000000 /dev/zero | tr '\0' x; echo`,
    );
    await scratch.addDue("after", "!hold");
    const runner = scratch.start(["run-due"]);
    await scratch.started(2);
    const [run] = await scratch.runs("odd");
    assert.deepEqual([run.status, run.tokens.input], ["succeeded", 100]);
    assert.ok(statSync(run.jsonlPath).size > 200_000_000);
    if (process.platform === "linux")
      assert.ok(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${runner.pid}/status`, "utf8"))![1]) < 120_000);
  });

  it("records 127 when Codex is missing, and names the repair for a deleted workspace", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi");
    await scratch.addDue("homeless", "hi", "--cwd", scratch.workspace("gone"));
    rmSync(join(scratch.directory, "gone"), { recursive: true });
    const { code, stdout } = await scratch.run("run-due", "--codex-bin", "/nowhere/codex");
    assert.equal(code, 1);
    assert.match(stdout, /^run a failed exit=127 Codex was not found/m);
    assert.equal((await scratch.runs("a"))[0].exitCode, 127);
    assert.match((await scratch.runs("homeless"))[0].reason, /edit homeless --workspace/);
  });

  it("ends a hung run and its children at the timeout, while other tasks go on", async (t) => {
    const scratch = new Scratch(t);
    const ownSession = `${process.execPath} -e 'child_process.spawn("sleep", ["600"], { detached: true, stdio: "inherit" })'`;
    await scratch.addDue(
      "hung",
      `!trap '' TERM; sleep 600 & echo $! >sleeper; ${ownSession} & echo $! >child; hold never`,
      "--timeout",
      "2s",
    );
    await scratch.addDue("other", "hi", "--cwd", scratch.workspace("other"));
    const { code, stdout } = await scratch.run("run-due");
    assert.equal(code, 1);
    assert.match(stdout, /^run other succeeded\nrun hung timed-out .*2s/);
    const pids = [
      ...scratch.calls().map(({ pid }) => pid),
      ...["sleeper", "child"].map((name) => Number(readFileSync(join(scratch.work, name), "utf8"))),
    ];
    assert.deepEqual(pids.filter(processInfo), []);
  });

  it("runs four at once, but never two that may write to one directory", async (t) => {
    const scratch = new Scratch(t);
    symlinkSync(scratch.work, join(scratch.directory, "link"));
    const places = {
      first: ["--in-place"],
      nested: ["--in-place", "--cwd", scratch.folder("work/sub")],
      linked: ["--in-place", "--cwd", "../link"],
      reader: [],
    };
    for (const [id, flags] of Object.entries(places)) await scratch.addDue(id, "!hold", ...flags);
    for (const id of ["b", "c", "fifth"]) await scratch.addDue(id, "!hold", "--cwd", scratch.workspace(id));
    const runner = scratch.start(["run-due"]);
    await scratch.started(4);
    const running = (await scratch.json("list")).filter((task) => task.running).map((task) => task.id);
    assert.deepEqual(running, ["first", "reader", "b", "c"]);
    scratch.release();
    assert.equal((await runner.done).code, 0);
    const writers = (await scratch.json("runs"))
      .filter((run) => ["first", "nested", "linked"].includes(run.taskId))
      .reverse();
    assert.equal(writers.length, 3);
    assert.ok(writers[0].finishedAt <= writers[1].startedAt && writers[1].finishedAt <= writers[2].startedAt);
  });

  it("does not check a gate over and over while the directory that it falls back to is in use", async (t) => {
    const scratch = new Scratch(t);
    scratch.env.CODEX_LOOP_WORKTREE_ROOT = join(scratch.directory, "worktrees");
    const plain = ["--in-place", "--cwd", scratch.folder("no-git")];
    await scratch.addDue("a", "!hold", ...plain);
    const daemon = await scratch.daemon();
    await scratch.started(1);
    await scratch.addDue("b", "hi", "--if", "echo >>checks", ...plain);
    await until("it has fallen back", () => daemon.output.stderr.includes("b: no worktree"));
    await scratch.addDue("clock", "!sleep 0.5", "--read-only");
    await scratch.runs("clock");
    scratch.release();
    await scratch.runs("b");
    assert.equal(readFileSync(join(scratch.directory, "no-git/checks"), "utf8").length, 1);
  });

  it("does not run a task that was paused while it waited its turn", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "!hold");
    await scratch.addDue("b", "hi");
    const runner = scratch.start(["run-due", "--concurrency", "1"]);
    await scratch.started(1);
    await scratch.ok("pause", "b");
    scratch.release();
    assert.equal((await runner.done).stdout, "run a succeeded\n");
    assert.equal(scratch.calls().length, 1);
  });

  it("is busy while another runner holds the root, and names it", async (t) => {
    const scratch = new Scratch(t);
    const daemon = await scratch.daemon();
    await scratch.refused(1, new RegExp(`busy.*pid ${daemon.pid}`), "run-due");
    await scratch.refused(1, /busy/, "daemon");
    daemon.child.kill("SIGINT");
    await daemon.done;
    await until("the lock is gone", () => !existsSync(join(scratch.root, "scheduled_tasks.lock")));
  });
});
