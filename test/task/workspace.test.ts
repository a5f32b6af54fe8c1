import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { effectiveTask } from "../../src/task/effective.ts";
import { workspaceOf } from "../../src/task/workspace.ts";
import { Queue } from "../queue/queue.ts";

const ITEM = { trigger: { kind: "queue" } };

describe("where a task writes", { concurrency: true }, () => {
  it("follows from its flags, a worker's flags and CODEX_LOOP_WORKTREE_ROOT", () => {
    const rows = [
      [{}, {}, "reads checkout"],
      [{ verify: "npm test", thenRun: "true" }, {}, "reads checkout"],
      [{ inPlace: true }, {}, "writes checkout"],
      [{ worktree: true }, {}, "writes worktree"],
      [{ worktree: true, readOnly: true }, {}, "reads worktree"],
      [{ until: "npm test" }, {}, "writes worktree"],
      [{ until: "npm test", inPlace: true }, {}, "writes checkout"],
      [{ until: "npm test", readOnly: true }, {}, "reads checkout"],
      [ITEM, {}, "writes worktree"],
      [ITEM, { itemDefaults: { inPlace: true } }, "writes checkout"],
      [{ ...ITEM, worktree: true }, { itemDefaults: { inPlace: true } }, "writes worktree"],
      [{ ...ITEM, readOnly: true }, { itemDefaults: { inPlace: true } }, "reads checkout"],
      [{ ...ITEM, inPlace: true }, { itemDefaults: { worktree: true } }, "writes worktree"],
      [{}, { itemDefaults: { inPlace: true } }, "reads checkout"],
      [{ inPlace: true }, { worktreeForAll: true }, "writes worktree"],
      [{ to: "thread" }, { worktreeForAll: true }, "reads thread"],
    ] as const;
    for (const [flags, additions, expected] of rows) {
      const task = { id: "a", spec: { trigger: { kind: "interval" }, ...flags }, status: {} };
      const { place, writes } = workspaceOf(effectiveTask(task, additions));
      assert.equal(`${writes ? "writes" : "reads"} ${place}`, expected, JSON.stringify([flags, additions]));
    }
  });

  it("is a change to review for an item with no flag, also under work --detach", async (t) => {
    const queue = new Queue(t);
    await queue.enqueue("a", "!echo x >new");
    await queue.workflow("work", "--detach");
    await queue.runs("a");
    assert.deepEqual([(await queue.json("inbox")).ready.length, existsSync(join(queue.work, "new"))], [1, false]);
  });

  it("must be said outside Git, for an item and for --until", async (t) => {
    const queue = new Queue(t);
    const outside = ["--prompt", "hi", "--cwd", queue.folder("no-git")];
    await queue.refused(1, /not in a Git repository.*--in-place/, "workflow", "enqueue", ...outside);
    await queue.refused(1, /not in a Git repository.*--in-place/, "add", "--until", "true", ...outside);
    await queue.ok("workflow", "enqueue", "--in-place", ...outside);
  });

  it("changes with edit, which takes the other place back", async (t) => {
    const queue = new Queue(t);
    await queue.addDue("a", "hi", "--in-place");
    const moved = await queue.json("edit", "a", "--worktree");
    const back = await queue.json("edit", "a", "--in-place");
    assert.deepEqual([moved.inPlace, moved.worktree, back.inPlace, back.worktree], [undefined, null, true, undefined]);
  });

  it("falls back from CODEX_LOOP_WORKTREE_ROOT to writing the folder only with --in-place", async (t) => {
    const queue = new Queue(t);
    queue.env.CODEX_LOOP_WORKTREE_ROOT = join(queue.directory, "worktrees");
    await queue.addDue("plain", "hi", "--cwd", queue.folder("no-git"));
    await queue.addDue("allowed", "hi", "--cwd", queue.folder("no-git"), "--in-place");
    await queue.ok("run-due");
    assert.match((await queue.runs("plain"))[0].note, /no worktree could be set up .* so it only read /);
    assert.match((await queue.runs("allowed"))[0].note, /no worktree could be set up .* so it ran in /);
  });
});
