import assert from "node:assert/strict";
import { appendFileSync, cpSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { pidOf } from "../../src/system/identity.ts";
import { endProcessTree } from "../../src/system/process-tree.ts";
import { useRealCodex } from "../support/real-codex.ts";
import { LONG_AGO, PROJECT, Scratch, type SpawnOptions } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const PAGE = readFileSync(join(PROJECT, "references/ci.md"), "utf8");
const KEY = "not-a-real-key-4711";

/** The script of the page that `start` leads up to: a YAML block scalar or the rest of the line. */
function scriptAfter(start: RegExp): string {
  const [, block, indent, line] = new RegExp(`${start.source} (?:\\|\\n(( +).*\\n(?:\\2.*\\n)*)|(.*))`).exec(PAGE)!;
  return line ?? block!.replaceAll(new RegExp(`^${indent}`, "gm"), "");
}

async function shell(scratch: Scratch, script: string, options?: SpawnOptions, expected = 0): Promise<string> {
  const { code, stdout, stderr } = await scratch.spawn("bash", ["-ec", script], options).done;
  assert.equal(code, expected, stdout + stderr);
  return stdout;
}

function commit(scratch: Scratch): Promise<string> {
  return shell(scratch, "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m change");
}

/** Kills a runner in the middle of a run, and makes what it left look like the work of another machine. */
async function leaveRunOnOtherHost(scratch: Scratch, finishes: boolean): Promise<string> {
  await scratch.ok("add", "--id=job", "--when=every 1h", "--next-run-at", new Date().toISOString(), "--prompt=!hold");
  const runner = scratch.start(["run-due"]);
  await scratch.started(1);
  runner.child.kill("SIGKILL");
  await runner.done;
  if (finishes) {
    scratch.release();
    await until("it has ended", async () => (await scratch.ok("status")).includes("it has ended"));
  }
  const run = scratch.store.require("job").status.run!;
  assert.equal(run.kind, "exec");
  scratch.after(() => endProcessTree(pidOf(run.wrapper), 200));
  const abroad = (text: string) => text.replaceAll(run.wrapper.split(".").slice(2).join("."), "boot.1.otherhost");
  const [tasks, lock] = [join(scratch.root, "tasks.json"), join(scratch.root, "scheduled_tasks.lock")];
  scratch.write(tasks, abroad(readFileSync(tasks, "utf8")));
  const entry = join(lock, readdirSync(lock)[0]!);
  renameSync(entry, abroad(entry));
  return abroad(entry);
}

describe("the recipes, on the real Codex binary", { concurrency: true }, () => {
  it("for GitHub Actions keep a failed run, hide the key, and summarise each job", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    const summary = join(scratch.directory, "summary.md");
    const job = async (expected: number) => {
      const declared = await shell(scratch, scriptAfter(/Declare the tasks\n +run:/));
      assert.match(declared, /^ok +isolation /m);
      await scratch.ok("run-now", "review");
      const env = { CODEX_API_KEY: KEY, GITHUB_STEP_SUMMARY: summary };
      await shell(scratch, scriptAfter(/Run what is due\n[^]*? run:/), { env }, expected);
      // The next job has a new home, and the cache.
      await shell(
        scratch,
        "cd; tar cf ../cache.tar .local/state/codex-loop; rm -r .local .config; tar xf ../cache.tar",
      );
      await shell(scratch, "sed -i /shell_environment_policy/d ~/.codex/config.toml");
    };
    await commit(scratch);
    model.scriptFor = () => "@model run env\n@model status 400";
    await job(1);
    model.scriptFor = () => "@model reply Nothing risky.";
    await job(0);

    const statuses = (await scratch.runs("review", 2)).map((run: { status: string }) => run.status);
    assert.deepEqual(statuses, ["succeeded", "failed"]);
    assert.match(readFileSync(summary, "utf8"), /\| `review` \| failed \|[^]*\| `review` \| succeeded \| \S+ \| 70 \|/);
    const toldToModel = JSON.stringify(model.requests);
    assert.ok(toldToModel.includes("CODEX_LOOP_JOB=review") && !toldToModel.includes(KEY));
  });

  it("for Kubernetes keep the gate's baseline from one pod to the next", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    await commit(scratch);
    Object.assign(scratch.env, {
      CODEX_LOOP_STATE_ROOT: join(scratch.folder("state"), "root"),
      REPOSITORY: scratch.work,
    });
    const pod = () => {
      rmSync(scratch.folder("pod"), { recursive: true });
      // The task is made due after it has been declared, whatever today's date.
      const script = scriptAfter(/args:\n +-/).replace("exec ", "codex-loop run-now review\nexec ");
      return shell(scratch, script, { cwd: scratch.folder("pod") });
    };
    assert.match(await pod(), /^added review [^]*^ok +isolation [^]*^run review succeeded$/m);
    assert.match(await pod(), /^updated review [^]*^task review gate closed/m);
    assert.equal(model.requests.length, 1);
  });
});

describe("add --upsert", { concurrency: true }, () => {
  for (const timing of ["--interval=1h", "--when=every 1h", "--cron=0 9 * * *"]) {
    it(`with the same ${timing} keeps the task's place and history`, async (t) => {
      const scratch = new Scratch(t);
      const declare = (prompt: string, ...flags: string[]) =>
        scratch.json("add", "--id=job", "--upsert", timing, "--next-run-at", LONG_AGO, "--prompt", prompt, ...flags);
      await declare("first", "--model=small");
      await scratch.ok("run-due", "--now", LONG_AGO);
      const before = await scratch.json("show", "job");
      const after = await declare("second");
      assert.notEqual(Date.parse(before.nextRunAt), Date.parse(LONG_AGO));
      assert.deepEqual(
        [after.nextRunAt, after.createdAt, after.runCount, after.tokensUsed, after.prompt, after.model],
        [before.nextRunAt, before.createdAt, 1, 70, "second", undefined],
      );
    });
  }

  it("moves a task whose schedule changed, and revives none that was paused, ended or cancelled", async (t) => {
    const scratch = new Scratch(t);
    const declaration = (interval: string) => ["add", "--id=job", "--upsert", "--max-runs=1", "--prompt=hi", interval];
    const first = await scratch.json(...declaration("--interval=1d"));
    await scratch.ok("pause", "job");
    assert.equal((await scratch.json(...declaration("--interval=1h"))).status, "paused");
    assert.ok((await scratch.json("resume", "job")).nextRunAt < first.nextRunAt);
    await scratch.runNext("job");
    await scratch.refused(0, /job stays done/, ...declaration("--interval=1h"));
    await scratch.addDue("dropped", "hi");
    await scratch.ok("cancel", "dropped");
    await scratch.refused(1, /was cancelled/, "add", "--id=dropped", "--upsert", "--prompt=hi");
  });
});

describe("a root from another host, with a lock and a run in flight", { concurrency: true }, () => {
  for (const [finishes, status, code] of [
    [false, "interrupted", 1],
    [true, "succeeded", 0],
  ] as const) {
    it(`works at once as a copy, and records the run once as ${status}`, async (t) => {
      const scratch = new Scratch(t);
      await leaveRunOnOtherHost(scratch, finishes);
      const copy = (scratch.env.CODEX_LOOP_STATE_ROOT = join(scratch.directory, "restored"));
      cpSync(scratch.root, copy, { recursive: true });
      await scratch.ok("doctor");
      assert.match(await scratch.ok("logs", "job", "--follow"), /^running .* the next runner/m);
      assert.equal((await scratch.run("run-due")).code, code);
      assert.equal(await scratch.ok("run-due"), "run-due: no due tasks\n");
      const [run, ...others] = await scratch.json("runs");
      assert.deepEqual([run.status, others, scratch.calls().length], [status, [], 1]);
      assert.ok(run.jsonlPath.startsWith(copy));
    });
  }

  it("is busy on a volume that has moved, until the heartbeat is old", async (t) => {
    const scratch = new Scratch(t);
    const entry = await leaveRunOnOtherHost(scratch, true);
    utimesSync(entry, new Date(), new Date());
    await scratch.refused(1, /busy: .* on another host/, "run-due");
    utimesSync(entry, new Date(LONG_AGO), new Date(LONG_AGO));
    assert.match(await scratch.ok("status"), /^runner +run-due gone or stalled/);
    assert.equal(await scratch.ok("run-due"), "run job succeeded\n");
  });
});

describe("the job summary", { concurrency: true }, () => {
  it("is appended, with reasons as text and with no prompt or reply", async (t) => {
    const scratch = new Scratch(t);
    const path = (scratch.env.GITHUB_STEP_SUMMARY = join(scratch.directory, "summary.md"));
    appendFileSync(path, "earlier\n");
    await Promise.all([
      scratch.addDue("good", "private prompt\n!reply 'private reply'", "--max-runs=1"),
      scratch.addDue("bad", "!fail 'a | b <img> [c](https://example.com)'"),
      scratch.addDue("gated", "hi", "--if=false"),
    ]);
    assert.equal((await scratch.run("run-due")).code, 1);
    const summary = readFileSync(path, "utf8");
    assert.match(summary, /^earlier\n### codex-loop\n[^]*^\| `good` \| succeeded \| \S+ \| 70 \| +\|$/m);
    assert.match(summary, /\| a &#124; b &#60;img&#62; &#91;c&#93;\(https&#58;\/\/example.com\) \|$/m);
    assert.match(summary, /^Gates saved 1 model call\.\n\n- task good done: reached --max-runs 1$/m);
    assert.doesNotMatch(summary, /private/);
  });

  it("that cannot be written is a warning", async (t) => {
    const scratch = new Scratch(t);
    scratch.env.GITHUB_STEP_SUMMARY = scratch.work;
    await scratch.refused(0, /the job summary could not be written/, "run-due");
  });
});
