import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PROJECT, Scratch } from "../support/scratch.ts";

test("a copy of the config and the state root works elsewhere, logs included", async (t) => {
  const [old, fresh] = [new Scratch(t), new Scratch(t)];
  old.configure({ codex: { default_model: "kept" } });
  await old.addDue("job", "!reply 'from the old machine'");
  const daemon = await old.daemon();
  await old.runs("job");
  // Taken under a live daemon, so the copy holds that daemon's lock.
  cpSync(old.root, fresh.root, { recursive: true });
  cpSync(old.configPath, fresh.configPath);
  daemon.child.kill();
  await daemon.done;
  for (const path of [old.root, old.work]) rmSync(path, { recursive: true });

  const [run] = await fresh.json("runs");
  assert.ok(run.jsonlPath.startsWith(join(fresh.root, "runs/job/")));
  assert.equal(readFileSync(run.lastMessagePath, "utf8"), "from the old machine");
  assert.match(await fresh.ok("logs", "job"), /succeeded/);

  const doctor = await fresh.run("doctor");
  assert.equal(doctor.code, 1);
  assert.match(doctor.stdout, /job: .*work does not exist[^]*edit job --workspace/);
  assert.match((await fresh.runNext("job")).stdout, /run job failed.*edit job --workspace/);
  assert.equal(fresh.calls().length, 0);

  await fresh.ok("edit", "job", "--workspace", fresh.work);
  assert.match((await fresh.runNext("job")).stdout, /run job succeeded/);
  const { args } = fresh.calls()[0]!;
  assert.deepEqual([args[2], args.at(-2)], [fresh.work, "kept"]);
  assert.equal((await fresh.json("runs")).length, 3);
});

test("the manual's backup lines work for a user with no config file", async (t) => {
  const scratch = new Scratch(t);
  await scratch.addDue("kept", "hi");
  const manual = readFileSync(join(PROJECT, "references/config.md"), "utf8");
  const [, lines] = /## Backup and restore[^]*?```sh\n([^]*?)```/.exec(manual)!;
  const { code, stdout, stderr } = await scratch.spawn("sh", ["-ec", `${lines}tar -tzf codex-loop.tgz`]).done;
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^\.local\/state\/codex-loop\/tasks\.json$/m);
});
