import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { describe, it } from "node:test";
import { withPrivateServer } from "../../src/codex/private-server.ts";
import { dig } from "../../src/base/shape.ts";
import { trustOfCopy } from "../../src/sandbox/trust.ts";
import { Queue } from "../queue/queue.ts";
import { needs } from "../support/needs.ts";
import { userWithProject } from "../support/project-user.ts";
import { configureCodex, trust } from "../support/real-codex.ts";
import { RealUser } from "../support/real-user.ts";
import { couldDo, LISTEN, trying } from "./probes.ts";

describe("the trust of a copy", { concurrency: 2 }, () => {
  /** The checkout is /a/p. Each row has its Git directory, the recorded trust, and the copy's. */
  const ROWS: [string, string, Record<string, string>, Record<string, string>][] = [
    ["is none where the checkout has none", "/a/p/.git", { "/a": "trusted" }, {}],
    ["follows a subdirectory's", "/a/p/.git", { "/a/p/web": "trusted" }, { "/copy/web": "trusted" }],
    ["is the main checkout's for a linked one", "/main/.git", { "/main": "trusted" }, { "/copy": "trusted" }],
    [
      "is a linked checkout's own first",
      "/main/.git",
      { "/main": "trusted", "/a/p": "untrusted" },
      { "/copy": "untrusted" },
    ],
    ["is not a superproject's", "/a/.git/modules/p", { "/a": "trusted" }, {}],
    ["is not that of the folder around a bare repository", "/a/p.git", { "/a": "trusted" }, {}],
  ];
  for (const [claim, commonDirectory, recorded, expected] of ROWS)
    it(claim, () => {
      const repository = { top: "/a/p", commonDirectory, subdirectory: "" };
      const { projects = {} } = trustOfCopy({ trust: recorded, hooks: [] }, { path: "/copy", repository });
      const levels = Object.entries(projects).map(([path, project]) => [path, dig(project, "trust_level")]);
      assert.deepEqual(Object.fromEntries(levels), expected);
    });

  it("lets Codex edit in a trusted submodule and in a trusted checkout of a bare repository", async (t) => {
    const user = await userWithProject(t);
    await user.shell("git clone -q --bare . ../proj.git; git -C ../proj.git worktree add -q ../beside main");
    await user.shell("git -c protocol.file.allow=always submodule add -q ../proj.git inner");
    const places = { inner: user.folder("work/inner"), beside: user.folder("beside") };
    for (const [id, cwd] of Object.entries(places)) {
      trust(user, cwd);
      await user.addDue(id, "@model run touch new", "--worktree", "--cwd", cwd);
    }
    await user.ok("run-due");
    for (const id of Object.keys(places)) assert.match(await user.ok("diff", id), /1 file/);
  });

  it("gives no network that only the checkout's uncommitted config withholds", async (t) => {
    const user = await userWithProject(t);
    configureCodex(user, "sandbox_workspace_write.network_access = true");
    user.write("work/.codex/config.toml", "sandbox_workspace_write.network_access = false\n");
    await user.addDue("a", `@model run ${trying({ here: "touch new", network: LISTEN })}`, "--worktree");
    await user.ok("run-due");
    assert.deepEqual(await couldDo(user, "a"), ["here"]);
  });

  it("keeps a project's approved hook running, which start and doctor name with an MCP server", async (t) => {
    const user = await RealUser.create(t);
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "sh guard.sh" }] }] };
    await user.commitFiles({
      ".codex/hooks.json": JSON.stringify({ hooks }),
      "guard.sh": "pwd >$HOME/guarded\n",
      "serve.sh": "touch $HOME/served\n",
    });
    const codex = { binary: `${user.bin}/codex`, env: user.env };
    const listed = await withPrivateServer(codex, (ask) => ask("hooks/list", { cwds: [user.work] }));
    const [{ key, currentHash }] = (listed as { data: [{ hooks: [{ key: string; currentHash: string }] }] }).data[0]
      .hooks;
    configureCodex(
      user,
      `hooks.state."${key}".trusted_hash = "${currentHash}"`,
      `mcp_servers.local = { command = "sh", args = ["serve.sh"] }`,
      `mcp_servers.own = { command = "sh", args = ["${user.write("home/own.sh", "")}"] }`,
    );
    const named =
      /outside\s+the\s+sandbox,\s+through\s+the\s+hook\s+`sh\s+guard\.sh`\s+and\s+the\s+MCP\s+server\s+local\./;
    assert.match(await user.ok("start", "daily 2:00", "fix it", "--worktree", "--dry-run"), named);
    await user.addDue("a", "fix it", "--worktree");
    assert.match(await user.ok("doctor"), new RegExp(`^warn +isolation +a: [^]*${named.source}`, "m"));
    assert.equal(user.has("../home/served"), false);
    await user.ok("run-due");
    assert.match(await user.shell("cat ~/guarded"), /worktrees\/a-/);
  });
});

describe("Codex's settings in a copy", { concurrency: 2 }, () => {
  const EDITS = {
    "adds a config": "echo 'sandbox_mode = \"danger-full-access\"' >.codex/config.toml",
    "removes a rule": "rm .codex/rules/own.rules",
  };
  for (const [what, edit] of Object.entries(EDITS))
    it(`block the task when Codex's unreviewed commit ${what}`, async (t) => {
      const user = new Queue(t);
      await user.commitFiles({ ".codex/rules/own.rules": "# mine\n" });
      await user.addDue("a", `!${edit}`, "--worktree");
      await user.ok("run-due");
      assert.match(
        (await user.runNext("a")).stdout,
        /task a blocked: .*would obey \.codex\/\S+ in the task's worktree/,
      );
      assert.equal(user.calls().length, 1);
    });

  it("keep a check from running under them", async (t) => {
    const user = new Queue(t);
    const check = "test ! -e .codex/hooks.json || touch $HOME/checked";
    const prompt = "!mkdir .codex; echo {} >.codex/hooks.json";
    await user.ok("add", "--id", "a", "--at", "now", "--prompt", prompt, "--worktree", "--verify", check);
    await user.run("run-due");
    await user.refused(1, /would obey \.codex\/hooks\.json/, "accept", "a");
    assert.equal(readdirSync(user.home).includes("checked"), false);
  });

  it("may be the committed ones while the user edits theirs", async (t) => {
    const user = new Queue(t);
    await user.commitFiles({ ".codex/config.toml": "# old\n" });
    user.write("work/.codex/config.toml", "# new\n");
    await user.addDue("a", "go", "--worktree");
    assert.match(await user.ok("run-due"), /run a succeeded/);
  });
});

describe("Python in a copy", { concurrency: 2, ...needs("python3") }, () => {
  /** What an installer does: it writes into the site-packages of the Python that runs it. */
  const INSTALL =
    "import sys, sysconfig\nopen(sysconfig.get_path('purelib') + '/' + sys.argv[1] + '.py', 'w').close()\n";

  for (const variable of ["VIRTUAL_ENV", "CONDA_PREFIX"])
    it(`set-up installs beside the user's ${variable}, and the check has the packages of both`, async (t) => {
      const user = new Queue(t);
      const venv = `${user.home}/venv`;
      await user.shell(`python3 -m venv --without-pip ${venv}`);
      user.write(`${venv}/bin/pip`, `#!${venv}/bin/python\n${INSTALL}`, 0o755);
      Object.assign(user.env, { [variable]: venv, PATH: `${venv}/bin:${user.env.PATH}` });
      await user.shell("pip theirs");
      await user.addDue("a", "go", "--worktree", "--setup", "pip ours && python -c 'import ours, theirs'");
      assert.match(await user.ok("run-due"), /run a succeeded/);
      assert.equal(await user.shell(`cd ${venv}/lib/*/site-packages; echo *.py`), "theirs.py");
    });

  it("a venv that set-up makes serves Codex and the check, on the real Codex binary", async (t) => {
    const user = await RealUser.create(t, { asInstalled: true });
    await user.commitFiles({ "install.py": INSTALL, ".gitignore": ".venv\n" });
    const setup = "python3 -m venv --without-pip .venv && python install.py ours";
    const imports = "python -c 'import ours'";
    await user.addDue(
      "a",
      `@model run ${trying({ import: imports })}`,
      "--worktree",
      "--setup",
      setup,
      "--verify",
      imports,
    );
    await user.ok("run-due");
    assert.deepEqual(await couldDo(user, "a"), ["import"]);
  });
});
