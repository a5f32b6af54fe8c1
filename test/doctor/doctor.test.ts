import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, it } from "node:test";
import type { Diagnosis } from "../../src/doctor/diagnosis.ts";
import { saying } from "../../src/task/reasons/reason.ts";
import { halt, withStatus } from "../../src/task/task.ts";
import { judgeDisk } from "../../src/doctor/disk.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";

const THREAD = "00000000-0000-4000-8000-000000000001";

interface Case {
  /** May return flags for doctor. */
  arrange: (scratch: Scratch) => Promise<string[] | void> | string[] | void;
  finds: `${Diagnosis["level"]} ${string}`;
  /** Its message, fix and command. */
  says: RegExp;
}

function codexThat(scratch: Scratch, script: string): string[] {
  return ["--codex-bin", scratch.write("other-codex", `#!/bin/sh\n${script}\n`, 0o755)];
}

async function upgraded(scratch: Scratch, kind: "in-place" | "no-edits"): Promise<void> {
  await scratch.addDue("a", "hi");
  scratch.store.update((draft) => draft.change("a", (task) => withStatus(task, { upgraded: kind })));
}

const NO_SANDBOX = `[ "$1" != sandbox ] || { echo "bwrap: no permission" >&2; exit 1; }`;

const CASES: Record<string, Case> = {
  "Codex is missing": {
    arrange: (scratch) => rmSync(join(scratch.bin, "codex")),
    finds: "fail codex",
    says: /codex was not found.*npm install -g @openai\/codex/,
  },
  "Codex is there and cannot start": {
    arrange: (scratch) => codexThat(scratch, "echo 'Error: wrong architecture' >&2; exit 1"),
    finds: "fail codex",
    says: /--version failed: Error: wrong architecture.*--codex-bin/,
  },
  "Codex has no login": { arrange() {}, finds: "warn login", says: /custom provider.*codex login$/ },
  "Codex's sandbox cannot start": {
    arrange: (scratch) => codexThat(scratch, NO_SANDBOX),
    finds: "warn sandbox",
    says: /bwrap: no permission.*user namespaces/,
  },
  "a check needs a sandbox that cannot start": {
    arrange: (scratch) => scratch.addDue("a", "hi", "--until", "true").then(() => codexThat(scratch, NO_SANDBOX)),
    finds: "fail sandbox",
    says: /bwrap: no permission/,
  },
  "the config is not JSON": {
    arrange: (scratch) => void scratch.write(scratch.configPath, "{"),
    finds: "fail config",
    says: /config\.json/,
  },
  "a variable that runs need is not set": {
    arrange: (scratch) => scratch.configure({ limits: { daily_tokens: "env:BUDGET" } }),
    finds: "fail config",
    says: /BUDGET, which is not set/,
  },
  "Telegram has a chat and no token": {
    arrange: (scratch) => scratch.configure({ telegram: { chat_id: "1" } }),
    finds: "warn config",
    says: /config set telegram\.bot_token VALUE$/,
  },
  "the notification program is missing": {
    arrange: (scratch) => scratch.configure({ notifications: { command: ["no-such-program"] } }),
    finds: "warn config",
    says: /no-such-program, was not found.*Install it/,
  },
  "a project's config sets a key that it may not": {
    arrange: (scratch) => void scratch.write("work/.codex/loop/config.json", `{"codex":{"binary":"x"}}`),
    finds: "warn config",
    says: /codex\.binary.*no task can be added/,
  },
  "the root is a file": {
    arrange: (scratch) => ["--state-root", scratch.write("file", "")],
    finds: "fail root",
    says: /is not a directory.*--state-root/,
  },
  "a usage limit holds the runs": {
    async arrange(scratch) {
      await scratch.addDue("a", "!fail 'You have hit your usage limit.'");
      await scratch.run("run-due");
    },
    finds: "warn hold",
    says: /usage limit.*resume by themselves in /,
  },
  "a delivery is uncertain": {
    async arrange(scratch) {
      await scratch.addDue("a", "hi", "--to", THREAD);
      scratch.store.update((draft) => draft.change("a", (task) => halt(task, "uncertain", saying("no answer"))));
    },
    finds: "warn state",
    says: /whether a was delivered.*run-now a$/,
  },
  "an upgrade gave a task --in-place": {
    arrange: (scratch) => upgraded(scratch, "in-place"),
    finds: "ok upgrade",
    says: /now have --in-place: a .*edit a --clear in-place$/,
  },
  "an upgrade left a task without edits": {
    arrange: (scratch) => upgraded(scratch, "no-edits"),
    finds: "warn upgrade",
    says: /cannot edit their checkout.*: a .*edit a --worktree$/,
  },
  "there are tasks and no runner": {
    arrange: (scratch) => scratch.addDue("a", "hi").then(() => []),
    finds: "warn runner",
    says: /nothing runs.*daemon --detach$/,
  },
  "a workspace is gone": {
    async arrange(scratch) {
      await scratch.addDue("a", "hi", "--cwd", scratch.folder("gone"));
      rmSync(scratch.folder("gone"), { recursive: true });
    },
    finds: "fail workspace",
    says: /gone does not exist.*edit a --workspace DIR$/,
  },
  "the root is in a workspace": {
    arrange: (scratch) =>
      scratch.addDue("a", "hi", "--in-place", "--state-root", "state").then(() => ["--state-root", "state"]),
    finds: "warn isolation",
    says: /state root is inside \S+work, where the sandbox of a can write it.*--cwd/,
  },
  "the root is in the temporary directory": {
    arrange: (scratch) => ["--state-root", join((scratch.env.TMPDIR = scratch.folder("tmp")), "state")],
    finds: "warn isolation",
    says: /Move it out of the temporary directory/,
  },
  "the config is in a workspace": {
    arrange: (scratch) =>
      scratch.addDue("a", "hi", "--in-place").then(() => ["--config", scratch.write("work/loop.json", "{}")]),
    finds: "warn isolation",
    says: /the config is inside/,
  },
  "the root is under a workspace's .codex": {
    arrange: (scratch) =>
      scratch.addDue("a", "hi", "--in-place", "--state-root=.codex/loop").then(() => ["--state-root=.codex/loop"]),
    finds: "ok isolation",
    says: /no task's sandbox can write/,
  },
  "a thread's app-server is down": {
    arrange: (scratch) => scratch.addDue("a", "hi", "--to", THREAD).then(() => []),
    finds: "fail app-server",
    says: /codex app-server --listen unix:/,
  },
};

describe("doctor", { concurrency: 4 }, () => {
  for (const [situation, { arrange, finds, says }] of Object.entries(CASES)) {
    it(`finds "${finds}" when ${situation}`, async (t) => {
      const scratch = new Scratch(t);
      const { code, stdout } = await scratch.run("doctor", "--json", ...((await arrange(scratch)) ?? []));
      const findings: Diagnosis[] = JSON.parse(stdout).findings;
      const found = findings.find(({ level, check }) => `${level} ${check}` === finds);
      assert.ok(found, stdout);
      assert.match([found.message, found.fix, found.command].join(" ").trim(), says);
      assert.equal(code, found.level === "fail" ? 1 : 0, stdout);
    });
  }

  it("warns of a disk that is filling up, and fails on a full one", () => {
    const judged = [5e9, 1e8, 4096].map((free) => judgeDisk(free, {}, "prune"));
    assert.deepEqual(
      judged.map(({ level, command }) => [level, command]),
      [
        ["ok", undefined],
        ["warn", "prune"],
        ["fail", "prune"],
      ],
    );
  });

  it("names a damaged state file and leaves it as it is", async (t) => {
    const scratch = new Scratch(t);
    const path = scratch.write(join(scratch.root, "tasks.json"), `{"version":2,"tas`);
    const { code, stdout } = await scratch.run("doctor");
    assert.match(stdout, /^fail +state +.*tasks\.json.*\n +fix +\S/m);
    assert.doesNotMatch(stdout, /workspace|isolation/);
    assert.deepEqual([code, readFileSync(path, "utf8")], [1, `{"version":2,"tas`]);
  });

  it("never creates the root or writes to it, and gives the advice about git", async (t) => {
    const scratch = new Scratch(t);
    assert.match(await scratch.ok("doctor"), /will be created[^]*Keep the state root out of git/);
    assert.equal(existsSync(join(scratch.home, ".local")), false);
    await scratch.addDue("a", "!yes | head -c 2000000 >&2");
    await scratch.ok("run-due");
    const snapshot = () =>
      [".", ...readdirSync(scratch.root, { recursive: true, encoding: "utf8" })].map(
        (name) => `${name} ${statSync(join(scratch.root, name)).ctimeMs}`,
      );
    const before = snapshot();
    assert.match(await scratch.ok("doctor"), /^ok +disk +1\.9 MiB of run logs/m);
    assert.deepEqual(snapshot(), before);
  });

  it("starts the real Codex, and works inside its sandbox, where it still sees the daemon", async (t) => {
    const scratch = new Scratch(t);
    await useRealCodex(scratch);
    trust(scratch);
    assert.match(await scratch.ok("doctor"), /^ok +codex +codex-cli \d[^]*^ok +sandbox /m);
    const socket = join(scratch.directory, "app.sock");
    const server = createServer((connection) => connection.destroy()).listen(socket);
    scratch.after(() => server.close());
    await scratch.ok("add", "--prompt=hi", "--to", THREAD, "--endpoint", `unix://${socket}`);
    const daemon = await scratch.daemon();
    const command = `PATH='${scratch.env.PATH}'; codex-loop doctor; echo "exit $?"; codex-loop status`;
    await scratch.addDue("inside", `@model run ${command}`);
    const [run] = await scratch.runs("inside");
    const seen = readFileSync(run.lastMessagePath, "utf8");
    assert.match(seen, /^ok +codex +codex-cli \d/m);
    assert.match(seen, /^ok +root +.* read-only from inside Codex's sandbox/m);
    assert.match(seen, /^warn +app-server +.* cannot be checked from inside/m);
    assert.match(seen, new RegExp(`^exit 0\nrunner +daemon running \\(pid ${daemon.pid} outside this sandbox`, "m"));
  });
});
