import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { needsRelease, unpackRelease } from "../support/release.ts";
import { LONG_AGO, type Owner, PROJECT } from "../support/scratch.ts";

/** The released program leaves two pending changes in live worktrees, and is killed with a third run in flight. */
async function leftByRelease(owner: Owner) {
  const user = new Queue(owner);
  await user.commitFiles({ file: "one\n" });
  const install = user.folder("install");
  const entry = unpackRelease("0.2.0", install);
  const released = (...args: string[]) => user.spawn(process.execPath, [entry, ...args]);
  const add = (id: string, prompt: string, ...flags: string[]) =>
    released("add", "--id", id, "--interval", "1d", "--next-run-at", LONG_AGO, "--prompt", prompt, ...flags).done;

  await add("loop", "!echo a >loop.txt", "--worktree", "--verify", "test -e loop.txt");
  await add("plain", "!echo edited >>file");
  await released("workflow", "enqueue", "--id", "item", "--prompt", "!echo b >item.txt", "--worktree").done;
  await Promise.all([released("run-due").done, released("workflow", "work").done]);
  await add("flying", "!echo c >flying.txt; hold", "--worktree", "--verify", "true");
  const runner = released("run-due");
  await user.started(4);
  runner.child.kill("SIGKILL");
  await runner.done;
  return { user, install };
}

async function acceptAll(user: Queue): Promise<void> {
  const { ready, failed } = await user.json("inbox");
  assert.deepEqual(new Set([...ready, ...failed].map(({ taskId }) => taskId)), new Set(["flying", "item", "loop"]));
  await user.ok("accept", "loop", "item", "flying");
  assert.equal(await user.shell("git ls-files | xargs; cat file"), "file flying.txt item.txt loop.txt\none\nedited");
  assert.equal(await user.shell("git worktree list | wc -l; git branch | wc -l"), "1\n1");
}

describe("a root that 0.2.0 left", { concurrency: true, ...needsRelease("0.2.0") }, () => {
  it("opens whole, its run in flight ends as it would have, and each change can be accepted", async (t) => {
    const { user } = await leftByRelease(t);
    assert.equal((await user.json("show", "plain")).inPlace, true);
    user.release();
    assert.match(await user.ok("run-due"), /^run flying succeeded$/m);
    await acceptAll(user);
  });

  it("loses no work of a run in flight when the program is replaced under it", async (t) => {
    const { user, install } = await leftByRelease(t);
    for (const path of ["scripts/loop.mjs", "scripts/dist"])
      cpSync(join(PROJECT, path), join(install, path), { recursive: true });
    user.release();
    assert.match((await user.run("run-due")).stdout, /^run flying failed/m);
    await acceptAll(user);
  });
});
