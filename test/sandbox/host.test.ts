import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { mayRunTreeFiles } from "../../src/sandbox/host-programs.ts";
import { Queue } from "../queue/queue.ts";
import { configureCodex } from "../support/real-codex.ts";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { userWithProject } from "../support/project-user.ts";

describe("what runs on the host", { concurrency: true }, () => {
  it("is not a copy of codex-loop that Codex could rewrite", async (t) => {
    const user = await userWithProject(t);
    const copy = join(user.work, "node_modules/codex-loop");
    for (const part of ["scripts/loop.mjs", "scripts/dist", "package.json"])
      cpSync(join(PROJECT, part), join(copy, part), { recursive: true });
    await user.addDue("in-place", "x", "--in-place");
    await user.addDue("reads", "x", "--read-only");
    const { stdout } = await user.spawn(process.execPath, [join(copy, "scripts/loop.mjs"), "run-due"]).done;
    assert.match(stdout, /in-place blocked: Codex could rewrite codex-loop itself/);
    assert.match(stdout, /reads succeeded/);
    assert.equal(user.model.requests.length, 1);
  });

  it("is not chosen by a state root that Codex could rewrite", async (t) => {
    const user = await userWithProject(t);
    await user.refused(1, /could rewrite the state root/, "start", "--state-root", ".loop", "5m", "look", "--in-place");
  });

  it("is not chosen by a config that Codex could rewrite", async (t) => {
    const user = await userWithProject(t);
    await user.refused(
      1,
      /could rewrite your config/,
      "start",
      "--config",
      user.write("work/c.json", "{}"),
      "5m",
      "look",
      "--in-place",
    );
  });
});

it("the recipe deps and then fix-until-green both run in one checkout", async (t) => {
  const user = new Queue(t);
  await user.commitFiles({
    "package.json": JSON.stringify({ scripts: { test: "test -e fixed" } }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": {} } }),
  });
  await user.ok("add", "--recipe", "deps", "--id", "deps", "--setup", "none", "--verify", "none");
  await user.ok("start", "--recipe", "fix-until-green", "--id", "fix", "--setup", "none", "--prompt", "!touch fixed");
  await user.ok("run-now", "deps");
  const [[deps], [fix]] = [await user.runs("deps"), await user.runs("fix")];
  assert.deepEqual([deps.status, fix.status, fix.outcome], ["succeeded", "succeeded", "changed"]);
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

it("task files that Codex could write are refused", async (t) => {
  const scratch = new Scratch(t);
  scratch.write("work/loops/a.md", "---\ninterval: 1m\nin-place: true\n---\nwork\n");
  await scratch.refused(1, /could write task files in loops/, "apply", "loops");
});

it("start names the program of each host command that is not installed", async (t) => {
  const scratch = new Scratch(t);
  const gate = "no-such-cli list | sort";
  const said = await scratch.ok("start", "daily 2:00", "look", "--if", gate, "--then", "nor-this one");
  assert.deepEqual(said.match(/(?<=calls )\S+(?= on the host)/g)?.sort(), ["no-such-cli", "nor-this"]);
});

it("doctor names a --dotenv file that a live thread's turns could write", async (t) => {
  const scratch = new Scratch(t);
  await scratch.addDue("reader", "x", "--read-only", "--dotenv", scratch.write("work/.env", "A=1\n"));
  await scratch.addDue("live", "x", "--to", "01900000-0000-7000-8000-000000000001");
  assert.match((await scratch.run("doctor")).stdout, /isolation +--dotenv .* the sandbox of live/);
});

it("a hook or an MCP server is named unless it has a script of its own and takes nothing from the tree", (t) => {
  const scratch = new Scratch(t);
  const [own, inTree] = [scratch.write("home/hook.py", ""), scratch.write("work/tools/hook.py", "")];
  const rows: [string, { inCopy: boolean; inPlace: boolean }, string?][] = [
    ["python3 tools/hook.py", { inCopy: true, inPlace: true }],
    ["/usr/bin/env npx some-server", { inCopy: true, inPlace: true }],
    [`python3 ${own} tools`, { inCopy: true, inPlace: true }],
    [`python3 ${inTree}`, { inCopy: false, inPlace: true }],
    [`python3 ${own} --strict`, { inCopy: false, inPlace: false }],
    ["npx some-server", { inCopy: false, inPlace: false }, scratch.home],
  ];
  for (const [command, expected, cwd] of rows) {
    const names = (edited?: string) =>
      mayRunTreeFiles({ title: "", words: command.split(" "), cwd }, scratch.work, edited);
    assert.deepEqual({ inCopy: names(), inPlace: names(scratch.work) }, expected, command);
  }
});
