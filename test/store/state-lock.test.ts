import assert from "node:assert/strict";
import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { codexLoop, LINUX_ONLY, startInPidNamespace } from "../support/namespaces.ts";
import { startWired, untilStopped } from "../soak/tripwire.ts";
import { Scratch } from "../support/scratch.ts";

const add = (id: string) => ["add", "--id", id, "--prompt", "go"];
const ids = (scratch: Scratch) => scratch.store.read().tasks.map((task) => task.id);
const lockFiles = (scratch: Scratch) => readdirSync(scratch.root).filter((name) => name.includes(".lock"));

const BEFORE_WRITING = "^openSync .*/state.lock/";
const BEFORE_COMMITTING = "^renameSync .*/tasks.json$";

describe("the state lock", { concurrency: true, timeout: 120_000 }, () => {
  for (const [moment, only] of [
    ["writes", BEFORE_WRITING],
    ["commits", BEFORE_COMMITTING],
  ] as const) {
    test(`a writer stopped just before it ${moment} is evicted, tries again and overwrites nothing`, async (t) => {
      const scratch = new Scratch(t);
      const slow = startWired(scratch, add("slow"), [{ signal: "SIGSTOP", only }]);
      await untilStopped(slow);
      assert.deepEqual(lockFiles(scratch), ["state.lock"]);
      await scratch.ok(...add("quick"));
      slow.child.kill("SIGCONT");
      assert.equal((await slow.done).code, 0);
      assert.deepEqual(ids(scratch), ["quick", "slow"]);
      assert.deepEqual(lockFiles(scratch), []);
    });
  }

  test("an evicted writer decides again on the new state", async (t) => {
    const scratch = new Scratch(t);
    const slow = startWired(scratch, add("same"), [{ signal: "SIGSTOP", only: BEFORE_COMMITTING }]);
    await untilStopped(slow);
    await scratch.ok(...add("same"));
    slow.child.kill("SIGCONT");
    const { code, stderr } = await slow.done;
    assert.match(stderr, /already in use/);
    assert.equal(code, 1);
  });

  test("many writers that find a dead holder all get their change in", async (t) => {
    const scratch = new Scratch(t);
    await startWired(scratch, add("killed"), [{ signal: "SIGKILL", only: BEFORE_COMMITTING }]).done;
    assert.deepEqual(lockFiles(scratch), ["state.lock"]);
    const names = Array.from({ length: 10 }, (_, index) => `task${index}`);
    await Promise.all(names.map((name) => scratch.ok(...add(name))));
    assert.deepEqual(ids(scratch).sort(), names);
    assert.deepEqual(lockFiles(scratch), []);
  });

  test("a writer in another PID namespace gets past a holder that it cannot see", LINUX_ONLY, async (t) => {
    const scratch = new Scratch(t);
    const slow = startWired(scratch, add("slow"), [{ signal: "SIGSTOP", only: BEFORE_COMMITTING }]);
    await untilStopped(slow);
    assert.equal((await startInPidNamespace(scratch, codexLoop(...add("inside"))).done).code, 0);
    slow.child.kill("SIGCONT");
    assert.equal((await slow.done).code, 0);
    assert.deepEqual(ids(scratch), ["inside", "slow"]);
  });

  test("a later writer clears away what a killed waiter left, but not what a stopped one needs", async (t) => {
    const scratch = new Scratch(t);
    const only = "^renameSync .*/state.lock$";
    await startWired(scratch, add("killed"), [{ signal: "SIGKILL", only }]).done;
    const stopped = startWired(scratch, add("stopped"), [{ signal: "SIGSTOP", only }]);
    await untilStopped(stopped);
    assert.equal(lockFiles(scratch).length, 2);
    for (const name of lockFiles(scratch)) utimesSync(join(scratch.root, name), 0, 0);
    await scratch.ok(...add("later"));
    stopped.child.kill("SIGCONT");
    assert.equal((await stopped.done).code, 0);
    assert.deepEqual(ids(scratch), ["later", "stopped"]);
    assert.deepEqual(lockFiles(scratch), []);
  });

  test("a root whose .gitignore a crash left empty gets it back", async (t) => {
    const scratch = new Scratch(t);
    const path = join(scratch.root, ".gitignore");
    await scratch.ok(...add("first"));
    writeFileSync(path, "");
    await scratch.ok(...add("second"));
    assert.match(readFileSync(path, "utf8"), /^\*$/m);
  });
});
