import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { LONG_AGO, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { NEEDS_TERMINAL, startOnTerminal, withoutColour } from "../support/terminal.ts";

describe("status", { concurrency: true }, () => {
  it("says what runs, what is next, what fails, and what is overdue and why", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("add", "--id=broken", "--interval=1h", "--next-run-at", LONG_AGO, "--prompt", "!fail 'no route'");
    assert.match(await scratch.ok("status"), /daemon --detach\n[^]*OVERDUE\nbroken +due .* no runner holds/);
    await scratch.run("run-due");
    await scratch.addDue("first", "!hold", "--in-place");
    const daemon = await scratch.daemon("--concurrency", "1");
    await scratch.started(2);
    await scratch.addDue("beside", "hi", "--in-place");
    await scratch.addDue("elsewhere", "hi", "--read-only");

    const text = await scratch.ok("status");
    assert.match(text, new RegExp(`^runner +daemon running \\(pid ${daemon.pid}, heartbeat `));
    assert.match(text, /RUNNING\nfirst +for \w+ +!hold/);
    assert.match(text, /^beside +due .* first is running in the same directory$/m);
    assert.match(text, /^elsewhere +due .* a free slot/m);
    assert.match(text, /FAILING\nbroken .* 1 failure: no route\n\nNEXT\nbroken +in /);
    const { total, active, lockPresent, lockStale, heldUntil, overdueCount } = await scratch.json("status");
    assert.deepEqual([total, active, lockPresent, lockStale, heldUntil, overdueCount], [4, 4, true, false, null, 2]);
  });

  it("and list tell of a hold once, however many tasks it keeps back", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("first", "!fail 'You have hit your usage limit.'");
    await scratch.run("run-due");
    await scratch.addDue("second", "hi");
    for (const command of ["status", "list"])
      assert.equal(
        (await scratch.ok(command)).match(/held by Codex's usage limit until \S+ .*; runs resume in /g)?.length,
        1,
      );
  });

  it("lists the ten that are longest overdue, and counts the rest", async (t) => {
    const scratch = new Scratch(t);
    const loop = {
      prompt: "hi",
      cwd: scratch.work,
      trigger: { kind: "interval", everyMs: 60_000 },
    } as const;
    scratch.store.update((draft) => {
      for (const dueAt of [7, 12, 3, 11, 1, 9, 5, 10, 8, 6, 4, 2]) draft.add({ id: `t${dueAt}`, spec: loop, dueAt });
    });
    const text = await scratch.ok("status");
    assert.equal(text.match(/^t\d+/gm)?.join(" "), "t1 t2 t3 t4 t5 t6 t7 t8 t9 t10");
    assert.match(text, /^and 2 more$/m);
  });

  it("and doctor report a daemon that was stopped with SIGSTOP, until it is continued", async (t) => {
    const scratch = new Scratch(t);
    const daemon = await scratch.daemon();
    daemon.child.kill("SIGSTOP");
    await until("it is stalled", async () => (await scratch.json("status")).runner.health === "stalled");
    await scratch.addDue("late", "hi");
    assert.match(await scratch.ok("status"), /^runner +daemon stalled[^]*^late +due .* the runner is stalled$/m);
    const doctor = await scratch.run("doctor");
    assert.equal(doctor.code, 1);
    assert.match(doctor.stdout, new RegExp(`^fail +runner +daemon stalled.*\n.*kill -CONT ${daemon.pid}$`, "m"));
    daemon.child.kill("SIGCONT");
    await scratch.runs("late");
    await scratch.ok("doctor");
  });

  it("tells of a killed daemon's lock and of the run that it left", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("left", "!hold");
    const daemon = await scratch.daemon();
    await scratch.started(1);
    daemon.child.kill("SIGKILL");
    await daemon.done;
    assert.match(await scratch.ok("status"), /^runner +none \(a stale lock[^]*^left .* the next runner adopts it$/m);
    scratch.release();
    await until("it has ended", async () => (await scratch.ok("status")).includes("it has ended; the next runner"));
  });

  it("--watch follows each task's outcomes, and q gives the terminal back", NEEDS_TERMINAL, async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("flaky", "![ -e once ] || { touch once; fail no; }");
    await scratch.run("run-due");
    const watch = startOnTerminal(scratch, ["status", "--watch"], { keys: "q" });
    await until("the failure is drawn", () => /flaky +active .* ✗ /.test(withoutColour(watch.output.stdout)));
    await scratch.runNext("flaky");
    await until("the success is drawn", () => withoutColour(watch.output.stdout).includes(" ✗✓ "));
    scratch.write("typed", "");
    const { code, stdout } = await watch.done;
    assert.equal(code, 0);
    assert.ok(stdout.endsWith("\x1b[?7h\x1b[?25h\x1b[?1049l"));
    await scratch.refused(2, /draws on a terminal/, "status", "--watch");
  });

  it(
    "--watch counts the tasks that a low screen has no room for, and outlasts damaged state",
    NEEDS_TERMINAL,
    async (t) => {
      const scratch = new Scratch(t);
      await Promise.all(["a", "b", "c", "d"].map((id) => scratch.addDue(id, "hi")));
      const watch = startOnTerminal(scratch, ["status", "--watch"], { rows: 11, keys: "q" });
      await until("it is drawn", () => /and 3 more.*q quits/.test(watch.output.stdout));
      scratch.write(`${scratch.root}/tasks.json`, "{");
      await until("the damage is named", () => watch.output.stdout.includes("tasks.json"));
      scratch.write("typed", "");
      assert.equal((await watch.done).code, 0);
    },
  );
});

describe("a runner's lines", { concurrency: true }, () => {
  it("are one for each event, with its time, from the foreground daemon", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("hello", "hi", "--max-runs", "1");
    const lines = (await scratch.ok("daemon", "--max-runs", "1")).trimEnd().split("\n");
    for (const line of lines) assert.match(line, /^\d{4}-\d\d-\d\dT[\d:.]+Z /);
    assert.deepEqual(
      lines.slice(1).map((line) => line.slice(line.indexOf(" ") + 1)),
      ["run hello started", "run hello succeeded", "task hello done: reached --max-runs 1", "daemon: stopped"],
    );
  });

  it("include progress from run-due on a terminal, which is wiped when it ends", NEEDS_TERMINAL, async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("slow", "!hold");
    const runDue = startOnTerminal(scratch, ["run-due"], { env: { NO_COLOR: "1" } });
    await until("progress is shown", () => /running: slow \d+s/.test(runDue.output.stdout));
    scratch.release();
    const afterLastWipe = (await runDue.done).stdout.split("\r\x1b[K").at(-1)!;
    assert.match(afterLastWipe, /^run slow succeeded \(\S+, 70 tokens\)\r\n$/);
  });

  it("include no progress in a pipe, and say why a due message has not gone out", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("quick", "hi");
    const { stdout, stderr } = await scratch.run("run-due");
    assert.deepEqual([stdout, stderr], ["run quick succeeded\n", ""]);
    await scratch.ok("cancel", "quick");
    await scratch.addDue("nudge", "hi", "--to", "00000000-0000-4000-8000-000000000001");
    assert.match((await scratch.run("run-due")).stdout, /^task nudge waits: no Codex app-server is listening[^\n]*\n$/);
  });
});
