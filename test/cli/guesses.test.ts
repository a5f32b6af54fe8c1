import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { addTask } from "../inbox/night.ts";
import { Scratch } from "../support/scratch.ts";

const GUESSES: [typed: string[], status: number, answer: RegExp][] = [
  [["run", "fix it"], 2, /codex-loop do 'fix it'\n/],
  [["Fix it"], 2, /codex-loop do 'Fix it'\n/],
  [["run", "deps"], 2, /codex-loop run-now deps\n/],
  [["cost"], 0, /runs|tokens/i],
  [["retry", "deps"], 1, /has not run yet.*codex-loop run-now deps\n/],
  [["apply", "deps"], 2, /codex-loop accept deps\n/],
  [["merge", "deps"], 2, /codex-loop accept deps\n/],
  [["stop", "--all"], 2, /codex-loop cancel --all\n[^]*codex-loop daemon stop\n/],
  [["history"], 0, /^No runs/],
  [["ps"], 0, /^runner/],
  [["watch", "deps"], 2, /codex-loop logs deps --follow\n/],
  [["open", "deps"], 2, /codex-loop review deps\n.*codex-loop show deps\n/],
  [["undo"], 2, /codex-loop discard ID\n/],
  [["uninstall"], 2, /codex-loop daemon stop\n[^]*codex-loop skill uninstall\n/],
  [["recipes"], 2, /watch-ci.*codex-loop start --recipe NAME\n/],
  [["edit", "deps", "45m"], 2, /its flag: --interval 45m\n/],
  [["edit", "deps", "daily", "8:00"], 2, /its flag: --when 'daily 8:00'\n/],
  [["edit", "deps", "--when", "daily", "8:00"], 2, /text with spaces needs quotes/],
  [["edit", "deps", "--every", "45m"], 2, /Did you mean --interval or --when\?/],
  [["do", "fix it", "--check", "make"], 2, /Did you mean --verify\?/],
  [["do", "fix it", "--after-task", "deps"], 2, /workflow enqueue 'fix it' --after-task deps\n.*work --detach\n/],
  [["start", "5m", "fix it", "--worktree", "--dry-run"], 0, /Its change will wait for your review/],
  [["do", "fix it", "--every", "5m"], 2, /repeats: codex-loop start 10m PROMPT\n/],
  [["-v"], 0, /^\d+\.\d+\.\d+\n$/],
];

describe("a new user's guess works, or names the right command", { concurrency: 4 }, () => {
  const scratch = new Scratch({ after });
  scratch.store.update((draft) => addTask(scratch, draft, "deps"));
  for (const [typed, status, answer] of GUESSES)
    it(typed.join(" "), async () => {
      const { code, stdout, stderr } = await scratch.run(...typed);
      assert.match(stdout + stderr, answer);
      assert.equal(code, status);
    });
});
