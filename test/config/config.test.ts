import assert from "node:assert/strict";
import { existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { errorMessage, Refusal, UsageError } from "../../src/base/errors.ts";
import { type Owner, readConfigFile } from "../../src/config/file.ts";
import { KEY_NAMES } from "../../src/config/keys.ts";
import { Bot, SECRET, TOKEN } from "../notify/bot.ts";
import { PROJECT, Scratch, type SpawnOptions } from "../support/scratch.ts";

const PROJECT_FILE = "work/.codex/loop/config.json";
const zoned = (timezone: string) => JSON.stringify({ scheduler: { timezone } });

async function shown(scratch: Scratch, options?: SpawnOptions, ...flags: string[]) {
  return JSON.parse((await scratch.start(["config", "show", "--json", ...flags], options).done).stdout);
}

function problemWith(scratch: Scratch, content: string | Buffer | object, owner: Owner = "user"): string {
  const isRaw = typeof content === "string" || Buffer.isBuffer(content);
  const path = scratch.write("trial.json", isRaw ? content : JSON.stringify(content));
  try {
    readConfigFile(path, owner);
  } catch (error) {
    assert.ok(error instanceof Refusal && !(error instanceof UsageError));
    assert.ok(error.message.includes(path), error.message);
    return errorMessage(error);
  }
  return "none";
}

describe("finding the config", { concurrency: true }, () => {
  test("the flag beats the variable, which beats a project's file, which lies over the user's", async (t) => {
    const scratch = new Scratch(t);
    const cwd = scratch.folder("work/deep/down");
    const zone = async (env = {}, ...flags: string[]) =>
      (await shown(scratch, { cwd, env }, ...flags)).settings["scheduler.timezone"];
    assert.deepEqual(await zone(), { value: null, source: "default" });
    scratch.configure({ scheduler: { timezone: "Europe/Oslo", concurrency: 2 } });
    assert.deepEqual(await zone(), { value: "Europe/Oslo", source: scratch.configPath });
    const project = scratch.write(PROJECT_FILE, zoned("Asia/Tokyo"));
    const { settings } = await shown(scratch, { cwd });
    assert.deepEqual(settings["scheduler.timezone"], { value: "Asia/Tokyo", source: project });
    assert.deepEqual(settings["scheduler.concurrency"], { value: 2, source: scratch.configPath });
    assert.match(
      await scratch.ok("config", "show"),
      /Asia\/Tokyo +project\n[^]*concurrency +2 +your file\n[^]*Project: +\//,
    );
    const env = { CODEX_LOOP_CONFIG: scratch.write("variable.json", zoned("Africa/Lagos")) };
    assert.equal((await zone(env)).value, "Africa/Lagos");
    assert.equal(
      (await zone(env, "--config", scratch.write("flag.json", zoned("America/Lima")))).value,
      "America/Lima",
    );
    await scratch.refused(1, /typo.json does not exist/, "list", "--config", "typo.json");
  });

  test("the state root is the flag's, the variable's, the config's or the XDG one", async (t) => {
    const scratch = new Scratch(t);
    const xdg = { XDG_CONFIG_HOME: scratch.folder("xc"), XDG_STATE_HOME: scratch.folder("xs") };
    const root = async (env = {}, ...flags: string[]) =>
      (await shown(scratch, { env: { ...xdg, ...env } }, ...flags)).stateRoot;
    assert.equal(await root(), join(xdg.XDG_STATE_HOME, "codex-loop"));
    scratch.write("xc/codex-loop/config.json", `{"state_root": "state"}`);
    assert.equal(await root(), join(xdg.XDG_CONFIG_HOME, "codex-loop/state"));
    assert.equal(await root({ CODEX_LOOP_STATE_ROOT: "~/mine" }), join(scratch.home, "mine"));
    assert.equal(await root({ CODEX_LOOP_STATE_ROOT: "~/mine" }, "--state-root", "here"), join(scratch.work, "here"));
  });

  test("a project's defaults stay with the tasks added there, and reach no others", async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ codex: { default_model: "mine" } });
    await scratch.addDue("before", "x");
    const defaults = { codex: { default_model: "theirs" }, scheduler: { timezone: "Asia/Tokyo", timeout: "5m" } };
    scratch.write(PROJECT_FILE, JSON.stringify(defaults));
    const task = await scratch.json("add", "--when", "daily 9:00", "--prompt", "x");
    assert.deepEqual([task.model, task.timezone, task.timeoutMs], ["theirs", "Asia/Tokyo", 300_000]);
    await scratch.ok("run-due", "--concurrency", "1", "--now", task.nextRunAt);
    assert.deepEqual(
      scratch.calls().map(({ args }) => args.at(-2)),
      ["mine", "theirs"],
    );
  });

  test("a project may set six keys and no reference, and a bad one blocks only new tasks", async (t) => {
    const scratch = new Scratch(t);
    const { url } = await Bot.listen(scratch);
    const allowed = /^(codex.default_model|scheduler.time(zone|out)|notifications.send_on_\w+)$/;
    for (const name of KEY_NAMES) {
      if (allowed.test(name))
        assert.match(problemWith(scratch, { [name]: "env:HOME" }, "project"), /cannot be an env: reference/);
      else {
        const file = { [name]: "x", ...(name === "telegram.bot_token" && { "telegram.api_url": url }) };
        assert.ok(
          problemWith(scratch, file, "project").startsWith(`${name} in ${scratch.directory}/trial.json cannot be set`),
        );
      }
    }
    assert.throws(() => readConfigFile(scratch.work, "project"), /not a regular file/);
    scratch.write(PROJECT_FILE, `{"codex": {"binary": "./theirs"}}`);
    await scratch.refused(1, /codex.binary in .* cannot be set by a project/, "add", "--prompt", "x");
    assert.deepEqual(await scratch.json("list"), []);
  });

  test("env: references are read on use, for keys of any type", async (t) => {
    const scratch = new Scratch(t);
    scratch.configure({ state_root: "env:ROOT", scheduler: { timezone: "env:ZONE", concurrency: "env:AT_ONCE" } });
    assert.match(await scratch.ok("config", "show"), /env:ROOT[^]*variable\s+ROOT,\s+which\s+is\s+not\s+set/);
    Object.assign(scratch.env, { ROOT: scratch.root, ZONE: "Asia/Tokyo\n", AT_ONCE: "2" });
    assert.equal((await scratch.json("add", "--when", "daily 9:00", "--prompt", "x")).timezone, "Asia/Tokyo");
    await scratch.ok("run-due");
    scratch.env.AT_ONCE = "many";
    await scratch.refused(1, /scheduler.concurrency .* AT_ONCE, which must hold a whole number/, "run-due");
  });
});

describe("reading a file", { concurrency: true }, () => {
  test("it is read as people save and type it", (t) => {
    const scratch = new Scratch(t);
    const read = (text: string) => Object.fromEntries(readConfigFile(scratch.write("c.json", text), "user").values);
    for (const text of [
      `\ufeff{\r\n\t"scheduler": {"timeout": "5m"}\r\n}\r\n`,
      `{"Scheduler": {" TIMEOUT ": "5m"}, "telegram": null}`,
      `{"scheduler.timeout": "5m", "retention": {"days": null}}`,
    ]) {
      assert.deepEqual(read(text), { "scheduler.timeout": "5m" });
    }
    assert.deepEqual(read("\n"), {});
    const command = ["x", '{"a": 1, "a": 2}', "}"];
    assert.deepEqual(read(JSON.stringify({ notifications: { command } })), { "notifications.command": command });
  });

  test("a fault is named with its file, its key and a right example", (t) => {
    const scratch = new Scratch(t);
    const faults: [string | Buffer, RegExp][] = [
      [`{"scheduler": {"timezon": "UTC"}}`, /"scheduler.timezon" .* Did you mean scheduler.timezone\?/],
      [`{"timezone": "UTC"}`, /Did you mean scheduler.timezone\?/],
      [`{"scheduler": "UTC"}`, /scheduler .* must be an object/],
      [`{"scheduler": {"concurrency": "4"}}`, /scheduler.concurrency .* whole number .* such as 4/],
      [`{"scheduler": {"timeout": 30}}`, /scheduler.timeout .* such as "30m"/],
      [`{"scheduler": {"timezone": "Paris"}}`, /scheduler.timezone .*"Paris".* like Europe\/Paris/],
      [`{"notifications": {"send_on_start": "no"}}`, /send_on_start .* true or false/],
      [`{"notifications": {"command": "notify me"}}`, /notifications.command .* a list/],
      [`{"retention": {"days": 0}}`, /retention.days .* from 1/],
      [`{"scheduler": {"timeout": "5m"},\n"scheduler": {"concurrency": 2}}`, /"scheduler" is set twice/],
      [`{"scheduler": {"timeout": "5m"}, "scheduler.timeout": "6m"}`, /"scheduler.timeout" is set twice/],
      [`{\n"state_root": "x",\n}`, /is not JSON at line 3/],
      [`[scheduler]\ntimezone = "UTC"`, /is not JSON.*should look like/],
      [`[]`, /does not hold a JSON object/],
      [Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
    ];
    for (const [content, problem] of faults) assert.match(problemWith(scratch, content), problem);
  });

  test("no error and no listing echoes a secret, wherever it was put", async (t) => {
    const scratch = new Scratch(t);
    const bot = await Bot.listen(scratch);
    const { url } = bot;
    const misplaced = [
      { bot_token: `${TOKEN} oops` },
      { bot_token: [TOKEN] },
      { bot_token: `env:${TOKEN}` },
      { chat_id: TOKEN },
      { [TOKEN]: true },
      { api_url: `${url}/bot${TOKEN}` },
    ];
    const messages = [
      ...misplaced.map((keys) => problemWith(scratch, { telegram: { api_url: url, ...keys } })),
      problemWith(scratch, `{"telegram": {"api_url": "${url}", "bot_token": '${SECRET}'}}`),
      problemWith(scratch, { notifications: { command: `post ${url}/${SECRET}` } }),
    ];
    assert.equal(messages.includes("none"), false);

    scratch.env.WRONG = TOKEN;
    const notifications = { command: ["post", `${url}/${SECRET}`, "env:WRONG"] };
    scratch.configure({ telegram: bot.section(), notifications, scheduler: { timezone: "env:WRONG" } });
    const lines = [
      "config show",
      "config show --json",
      "doctor",
      "next @daily",
      `config set ${TOKEN} x`,
      `config set telegram.bot_token ${TOKEN}`,
    ];
    const results = await Promise.all(lines.map((line) => scratch.run(...line.split(" "))));
    const { settings } = JSON.parse(results[1]!.stdout);
    assert.equal(settings["telegram.bot_token"].value, "********");
    assert.deepEqual(settings["notifications.command"].value, ["post", "********", "env:WRONG"]);
    assert.doesNotMatch(JSON.stringify([messages, results]), /secret-part|stand-in/);
  });

  test("the manual lists every key", () => {
    const manual = readFileSync(join(PROJECT, "references/config.md"), "utf8");
    assert.deepEqual(
      KEY_NAMES.filter((name) => !manual.includes(`| \`${name}\``)),
      [],
    );
  });
});

describe("init and set", { concurrency: true }, () => {
  const saved = (scratch: Scratch) => JSON.parse(readFileSync(scratch.configPath, "utf8"));

  test("init writes a private file with every key, and replaces one only when forced", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("config", "init");
    assert.equal(statSync(scratch.configPath).mode & 0o777, 0o600);
    const initial = saved(scratch);
    await scratch.ok("config", "set", "retention.days", "30");
    await scratch.refused(1, /already exists/, "config", "init");
    assert.deepEqual(saved(scratch), { ...initial, retention: { days: 30 } });
    await scratch.ok("config", "init", "--force");
    assert.deepEqual(saved(scratch), initial);
  });

  test("set stores each type, anchors paths where they were typed, and takes null back", async (t) => {
    const scratch = new Scratch(t);
    await scratch.ok("config", "set", "Notifications.Send_On_Start", "TRUE");
    await scratch.ok("config", "set", "telegram.chat_id", "-100123");
    await scratch.ok("config", "set", "notifications.command", `["./tell", "./as-typed"]`);
    await scratch.ok("config", "set", "state_root", "state");
    await scratch.ok("config", "set", "scheduler.timeout", "null");
    assert.deepEqual(saved(scratch), {
      notifications: { send_on_start: true, command: [join(scratch.work, "tell"), "./as-typed"] },
      telegram: { chat_id: "-100123" },
      state_root: join(scratch.work, "state"),
      scheduler: { timeout: null },
    });
  });

  test("a wrong key or value saves nothing", async (t) => {
    const scratch = new Scratch(t);
    await scratch.refused(2, /Did you mean scheduler.timezone/, "config", "set", "schedular.timezone", "UTC");
    await scratch.refused(
      2,
      /limits.daily_tokens must be a whole number/,
      "config",
      "set",
      "limits.daily_tokens",
      "1.5",
    );
    await scratch.refused(1, /not allowed as a model name/, "config", "set", "codex.default_model", "gpt 5");
    assert.equal(existsSync(scratch.configPath), false);
  });

  test("set repairs a bad file one key at a time, through a link", async (t) => {
    const scratch = new Scratch(t);
    scratch.folder("home/.config/codex-loop");
    symlinkSync(
      scratch.write("dotfiles/loop.json", `{"scheduler": {"timezone": "Paris", "timeout": 5}}`),
      scratch.configPath,
    );
    await scratch.ok("config", "set", "scheduler.timezone", "Europe/Paris");
    await scratch.refused(1, /scheduler.timeout/, "list");
    await scratch.ok("config", "set", "scheduler.timeout", "5m");
    assert.deepEqual(saved(scratch), { scheduler: { timezone: "Europe/Paris", timeout: "5m" } });
    assert.ok(lstatSync(scratch.configPath).isSymbolicLink());
  });
});

test("a daily budget may be typed as 2M", async (t) => {
  const scratch = new Scratch(t);
  assert.match(await scratch.ok("config", "set", "limits.daily_tokens", "2M"), /limits\.daily_tokens = 2000000 /);
});
