import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { Project } from "./project.ts";

/** An npm registry on the loopback with the package `pad`, which exports its own version. */
async function serveRegistry(project: Project, versions: string[]): Promise<void> {
  const tarballs = new Map<string, Buffer>();
  for (const version of versions) {
    project.write("pad/package/package.json", JSON.stringify({ name: "pad", version }));
    project.write("pad/package/index.js", `module.exports = "${version}";`);
    await project.sh("cd ../pad; tar czf pad.tgz package");
    tarballs.set(version, readFileSync(join(project.directory, "pad/pad.tgz")));
  }
  const server = createServer(({ url = "", headers }, response) => {
    const manifests = [...tarballs].map(([version, bytes]) => {
      const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
      return [version, { name: "pad", version, dist: { tarball: `http://${headers.host}/${version}`, integrity } }];
    });
    const listing = { name: "pad", "dist-tags": { latest: versions.at(-1) }, versions: Object.fromEntries(manifests) };
    response.end(tarballs.get(url.slice(1)) ?? JSON.stringify(listing));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.after(() => server.close().closeAllConnections());
  const registry = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  project.write("home/.npmrc", `registry=${registry}\nupdate-notifier=false\naudit=false\n`);
}

describe("the recipes that make a change", { concurrency: true }, () => {
  test("deps lets a task with no network install an update, and then waits for the review", async (t) => {
    const manifest = { scripts: { test: `node -e 'require("pad")'` }, devDependencies: { pad: "^1.0.0" } };
    const project = await Project.create(t, { "package.json": JSON.stringify(manifest), ".gitignore": "node_modules" });
    await serveRegistry(project, ["1.0.0", "2.0.0"]);
    await project.sh("npm install --package-lock-only; git add .; git commit -qm lock");
    const model = await useRealCodex(project);
    trust(project);
    model.scriptFor = (prompt) => {
      const command = /npm install --offline.*/.exec(prompt)![0].replace("NAME@VERSION", "pad@2.0.0");
      return `@model run ${command}\n@model reply Update pad to 2.0.0`;
    };
    await project.ok("add", "--id", "job", "--recipe", "deps");
    const output = await project.turn();
    assert.match(model.requests[0]?.prompt ?? output, /^pad 1\.0\.0 -> 2\.0\.0$/m);
    const { worktree } = await project.json("show", "job");
    assert.equal(await project.sh(`git diff --name-only main ${worktree.branch}`), "package-lock.json\npackage.json");
    assert.match(await project.sh(`git show ${worktree.branch}:package.json`), /"pad": ?"\^2\.0\.0"/);
    await project.turn();
    assert.equal(model.requests.length, 2);
  });
});
