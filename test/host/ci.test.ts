import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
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
  const { code, stdout, stderr } = await scratch.spawn("sh", ["-ec", script], options).done;
  assert.equal(code, expected, stdout + stderr);
  return stdout;
}

/** The next job has a new home, with what the page's patterns have put into the cache. */
async function moveToNextJob(scratch: Scratch, cache: string): Promise<void> {
  const patterns = scriptAfter(/Save the state\n[^]*? path:/);
  assert.equal(scriptAfter(/Restore the state\n[^]*? path:/), patterns);
  const paths = new Set<string>();
  for (const [, isExcluded, pattern] of patterns.matchAll(/(!?)(.+)/g))
    for (const path of (await shell(scratch, `ls -d ${pattern} || true`)).match(/.+/g) ?? [])
      paths[isExcluded ? "delete" : "add"](path);
  for (const path of paths) cpSync(path, path.replace(scratch.home, cache), { recursive: true });
  rmSync(scratch.home, { recursive: true });
  cpSync(cache, scratch.home, { recursive: true });
}

/** The page's task file, and one that edits the checkout and goes on in its thread. */
function commitTaskFiles(scratch: Scratch): Promise<string> {
  scratch.write("work/.codex/loops/review.md", /^```md\n([^]*?)^```/m.exec(PAGE)![1]!);
  scratch.write(
    "work/.codex/loops/notes.md",
    "---\nwhen: daily 9:00\nsession: resume\nin-place: true\n---\nKeep notes.\n",
  );
  return shell(scratch, "git add . && git -c user.name=a -c user.email=a@example.com commit -qm tasks");
}

async function assertNotesWentOnInOneThread(scratch: Scratch): Promise<void> {
  const [second, first] = await scratch.json("runs", "notes");
  assert.deepEqual([first.status, second.status, second.threadId], ["succeeded", "succeeded", first.threadId]);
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
  it("for GitHub Actions let a task edit, and keep its thread and a failed run but never the key", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    const config = readFileSync(join(scratch.codexHome, "config.toml"));
    const [summary, cache] = [join(scratch.directory, "summary.md"), join(scratch.directory, "cache")];
    const job = async (review: string, expected: number) => {
      model.scriptFor = (prompt) => (prompt.includes("Keep notes") ? "@model run echo note >> notes" : review);
      assert.match(await shell(scratch, scriptAfter(/Apply the task files\n +run:/)), /^ok +isolation /m);
      for (const id of ["review", "notes"]) await scratch.ok("run-now", id);
      const env = { CODEX_API_KEY: KEY, GITHUB_STEP_SUMMARY: summary };
      await shell(scratch, scriptAfter(/Run what is due\n[^]*? run:/), { env }, expected);
      await moveToNextJob(scratch, cache);
      scratch.write(join(scratch.codexHome, "config.toml"), config);
    };
    await commitTaskFiles(scratch);
    await job("@model run env\n@model status 400", 1);
    await job("@model reply Nothing risky.", 0);

    const statuses = (await scratch.runs("review", 2)).map((run: { status: string }) => run.status);
    assert.deepEqual(statuses, ["succeeded", "failed"]);
    assert.match(readFileSync(summary, "utf8"), /\| `review` \| failed \|[^]*\| `review` \| succeeded \| \S+ \| 70 \|/);
    await assertNotesWentOnInOneThread(scratch);
    assert.equal(readFileSync(join(scratch.work, "notes"), "utf8"), "note\nnote\n");
    const toldToModel = JSON.stringify(model.requests);
    assert.ok(toldToModel.includes("CODEX_LOOP_JOB=review") && !toldToModel.includes(KEY));
    await shell(scratch, `grep -r ${KEY} ${cache}`, {}, 1);

    await shell(scratch, scriptAfter(/Write the inbox\n[^]*? run:/), { env: { RUNNER_TEMP: scratch.directory } });
    assert.match(readFileSync(join(scratch.directory, "inbox.html"), "utf8"), /Nothing risky/);
  });

  it("for Kubernetes let a task edit, and keep its thread and a gate's baseline from pod to pod", async (t) => {
    const scratch = new Scratch(t);
    const model = await useRealCodex(scratch);
    model.scriptFor = (prompt) => (prompt.includes("Keep notes") ? "@model run touch notes" : "");
    await commitTaskFiles(scratch);
    const volume = scratch.folder("state");
    Object.assign(scratch.env, {
      CODEX_LOOP_STATE_ROOT: join(volume, "root"),
      CODEX_HOME: join(scratch.directory, "pod/codex"),
      CODEX_API_KEY: KEY,
      REPOSITORY: scratch.work,
    });
    const pod = async () => {
      rmSync(scratch.folder("pod"), { recursive: true });
      scratch.write("pod/codex/config.toml", readFileSync(join(scratch.codexHome, "config.toml")));
      const script = scriptAfter(/args:\n +-/)
        .replaceAll(" /state/", ` ${volume}/`)
        // The tasks are made due once they are there, whatever today's date.
        .replace("exec ", "codex-loop run-now review\ncodex-loop run-now notes\nexec ");
      const output = await shell(scratch, script, { cwd: scratch.folder("pod") });
      assert.ok(existsSync(join(scratch.directory, "pod/project/notes")));
      return output;
    };
    assert.match(await pod(), /^ok +isolation [^]*^run review succeeded/m);
    assert.match(await pod(), /^task review gate closed/m);
    await assertNotesWentOnInOneThread(scratch);
    await shell(scratch, `grep -r ${KEY} ${volume}`, {}, 1);
  });
});

it("the cache has a change and its left-out files, but not its worktree", async (t) => {
  const scratch = new Scratch(t);
  const cache = join(scratch.directory, "cache");
  const prompt = "!echo run >>notes; echo report >.gitignore; echo found >report";
  await scratch.addDue("job", prompt, "--worktree", "--setup", "mkdir -p node_modules; touch node_modules/big");
  await scratch.runNext("job");
  const { branch } = (await scratch.json("show", "job")).worktree;
  await moveToNextJob(scratch, cache);
  assert.match(await shell(scratch, `find ${cache} -name big -o -name report`), /^\S+\.left-out\/report\n$/);
  await shell(scratch, `git branch -qD ${branch}; git reflog expire --expire=now --all; git prune`);
  await scratch.runNext("job");
  assert.match(await scratch.ok("diff", "job"), /^\+run\n\+run$/m);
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
    assert.match(summary, /^earlier\n### codex-loop\n[^]*^\| `good` \| succeeded \| \S+ \| 70 \| reported \|.* \|$/m);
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
