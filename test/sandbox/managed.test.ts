import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { LINUX_ONLY, mountPrivately } from "../support/namespaces.ts";
import { RealUser } from "../support/real-user.ts";
import { couldDo, onlyCan, trying } from "./probes.ts";

/** One `run-due` that sees these lines in /etc/codex/requirements.toml, through a mount that nothing else sees. */
async function runUnder(user: RealUser, ...requirements: string[]): Promise<string> {
  user.write("etc/codex/requirements.toml", `${requirements.join("\n")}\n`);
  const layers = `lowerdir=${user.folder("etc")}:/etc`;
  const { start } = await mountPrivately(user, "-t", "overlay", "overlay", "-o", layers, "/etc");
  return (await start("run-due").done).stdout;
}

describe("under managed settings, on the real Codex binary", { concurrency: 2, ...LINUX_ONLY }, () => {
  it("a task whose limit they drop blocks before any model call", async (t) => {
    const user = await RealUser.create(t);
    await user.addDue("plain", "@model run touch new");
    await user.addDue("reader", "@model run touch new", "--read-only");
    const said = await runUnder(
      user,
      `default_permissions = ":workspace"`,
      `allowed_permission_profiles = { ":workspace" = true }`,
    );
    for (const id of ["plain", "reader"])
      assert.match(said, new RegExp(`task ${id} blocked: .*managed settings drop that limit`));
    assert.equal(user.model.requests.length, 0);
  });

  it("Codex and the check keep to their profile and their denied files", async (t) => {
    const user = await RealUser.create(t);
    const secret = user.write("secret", "x");
    const probes = { secret: `cat ${secret}`, here: "touch new" };
    await user.addDue("copy", `@model run ${trying(probes)}`, "--worktree", "--verify", onlyCan(probes, "here"));
    const said = await runUnder(
      user,
      `default_permissions = "firm"`,
      `allowed_permission_profiles = { firm = true }`,
      `permissions.firm = { extends = ":workspace" }`,
      `permissions.filesystem.deny_read = ["${secret}"]`,
    );
    assert.match(said, /^run copy succeeded/m);
    assert.deepEqual(await couldDo(user, "copy"), ["here"]);
  });

  it("a limit that they allow holds", async (t) => {
    const user = await RealUser.create(t);
    await user.addDue("reader", `@model run ${trying({ here: "touch new" })}`, "--read-only");
    const allowed = `allowed_permission_profiles = { ":workspace" = true, ":read-only" = true }`;
    await runUnder(user, `default_permissions = ":workspace"`, allowed);
    assert.deepEqual(await couldDo(user, "reader"), []);
  });

  it("--read-only blocks where they require connectors", async (t) => {
    const user = await RealUser.create(t);
    await user.addDue("reader", "look", "--read-only");
    assert.match(
      await runUnder(user, "features.apps = true"),
      /task reader blocked: .*managed settings drop that limit/,
    );
  });

  it("a task that needs edits is not told to trust its folder where they allow none", async (t) => {
    const user = await RealUser.create(t);
    await user.addDue("copy", "fix it", "--worktree");
    assert.match(
      await runUnder(user, `allowed_sandbox_modes = ["read-only"]`),
      /blocked: .*allow only a read-only sandbox/,
    );
  });
});
