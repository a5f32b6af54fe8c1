import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { LONG_AGO, PROJECT, Scratch } from "../support/scratch.ts";

async function succeed(scratch: Scratch, cwd: string, program: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await scratch.spawn(program, args, {
    cwd,
    env: { npm_config_offline: "true", npm_config_update_notifier: "false" },
  }).done;
  assert.equal(code, 0, `${program} ${args.join(" ")}\n${stderr}`);
  return stdout;
}

/** A repository with the project's files as they are now, committed or not, and nothing installed. */
async function bareCopy(scratch: Scratch): Promise<string> {
  const copy = scratch.folder("copy");
  const isShipped = (path: string) =>
    !/^\/?(node_modules|\.git|scripts\/\.cache)(\/|$)/.test(path.slice(PROJECT.length));
  cpSync(PROJECT, copy, { recursive: true, filter: isShipped });
  for (const words of ["init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm copy"])
    await succeed(scratch, copy, "git", ...words.split(" "));
  return copy;
}

async function runsALoop(scratch: Scratch, program: string, ...first: string[]): Promise<void> {
  const model = await useRealCodex(scratch, { asInstalled: true });
  await succeed(
    scratch,
    scratch.work,
    program,
    ...first,
    "add",
    "--id",
    "a",
    "--interval",
    "1m",
    "--next-run-at",
    LONG_AGO,
    "--prompt",
    "hello",
  );
  assert.equal(await succeed(scratch, scratch.work, program, ...first, "run-due"), "run a succeeded\n");
  assert.deepEqual(
    model.requests.map((request) => request.prompt),
    ["hello"],
  );
}

/** `do` starts a daemon, a wrapper and the engine, each of which has to find the installed program. */
async function landsAChange(user: Queue, program: string): Promise<void> {
  await useRealCodex(user, { asInstalled: true });
  trust(user);
  await user.commitFiles({ file: "one\n" });
  rmSync(join(user.bin, "codex-loop"));
  const prompt = "@model run echo two >file\n@model reply Count on";
  await succeed(user, user.work, program, "do", "--prompt", prompt, "--verify", "grep two file", "--follow");
  await succeed(user, user.work, program, "accept");
  assert.equal(await user.shell("git log -1 --format=%s; cat file"), "Count on\ntwo");
}

describe("each way to install works on the real Codex binary", { concurrency: 3 }, () => {
  const cleanUps: (() => unknown)[] = [];
  let copy: string;
  before(async () => (copy = await bareCopy(new Scratch({ after: (cleanUp) => cleanUps.push(cleanUp) }))));
  after(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

  it("a clone with nothing installed runs a loop", async (t) => {
    const scratch = new Scratch(t);
    await succeed(scratch, scratch.directory, "git", "clone", "-q", copy, "clone");
    await runsALoop(scratch, process.execPath, join(scratch.directory, "clone/scripts/loop.mjs"));
    assert.equal(await succeed(scratch, join(scratch.directory, "clone"), "git", "status", "--porcelain"), "");
  });

  for (const source of ["a packed tarball", "a git URL"]) {
    it(`npm install -g of ${source} runs do and accept in another project`, async (t) => {
      const scratch = new Queue(t);
      const spec =
        source === "a git URL"
          ? `git+file://${copy}`
          : join(copy, (await succeed(scratch, copy, "npm", "pack", "--silent")).trim());
      const prefix = scratch.folder("global");
      await succeed(scratch, scratch.directory, "npm", "install", "-g", "--prefix", prefix, spec);
      assert.equal(existsSync(join(prefix, "lib/node_modules/codex-loop/node_modules")), false);
      await landsAChange(scratch, join(prefix, "bin/codex-loop"));
    });
  }
});

it("the compiled form is kept beside the program, and is never used for a changed one", async (t) => {
  const scratch = new Scratch(t);
  const scripts = scratch.folder("scripts");
  for (const part of ["loop.mjs", "dist"])
    cpSync(join(PROJECT, "scripts", part), join(scripts, part), { recursive: true });
  const run = (verb: string) => scratch.spawn(process.execPath, [join(scripts, "loop.mjs"), verb]).done;
  await run("no-such-verb");
  assert.equal(existsSync(join(scripts, ".cache")), false);
  await run("--version");
  assert.equal((await run("runs")).stdout, "No runs yet.\n");
  assert.deepEqual(readdirSync(join(scripts, ".cache")), [".gitignore", "other", "runs"]);

  const bundle = join(scripts, "dist/codex-loop.js");
  writeFileSync(bundle, readFileSync(bundle, "utf8").replaceAll("No runs yet.", "Same length."));
  assert.equal((await run("runs")).stdout, "Same length.\n");
});

it("a damaged compiled form is made again, and Git sees none of it in a project's skill", async (t) => {
  const scratch = new Scratch(t);
  await scratch.ok("skill", "install", "--project");
  const scripts = join(scratch.work, ".agents/skills/loop/scripts");
  const list = () => scratch.spawn(process.execPath, [join(scripts, "loop.mjs"), "list"]).done;
  await list();
  const { stdout } = await scratch.spawn("git", ["status", "--porcelain", "-uall"]).done;
  assert.match(stdout, /loop\.mjs/);
  assert.doesNotMatch(stdout, /\.cache/);

  const cache = join(scripts, ".cache/list");
  const damaged = readFileSync(cache).fill(0, 8192, 12_288);
  writeFileSync(cache, damaged);
  assert.equal((await list()).code, 0);
  assert.ok(!readFileSync(cache).equals(damaged));
});
