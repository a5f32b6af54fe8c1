import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { identify } from "../../src/system/identity.ts";
import { codexLoop, LINUX_ONLY, startInPidNamespace } from "../support/namespaces.ts";
import { startWired, untilStopped } from "../soak/tripwire.ts";
import { Scratch, type Started } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const lockPath = (scratch: Scratch) => join(scratch.root, "scheduled_tasks.lock");
const entryPath = (scratch: Scratch) => join(lockPath(scratch), readdirSync(lockPath(scratch))[0]!);
const lockFiles = (scratch: Scratch) => readdirSync(scratch.root).filter((name) => name.includes(".lock"));

async function leaveStaleLock(scratch: Scratch): Promise<void> {
  const daemon = await scratch.daemon();
  daemon.child.kill("SIGKILL");
  await daemon.done;
}

function backdateHeartbeat(scratch: Scratch, seconds: number): void {
  const then = new Date(Date.now() - seconds * 1000);
  utimesSync(entryPath(scratch), then, then);
}

async function assertReclaimed(scratch: Scratch): Promise<void> {
  await scratch.addDue("due", "go");
  assert.match(await scratch.ok("run-due"), /run due succeeded/);
  assert.deepEqual(lockFiles(scratch), []);
}

/** Only a process that nobody else has signalled dies of this signal. */
async function assertUntouched({ child, done }: Started): Promise<void> {
  child.kill("SIGVTALRM");
  assert.equal((await done).signal, "SIGVTALRM");
}

describe("the runner lock", { concurrency: true, timeout: 120_000 }, () => {
  test("a stale lock and ten run-due at once give one run, and the other nine are told who is busy", async (t) => {
    const scratch = new Scratch(t);
    await leaveStaleLock(scratch);
    await scratch.addDue("due", "!hold");
    const { lockPresent, lockStale } = await scratch.json("status");
    assert.deepEqual({ lockPresent, lockStale }, { lockPresent: true, lockStale: true });

    const rivals = Array.from({ length: 10 }, () => scratch.start(["run-due"]));
    const stillThere = () => rivals.filter(({ child }) => child.exitCode === null);
    const [winner] = await until("nine have left", () => stillThere().length === 1 && stillThere());
    scratch.release();
    for (const rival of rivals) {
      const { code, stderr } = await rival.done;
      assert.equal(code, rival === winner ? 0 : 1, stderr);
      if (rival !== winner) assert.match(stderr, new RegExp(`busy: .*pid ${winner!.pid}\\b`));
    }
    assert.equal(scratch.calls().length, 1);
    assert.deepEqual(lockFiles(scratch), []);
  });

  test("slow reclaimers of a stale lock cannot remove their successor's", async (t) => {
    const scratch = new Scratch(t);
    await leaveStaleLock(scratch);
    const beforeEvicting = { signal: "SIGSTOP", only: "^rmSync .*scheduled_tasks.lock/" } as const;
    const reclaimers = Array.from({ length: 3 }, () => startWired(scratch, ["run-due"], [beforeEvicting]));
    await Promise.all(reclaimers.map(untilStopped));
    const successor = await scratch.daemon();
    for (const { child } of reclaimers) child.kill("SIGCONT");
    for (const { done } of reclaimers) assert.match((await done).stderr, new RegExp(`busy: .*pid ${successor.pid}\\b`));
  });

  test("a lock whose pid now belongs to another process is reclaimed, and that process gets no signal", async (t) => {
    const scratch = new Scratch(t);
    await leaveStaleLock(scratch);
    // `ps` gives start times to the second, and a pid does not come round again within one.
    const staleStart = readdirSync(lockPath(scratch))[0]!.split(".")[1];
    const bystander = await until("a process has a later start time", () => {
      const candidate = scratch.spawn("sleep", ["600"]);
      return identify(candidate.pid).split(".")[1] !== staleStart && candidate;
    });
    renameSync(entryPath(scratch), entryPath(scratch).replace(/\/\d+(?=\.[^/]*$)/, `/${bystander.pid}`));
    assert.ok(entryPath(scratch).includes(`/${bystander.pid}.`));

    assert.equal((await scratch.json("daemon", "stop")).status, "not-running");
    await assertReclaimed(scratch);
    await assertUntouched(bystander);
  });

  const ownerless: Record<string, (scratch: Scratch) => unknown> = {
    "is empty": () => {},
    "holds only a stray file": (scratch) => scratch.write(join(lockPath(scratch), ".DS_Store"), ""),
    "holds only a dangling link": (scratch) => symlinkSync("nowhere", join(lockPath(scratch), "link")),
    "holds an unfinished owner.json": (scratch) => scratch.write(join(lockPath(scratch), "owner.json"), '{"pi'),
  };
  for (const [name, fill] of Object.entries(ownerless)) {
    test(`a lock directory that ${name} is reclaimed`, async (t) => {
      const scratch = new Scratch(t);
      mkdirSync(lockPath(scratch), { recursive: true });
      fill(scratch);
      await assertReclaimed(scratch);
    });
  }

  test("a copy of a live runner's lock does not hold the copied root", async (t) => {
    const [original, copy] = [new Scratch(t), new Scratch(t)];
    await original.daemon();
    cpSync(original.root, copy.root, { recursive: true, preserveTimestamps: true });
    assert.equal((await copy.json("daemon", "stop")).status, "not-running");
    await assertReclaimed(copy);
    await original.refused(1, /busy/, "run-due");
  });

  test("a stopped daemon keeps its lock, however old its heartbeat", async (t) => {
    const scratch = new Scratch(t);
    const daemon = await scratch.daemon();
    daemon.child.kill("SIGSTOP");
    await untilStopped(daemon);
    backdateHeartbeat(scratch, 3600);
    await scratch.refused(1, /busy: .* is stalled/, "run-due");
  });

  test("the original runner's lock holds while that process lives, and no longer", async (t) => {
    const scratch = new Scratch(t);
    const original = scratch.spawn("sleep", ["600"]);
    const owner = JSON.stringify({ pid: original.pid, procStart: Date.now() });
    const path = scratch.write(join(lockPath(scratch), "owner.json"), owner);
    await scratch.refused(1, new RegExp(`busy: the original loop runner \\(pid ${original.pid}\\)`), "run-due");
    assert.equal(readFileSync(path, "utf8"), owner);
    await assertUntouched(original);
    await assertReclaimed(scratch);
  });

  test("the original runner's lock is reclaimed when its pid has been reused", async (t) => {
    const scratch = new Scratch(t);
    const bystander = scratch.spawn("sleep", ["600"]);
    const owner = { pid: bystander.pid, procStart: Date.now() - 3_600_000 };
    scratch.write(join(lockPath(scratch), "owner.json"), JSON.stringify(owner));
    assert.equal((await scratch.json("daemon", "stop")).status, "not-running");
    await assertReclaimed(scratch);
    await assertUntouched(bystander);
  });

  test("seen from another PID namespace, a live daemon still holds its lock", LINUX_ONLY, async (t) => {
    const scratch = new Scratch(t);
    await scratch.daemon();
    const { code, stderr } = await startInPidNamespace(scratch, codexLoop("run-due")).done;
    assert.match(stderr, /busy: .*another host or container/);
    assert.equal(code, 1);
  });

  test(
    "a daemon in another PID namespace is judged by its heartbeat, and yields once replaced",
    LINUX_ONLY,
    async (t) => {
      const scratch = new Scratch(t);
      const foreign = startInPidNamespace(scratch, codexLoop("daemon", "--poll-ms", "200"));
      await until("the daemon is up", () => existsSync(lockPath(scratch)));
      backdateHeartbeat(scratch, 5);
      const backdatedAt = statSync(entryPath(scratch)).mtimeMs;
      await until("its heart beats", () => statSync(entryPath(scratch)).mtimeMs > backdatedAt);

      process.kill(-foreign.pid, "SIGSTOP");
      await scratch.refused(1, /busy: .*another host or container/, "run-due");
      backdateHeartbeat(scratch, 60);
      const successor = await scratch.daemon();
      process.kill(-foreign.pid, "SIGCONT");
      const { code, stderr } = await foreign.done;
      assert.match(stderr, /Stopping, because/);
      assert.equal(code, 1);
      await scratch.refused(1, new RegExp(`busy: .*pid ${successor.pid}\\b`), "run-due");
    },
  );
});
