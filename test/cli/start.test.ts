import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { MARK } from "../../src/host/managed-file.ts";
import { DAY, HOUR } from "../../src/schedule/duration.ts";
import { liveRunner } from "../../src/store/runner-lock.ts";
import { isLeaving, standbyDaemon } from "../../src/store/standby.ts";
import { FAKE_CODEX, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { read } from "../host/support.ts";

const daemonPid = (stdout: string) => Number(/\(pid (\d+)\)/.exec(stdout)?.[1]);

/** A run-due that holds the root until the test releases it. */
async function holdWithRunDue(scratch: Scratch) {
  await scratch.addDue("slow", "!hold");
  const pass = scratch.start(["run-due"]);
  await scratch.started(1);
  return pass;
}

describe("start", { concurrency: true }, () => {
  test("runs the loop at once under a new daemon, and says when it expires and how to stop it", async (t) => {
    const scratch = new Scratch(t);
    const stdout = await scratch.ok("start", "$loop", "5m", "check", "CI", "--id", "ci");
    assert.match(stdout, /^added ci kind=loop status=active .* prompt=check CI\n/);
    assert.match(stdout, /then 5m after each run.*expires in 7d.*codex-loop daemon stop.*codex-loop cancel ci/s);
    assert.equal(daemonPid(stdout), liveRunner(scratch.root)?.pid);
    assert.equal((await scratch.runs("ci"))[0].status, "succeeded");
    const { spec, status } = scratch.store.require("ci");
    assert.equal(spec.expires!.at, status.createdAt + 7 * DAY);

    const second = await scratch.ok("start", "1h", "--prompt", "5m of tidying", "--expires", "never", "--id", "tidy");
    assert.match(second, /then 1h after.*never expires.*already up/s);
    assert.equal(daemonPid(second), daemonPid(stdout));
    assert.equal((await scratch.started(2))[1]!.prompt, "5m of tidying");
  });

  test("a bad spec adds nothing and starts nothing", async (t) => {
    const scratch = new Scratch(t);
    await scratch.refused(2, /5x/, "start", "5x", "go");
    await scratch.refused(2, /no prompt/, "start", "5m");
    await scratch.refused(2, /given twice/, "start", "5m", "go", "--prompt", "stay");
    await scratch.refused(2, /Both --when and "5m" say when/, "start", "5m", "go", "--when", "daily 9:00");
    await scratch.refused(2, /--tz names another zone/, "start", "daily 9:00 UTC go", "--tz", "Asia/Tokyo");
    await scratch.refused(2, /\n {2}codex-loop cancel --all --here\n/, "start", "$loop", "stop");
    await scratch.refused(2, /\n {2}codex-loop list\n/, "start", "list");
    assert.equal(existsSync(scratch.root), false);
  });

  test("a refusal's line can be pasted, keeps the other flags, and makes a task that waits for its time", async (t) => {
    const scratch = new Scratch(t);
    const words = "every morning summarise Sam's $HOME";
    const { stderr } = await scratch.refused(2, /no time of day/, "start", words, "--read-only", "--id", "news");
    const line = stderr.trim().split("\n").at(-1)!;
    const stdout = execSync(line, { env: scratch.env, cwd: scratch.work, encoding: "utf8" });
    assert.match(
      stdout,
      /^added news kind=schedule .*(\S+ 09:00 \+00:00.*){3}never expires.*reboot.*(systemd|launchd) install/s,
    );
    const { spec, status } = scratch.store.require("news");
    assert.deepEqual([spec.prompt, spec.readOnly, spec.memory], ["summarise Sam's $HOME", true, true]);
    assert.equal(status.dueAt! % DAY, 9 * HOUR);
  });

  test("only a loop of under a day expires", async (t) => {
    const scratch = new Scratch(t);
    const stdout = await scratch.ok("start", "10m fix the daily report script");
    assert.match(stdout, /^added fix-daily .*expires in 7d/s);
    assert.doesNotMatch(stdout, /reboot/);
    assert.match(await scratch.ok("start", "30d tidy branches"), /^added .*runs now.*never expires.*reboot/s);
    for (const path of [".config/systemd/user/codex-loop.service", "Library/LaunchAgents/codex-loop.plist"])
      scratch.write(join(scratch.home, path), MARK);
    assert.doesNotMatch(await scratch.ok("start", "--interval", "1d", "--prompt", "tidy"), /reboot/);
  });

  test("takes its timing from a flag, and with --after-task all its words are the prompt", async (t) => {
    const scratch = new Scratch(t);
    const once = await scratch.json(
      "start",
      "push",
      "--at",
      "tomorrow 5pm",
      "--tz",
      "Asia/Tokyo",
      "--id",
      "push",
      "--no-memory",
    );
    assert.deepEqual([once.kind, once.nextRunAt.slice(11, 16), once.expiresAt], ["once", "08:00", null]);
    assert.equal(scratch.store.require("push").spec.memory, undefined);
    await scratch.ok("start", "5m", "after", "it", "--after-task", "push", "--id", "next");
    const { spec, status } = scratch.store.require("next");
    assert.deepEqual(
      [spec.trigger, spec.prompt, spec.expires, status.dueAt],
      [{ kind: "after" }, "5m after it", undefined, null],
    );
    await scratch.ok("add", "--after-task", "push", "--prompt", "x", "--id", "added");
    assert.deepEqual(scratch.store.require("added").spec.trigger, { kind: "after" });
  });

  test("three at once share one daemon, and each loop runs once", async (t) => {
    const scratch = new Scratch(t);
    const ids = ["a", "b", "c"];
    const outputs = await Promise.all(ids.map((id) => scratch.ok("start", "5m", id, "--id", id)));
    assert.deepEqual(new Set(outputs.map(daemonPid)), new Set([liveRunner(scratch.root)?.pid]));
    for (const id of ids) await scratch.runs(id);
    assert.deepEqual(
      scratch
        .calls()
        .map(({ prompt }) => prompt)
        .toSorted(),
      ids,
    );
  });

  test("while a run-due holds the root, one daemon waits and then takes over", async (t) => {
    const scratch = new Scratch(t);
    const pass = await holdWithRunDue(scratch);
    const outputs = await Promise.all(["a", "b"].map((id) => scratch.ok("start", "5m", id, "--id", id)));
    for (const stdout of outputs) assert.match(stdout, new RegExp(`waits for the run-due \\(pid ${pass.pid}\\)`));
    scratch.release();
    assert.equal((await pass.done).code, 0);
    for (const id of ["a", "b"]) await scratch.runs(id);
    assert.deepEqual(new Set(outputs.map(daemonPid)), new Set([liveRunner(scratch.root)?.pid]));
    assert.equal(scratch.calls().length, 3);
  });

  test("while a daemon drains, its run finishes and a successor serves the new loop", async (t) => {
    const scratch = new Scratch(t);
    const first = daemonPid(await scratch.ok("start", "5m", "!hold", "--id", "slow"));
    await scratch.started(1);
    const stop = scratch.start(["daemon", "stop", "--drain"]);
    await until("the daemon drains", () => isLeaving(liveRunner(scratch.root)));
    const second = daemonPid(await scratch.ok("start", "5m", "next", "--id", "next", "--read-only"));
    assert.deepEqual([scratch.calls().length, stop.child.exitCode], [1, null]);
    scratch.release();
    assert.equal((await stop.done).stdout, `daemon: stopped (pid ${first})\n`);
    for (const id of ["slow", "next"]) assert.equal((await scratch.runs(id))[0].status, "succeeded");
    assert.equal(liveRunner(scratch.root)?.pid, second);
  });

  test("says so when Codex is missing, or when no daemon can start", async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ limits: { daily_tokens: "env:UNSET" } });
    await scratch.refused(1, /Added a, but no daemon could be started.*UNSET/, "start", "5m go", "--id", "a");
    scratch.configure({ codex: { binary: "no-such-codex" } });
    await scratch.refused(0, /warning: Codex was not found: no-such-codex/, "start", "5m go");
  });

  test("says that Codex is missing beside a daemon that is up too", async (t) => {
    const scratch = new Scratch(t);
    rmSync(join(scratch.bin, "codex"));
    await scratch.daemon();
    await scratch.refused(0, /warning: Codex was not found/, "start", "in 1h go");
  });

  test("with no cadence adds nothing, and gives the lines for once and for a loop", async (t) => {
    const scratch = new Scratch(t);
    const rows = [
      ["add a changelog line once", "add a changelog line"],
      ["fix it now", "fix it"],
    ];
    for (const [typed, prompt] of rows) {
      const { stderr } = await scratch.refused(2, /needs a cadence/, "start", ...typed!.split(" "), "--read-only");
      assert.deepEqual(stderr.trim().split("\n  ").slice(1), [
        `codex-loop do '${prompt}' --read-only`,
        `codex-loop start 10m --read-only --prompt '${prompt}'`,
      ]);
    }
    assert.deepEqual(scratch.store.read().tasks, []);
  });

  test("--follow shows the first run, and exits 1 if that fails", async (t) => {
    const scratch = new Scratch(t);
    const { code, stdout } = await scratch.run("start", "5m", "--prompt", "!fail broken", "--follow");
    assert.match(stdout, /^error +broken\n(.*\n)*result +failed after/m);
    assert.equal(code, 1);
  });

  test("--dry-run shows the prompt and writes nothing", async (t) => {
    const scratch = new Scratch(t);
    const stdout = await scratch.ok("start", "5m check CI", "--dry-run");
    assert.match(stdout, /5m after each run.*The prompt of check-ci:\ncheck CI\n\n\(Scheduler's note\)/s);
    assert.equal(existsSync(scratch.root), false);
  });
});

describe("the detached daemon", { concurrency: true }, () => {
  test("keeps its flags and relative paths, and refuses a second one", async (t) => {
    const scratch = new Scratch(t);
    rmSync(join(scratch.bin, "codex"));
    scratch.write("work/my-codex", read(FAKE_CODEX), 0o755);
    const flags = ["--json", "--codex-bin", "./my-codex", "--codex-arg", "--model", "--codex-arg", "small"];
    const started = await scratch.start(["daemon", "--detach", ...flags], { env: { CODEX_HOME: "own" } }).done;
    const { pid } = JSON.parse(started.stdout);
    await scratch.refused(1, new RegExp(`busy.*pid ${pid}`), "daemon", "--detach");
    // A task would otherwise keep the CODEX_HOME of the shell that added it.
    delete scratch.env.CODEX_HOME;
    await scratch.addDue("job", "hello");
    const { args, env } = (await scratch.started(1))[0]!;
    assert.match(args.join(" "), /small/);
    assert.ok(env.includes(`CODEX_HOME=${scratch.work}/own\n`));
  });

  test("logs to a private file that is rotated at 1 MiB", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("job", "hello");
    const log = scratch.write(join(scratch.root, "daemon.log"), "x".repeat(1024 * 1024));
    scratch.write(`${log}.1`, "the oldest lines");
    await scratch.ok("daemon", "--detach");
    await scratch.runs("job");
    await scratch.ok("daemon", "stop");
    assert.match(read(log), /^\S+Z daemon: started.*run job succeeded.*daemon: stopped\n$/s);
    assert.equal(statSync(log).mode & 0o777, 0o600);
    assert.equal(statSync(`${log}.1`).size, 1024 * 1024);
  });
});

describe("daemon stop", { concurrency: true }, () => {
  test("interrupts a run in flight, even in a suspended daemon, and keeps the task", async (t) => {
    const scratch = new Scratch(t);
    const pid = daemonPid(await scratch.ok("start", "5m", "!hold", "--id", "slow"));
    await scratch.started(1);
    process.kill(pid, "SIGSTOP");
    assert.deepEqual(await scratch.json("daemon", "stop"), { status: "stopped", pid });
    assert.equal((await scratch.runs("slow"))[0].status, "interrupted");
    assert.equal(scratch.store.require("slow").status.phase, "active");
    assert.equal(existsSync(join(scratch.root, "scheduled_tasks.lock")), false);
    assert.equal(await scratch.ok("daemon", "stop"), "daemon: not running\n");
  });

  test("also stops a daemon that waits to take over", async (t) => {
    const scratch = new Scratch(t);
    const pass = await holdWithRunDue(scratch);
    await scratch.ok("start", "5m", "next");
    assert.ok(standbyDaemon(scratch.root));
    await scratch.ok("daemon", "stop");
    await pass.done;
    assert.deepEqual([standbyDaemon(scratch.root), liveRunner(scratch.root)], [undefined, undefined]);
    assert.equal(scratch.calls().length, 1);
  });
});
