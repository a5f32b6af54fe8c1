import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { systemdUnits } from "../../src/host/systemd.ts";
import { needs } from "../support/needs.ts";
import { ENTRY, type Owner, Scratch } from "../support/scratch.ts";
import { read } from "./support.ts";

const AWKWARD = `a b 'c' "d" %h $HOME \${X} \\n <&> é`;
const SECRET = "123456:a-very-secret-token";
const PARSED = needs("systemd-analyze");

// It records its calls, knows whether a launchd job is loaded, and fails when the test says so.
const MANAGER = `#!/bin/sh
[ -e "$FAKE_CALLS/broken" ] && { echo "Failed to connect to bus" >&2; exit 1; }
case $1 in
  print) exec test -e "$FAKE_CALLS/loaded" ;;
  bootstrap) touch "$FAKE_CALLS/loaded" ;;
  bootout) rm "$FAKE_CALLS/loaded" ;;
esac
echo "$*" >>"$FAKE_CALLS/manager"
`;

class Machine extends Scratch {
  readonly units = join(this.home, ".config/systemd/user");

  constructor(owner: Owner) {
    super(owner);
    for (const name of ["systemctl", "launchctl"]) this.write(`bin/${name}`, MANAGER, 0o755);
  }

  /** The manager's calls since the last look. */
  managerCalls(): string[] {
    const path = join(this.env.FAKE_CALLS!, "manager");
    const calls = existsSync(path) ? read(path).trim().split("\n") : [];
    rmSync(path, { force: true });
    return calls;
  }

  /** Gives it awkward paths and secrets, and returns its state root. */
  makeAwkward(): string {
    const root = join(this.home, AWKWARD);
    const PATH = `/${AWKWARD}:.:${this.env.PATH}`;
    Object.assign(this.env, { PATH, BOT_TOKEN: SECRET, OPENAI_API_KEY: SECRET });
    this.configure({ state_root: root, telegram: { bot_token: "env:BOT_TOKEN", chat_id: "1" } });
    return root;
  }

  /** What systemd reads from the units, after it has found no fault in them. */
  async verify(): Promise<string> {
    const args = ["verify", "--user", "--man=no", ...readdirSync(this.units).map((name) => join(this.units, name))];
    const env = { XDG_RUNTIME_DIR: this.folder("run") };
    const { code, stderr } = await this.spawn("systemd-analyze", args, { env }).done;
    assert.deepEqual({ code, faults: stderr.match(/.*codex-loop.*/g) }, { code: 0, faults: null });
    return (await this.spawn("systemd-analyze", args, { env: { ...env, SYSTEMD_LOG_LEVEL: "debug" } }).done).stdout;
  }

  /** The words of the ExecStart that systemd read. Its dump quotes them for a shell, and has not yet turned $$ into $. */
  async execStart(dump: string): Promise<string[]> {
    const line = /Command Line: (.*loop\.mjs.*)/.exec(dump)![1];
    const { stdout } = await this.spawn("sh", ["-c", `printf '%s\\n' ${line}`]).done;
    return stdout
      .trimEnd()
      .replace(/\$(\$?)/g, "$1")
      .split("\n");
  }
}

describe("systemd", { concurrency: true }, () => {
  test(
    "the unit keeps paths as text, holds no secret, and leaves runs alive when the daemon crashes",
    PARSED,
    async (t) => {
      const machine = new Machine(t);
      const root = machine.makeAwkward();
      const printed = await machine.ok("systemd", "install", "--print");
      assert.deepEqual([existsSync(machine.units), machine.managerCalls()], [false, []]);

      await machine.refused(0, /does not get BOT_TOKEN, OPENAI_API_KEY.*service\.env/, "systemd", "install");
      assert.deepEqual(machine.managerCalls(), ["--user daemon-reload", "--user enable --now codex-loop.service"]);
      assert.equal(read(machine.units, "codex-loop.service"), printed);
      assert.ok(!printed.includes(SECRET));
      const dump = await machine.verify();
      const argv = await machine.execStart(dump);
      assert.deepEqual(argv.slice(1), [ENTRY, "daemon", "--state-root", root, "--after-run-due"]);
      assert.ok(dump.includes(`Environment: PATH=/${AWKWARD}:${machine.bin}:`));
      assert.match(dump, /Restart: on-failure.*KillMode: process/s);
    },
  );

  test("a Node whose own path holds quotes is still a valid command", PARSED, async (t) => {
    const machine = new Machine(t);
    const argv = [`/${AWKWARD}/node`, ENTRY, "daemon"];
    const [unit] = systemdUnits("codex-loop", { argv, environment: {} });
    machine.write(join(machine.units, "codex-loop.service"), unit!.text);
    assert.deepEqual(await machine.execStart(await machine.verify()), ["/usr/bin/env", ...argv]);
  });

  test("with --interval a timer starts a pass that finds Codex with no other environment", PARSED, async (t) => {
    const machine = new Machine(t);
    await machine.addDue("job", "hello");
    await machine.ok("systemd", "install", "--interval", "5m");
    assert.equal(machine.managerCalls().at(-1), "--user enable --now codex-loop.timer");
    const dump = await machine.verify();
    assert.match(dump, /OnUnitInactiveSec: 5min/);
    const environment = [...dump.matchAll(/\tEnvironment: (.*)/g)].map(([, pair]) => pair!);
    const own = ["HOME", "FAKE_CALLS"].map((name) => `${name}=${machine.env[name]}`);
    const pass = machine.spawn("env", ["-i", ...own, ...environment, ...(await machine.execStart(dump))], { cwd: "/" });
    assert.match((await pass.done).stdout, /run job succeeded/);
  });

  test("installing again restarts only on a change, and never under a run in flight", async (t) => {
    const machine = new Machine(t);
    await machine.ok("systemd", "install", "--interval", "5m");
    await machine.ok("systemd", "install", "--interval", "5m");
    assert.doesNotMatch(machine.managerCalls().join(), /disable/);

    await machine.addDue("slow", "!hold");
    const pass = machine.start(["run-due"]);
    await machine.started(1);
    await machine.refused(1, /would interrupt a run.*daemon stop --drain/, "systemd", "install");
    machine.release();
    await pass.done;
    await machine.ok("systemd", "install");
    assert.equal(machine.managerCalls()[0], "--user disable --now codex-loop.timer codex-loop.service");
    assert.deepEqual(readdirSync(machine.units), ["codex-loop.service"]);
  });

  test("each state root has its own service, and uninstall removes only that one", async (t) => {
    const machine = new Machine(t);
    await machine.ok("systemd", "install");
    const { paths } = await machine.json("systemd", "install", "--state-root", "other");
    machine.managerCalls();
    await machine.ok("systemd", "uninstall");
    assert.deepEqual(machine.managerCalls(), ["--user disable --now codex-loop.service", "--user daemon-reload"]);
    assert.deepEqual(
      readdirSync(machine.units).map((name) => join(machine.units, name)),
      paths,
    );
    assert.equal((await machine.json("systemd", "uninstall")).status, "not-installed");
  });

  test("a foreign unit, a path with a line break and a failing systemctl are each refused by name", async (t) => {
    const machine = new Machine(t);
    await machine.refused(1, /control character/, "systemd", "install", "--state-root", "a\nExecStartPre=/bin/true");
    const theirs = machine.write(join(machine.units, "codex-loop.service"), "[Service]\n");
    await machine.refused(1, /was not written by codex-loop/, "systemd", "install");
    await machine.ok("systemd", "uninstall");
    assert.deepEqual([read(theirs), machine.managerCalls()], ["[Service]\n", []]);

    rmSync(theirs);
    machine.write("calls/broken", "");
    await machine.refused(1, /was not started.*Failed to connect to bus.*daemon --detach/, "systemd", "install");
    await machine.refused(0, /warning: the old service may still run/, "systemd", "uninstall");
    assert.equal(existsSync(theirs), false);
  });
});

describe("launchd", () => {
  test(
    "the agent is a valid property list with no secret, whose command serves the root",
    needs("python3"),
    async (t) => {
      const machine = new Machine(t);
      const root = machine.makeAwkward();
      const [path] = (await machine.json("launchd", "install")).paths;
      assert.equal(path, join(machine.home, "Library/LaunchAgents/codex-loop.plist"));
      assert.ok(!read(path).includes(SECRET));
      const toJson = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
      const agent = JSON.parse((await machine.spawn("python3", ["-c", toJson, path]).done).stdout);
      assert.ok(agent.EnvironmentVariables.PATH.startsWith(`/${AWKWARD}:${machine.bin}:`));
      assert.deepEqual([agent.KeepAlive, agent.AbandonProcessGroup], [{ SuccessfulExit: false }, true]);
      assert.deepEqual([agent.ProcessType, agent.ExitTimeOut], ["Interactive", 30]);
      assert.equal(agent.StandardErrorPath, join(machine.home, "Library/Logs/codex-loop.log"));
      assert.ok(existsSync(join(machine.home, "Library/Logs")));

      machine.configure({ state_root: root });
      await machine.addDue("job", "hello");
      const [program, ...args] = agent.ProgramArguments;
      const env = agent.EnvironmentVariables;
      await machine.spawn(program, [...args, "--max-runs", "1"], { cwd: "/", env }).done;
      assert.match(read(root, "daemon.log"), /run job succeeded/);

      assert.match(await machine.ok("launchd", "install"), /may deny it ~\/Documents, ~\/Desktop.*Full Disk Access/);
      await machine.ok("launchd", "uninstall");
      const domain = `gui/${process.getuid?.()}`;
      const expected = [
        `bootstrap ${domain} ${path}`,
        `kickstart ${domain}/codex-loop`,
        `bootout ${domain}/codex-loop`,
      ];
      assert.deepEqual([machine.managerCalls(), existsSync(path)], [expected, false]);
    },
  );
});

describe("proxies and certificates", { concurrency: true }, () => {
  for (const [manager, place] of [
    ["systemd", /service\.env/],
    ["launchd", /\.codex\/\.env/],
  ] as const) {
    test(`${manager} gets them, except a proxy with a login, which is named instead`, async (t) => {
      const machine = new Machine(t);
      Object.assign(machine.env, {
        http_proxy: "http://127.0.0.1:3128",
        NO_PROXY: "localhost,.example.com",
        NODE_EXTRA_CA_CERTS: "certs/company.pem",
        HTTPS_PROXY: "http://me:hunter2@127.0.0.1:3128",
        all_proxy: "hunter2@127.0.0.1:1080",
      });
      const warning = /does not get HTTPS_PROXY, all_proxy, because a proxy's login is a secret/;
      const { stdout, stderr } = await machine.refused(0, warning, manager, "install", "--print");
      assert.match(stderr, place);
      assert.doesNotMatch(stdout + stderr, /hunter2/);
      const pairs = stdout.replace(/<\/key>\s*<string>/g, "=");
      const certificates = `NODE_EXTRA_CA_CERTS=${machine.work}/certs/company.pem`;
      for (const pair of ["http_proxy=http://127.0.0.1:3128", "NO_PROXY=localhost,.example.com", certificates])
        assert.ok(pairs.includes(pair), pair);
    });
  }
});
