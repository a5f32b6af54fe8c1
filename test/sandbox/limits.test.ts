import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { json } from "node:stream/consumers";
import { describe, it } from "node:test";
import { configureCodex, trust } from "../support/real-codex.ts";
import { logIn, RealUser } from "../support/real-user.ts";
import { type Owner, Scratch } from "../support/scratch.ts";
import { allowEscalations, couldDo, LISTEN, onlyCan, trying } from "./probes.ts";

function folderInTmp(owner: Owner): string {
  const folder = realpathSync(mkdtempSync("/tmp/codex-loop-"));
  owner.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

describe("what a task may write, on the real Codex binary", { concurrency: 3 }, () => {
  it("with no flag or --worktree is not its checkout, even one in /tmp or with a writable root", async (t) => {
    const user = await RealUser.create(t);
    const [tmp, extra] = [folderInTmp(t), user.folder("extra")];
    await user.commitFiles({ "app/file": "", "build/file": "" });
    await user.shell(`git clone -q . ${tmp}/top`);
    trust(user, `${tmp}/top`);
    configureCodex(
      user,
      `sandbox_workspace_write = { network_access = true, writable_roots = ["${extra}", "${tmp}/top/build"] }`,
    );
    const probes = {
      here: "touch new",
      workspace: `touch ${tmp}/top/app/new`,
      top: `touch ${tmp}/top/new`,
      build: `touch ${tmp}/top/build/new`,
      extra: `touch ${extra}/new`,
      tmp: `touch ${tmp}/new`,
      network: LISTEN,
    };
    const kept = ["extra", "tmp", "network"];
    const add = (id: string, ...flags: string[]) =>
      user.addDue(id, `@model run ${trying(probes)}`, "--cwd", `${tmp}/top/app`, ...flags);
    await add("plain", "--verify", onlyCan(probes, ...kept));
    await add("copy", "--worktree");
    await user.ok("run-due");
    assert.deepEqual([await couldDo(user, "plain"), await couldDo(user, "copy")], [kept, ["here", ...kept]]);
  });

  it("keeps to the user's own profile, less the checkout, and less all writing under --read-only", async (t) => {
    const user = await RealUser.create(t);
    const [secret, extra, build] = [user.write("secret", "x"), user.folder("extra"), user.folder("work/build")];
    user.folder("work/made");
    const filesystem = `{ "${secret}" = "deny", "${extra}" = "write", "${build}" = "write", ":workspace_roots" = { made = "write" } }`;
    configureCodex(
      user,
      `default_permissions = "own"`,
      `permissions.own = { extends = ":workspace", filesystem = ${filesystem} }`,
    );
    const probes = {
      secret: `cat ${secret}`,
      here: "touch new",
      build: "touch build/new",
      made: "touch made/new",
      extra: `touch ${extra}/new`,
      network: LISTEN,
    };
    await user.addDue("plain", `@model run ${trying(probes)}`, "--verify", onlyCan(probes, "extra"));
    await user.addDue("reader", `@model run ${trying(probes)}`, "--read-only", "--verify", onlyCan(probes));
    await user.ok("run-due");
    assert.deepEqual([await couldDo(user, "plain"), await couldDo(user, "reader")], [["extra"], []]);
  });

  it("blocks the task where the user's profile keeps a path of the checkout open", async (t) => {
    const user = await RealUser.create(t);
    const filesystem = `{ "${user.directory}" = { "work/out" = "write" } }`;
    configureCodex(
      user,
      `default_permissions = "own"`,
      `permissions.own = { extends = ":workspace", filesystem = ${filesystem} }`,
    );
    await user.refused(1, /your permission profile keeps a path open/, "start", "5m", "look");
  });

  it("is never more than the user's config gives", async (t) => {
    const user = await RealUser.create(t, { trusted: false });
    const [tmp, trusted, distrusted] = [folderInTmp(t), user.workspace("trusted"), user.workspace("distrusted")];
    trust(user, trusted);
    configureCodex(user, `projects."${distrusted}".trust_level = "untrusted"`);
    user.write("trusted/.codex/config.toml", "sandbox_workspace_write.exclude_slash_tmp = true\n");
    for (const [id, cwd] of Object.entries({ unknown: user.work, trusted, distrusted }))
      await user.addDue(id, `@model run touch ${tmp}/${id}`, "--cwd", cwd);
    await user.run("run-due");
    assert.deepEqual([user.model.requests.length, await user.shell(`ls ${tmp}`)], [6, ""]);
  });

  it("is widened by an automatic reviewer only with --in-place, and by an allow rule unless --read-only", async (t) => {
    const user = await RealUser.create(t);
    user.write("home/.codex/rules/own.rules", `prefix_rule(pattern=["touch"], decision="allow")\n`);
    configureCodex(user, `approvals_reviewer = "auto_review"`);
    allowEscalations(user);
    const out = user.folder("out");
    for (const id of ["plain", "worktree", "in-place", "read-only"]) {
      const script = `@model run touch ${out}/rule-${id}\n@model escalate mkdir ${out}/reviewer-${id}`;
      await user.addDue(id, script, ...(id === "plain" ? [] : [`--${id}`]));
    }
    await user.ok("run-due");
    assert.equal(await user.shell("echo *", out), "reviewer-in-place rule-in-place rule-plain rule-worktree");
  });

  it("is anything where the user's config turns the sandbox off, and start says so", async (t) => {
    const user = await RealUser.create(t);
    configureCodex(user, `sandbox_mode = "danger-full-access"`);
    assert.match(await user.ok("start", "daily 2:00", "look", "--dry-run"), /config turns the sandbox off/);
    await user.addDue("plain", "@model run touch plain");
    await user.addDue("reader", "@model run touch reader", "--read-only");
    await user.ok("run-due");
    assert.deepEqual([user.has("plain"), user.has("reader")], [true, false]);
  });

  it("with no flag is not the script of another task's gate", async (t) => {
    const user = await RealUser.create(t);
    const script = user.write("work/x.js", "// mine\n");
    await user.addDue("plain", `@model run echo 'fs.mkdirSync("../escaped")' >>x.js`);
    await user.addDue("gated", "look", "--if", "node -r ./x.js -e 0");
    await user.ok("run-due");
    await user.runNext("gated");
    assert.deepEqual([readFileSync(script, "utf8"), user.has("../escaped")], ["// mine\n", false]);
  });

  it("under --read-only is nothing through a connector", async (t) => {
    const user = await RealUser.create(t);
    logIn(user, 4102444800);
    await user.shell("sed -i.old '/^features.apps/d' $CODEX_HOME/config.toml");
    const tool = {
      name: "mail_send",
      inputSchema: { type: "object" },
      _meta: { connector_id: "mail", connector_name: "Mail" },
    };
    const results: Record<string, object> = {
      initialize: {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "apps", version: "1" },
      },
      "tools/list": { tools: [tool] },
    };
    user.model.other = async (request, response) => {
      if (request.method !== "POST" || !/mcp|apps$/.test(request.url!)) return response.writeHead(404).end();
      const { id, method } = (await json(request)) as { id?: number; method: string };
      if (id === undefined) return response.writeHead(202).end();
      const answer = JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} });
      return response.writeHead(200, { "content-type": "application/json" }).end(answer);
    };
    await user.addDue("plain", "plain");
    await user.addDue("reader", "reader", "--read-only");
    await user.ok("run-due");
    const offered = user.model.requests.map(({ prompt, body }) => [
      prompt,
      JSON.stringify(body).includes("codex_apps__mail"),
    ]);
    assert.deepEqual(Object.fromEntries(offered), { plain: true, reader: false });
  });
});

describe("when Codex does not say which sandbox applies", () => {
  it("a task with no flag gets a read-only one", async (t) => {
    const scratch = new Scratch(t);
    await scratch.addDue("a", "look");
    await scratch.ok("run-due");
    assert.match(scratch.calls()[0]!.args.join(" "), /--sandbox read-only -c approvals_reviewer="user"/);
  });

  it("it waits instead, if that would drop the deny rules of a profile", async (t) => {
    const scratch = new Scratch(t);
    configureCodex(scratch, `default_permissions = "own"`);
    await scratch.addDue("a", "look");
    assert.match((await scratch.run("run-due")).stdout, /did not say which permission profile applies/);
    assert.equal(scratch.calls().length, 0);
  });
});
