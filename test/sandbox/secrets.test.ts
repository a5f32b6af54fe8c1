import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, it, after } from "node:test";
import { secretsAmong, type SecretSource } from "../../src/base/secret-values.ts";
import { Queue } from "../queue/queue.ts";
import { userWithProject } from "../support/project-user.ts";
import type { RealUser } from "../support/real-user.ts";
import { Scratch } from "../support/scratch.ts";

const STRIPE_KEY = "plum-orchard-4471";
const DB_PASS = "hunter2hunter2";
const THEN = 'cat "$CODEX_LOOP_REPLY_FILE" >"$HOME/posted-$CODEX_LOOP_JOB"';

describe("which values are secrets", () => {
  /** A variable, and what of it is a secret in a file and in a process's environment. */
  const ROWS: [string, string | null, (string | null)?][] = [
    ["DB_PASS=hunter2", "hunter2"],
    ["db_password=correcthorse", "correcthorse"],
    ["PGPASSWORD=83920174", "83920174"],
    ["AWS_SECRET_ACCESS_KEY=/Jalr4UtnFEMI/K7MDENGbPx9fiCY", "/Jalr4UtnFEMI/K7MDENGbPx9fiCY"],
    ["DATABASE_URL=postgres://app:s3cr3t-pw@localhost:5432/app", "s3cr3t-pw"],
    ["STRIPE=rk9f8a7d6c5b4a3210", "rk9f8a7d6c5b4a3210", null],
    ["HOOK=https://chat.example.com/T0/9f8a7d6c5b4a3210", "https://chat.example.com/T0/9f8a7d6c5b4a3210", null],
    ["LOGIN=Tr0ub4dor&3", "Tr0ub4dor&3", null],
    ["DB_HOST=localhost", null],
    ["PORT=30000000", null],
    ["NODE_ENV=production", null],
    ["MODEL=gpt-6.2-sol", null],
    ["API_URL=https://api.example.com/v1", null],
    ["TOKEN_URL=https://login.example.com/token", null],
    ["DATABASE_URL=postgres://postgres:postgres@localhost/app", null],
    ["SSH_KEY=/home/ada/.ssh/id_ed25519", null],
    ["SSH_AUTH_SOCK=/tmp/ssh-XXXX4f9a8b7c6d/agent.1", null],
    ["GOOGLE_APPLICATION_CREDENTIALS=keys/service.json", null],
    ["PWD=/home/ada/app", null],
    ["API_KEY=your-api-key-here", null],
    ["API_KEY=$(pass show api)", null],
    ["MAX_TOKENS=10000000", null],
    ["GIT_AUTHOR_NAME=Ada Lovelace", null],
    ["NEXT_PUBLIC_MAP_KEY=9f8a7d6c5b4a3210", null],
  ];
  for (const [line, inFile, inProcess = inFile] of ROWS)
    it(`${line} holds ${inFile ? "one" : "none"}`, () => {
      const [name = "", value] = line.split(/=(.*)/);
      const found = (source: SecretSource) => secretsAmong({ [name]: value }, source)[0]?.value ?? null;
      assert.deepEqual([found("project"), found("process")], [inFile, inProcess]);
    });

  const HANDED_OVER: [string, boolean][] = [
    ["DATABASE=only-for-this-task", true],
    ["LOGIN=correct horse battery", true],
    ["REGION=frankfurt", false],
    ["PORT=30000000", false],
    ["CACHE=/var/cache/app", false],
  ];
  for (const [line, isSecret] of HANDED_OVER)
    it(`${line} in a --dotenv file is ${isSecret ? "one" : "none"}`, () => {
      const [name = "", value] = line.split("=");
      assert.deepEqual(secretsAmong({ [name]: value }, "dotenv"), isSecret ? [{ name, value }] : []);
    });
});

describe("secrets of --dotenv and of the checkout's .env, on the real Codex binary", () => {
  let user: RealUser;
  const cleanUps: (() => unknown)[] = [];
  after(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));
  before(async () => {
    user = await userWithProject({ after: (cleanUp) => cleanUps.push(cleanUp) });
    user.write("work/.git/info/exclude", ".env\n");
    user.write("work/.env", `\uFEFFDB_HOST=localhost\r\nDB_PASS=${DB_PASS}\r\n`);
    const flags = ["--worktree", "--dotenv", user.write("home/vars", `STRIPE_KEY=${STRIPE_KEY}\n`), "--then", THEN];
    user.model.scriptFor = (prompt) =>
      prompt.startsWith("tell")
        ? `@model run echo localhost >host\n@model reply Use localhost with ${DB_PASS} and ${STRIPE_KEY}`
        : `@model run { echo $STRIPE_KEY; cat ${user.work}/.env; } >settings\n@model reply Add settings`;
    await user.addOnce("tells", "tell", ...flags);
    await user.addOnce("commits", "commit", ...flags);
    await user.ok("run-due");
    await user.ok("inbox", "--html", join(user.home, "page.html"));
  });

  it("are masked in the commit message and the reply that --then gets, where ordinary values stay", async () => {
    assert.match(await user.shell("cat ~/posted-tells"), /^Use localhost with \*+ and \*+$/);
    const subject = await user.shell("git log --format=%s --branches='codex-loop/tells*' ^main");
    assert.equal(subject, "Use localhost with [redacted] and [redacted]");
  });

  it("reach no notification, page or state file", async () => {
    assert.equal(user.heard().length, 2);
    // These two folders hold the change itself.
    const search = `grep -rl -e ${DB_PASS} -e ${STRIPE_KEY} --exclude-dir=worktrees --exclude-dir=changes ${user.root} ~/page.html ../heard`;
    assert.equal(await user.shell(`${search} || test $? = 1`), "");
  });

  it("flag the commit that adds them, which --then is not given", async () => {
    assert.match(await user.ok("show", "commits"), /holds the secret STRIPE_KEY, DB_PASS/);
    assert.equal(await user.shell("cd; ls posted-*"), "posted-tells");
  });

  it("keep that commit from landing without --no-verify", async () => {
    await user.refused(1, /holds the secret STRIPE_KEY, DB_PASS.*--no-verify/s, "accept", "commits");
    assert.equal(user.has("settings"), false);
    await user.ok("accept", "commits", "--no-verify");
    assert.equal(user.has("settings"), true);
  });
});

describe("a secret in a change", { concurrency: 2 }, () => {
  it("counts though a later commit removes it, and though accept's shell lacks the variable", async (t) => {
    const user = new Queue(t);
    await user.addDue("a", '!if test -e key; then rm key; echo x >other; else echo "$CI_TOKEN" >key; fi', "--worktree");
    user.env.CI_TOKEN = DB_PASS;
    for (let run = 0; run < 2; run++) await user.runNext("a");
    delete user.env.CI_TOKEN;
    assert.doesNotMatch(await user.ok("diff", "a"), /\+hunter2/);
    await user.refused(1, /holds the secret CI_TOKEN/, "accept", "a");
  });

  it("does not count where the base holds it already", async (t) => {
    const user = new Queue(t);
    await user.commitFiles({ "compose.yml": `password: ${DB_PASS}\n` });
    user.write("work/.env.local", `DB_PASS=${DB_PASS}\n`);
    await user.addDue("a", "!cp compose.yml compose.test.yml", "--worktree");
    await user.ok("run-due");
    assert.match(await user.ok("accept", "a"), /1 file \+1/);
  });
});

it("a gate's output is masked for another task's --dotenv, a nested .env, and a secret that holds another", async (t) => {
  const scratch = new Queue(t);
  await scratch.commitFiles({ "api/main.js": "" });
  scratch.write("work/api/.env", `A_KEY=${DB_PASS}\nB_KEY=${DB_PASS}-and-the-rest\n`);
  await scratch.ok("add", "--prompt", "x", "--dotenv", scratch.write("home/vars", `STRIPE_KEY=${STRIPE_KEY}\n`));
  await scratch.addDue("a", "x", "--if", "cat api/.env ~/vars");
  await scratch.ok("run-due");
  assert.match(scratch.calls()[0]!.prompt, /^A_KEY=\[redacted\]\nB_KEY=\[redacted\]\nSTRIPE_KEY=\[redacted\]$/m);
});

it("a gate's output is masked for a .env deep in a large checkout", async (t) => {
  const scratch = new Queue(t);
  const pages = Array.from({ length: 300 }, (_, page) => [`page-${page}.md`, ""]);
  await scratch.commitFiles({ ...Object.fromEntries(pages), "services/api/main.js": "" });
  scratch.write("work/services/api/.env", `A_KEY=${DB_PASS}\n`);
  await scratch.addDue("a", "x", "--if", "cat services/api/.env");
  await scratch.ok("run-due");
  assert.match(scratch.calls()[0]!.prompt, /^A_KEY=\[redacted\]$/m);
});

it("a secret in a blocked line reaches no state file", async (t) => {
  const scratch = new Scratch(t);
  const file = scratch.write("home/vars", `TOKEN=${DB_PASS}\n`);
  await scratch.addDue("a", '!reply "LOOP: blocked the API refused $TOKEN"', "--dotenv", file);
  assert.match((await scratch.run("run-due")).stdout, /the API refused/);
  assert.equal((await scratch.spawn("grep", ["-rl", DB_PASS, scratch.root]).done).stdout, "");
});
