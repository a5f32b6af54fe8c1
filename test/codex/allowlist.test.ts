import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { requireAllowedArguments } from "../../src/codex/allowlist.ts";
import { Scratch } from "../support/scratch.ts";

describe("the allowlist for codex exec", { concurrency: 4 }, () => {
  it("lets through a model and nothing else", () => {
    for (const args of [[], ["--model", "gpt-5.5"], ["-m", "o3"], ["--model=org/name:7b"]])
      assert.deepEqual(requireAllowedArguments(args), args);
    const refused = [
      ["--sandbox", "danger-full-access"],
      ["--sandbox=danger-full-access"],
      ["-s", "workspace-write"],
      ["-sdanger-full-access"],
      ["-c", "sandbox_mode=x"],
      ["--config=x"],
      ["-a", "never"],
      ["--full-auto"],
      ["--profile", "p"],
      ["--yolo"],
      ["resume"],
      ["--dangerously-bypass-approvals-and-sandbox"],
      ["--model", "--yolo"],
      ["--model=--yolo"],
      ["--model"],
      ["--model="],
      ["--model", "a b"],
      ["--model", "a\n"],
      ["--model", "a", "--yolo"],
      ["-m", "a", "-m", "b"],
      ["--MODEL", "a"],
    ];
    for (const args of refused) assert.throws(() => requireAllowedArguments(args), /ValidationError/, args.join(" "));
  });

  it("refuses at start-up, by name, even with nothing due", async (t) => {
    const scratch = new Scratch(t);
    for (const command of [["run-due"], ["daemon"], ["daemon", "--detach"], ["workflow", "work"]]) {
      await scratch.refused(1, /ValidationError: --codex-arg "--yolo"/, ...command, "--codex-arg", "--yolo");
    }
    await scratch.refused(1, /ValidationError/, "add", "--prompt", "x", "--model", "--yolo");
    assert.equal(existsSync(scratch.root), false);
  });

  it("checks what comes from stored state again at spawn", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi", "--model", "harmless");
    const path = join(scratch.root, "tasks.json");
    scratch.write(path, readFileSync(path, "utf8").replace("harmless", "--yolo"));
    assert.match((await scratch.run("run-due")).stdout, /run a failed .*ValidationError: "--yolo"/);
    assert.deepEqual(scratch.calls(), []);
  });

  it("keeps --read-only through a declaration that leaves it out", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi", "--read-only");
    assert.equal((await scratch.addDue("a", "hi", "--upsert")).readOnly, true);
  });

  it("gives Codex one model: the task's, else the runner's, else the config's", async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ codex: { default_model: "configured" } });
    await scratch.addDue("own", "hi", "--model", "own", "--read-only");
    await scratch.ok("run-due", "--codex-arg", "--model", "--codex-arg", "passed");
    const { stderr } = await scratch.run("add", "--id", "plain", "--prompt", "hi", "--cwd", scratch.folder("no-git"));
    assert.match(stderr, /--skip-git-repo-check/);
    for (const flags of [["--codex-arg=-m", "--codex-arg=passed"], []]) {
      await scratch.ok("run-now", "plain");
      await scratch.ok("run-due", ...flags);
    }
    assert.deepEqual(
      scratch.calls().map(({ args }) =>
        args
          .slice(6)
          .join(" ")
          .replace(/(-c|--disable|--thread-source) \S+ |--ignore-rules |--sandbox read-only /g, ""),
      ),
      ["--model own -", "--skip-git-repo-check -m passed -", "--skip-git-repo-check --model configured -"],
    );
  });
});
