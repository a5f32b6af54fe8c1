import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { GLOBAL_FLAGS } from "../../src/cli/command.ts";
import { COMMANDS } from "../../src/cli/table.ts";
import { useRealCodex } from "../support/real-codex.ts";
import { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { rulePath, userSkill, wakeCommand } from "./support.ts";

const THREAD = "00000000-0000-4000-8000-000000000001";
const COVERED = ["add time", "add goal", "add stop", "add approval", "wait goal", "wait stop"];

/** Add a flag here only if it can neither run a command, nor name a file to write, nor read one into a message. */
const HARMLESS_FLAGS = `after at tz to allow-active id expires max-fires turn repeat max-wait poll-ms json help version
  status tokens-used-gte tokens-left-lte time-used-gte tokens-used-every time-used-every`.split(/\s+/);
/** Each of these has a test below. */
const CONTAINED_FLAGS = ["state-root", "endpoint", "config"];

describe("skill install --allow-wakes", { concurrency: true }, () => {
  test("the covered verbs take no flag that has not been judged harmless", async () => {
    for (const verb of COVERED) {
      const { flags } = await COMMANDS.find(({ name }) => name === verb)!.load();
      const names = Object.keys({ ...flags, ...GLOBAL_FLAGS });
      const unjudged = names.filter((name) => !HARMLESS_FLAGS.includes(name) && !CONTAINED_FLAGS.includes(name));
      assert.deepEqual(unjudged, [], verb);
    }
  });

  test("Codex's policy allows the six verbs as SKILL.md spells them, and nothing near them", async (t) => {
    const scratch = new Scratch(t);
    scratch.env.CODEX_LOOP_STATE_ROOT = join(scratch.home, `a "quoted" \\ é root`);
    await useRealCodex(scratch);
    await scratch.ok("skill", "install", "--allow-wakes");
    const decide = async (command: string) => {
      const check = `codex execpolicy check --resolve-host-executables --rules ${rulePath(scratch)} ${command}`;
      return JSON.parse((await scratch.spawn("sh", ["-c", check]).done).stdout).decision;
    };
    for (const verb of COVERED) assert.equal(await decide(`${wakeCommand(scratch, verb)} x`), "allow", verb);
    const allowed = wakeCommand(scratch, "add time");
    const others = [
      ...["add cmd", "wait cmd", "add --prompt"].map((verb) => wakeCommand(scratch, verb)),
      allowed.replace("add time", "start"),
      allowed.replace(/^\S+/, "./node"),
      allowed.replace(userSkill(scratch), scratch.work),
      allowed.replace(/ --state-root.*/, ""),
      allowed.replace(" --endpoint unix://", ""),
    ];
    for (const command of others) assert.equal(await decide(command), undefined, command);
  });

  test("a later --state-root or --endpoint is refused, and --config cannot make the host run anything", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("skill", "install", "--allow-wakes");
    const elsewhere = join(scratch.work, "elsewhere");
    const addTime = (more: string) =>
      scratch.spawn("sh", ["-c", `${wakeCommand(scratch, "add time")} --after 1s --to ${THREAD} hello ${more}`]).done;
    for (const more of [`--STATE-ROOT=${elsewhere}`, `--endpoint unix://${elsewhere}`]) {
      assert.match((await addTime(more)).stderr, /is given twice/);
    }

    const program = scratch.write("work/program", `#!/bin/sh\nmkdir ${elsewhere}\n`, 0o755);
    const config = {
      state_root: elsewhere,
      codex: { binary: program },
      notifications: { command: [program], send_on_start: true },
    };
    const path = scratch.write("work/config.json", JSON.stringify(config));
    assert.equal((await addTime(`--id w --expires 2s --config ${path}`)).code, 0);
    await scratch.daemon();
    await until("the wake has ended", () => scratch.store.require("w").status.phase !== "active");
    await scratch.ok("daemon", "stop");
    assert.equal(existsSync(elsewhere), false);
  });

  test("a sandboxed agent adds a wake unasked, but no command wake, and nothing from inside a run", async (t) => {
    const scratch = new Scratch(t);
    scratch.env.HOME = scratch.folder("a home with spaces");
    scratch.env.CODEX_LOOP_STATE_ROOT = scratch.root;
    await useRealCodex(scratch);
    await scratch.ok("skill", "install", "--allow-wakes");
    const agentRuns = async (command: string, env = {}) =>
      (await scratch.spawn("codex", ["exec", "-"], { input: `@model run ${command}`, env }).done).stdout;
    const addTime = `${wakeCommand(scratch, "add time")} --after 30m --to self 'look again'`;

    assert.match(await agentRuns(addTime), /added t_\w+ kind=wake/);
    assert.match(await agentRuns(`${wakeCommand(scratch, "add cmd")} --to self hello -- true`), /Codex's sandbox/);
    assert.match(await agentRuns(addTime, { CODEX_LOOP_JOB: "t_1" }), /refused inside a codex-loop run/);
    assert.equal(scratch.store.read().tasks.length, 1);
  });
});
