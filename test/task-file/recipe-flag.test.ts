import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { MINUTE } from "../../src/schedule/duration.ts";
import { Scratch } from "../support/scratch.ts";

const MINE = "---\nwhen: daily 9:00\ntz: Europe/Paris\ntimeout: 5m\nverify: 'true'\nmemory: false\n---\nMy prompt.\n";

describe("--recipe", { concurrency: true }, () => {
  test("typed flags override it, and a schedule is replaced as a whole", async (t) => {
    const scratch = new Scratch(t);
    scratch.write("work/mine.md", MINE);
    const plain = await scratch.json("add", "--recipe", "mine.md");
    assert.deepEqual([plain.prompt, plain.timezone, plain.verify], ["My prompt.", "Europe/Paris", "true"]);
    const other = await scratch.json(
      "add",
      "--recipe",
      "./mine.md",
      "--interval",
      "2m",
      "--timeout",
      "1m",
      "--prompt",
      "x",
    );
    assert.deepEqual(
      [other.prompt, other.intervalMs, other.timeoutMs, other.verify],
      ["x", 2 * MINUTE, MINUTE, "true"],
    );
    const edited = await scratch.json("edit", other.id, "--recipe", "mine.md", "--clear", "verify");
    assert.deepEqual([edited.prompt, edited.schedule, edited.verify], ["My prompt.", "daily 9:00", undefined]);
  });

  test("start's words override its cadence, its prompt or both", async (t) => {
    const scratch = new Scratch(t);
    scratch.write("work/mine.md", "---\ninterval: 7m\nif: 'false'\nmemory: false\n---\nMy prompt.\n");
    for (const [words, minutes, prompt] of [
      [[], 7, "My prompt."],
      [["2m"], 2, "My prompt."],
      [["check", "CI"], 7, "check CI"],
      [["check CI every 10 minutes"], 10, "check CI"],
    ] as const) {
      const task = await scratch.json("start", "--recipe", "mine.md", ...words);
      assert.deepEqual(
        [task.intervalMs, task.prompt, task.if, task.memory],
        [minutes * MINUTE, prompt, "false", undefined],
      );
    }
    const daily = await scratch.json("start", "--recipe", "mine.md", "weekdays at 9am");
    assert.deepEqual([daily.kind, daily.prompt], ["schedule", "My prompt."]);
    await scratch.refused(2, /has no time of day/, "start", "--recipe", "mine.md", "every morning");
  });

  test("an item takes all but the schedule, and an issue keeps its own prompt", async (t) => {
    const scratch = new Scratch(t);
    scratch.write("work/mine.md", MINE);
    const { task } = await scratch.json("workflow", "enqueue", "--recipe", "mine.md");
    assert.deepEqual([task.prompt, task.verify], ["My prompt.", "true"]);
    const issues = [{ number: 1, title: "Bug", state: "OPEN", url: "https://github.com/o/r/issues/1" }];
    const path = scratch.write("issues.json", JSON.stringify(issues));
    const { taskIds } = await scratch.json("workflow", "ingest-github", "--github-json", path, "--recipe", "mine.md");
    assert.match(scratch.store.require(taskIds[0]).spec.prompt, /issue #1[^]*\n\nMy prompt\.$/);
    await scratch.refused(
      2,
      /--until cannot apply/,
      "workflow",
      "enqueue",
      "--recipe",
      "fix-until-green",
      "--until",
      "true",
    );
  });

  test("a name is never a file of the workspace, in a flag or in a task file", async (t) => {
    const scratch = new Scratch(t);
    for (const name of ["digest", "digest.md", "mine", "mine.md", "references/recipes/digest.md"])
      scratch.write(`work/${name}`, MINE);
    assert.match((await scratch.json("add", "--recipe", "Digest")).prompt, /^Write a morning digest/);
    await scratch.refused(2, /There is no recipe "mine"\. The recipes are deps, digest/, "add", "--recipe", "mine");
    scratch.write("work/.codex/loops/news.md", "---\nrecipe: digest\ninterval: 1h\nmemory: false\n---\n");
    assert.match(await scratch.ok("apply"), /on-change runs on the host:\n +\| commits=/);
    const { prompt, intervalMs, memory } = await scratch.json("show", "news");
    assert.deepEqual([prompt.slice(0, 7), intervalMs, memory], ["Write a", 60 * MINUTE, undefined]);
  });
});
