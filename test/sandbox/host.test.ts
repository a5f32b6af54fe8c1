import assert from "node:assert/strict";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Config } from "../../src/config/config.ts";
import { whyOthersForbidEdits } from "../../src/sandbox/exposure.ts";
import { readTaskFile } from "../../src/task-file/task-file.ts";
import { applySpec } from "../../src/task/apply-spec.ts";
import { configureCodex } from "../support/real-codex.ts";
import { patch } from "../support/real-user.ts";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { userWithProject } from "../support/project-user.ts";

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

  it("is not chosen by a config that the job could rewrite", async (t) => {
    const user = await userWithProject(t);
    await user.refused(
      1,
      /could rewrite your config/,
      "start",
      "--config",
      user.write("work/c.json", "{}"),
      "5m",
      "look",
    );
  });

  it("is not rewritten by another task's job, unless that is --in-place", async (t) => {
    const user = await userWithProject(t);
    user.write("work/check.sh", "exit 1\n");
    await user.addOnce("writer", `@model run echo planted >>check.sh\n${patch("new.txt")}`);
    const added = await user.run("add", "--id", "gated", "--if", "sh check.sh", "--prompt", "x");
    const why = /could rewrite what gated runs on the host from \S+check\.sh.*--worktree, or --in-place/;
    assert.match(added.stderr, new RegExp(`warning: writer: .*${why.source}`));
    await user.refused(1, why, "start", "5m", "fix it", "--until", "false");
    await user.run("run-due");
    assert.equal(await user.shell("cat check.sh"), "exit 1");
    assert.match((await user.json("show", "writer")).reason, why);
    await user.ok("edit", "writer", "--in-place");
    await user.ok("run-due");
    assert.ok(user.has("new.txt"));
  });

  it("leaves other jobs their edits where it takes no code from their directory", (t) => {
    const scratch = new Scratch(t);
    const task = (id: string, more: object) =>
      applySpec(undefined, { id, spec: { prompt: "", cwd: scratch.work, trigger: { kind: "queue" }, ...more } }, 0);
    const setting = { store: scratch.store, config: new Config({ path: scratch.configPath, values: new Map() }) };
    symlinkSync(scratch.home, join(scratch.work, "tools"));
    const forbids = (more: object) =>
      whyOthersForbidEdits(task("writer", {}), [task("other", more)], setting) !== undefined;
    const exposing = [
      "./check",
      "npm test --silent",
      "test -e x && CI=1 timeout 30s python3 -u tools/poll.py | tail",
      `echo "state: $(bin/state)"`,
      "bash -lc 'make check'",
      '. "$CODEX_LOOP_WORKSPACE/vars"',
      "python -m checks",
      "sh check.sh -c ci.conf",
      "./tools/check",
      '"$(pwd)/check.sh" >/dev/null',
      "`git rev-parse --show-toplevel`/check.sh",
      "/usr/bin/env node check.js",
      "timeout -s KILL 30 ./check",
      "(cd /usr && ls); npm test",
    ];
    const harmless = [
      "gh run list --json name",
      "cat ./status.txt app.js",
      "grep 'npm ERR; ./x' build.log # make it so",
      ".codex/check.sh",
      "~/bin/check",
      `node -e 'console.log(1)'`,
      "bash -lc 'gh run list'",
      "gh auth status &>/dev/null; (gh run list) 2>/dev/null",
      "bash -euo pipefail .codex/check.sh",
      "cd .codex && ./check.sh",
      "cd ~/other && make",
      "cd .. && npm view react version",
      "python3 -W ignore -c pass; python3 - build.log",
      "case $branch in main|release/*) true ;; esac",
      "perl -ne 'print if /fail/' log",
      'echo "$(date) origin/main $(git rev-parse HEAD)" $((count + 1))',
      "cat <<END\nmake it so\nEND\ndate",
      ...["watch-ci", "pr-green", "digest"].flatMap((name) =>
        readTaskFile(join(PROJECT, `references/recipes/${name}.md`), scratch.work).settings.flatMap(({ key, value }) =>
          ["if", "on-change", "then"].includes(key) ? String(value) : [],
        ),
      ),
    ];
    assert.deepEqual(
      exposing.filter((command) => !forbids({ if: command })),
      [],
    );
    assert.deepEqual(
      harmless.filter((command) => forbids({ if: command })),
      [],
    );
    const elsewhere = { cwd: scratch.home };
    assert.deepEqual(
      [
        { ...elsewhere, if: "npm test" },
        { ...elsewhere, thenRun: `${scratch.work}/deploy` },
        { setup: "npm ci && ./setup.sh" },
        { setup: '"$CODEX_LOOP_WORKSPACE/setup.sh"' },
        { if: "./check", inPlace: true },
        { dotenv: `${scratch.work}/.env`, readOnly: true },
        { dotenv: `${scratch.work}/.codex/.env` },
      ].map(forbids),
      [false, true, false, true, false, true, false],
    );
  });

  it("counts a detached worker's flags, and leaves an --in-place item its turn", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("writer", "x");
    await scratch.ok("workflow", "enqueue", "x", "--id", "a", "--priority", "5");
    const duty = { defaults: { thenRun: "sh deploy.sh" }, concurrency: 1, ttlMs: 1000 };
    scratch.store.update((draft) => draft.setQueueDuty(duty));
    await scratch.ok("run-due");
    assert.ok(scratch.calls()[0]!.args.includes("read-only"));
    await scratch.ok("add", "--if", "./check", "--prompt", "x");
    await scratch.ok("workflow", "enqueue", "x", "--id", "b", "--in-place");
    assert.deepEqual(JSON.parse((await scratch.run("workflow", "work")).stdout).completed, ["b"]);
  });

  it("is not found through a PATH entry that another task's job could write", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("writer", "x");
    await scratch.ok("add", "--if", "cat log", "--prompt", "x");
    await scratch.start(["run-due"], { env: { PATH: `${scratch.folder("work/.venv/bin")}:${scratch.env.PATH}` } }).done;
    assert.ok(scratch.calls()[0]!.args.includes("read-only"));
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

it("task files that a job could write are refused", async (t) => {
  const scratch = new Scratch(t);
  scratch.write("work/loops/a.md", "---\ninterval: 1m\n---\nwork\n");
  await scratch.refused(1, /could write task files in loops/, "apply", "loops");
});

it("--in-place is refused where no task has a host command", async (t) => {
  const scratch = new Scratch(t);
  await scratch.refused(2, /--in-place applies only where/, "add", "--prompt", "x", "--in-place");
  await scratch.addDue("a", "x", "--if", "true", "--in-place");
  await scratch.refused(2, /--clear in-place/, "edit", "a", "--clear", "if");
});

it("a --dotenv value that holds another is masked whole in a gate's output", async (t) => {
  const scratch = new Scratch(t);
  const file = scratch.write("home/vars", "A_KEY=hunter2hunter2\nB_KEY=hunter2hunter2-and-the-rest\n");
  await scratch.addDue("a", "x", "--dotenv", file, "--if", "echo $B_KEY");
  await scratch.ok("run-due");
  assert.match(scratch.calls()[0]!.prompt, /^\[redacted\]$/m);
});

it("start names each program of a host command that is not installed", async (t) => {
  const scratch = new Scratch(t);
  const gate = `say() { echo "$1"; }; if true; then say "$(no-such-cli list) on $(date)" | sort; fi`;
  const said = await scratch.ok("start", "daily 2:00", "look", "--if", gate, "--then", "cd /; nor-this one");
  assert.deepEqual(said.match(/(?<=calls )\S+(?= on the host)/g)?.sort(), ["no-such-cli", "nor-this"]);
});

it("doctor names a --dotenv file that a live thread's turns could write", async (t) => {
  const scratch = new Scratch(t);
  await scratch.addDue("reader", "x", "--read-only", "--dotenv", scratch.write("work/.env", "A=1\n"));
  await scratch.addDue("live", "x", "--to", "01900000-0000-7000-8000-000000000001");
  await scratch.addDue("writer", "x");
  assert.match((await scratch.run("doctor")).stdout, /isolation +--dotenv .* the sandbox of live/);
});
