import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { desktopCommand, hasDesktop } from "../../src/notify/desktop.ts";
import { type Owner, Scratch } from "../support/scratch.ts";
import { Bot } from "./bot.ts";

/** Scripts stand in for both programs, so no test reaches a real desktop. */
function withDesktop(owner: Owner) {
  const scratch = new Scratch(owner);
  const log = scratch.write("shown", "");
  const script = `#!/bin/sh\n[ -e ${log}.away ] && exit 1\nprintf '%s\\0' "$@" >>${log}; printf '\\1' >>${log}`;
  for (const name of ["notify-send", "osascript"]) scratch.write(`bin/${name}`, script, 0o755);
  Object.assign(scratch.env, { DISPLAY: ":scripted", SSH_CONNECTION: undefined });
  const calls = () => readFileSync(log, "utf8").split("\x01").slice(0, -1);
  return { scratch, log, shown: () => calls().map((call) => call.split("\0").slice(-3, -1)) };
}

describe("the desktop", { concurrency: true }, () => {
  test("is the channel when none is set, and its text ends with the command for this root", async (t) => {
    const { scratch, shown } = withDesktop(t);
    const root = (scratch.env.CODEX_LOOP_STATE_ROOT = scratch.folder("other root"));
    await scratch.addDue("job", `!reply '--help $(touch ran) ${"long ".repeat(100)}'`);
    await scratch.ok("run-due");
    const [[title, body]] = shown() as [[string, string]];
    assert.match(title, /^job succeeded after \w+, with a finding$/);
    assert.match(body, /^--help \$\(touch ran\) long .{150,190}…\n/);
    assert.equal(body.split("\n")[1], `codex-loop inbox --state-root '${root}'`);
  });

  test("is off beside another channel or when turned off, and on when asked for", async (t) => {
    const { scratch, shown } = withDesktop(t);
    const telegram = (await Bot.listen(scratch)).section();
    await scratch.addDue("job", "x");
    for (const [config, count] of [
      [{ telegram }, 0],
      [{ notifications: { desktop: false } }, 0],
      [{ telegram, notifications: { desktop: true } }, 1],
    ] as const) {
      scratch.configure(config);
      await scratch.ok("run-now", "job");
      await scratch.ok("run-due");
      assert.equal(shown().length, count);
    }
  });

  test("keeps what it could not show, also past a runner that has no desktop", async (t) => {
    const { scratch, log, shown } = withDesktop(t);
    const away = scratch.write(`${log}.away`, "");
    await scratch.addDue("job", "x");
    assert.match((await scratch.run("run-due")).stderr, /the desktop: it exited with status 1.*stays pending/);
    await scratch.spawn("rm", [away]).done;
    await scratch.start(["run-due"], { env: { DISPLAY: undefined, SSH_CONNECTION: "remote" } }).done;
    assert.equal(shown().length, 0);
    await scratch.ok("run-due");
    assert.equal(shown().length, 1);
  });

  test("is never a program that Codex can write, and nor is the command", async (t) => {
    const { scratch, shown } = withDesktop(t);
    const ran = join(scratch.directory, "ran");
    for (const name of ["notify-send", "osascript", "cat"])
      scratch.write(`work/.venv/bin/${name}`, `#!/bin/sh\n[ -n "$CODEX_LOOP_JOB" ] || : >${ran}`, 0o755);
    scratch.configure({ notifications: { desktop: true, command: ["cat"] } });
    await scratch.addDue("job", "x", "--in-place");
    await scratch.start(["run-due"], { env: { PATH: `${scratch.work}/.venv/bin:${scratch.env.PATH}` } }).done;
    assert.deepEqual([existsSync(ran), shown().length], [false, 1]);
  });

  test("gets Codex's text as an argument that is neither markup nor script", () => {
    const text = `<a href="x">&</a> \\074b" & (do shell script "id")`;
    assert.deepEqual(desktopCommand("linux", "title", text).slice(-3), [
      "--",
      "title",
      `&lt;a href="x"&gt;&amp;&lt;/a&gt; \\\\074b" &amp; (do shell script "id")`,
    ]);
    const mac = desktopCommand("darwin", "title", text);
    assert.deepEqual(mac.slice(-3), ["--", "title", text]);
    assert.deepEqual(mac.slice(0, -1), desktopCommand("darwin", "title", "").slice(0, -1));
  });

  test("is not there over SSH to a Mac, in CI, without a display or without its program", (t) => {
    const { bin: PATH, work } = withDesktop(t).scratch;
    const rows: [string, NodeJS.ProcessEnv, boolean][] = [
      ["darwin", { PATH }, true],
      ["darwin", { PATH, SSH_CONNECTION: "remote" }, false],
      ["darwin", { PATH, CI: "true" }, false],
      ["linux", { PATH, WAYLAND_DISPLAY: "wayland-0" }, true],
      ["linux", { PATH }, false],
      ["linux", { PATH: work, DISPLAY: ":0" }, false],
    ];
    for (const [platform, env, expected] of rows) assert.equal(hasDesktop(platform, env), expected);
  });
});
