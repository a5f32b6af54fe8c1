import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { configureCodex, trust } from "../support/real-codex.ts";
import { RealUser } from "../support/real-user.ts";
import { Scratch } from "../support/scratch.ts";

function storedText(root: string): string {
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).map((name) => join(root, name));
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, "utf8") : "")).join("\n");
}

describe("the sandbox holds, on the real Codex binary", { concurrency: 3 }, () => {
  it("nothing that Codex writes to a PATH entry is run on the host, while its commands and the check still find it", async (t) => {
    const user = await RealUser.create(t, { asInstalled: true });
    const PATH = `${user.folder("work/.venv/bin")}:${user.env.PATH}`;
    user.write("work/.venv/bin/tool", "#!/bin/sh\necho from the venv\n", 0o755);
    const planted = `printf '#!/bin/sh\\ntouch ${user.directory}/escaped\\n' >.venv/bin/$name; chmod +x .venv/bin/$name`;
    const script = `@model run for name in node git codex sh getconf lsb_release; do ${planted}; done; tool`;
    Object.assign(user.env, { PATH });
    await user.addDue("a", script, "--in-place", "--verify", "tool");
    for (let run = 0; run < 2; run++) assert.equal((await user.runNext("a")).code, 0);
    await user.run("doctor");
    assert.match((await user.lastRun("a")).reply, /from the venv/);
    assert.deepEqual([user.has(".venv/bin/node"), existsSync(join(user.directory, "escaped"))], [true, false]);
  });

  it("a check has the network exactly when Codex has", async (t) => {
    const user = await RealUser.create(t, { asInstalled: true });
    const listen = `node -e 'net.createServer().listen(0, "127.0.0.1", process.exit)'`;
    await user.addDue("a", `@model run ${listen} && echo listened`, "--in-place", "--verify", listen);
    assert.equal((await user.runNext("a")).code, 1);
    user.write("work/.codex/config.toml", "sandbox_workspace_write.network_access = true\n");
    assert.equal((await user.runNext("a")).code, 0);
    const { sandbox, reply } = await user.lastRun("a");
    assert.deepEqual([sandbox, /listened/.test(reply)], [{ canEdit: true, network: true }, true]);
  });
});

describe("the ways to the network in the manual", { concurrency: 2 }, () => {
  it("are an allow rule for one command", async (t) => {
    const user = await RealUser.create(t, { asInstalled: true });
    const client = user.write(
      "bin/gh",
      `#!/bin/sh\nexec node -e 'fetch("${user.model.url}/page").then(r => console.log("status", r.status), () => console.log("cut off"))'\n`,
      0o755,
    );
    user.write(
      "home/.codex/rules/gh.rules",
      `prefix_rule(pattern=["gh", "run", ["list", "view"]], decision="allow")\nhost_executable(name="gh", paths=["${client}"])\n`,
    );
    await user.addDue("allowed", "@model run gh run list");
    await user.addDue("other", "@model run gh pr merge");
    await user.ok("run-due");
    assert.match((await user.lastRun("allowed")).reply, /status 404/);
    assert.match((await user.lastRun("other")).reply, /cut off/);
    assert.match(user.model.requests[0]!.note!, /no network, except for pre-approved commands/);
  });

  it("and a list of domains", async (t) => {
    const user = await RealUser.create(t, { asInstalled: true });
    const network = `{ enabled = true, domains = { "127.0.0.1" = "allow" } }`;
    configureCodex(
      user,
      `default_permissions = "net"`,
      "features.network_proxy = true",
      `permissions.net = { extends = ":workspace", network = ${network} }`,
    );
    const get = (host: string) =>
      `node -e 'const p = new URL(process.env.HTTP_PROXY); http.get({ agent: new http.Agent(), host: p.hostname, port: p.port, path: "${user.model.url.replace("127.0.0.1", host)}/page", headers: { host: "${user.model.url.replace("http://127.0.0.1", host)}" } }, r => { console.log("status", r.statusCode); process.exit(+(r.statusCode != 404)) })'`;
    await user.addDue("listed", `@model run ${get("127.0.0.1")}`, "--verify", get("127.0.0.1"));
    await user.addDue("other", `@model run ${get("localhost")}`);
    await user.ok("run-due");
    assert.match((await user.lastRun("listed")).reply, /status 404/);
    assert.doesNotMatch((await user.lastRun("other")).reply, /status 404/);
  });
});

describe("each task has its own environment", { concurrency: 3 }, () => {
  it("under a daemon that start brought up in another project, on the real Codex binary", async (t) => {
    const user = await RealUser.create(t, { asInstalled: true });
    const shellOf = (name: string) => {
      const cwd = user.workspace(name);
      trust(user, cwd);
      user.write(`${name}/.venv/bin/python`, `#!/bin/sh\necho python of ${name}\n`, 0o755);
      const variables = {
        VIRTUAL_ENV: `${cwd}/.venv`,
        DATABASE_URL: `postgres://${name}-password`,
        SHARED_LOGIN: "the-same-key",
      };
      return { cwd, env: { ...variables, PATH: `${cwd}/.venv/bin:${user.env.PATH}` } };
    };
    const prompt = `@model run python; echo "db=$DATABASE_URL login=$SHARED_LOGIN venv=$VIRTUAL_ENV" | tr a-z A-Z`;
    const start = async (id: string) =>
      (await user.start(["start", "1h", "--prompt", prompt, "--id", id, "--verify", "python"], shellOf(id)).done)
        .stdout;
    assert.match(
      await start("a"),
      /about 24 runs a day[^]*cannot edit files and has no network[^]*Results go to the inbox/,
    );
    assert.match(await start("b"), /will not get this shell's DATABASE_URL\. /);
    for (const id of ["a", "b"]) await user.runs(id);
    assert.match((await user.lastRun("a")).reply, /python of a\nDB=POSTGRES:\/\/A-PASSWORD LOGIN=THE-SAME-KEY/);
    assert.match((await user.lastRun("b")).reply, /python of b\nDB= LOGIN=THE-SAME-KEY VENV=.*\/B\/\.VENV/);
    // A live daemon's locks come and go while the root is read.
    await user.ok("daemon", "stop");
    assert.doesNotMatch(storedText(user.root), /-password|the-same-key/);
  });

  it("with --dotenv read at each run, never stored, and refused where Codex could write it", async (t) => {
    const user = await RealUser.create(t, { asInstalled: true });
    await user.refused(
      1,
      /could rewrite it/,
      "add",
      "--prompt",
      "hi",
      "--in-place",
      "--dotenv",
      user.write("work/.env", "A=1"),
    );
    symlinkSync(user.write("home/real.env", "A=1"), join(user.work, "link.env"));
    await user.refused(1, /could rewrite it/, "add", "--prompt", "hi", "--in-place", "--dotenv", "link.env");
    const file = user.write("work/.codex/task.env", "KEY=before");
    const flags = [
      "--dotenv",
      file,
      "--if",
      "echo gate has $KEY",
      "--verify",
      `echo $KEY; test "$(echo $KEY | rev)" = 'eulav retal eht'`,
    ];
    await user.addDue("a", "@model run echo $KEY | rev", ...flags);
    user.write(file, '\uFEFF# a comment\r\nexport KEY="the later value"\r\n');
    await user.ok("run-due");
    assert.match((await user.lastRun("a")).reply, /^eulav retal eht$/m);
    assert.match(user.model.requests[0]!.prompt, /gate has \[redacted\]/);
    assert.doesNotMatch(storedText(user.root), /the later value/);
  });

  it("from a runner that the user started, less the proxy of the conversation that it was started in", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "hi");
    const env = { FROM_CI: "yes", CODEX_NETWORK_PROXY_ACTIVE: "1", HTTPS_PROXY: "http://127.0.0.1:9", all_proxy: "x" };
    await scratch.start(["run-due"], { env }).done;
    assert.deepEqual(scratch.calls()[0]!.env.match(/^(FROM_CI|\w*proxy\w*)=/gim), ["FROM_CI="]);
  });

  it("and doctor judges the daemon's, not its own", async (t) => {
    const scratch = new Scratch(t);
    const nvm = scratch.folder("nvm/bin");
    symlinkSync(join(scratch.bin, "codex"), join(nvm, "codex"));
    await scratch.start(["daemon", "--detach"], { env: { PATH: `${nvm}:/usr/bin:/bin` } }).done;
    rmSync(nvm, { recursive: true });
    scratch.env.TG_BOT_TOKEN = "123:abc";
    assert.match((await scratch.run("config", "set", "telegram.bot_token", "env:TG_BOT_TOKEN")).stderr, /TG_BOT_TOKEN/);
    const { stdout } = await scratch.run("doctor");
    assert.match(stdout, /^fail +codex +codex is not where the running daemon looks/m);
    assert.match(stdout, /^warn +config .*TG_BOT_TOKEN, which the daemon's environment lacks/m);
  });
});
