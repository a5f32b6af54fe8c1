import assert from "node:assert/strict";
import { existsSync, truncateSync } from "node:fs";
import { describe, test } from "node:test";
import { EMPTY, formatState } from "../../src/store/tasks-file.ts";
import { applySpec } from "../../src/task/apply-spec.ts";
import { LONG_AGO, Scratch } from "../support/scratch.ts";

const KIB = 1024;
const issue = (number: number) => ({ title: "Fix", state: "open", url: `https://github.com/o/r/issues/${number}` });

describe("each stated limit is allowed, and one more is refused by name", { concurrency: true }, () => {
  test("a prompt of 256 KiB, counted in bytes", async (t) => {
    const scratch = new Scratch(t);
    const prompt = "é".repeat(128 * KIB);
    const tooLong = scratch.write("too-long", `${prompt}x`);
    await scratch.refused(1, /256 KiB/, "add", "--prompt-file", tooLong);
    await scratch.refused(1, /256 KiB/, "workflow", "enqueue", "--prompt-file", tooLong);
    const endless = await scratch.spawn("sh", ["-c", "yes | codex-loop add --prompt-file -"]).done;
    assert.match(endless.stderr, /256 KiB/);
    assert.equal(existsSync(scratch.root), false);

    await scratch.ok("add", "--next-run-at", LONG_AGO, "--prompt-file", scratch.write("longest", prompt));
    await scratch.ok("run-due");
    assert.ok(scratch.calls()[0]!.prompt === prompt);
  });

  test("an interval of 3650d", async (t) => {
    const scratch = new Scratch(t);
    await scratch.refused(1, /3650d/, "add", "--interval", "3650d1m", "--prompt", "go");
    await scratch.refused(1, /3650d/, "add", "--when", "every 3651d", "--prompt", "go");
    assert.equal(existsSync(scratch.root), false);
    const task = await scratch.json("add", "--interval", "3650d", "--prompt", "go");
    assert.equal(task.intervalMs, 3650 * 86_400_000);
  });

  test("50,000 live tasks", async (t) => {
    const scratch = new Scratch(t);
    const trigger = { kind: "interval", everyMs: 60_000 } as const;
    const tasks = Array.from({ length: 49_999 }, (_, index) =>
      applySpec(undefined, { id: `t${index}`, spec: { prompt: "go", cwd: "/", trigger }, dueAt: 4e12 }, 0),
    );
    scratch.write(`${scratch.root}/tasks.json`, formatState({ ...EMPTY, tasks }));
    const twoIssues = scratch.write("issues.json", JSON.stringify([issue(1), issue(2)]));
    await scratch.refused(1, /50,000 live tasks/, "workflow", "ingest-github", "--github-json", twoIssues);
    await scratch.ok("add", "--prompt", "the last that fits");
    await scratch.refused(1, /50,000 live tasks/, "add", "--prompt", "one too many");
    await scratch.ok("cancel", "t0");
    await scratch.ok("add", "--prompt", "there is room again");
  });

  test("a GitHub export of 64 MiB", async (t) => {
    const scratch = new Scratch(t);
    const text = Buffer.alloc(64 * KIB * KIB, " ");
    text.write(JSON.stringify([issue(1)]));
    const path = scratch.write("issues.json", text);
    assert.equal((await scratch.json("workflow", "ingest-github", "--github-json", path)).enqueued, 1);
    truncateSync(path, text.length + 1);
    await scratch.refused(1, /64 MiB/, "workflow", "ingest-github", "--github-json", path);
  });
});
