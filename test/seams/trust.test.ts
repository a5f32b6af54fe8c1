import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { configureCodex } from "../support/real-codex.ts";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { userWithProject } from "./support.ts";

describe("what runs on the host", { concurrency: true }, () => {
  it("is not a copy of codex-loop that the job could rewrite", async (t) => {
    const user = await userWithProject(t);
    const copy = join(user.work, "node_modules/codex-loop");
    for (const part of ["scripts", "package.json"]) cpSync(join(PROJECT, part), join(copy, part), { recursive: true });
    await user.addDue("in-place", "x", "--verify", "false");
    await user.addDue("reads", "x", "--read-only");
    const { stdout } = await user.spawn(process.execPath, [join(copy, "scripts/loop.mjs"), "run-due"]).done;
    assert.match(stdout, /in-place blocked: The job could rewrite codex-loop itself/);
    assert.match(stdout, /reads succeeded/);
    assert.equal(user.model.requests.length, 1);
  });

  it("is not chosen by a state root that the job could rewrite", async (t) => {
    const user = await userWithProject(t);
    await user.refused(1, /could rewrite the state root/, "start", "--state-root", ".loop", "5m", "look");
  });

  it("is named by doctor where another task's job could rewrite it", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("gated", "x", "--if", "sh check.sh");
    await scratch.addDue("writer", "x");
    assert.match((await scratch.run("doctor")).stdout, /gated runs a command on the host .* the job of writer/);
  });
});

it("a --dotenv value that the job prints reaches no state file, page, --then or notification", async (t) => {
  const user = await userWithProject(t);
  const secret = "hunter2hunter2zz";
  const flags = ["--dotenv", user.write("home/vars", `DB_PASS=${secret}\n`)];
  const then = 'cat "$CODEX_LOOP_REPLY_FILE" >"$HOME/posted"';
  await user.addOnce("a", '@model run echo "cannot log in with $DB_PASS"', ...flags, "--then", then);
  await user.ok("run-due");
  await user.ok("inbox", "--html", join(user.home, "page.html"));
  await user.ok("reply", "a", "try again");
  assert.match(await user.shell('cat "$HOME/posted"'), /cannot log in with \*{16}/);
  assert.equal(await user.shell(`grep -rl ${secret} ${user.root} ~/page.html ../heard || true`), "");
});

it("start says what is wrong with Codex's config", async (t) => {
  const user = await userWithProject(t);
  user.write("work/.codex/config.toml", "sandbox_workspace_write.network_access = true\n");
  const words = ["start", "daily 2:00", "fix it", "--worktree"];
  assert.match(await user.ok(...words), /has the network\.\nBut \.codex\/config\.toml is not committed/);
  await user.shell("git add .codex; git commit -qm config");
  assert.doesNotMatch(await user.ok(...words), /not committed/);
  configureCodex(user, "broken = [");
  await user.refused(1, /Codex cannot read its config .*config\.toml:\d+/, ...words);
});

it("a --dotenv value in a blocked line reaches no file", async (t) => {
  const user = await userWithProject(t);
  user.model.scriptFor = () => "@model reply LOOP: blocked the API refused hunter2hunter2";
  await user.addOnce("a", "go", "--dotenv", user.write("home/job.env", "TOKEN=hunter2hunter2\n"));
  assert.match((await user.run("run-due")).stdout, /the API refused/);
  assert.equal(await user.shell(`grep -rl hunter2hunter2 ${user.root} ../heard || true`), "");
});

it("task files and variables that a job could write are refused or named", async (t) => {
  const scratch = new Scratch(t);
  scratch.write("work/loops/a.md", "---\ninterval: 1m\n---\nwork\n");
  await scratch.refused(1, /could write task files in loops/, "apply", "loops");
  await scratch.addDue("writer", "x");
  await scratch.addDue("reader", "x", "--read-only", "--dotenv", scratch.write("work/.env", "A=1\n"));
  assert.match((await scratch.run("doctor")).stdout, /isolation +--dotenv .* the sandbox of writer/);
});
