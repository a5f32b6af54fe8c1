import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Queue } from "../queue/queue.ts";
import { RealUser } from "../support/real-user.ts";

describe("init", { concurrency: true }, () => {
  test("tries the check in the real sandbox with no model call, and leaves only what it remembers", async (t) => {
    const user = await RealUser.create(t);
    await user.commitFiles({ "README.md": "" });
    const repository = () => user.shell("find . | sort");
    const before = await repository();
    const { code, stdout } = await user.run(
      "init",
      "--setup",
      "touch made",
      "--verify",
      `test -e made && touch ${user.home}/cache`,
    );
    assert.equal(code, 1);
    assert.match(
      stdout,
      /touch made: passed\n.*: failed\n.*The sandbox denied the check a write.*Remembered the set-up for/s,
    );
    assert.equal(user.model.requests.length, 0);
    assert.equal(await repository(), before);
    assert.deepEqual(
      ["runs", "trials"].flatMap((name) => readdirSync(join(user.root, name))),
      [],
    );
  });

  test("names the ignored file that a worktree lacks", async (t) => {
    const user = new Queue(t);
    await user.commitFiles({ ".gitignore": ".env\n", ".env": "A=1\n" });
    const { status, verify, advice } = JSON.parse((await user.run("init", "--verify", "cat .env", "--json")).stdout);
    assert.deepEqual([status, verify], ["failed", { command: "cat .env", status: "failed", remembered: false }]);
    assert.match(advice[0], /such as \.env\. List the files that are needed in \.worktreeinclude/);
  });

  test("gives its commands to do, items and recipes, beneath any flag", async (t) => {
    const user = new Queue(t);
    await user.commitFiles({ Makefile: "test:\n" });
    await user.ok("init", "--setup", "touch made", "--verify", "test -e made");
    const commands = ({ setup, verify, until }: Record<string, string>) => [setup, verify ?? until];
    assert.deepEqual(commands(await user.json("do", "fix it", "--dry-run")), ["touch made", "test -e made"]);
    assert.deepEqual(commands(await user.json("add", "--recipe", "fix-until-green")), ["touch made", "test -e made"]);
    assert.deepEqual(commands(await user.enqueue("a", "!touch a")), ["touch made", "test -e made"]);
    await user.drain("--verify", "test -e a");
    assert.deepEqual(commands(await user.item("a")), ["touch made", "test -e a"]);
    await user.ok("init", "--verify", "none");
    assert.deepEqual(commands(await user.json("do", "fix it", "--dry-run")), ["touch made", undefined]);
  });
});

test("a set-up has its installers copy from their caches, and Cargo gets a target of its own", async (t) => {
  const user = new Queue(t);
  await user.commitFiles({ "Cargo.toml": "", "pnpm-lock.yaml": "" });
  user.write("home/.cargo/config.toml", `[build]\ntarget-dir = "/shared"\n`);
  const setup = `test "$UV_LINK_MODE $npm_config_package_import_method" = "copy clone-or-copy"`;
  await user.ok("do", "fix it", "--setup", setup, "--verify", "none", "--follow");
  assert.match(user.calls()[0]!.args.join(" "), /CARGO_TARGET_DIR="\/tmp\/codex-loop-caches-\d+\/cargo\/fix-/);
});
