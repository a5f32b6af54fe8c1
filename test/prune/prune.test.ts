import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it, type TestContext } from "node:test";
import { DAY } from "../../src/schedule/duration.ts";
import { Project } from "../changes/project.ts";
import { RealAppServer } from "../support/app-server.ts";
import { useRealCodex } from "../support/real-codex.ts";
import { LONG_AGO, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

/** A task with one run from years ago and one from just now. */
async function withTwoRuns(t: TestContext) {
  const scratch = new Scratch(t);
  await scratch.addDue("job", "hi");
  await scratch.ok("run-due", "--now", LONG_AGO);
  await scratch.ok("run-due");
  const runs: { jsonlPath: string }[] = await scratch.json("runs");
  const kept = () => ({ recent: existsSync(runs[0]!.jsonlPath), old: existsSync(runs[1]!.jsonlPath) });
  return { scratch, kept };
}

describe("old logs", { concurrency: true }, () => {
  it("stays until prune is asked for, which keeps the records and other files", async (t) => {
    const { scratch, kept } = await withTwoRuns(t);
    const mine = scratch.write(join(scratch.root, "runs/job/2019-notes.txt"), "mine");
    await scratch.refused(2, /--older-than/, "prune");
    assert.match(await scratch.ok("prune", "--older-than", "30d", "--dry-run"), /^Would remove the logs of 1 run/);
    assert.deepEqual(kept(), { recent: true, old: true });

    assert.match(
      await scratch.ok("prune", "--older-than", "30d"),
      /^Removed the logs of 1 run: \d+ files, [\d.]+ (Ki)?B\./,
    );
    assert.deepEqual(kept(), { recent: true, old: false });
    assert.ok(existsSync(mine));
    assert.match(await scratch.ok("logs", "job", "--run", "2"), /have been pruned\ntokens +70 .*\nresult +succeeded/);
    assert.equal(await scratch.ok("prune", "--older-than", "30d"), "No log is older than 30d.\n");
  });

  it("of a run in flight stays, however old", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("slow", "!hold");
    const runner = scratch.start(["run-due", "--now", LONG_AGO]);
    await scratch.started(1);
    assert.equal((await scratch.json("prune", "--older-than", "1d")).files, 0);
    scratch.release();
    assert.equal((await runner.done).stdout, "run slow succeeded\n");
  });

  it("stays when the state is damaged", async (t) => {
    const { scratch, kept } = await withTwoRuns(t);
    scratch.write(join(scratch.root, "tasks.json"), "{");
    await scratch.refused(1, /tasks\.json/, "prune", "--older-than", "1d");
    assert.deepEqual(kept(), { recent: true, old: true });
  });

  it("goes with retention.days, by the real clock even under a --now in the future", async (t) => {
    const { scratch, kept } = await withTwoRuns(t);
    scratch.configure({ retention: { days: 30 } });
    await scratch.ok("run-due", "--now", "2099-01-01T00:00:00Z");
    assert.deepEqual(kept(), { recent: true, old: false });
  });

  it("goes with retention.days under the daemon too", async (t) => {
    const { scratch, kept } = await withTwoRuns(t);
    scratch.configure({ retention: { days: 30 } });
    await scratch.daemon();
    await until("the old run is pruned", () => !kept().old);
    assert.ok(kept().recent);
  });

  it("is looked for without creating a root", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("prune", "--older-than", "1d");
    assert.deepEqual(readdirSync(scratch.home), [".codex"]);
  });
});

const PRUNE_ALL = ["prune", "--older-than", "1d"];
const QUIET = "@model run true\n@model reply LOOP: quiet";

function sessionFiles(home: string): string[] {
  const names = readdirSync(home, { recursive: true, encoding: "utf8" });
  return names.filter((name) => /^(archived_)?sessions\/.*\.jsonl$/.test(name)).map((name) => join(home, name));
}

function hasSession(home: string, threadId: string): boolean {
  return sessionFiles(home).some((path) => path.includes("/sessions/") && path.includes(threadId));
}

/** Moves every date in the records, the logs' names and the sessions back, as if so many days had passed. */
function letDaysPass(scratch: Scratch, days: number): void {
  const earlier = (text: string) =>
    text.replaceAll(/\d{4}-\d\d-\d\d(?=T|")/g, (day) =>
      new Date(Date.parse(day) - days * DAY).toISOString().slice(0, 10),
    );
  const inRoot = readdirSync(scratch.root, { recursive: true, encoding: "utf8" }).map((name) =>
    join(scratch.root, name),
  );
  for (const path of [
    ...inRoot.filter((name) => /history\.|retention\.stamp|kept-refs/.test(name)),
    ...sessionFiles(scratch.codexHome),
  ])
    writeFileSync(path, earlier(readFileSync(path, "utf8")));
  for (const path of inRoot) renameSync(path, earlier(path));
}

describe("the sessions of old runs, on the real Codex", { concurrency: true }, () => {
  it("go with their subagents', but not those that a task or a person uses", async (t) => {
    const server = await RealAppServer.start(t);
    const user = server.home;
    const home = user.codexHome;
    const live = await server.thread();
    await user.addDue("inside", "tick", "--to", live.id, "--max-runs", "1");
    const spawn = '@model tool multi_agent_v1.spawn_agent {"message":"child"}\n@model run sleep 0.3';
    await user.addDue("parent", spawn, "--read-only");
    await user.addDue("resumed", "hi", "--read-only", "--session", "resume");
    const touched = ["continued", "open", "forked", "named"];
    for (const id of touched) await user.addDue(id, "hi", "--read-only");
    await until("the loop in the thread has run", async () => {
      await user.ok("run-due");
      return user.store.require("inside").status.phase === "done";
    });
    const threadOf: Record<string, string> = {};
    for (const { taskId, threadId } of await user.json("runs")) threadOf[taskId] = threadId;
    const files = sessionFiles(home).length;
    assert.equal(files, 8);
    assert.match(await user.ok("doctor"), /^ok +disk .* [2-9]\d\d\.\d KiB of Codex sessions/m);

    letDaysPass(user, 2);
    await user.spawn("codex", ["exec", "resume", threadOf.continued!, "and then?"]).done;
    await server.request("thread/resume", { threadId: threadOf.open });
    await server.request("thread/fork", { threadId: threadOf.forked });
    await server.request("thread/name/set", { threadId: threadOf.named, name: "mine" });
    assert.match(await user.ok(...PRUNE_ALL, "--dry-run"), /^Would remove \d Codex sessions?: /m);
    assert.equal(sessionFiles(home).length, files + 1);

    assert.match(await user.ok(...PRUNE_ALL), /^Removed 1 Codex session: \d+(\.\d)? KiB\.$/m);
    const kept = () =>
      Object.keys(threadOf)
        .filter((id) => hasSession(home, threadOf[id]!))
        .sort();
    assert.deepEqual(kept(), ["inside", "resumed", ...touched].sort());
    assert.equal(sessionFiles(home).length, files - 1);
    await assert.rejects(server.request("thread/read", { threadId: threadOf.parent }), /not loaded/);

    await server.drain();
    await user.ok("cancel", "resumed");
    assert.equal((await user.json(...PRUNE_ALL)).sessions, 2);
    assert.deepEqual(kept(), ["continued", "forked", "inside", "named"]);
  });

  it("go by default only for quiet runs, after 7 days, and once their task lets go of them", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    await scratch.addDue("quiet", QUIET, "--read-only");
    await scratch.addDue("resumed", QUIET, "--read-only", "--session", "resume");
    await scratch.addDue("reported", "hi", "--read-only");
    await scratch.ok("run-due");
    await scratch.ok("pause", "--all");
    const keptAfter = async (days: number) => {
      letDaysPass(scratch, days);
      assert.equal((await scratch.run("run-due")).stderr, "");
      const runs: { taskId: string; threadId: string; jsonlPath: string }[] = await scratch.json("runs");
      const kept = runs.map(({ taskId, jsonlPath, threadId }) => [
        taskId,
        `${existsSync(jsonlPath) ? "evidence" : "-"} ${hasSession(scratch.codexHome, threadId) ? "session" : "-"}`,
      ]);
      return Object.fromEntries(kept);
    };
    const all = "evidence session";
    assert.deepEqual(await keptAfter(6), { quiet: all, resumed: all, reported: all });
    assert.deepEqual(await keptAfter(2), { quiet: "- -", resumed: "- session", reported: all });
    await scratch.ok("cancel", "resumed");
    assert.deepEqual(await keptAfter(1), { quiet: "- -", resumed: "- -", reported: all });
    scratch.configure({ retention: { days: 8 } });
    assert.deepEqual(await keptAfter(0), { quiet: "- -", resumed: "- -", reported: "- -" });
  });

  it("go by default after 30 days for other runs, but not their logs or the thread that a reply goes on in", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    await scratch.addDue("loop", "hi", "--read-only");
    await scratch.addDue("ended", "hi", "--read-only", "--max-runs", "1");
    await scratch.ok("run-due");
    await scratch.ok("pause", "loop");
    const runAgain = () => scratch.ok("run-now", "loop").then(() => scratch.ok("run-due"));
    await runAgain();
    const keptAfter = async (days: number) => {
      letDaysPass(scratch, days);
      assert.equal((await scratch.run("run-due")).stderr, "");
      const runs = [...(await scratch.json("runs", "ended")), ...(await scratch.json("runs", "loop"))];
      for (const { lastMessagePath } of runs) assert.ok(existsSync(lastMessagePath));
      return runs.map(({ threadId }) => hasSession(scratch.codexHome, threadId));
    };
    assert.deepEqual(await keptAfter(29), [true, true, true]);
    assert.deepEqual(await keptAfter(2), [true, true, false]);
    await runAgain();
    assert.deepEqual(await keptAfter(1), [true, true, false, false]);
  });

  it("are found in the task's own CODEX_HOME, and stay with an error when Codex cannot be run", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    await scratch.addDue("job", "hi", "--read-only");
    scratch.env.CODEX_HOME = scratch.folder("another-home");
    await scratch.ok("run-due");
    letDaysPass(scratch, 2);
    await scratch.refused(1, /sessions could be removed: .*no answer/, ...PRUNE_ALL, "--codex-bin", "/bin/false");
    assert.equal(sessionFiles(scratch.codexHome).length, 1);
    assert.equal((await scratch.json(...PRUNE_ALL)).sessions, 1);
    assert.deepEqual(sessionFiles(scratch.codexHome), []);
  });
});

it("the refs of accepted, discarded and dropped changes go 90 days after a runner first sees them", async (t) => {
  const project = await Project.with(t, { file: "one" });
  await project.turn("echo two >file");
  await project.ok("discard", "a");
  await project.ok("cancel", "a");
  // A rule that went by a commit's date would take these at once.
  const old = await project.shell("GIT_COMMITTER_DATE=2001-01-01T00:00Z git commit-tree -m old main^{tree}");
  const make = (names: string) =>
    project.shell(`for name in ${names}; do git update-ref refs/codex-loop/$name ${old}; done`);
  await make("merged/a dropped/a/1 pushed/a reviewed");
  project.configure({ retention: { days: 1 } });
  const kindsAfter = async (days: number) => {
    letDaysPass(project, days);
    assert.equal((await project.run("run-due")).stderr, "");
    return project.shell("git for-each-ref --format='%(refname)' refs/codex-loop | cut -d/ -f3 | xargs");
  };
  assert.equal(await kindsAfter(1), "discarded dropped merged pushed reviewed");
  await make("merged/later");
  assert.equal(await kindsAfter(89), "discarded dropped merged merged pushed reviewed");
  assert.equal(await kindsAfter(2), "merged pushed reviewed");
});
