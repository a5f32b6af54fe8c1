import assert from "node:assert/strict";
import { test } from "node:test";
import { RealAppServer } from "../support/app-server.ts";
import { trust } from "../support/real-codex.ts";
import { PROJECT } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { Project } from "../task-file/project.ts";
import { read } from "./support.ts";

const SKILL = read(PROJECT, "SKILL.md");

test("each example in SKILL.md does what it says, with no other command", async (t) => {
  const server = await RealAppServer.start(t);
  const project = await Project.create(t, {
    "package.json": `{"scripts":{"test":"true"}}`,
    "build.log": "error: disk full\n",
    "export.csv": "a,b\n",
    "TODO.md": "- [ ] Add a test\n",
    "PLAN.md": "- [ ] Add a parser\n",
    "bench.js": "console.log(1)\n",
  });
  const thread = await server.thread();
  project.env.PATH = `${server.home.bin}:${project.env.PATH}`;
  Object.assign(project.env, { CODEX_HOME: server.home.codexHome, CODEX_THREAD_ID: thread.id });
  trust(server.home, project.work);
  project.write("bin/npm", "#!/bin/sh\n", 0o755);

  const lines = SKILL.match(/^codex-loop .*/gm)!;
  let printed = "";
  // Work that goes run after run has its own tests, and would keep the other examples waiting.
  const goesOn = (line: string) => /--(until|lower|repeat) /.test(line);
  for (const line of lines) printed += `${await project.sh(goesOn(line) ? `${line} --dry-run` : line)}\n`;
  assert.match(printed, /^plan: will start at 23:00 on a copy of main\. Plan: 1 open item\./m);
  assert.match(printed, /Until: npm test\..*Lower: node bench\.js\..*Leave the thread open in Codex/s);

  const tasks = await project.json("list");
  assert.equal(tasks.length, lines.filter((line) => !goesOn(line)).length);
  assert.match(await project.ok("start", "--recipe", "digest"), /^added digest-2 /);
  const heard = () => JSON.stringify(thread.modelRequests());
  await until("the wake arrives", () => heard().includes("the export is ready"));
  await until("the gated loop reports", () => heard().includes("errors"));
  await project.ok("cancel", "--all", "--here");
  await project.ok("daemon", "stop");
});
