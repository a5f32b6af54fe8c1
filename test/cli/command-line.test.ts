import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { parseArguments } from "../../src/cli/arguments.ts";
import { GLOBAL_FLAGS } from "../../src/cli/command.ts";
import { commandHelp, overview } from "../../src/cli/help.ts";
import { COMMANDS } from "../../src/cli/table.ts";
import { NEEDS_TERMINAL, onTerminal, startOnTerminal } from "../support/terminal.ts";
import { Scratch } from "../support/scratch.ts";

describe("the command line", { concurrency: 4 }, () => {
  it("gives every command help whose examples use only its own flags", async () => {
    for (const entry of COMMANDS) {
      const command = await entry.load();
      assert.match(
        commandHelp(entry, command).join("\n"),
        new RegExp(`Usage: codex-loop ${entry.name}[^]*Examples:[^]*--json`),
      );
      for (const example of command.examples) {
        assert.ok(example.startsWith(entry.name), example);
        const tokens = example.match(/"[^"]*"|'[^']*'|\S+/g)!.slice(entry.name.split(" ").length);
        parseArguments(tokens, { ...command.flags, ...GLOBAL_FLAGS });
      }
    }
  });

  it("shows help and the version without touching the state root", async (t) => {
    const scratch = new Scratch(t);
    assert.match(await scratch.ok("help", "--all"), /run-due[^]*workflow work/);
    assert.match(await scratch.ok("add", "--help"), /--interval D/);
    assert.match(await scratch.ok("help", "workflow"), /workflow enqueue/);
    assert.match(await scratch.ok("--version"), /^\d+\.\d+\.\d+\n$/);
    assert.equal(
      await scratch.ok("parse-loop", "/loop", "1m", "say", "hi"),
      '{"kind":"loop","intervalMs":60000,"prompt":"say hi"}\n',
    );
    assert.deepEqual(await scratch.json("list"), []);
    assert.deepEqual(await scratch.json("runs"), []);
    assert.equal((await scratch.json("status")).total, 0);
    await scratch.refused(1, /no task "nope"/, "cancel", "nope");
    assert.equal(existsSync(scratch.root), false);
  });

  it("lists every command once in help --all", async (t) => {
    const help = await new Scratch(t).ok("help", "--all");
    for (const { name } of COMMANDS) assert.equal(help.split("\nWords:")[0]!.split(`\n  ${name}  `).length, 2, name);
  });

  it(
    "fits --help and a prompt on a screen of 24 by 80, with ten commands and three examples",
    NEEDS_TERMINAL,
    async (t) => {
      const help = await onTerminal(new Scratch(t), ["--help"]);
      assert.ok(help.split("\n").length <= 24, help);
      assert.equal(help.match(/^ {2}[a-z]+( reset)?( [A-Z]+)* {2,}/gm)?.length, 10);
      assert.equal(help.match(/^ {2}codex-loop .*[^\\]$/gm)?.length, 3);
    },
  );

  it("shows in --help how to work run after run, and how to continue after a usage limit", () => {
    assert.match(overview().join("\n"), /do PROMPT[^]*--plan PLAN.md, --until CHECK, --lower CMD[^]*\n {2}add reset /);
  });

  it("explains in a command's help only the placeholders that it uses", async () => {
    const entry = COMMANDS.find(({ name }) => name === "prune")!;
    assert.match(commandHelp(entry, await entry.load()).join("\n"), /\nValues:\n {2}D {2}a duration[^\n]*$/);
  });

  it("offers --only-new only in the help of a command that offers --on-change", async () => {
    for (const entry of COMMANDS) {
      const help = commandHelp(entry, await entry.load()).join("\n");
      assert.equal(help.includes("\n  --only-new"), help.includes("\n  --on-change"), entry.name);
    }
  });

  it("names in --help only commands and flags that exist", async () => {
    const commands = await Promise.all(COMMANDS.map((entry) => entry.load()));
    const flags = [GLOBAL_FLAGS, ...commands.map((command) => command.flags)].flatMap(Object.keys);
    const help = overview().join("\n");
    for (const [, flag = ""] of help.matchAll(/--([a-z-]+)/g)) assert.ok(flags.includes(flag), flag);
    for (const name of /^Also: (.*)\.$/m
      .exec(help)![1]!
      .replace(/ \(.*?\)/g, "")
      .split(", "))
      assert.ok(
        COMMANDS.some((entry) => `${entry.name} `.startsWith(`${name} `)),
        name,
      );
  });

  it("groups a long list of flags, with the common ones first and none left out", async () => {
    const entry = COMMANDS.find(({ name }) => name === "start")!;
    const command = await entry.load();
    const help = commandHelp(entry, command).join("\n");
    assert.match(help, /Common flags:[^]*--worktree[^]*--if CMD[^]*\nLimits:\n {2}--timeout/);
    for (const [name, { hidden }] of Object.entries(command.flags))
      assert.equal(help.match(new RegExp(`^ {2}--${name}[ ,]`, "gm"))?.length, hidden ? undefined : 1, name);
  });

  for (const columns of [32, 60, 80]) {
    it(`wraps help between words on a terminal of ${columns} columns`, NEEDS_TERMINAL, async (t) => {
      const scratch = new Scratch(t);
      for (const args of [["--help"], ["add", "--help"]]) {
        const { stdout } = await startOnTerminal(scratch, args, { columns, env: { NO_COLOR: "1" } }).done;
        for (const line of stdout.split(/\r?\n/)) assert.ok(line.length <= columns, line);
        const wordsOf = (text: string) =>
          text
            .replace(/["'\\]/g, "")
            .trim()
            .split(/\s+/);
        assert.deepEqual(wordsOf(stdout), wordsOf(await scratch.ok(...args)));
      }
    });
  }

  it("takes ls for list", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("kept", "hi");
    assert.equal((await scratch.json("ls"))[0].id, "kept");
  });

  it("changes nothing on wrong usage, and names the nearest right word", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("kept", "hi");
    const before = readFileSync(join(scratch.root, "tasks.json"));
    const cases: [RegExp, ...string[]][] = [
      [/Unknown flag "--dry-run"/, "cancel", "--all", "--dry-run"],
      [/--all is a switch/, "cancel", "--all=false"],
      [/Name the tasks/, "cancel"],
      [/--poll-ms: "5s" is not a whole number/, "daemon", "--poll-ms", "5s"],
      [/Did you mean --interval\?/, "add", "--intervall", "5m", "--prompt", "x"],
      [/Did you mean cancel\?/, "cancle", "kept"],
      [/--prompt needs a value/, "add", "--prompt"],
      [/--prompt or --prompt-file is required/, "add", "--interval", "5m"],
      [/--kind can only be loop/, "add", "--kind", "cron", "--prompt", "x"],
      [/not an id/, "add", "--id", "../up", "--prompt", "x"],
      [/Unexpected "CI"/, "add", "--prompt", "check", "CI"],
    ];
    for (const [pattern, ...args] of cases)
      assert.equal((await scratch.refused(2, pattern, "--json", ...args)).stdout, "");
    assert.deepEqual(readFileSync(join(scratch.root, "tasks.json")), before);
  });

  it("adds a 10m loop by default, in a private root that git ignores", async (t) => {
    const scratch = new Scratch(t);
    const { stdout, stderr } = await scratch.run("add", "--prompt", "- fix it");
    const [, id] = /^added (t_\w+) kind=loop status=active nextRunAt=\S+Z prompt=- fix it\n/.exec(stdout)!;
    assert.match(stderr, /no daemon is running/);
    const task = await scratch.json("show", id!);
    assert.deepEqual(
      [task.intervalMs, task.cwd, task.running, task.reason, task.lastRunAt, task.runCount],
      [600_000, scratch.work, false, null, null, 0],
    );
    assert.equal(Date.parse(task.nextRunAt) - Date.parse(task.createdAt), 600_000);
    assert.equal(statSync(scratch.root).mode & 0o777, 0o700);
    assert.equal(statSync(join(scratch.root, "tasks.json")).mode & 0o777, 0o600);
    assert.match(readFileSync(join(scratch.root, ".gitignore"), "utf8"), /^\*$/m);
  });

  it("rounds an interval up to minutes, and refuses an id in use or a missing workspace", async (t) => {
    const scratch = new Scratch(t);
    assert.equal((await scratch.json("add", "--id=a", "--interval=90S", "--prompt=--x")).intervalMs, 120_000);
    await scratch.refused(1, /already in use/, "add", "--id", "A", "--prompt", "other");
    await scratch.refused(1, /directory .*gone does not exist/, "add", "--cwd", "gone", "--prompt", "x");
    assert.deepEqual(
      (await scratch.json("list")).map(({ id, prompt }) => [id, prompt]),
      [["a", "--x"]],
    );
  });

  it("reads a prompt from a file or stdin, less its byte order mark", async (t) => {
    const scratch = new Scratch(t);
    const file = scratch.write("prompt.txt", "\ufeffline one\r\nline two\r\n");
    assert.equal((await scratch.json("add", "--prompt-file", file)).prompt, "line one\r\nline two\r\n");
    const piped = await scratch.start(["add", "--json", "--prompt-file", "-"], { input: "from stdin" }).done;
    assert.equal(JSON.parse(piped.stdout).prompt, "from stdin");
    await scratch.refused(
      1,
      /not UTF-8/,
      "add",
      "--prompt-file",
      scratch.write("utf16.txt", Buffer.from("\ufeffhi", "utf16le")),
    );
  });

  it("finds the state root by flag, then variable, then config, and never in the working directory", async (t) => {
    const scratch = new Scratch(t);
    const rootWith = async (env: Record<string, string>, ...flags: string[]) =>
      JSON.parse((await scratch.start(["status", "--json", ...flags], { env }).done).stdout).stateRoot;
    await scratch.ok("add", "--state-root", ".codex/loop", "--prompt", "planted");
    assert.deepEqual(await scratch.json("list"), []);
    assert.equal(await rootWith({ XDG_STATE_HOME: "/xdg" }), "/xdg/codex-loop");
    scratch.configure({ state_root: "/configured" });
    assert.equal(await rootWith({}), "/configured");
    assert.equal(await rootWith({ CODEX_LOOP_STATE_ROOT: "/variable" }), "/variable");
    assert.equal(
      await rootWith({ CODEX_LOOP_STATE_ROOT: "/variable" }, "--state-root", "flag"),
      join(scratch.work, "flag"),
    );
  });

  it("cancels all of one directory's tasks, and leaves queue items", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("here", "x");
    await scratch.addDue("there", "x", "--cwd", scratch.workspace("other"));
    await scratch.ok("workflow", "enqueue", "--id", "item", "--prompt", "x");
    assert.match(await scratch.ok("cancel", "--all", "--here"), /^cancelled here\nLeft 1 /);
    assert.deepEqual(
      (await scratch.json("list")).map(({ id, status }) => `${id} ${status}`),
      ["here cancelled", "there active"],
    );
    const { total, active, cancelled, lockPresent, heldUntil, queue } = await scratch.json("status");
    assert.deepEqual([total, active, cancelled, lockPresent, heldUntil, queue.queued], [2, 1, 1, false, null, 1]);
  });
});
