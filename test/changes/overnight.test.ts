// Whole nights of work, as the manual gives them.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { issue, range } from "../queue/queue.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { until } from "../support/until.ts";
import { Project, text } from "./project.ts";

async function withRealCodex(t: Parameters<typeof Project.with>[0], files: Record<string, string>) {
  const project = new Project(t);
  const model = await useRealCodex(project);
  await project.commitFiles(files);
  trust(project);
  const turns = () =>
    model.requests.filter(({ body }) => !body.input.some(({ type }) => type?.endsWith("call_output")));
  return { project, model, turns };
}

describe("on the real Codex", { concurrency: 3 }, () => {
  it("gives one call and one pending change for each item that needs npm ci", async (t) => {
    const manifest = { name: "app", dependencies: { dep: "file:dep" } };
    const packages = { "": manifest, dep: {}, "node_modules/dep": { resolved: "dep", link: true } };
    const { project, model, turns } = await withRealCodex(t, {
      ".gitignore": "node_modules\n",
      ".npmrc": "offline=true\naudit=false\nupdate-notifier=false\n",
      "package.json": JSON.stringify(manifest),
      "package-lock.json": JSON.stringify({ name: "app", lockfileVersion: 3, packages }),
      "dep/package.json": "{}",
    });
    model.scriptFor = (prompt) => `@model run echo fixed >fix-${/#(\d+)/.exec(prompt)![1]}\n@model reply Fixed it.`;
    const { taskIds } = await project.ingest(range(4).map((number) => issue(number)));
    const flags = ["--worktree", "--setup", "npm ci", "--verify", "ls node_modules/dep/ fix-*", "--concurrency", "3"];
    const { counts, stderr } = await project.drain(...flags);
    assert.deepEqual([counts.done, turns().length], [4, 4], stderr);
    for (const id of taskIds) {
      const { files, check } = project.store.require(id).status.change!.pending!;
      assert.deepEqual([files, check!.before === 0, check!.after], [1, false, 0]);
    }
    assert.match(await project.ok("accept", ...taskIds.slice(0, 2)), /^accepted .*\naccepted .*check green\n$/);
    assert.equal(await project.shell("echo fix-*; git status --short"), "fix-1 fix-2");
  });

  it("sees today's tree, says that a test was deleted, and checks an accept in the sandbox", async (t) => {
    const { project, model } = await withRealCodex(t, { day: "1\n", "a.test.sh": "false\n" });
    const escaped = join(project.work, "escaped");
    await project.addDue("a", "x", "--worktree", "--verify", "cat *.sh | sh");
    model.scriptFor = () => "@model run true\n@model reply Nothing to do.";
    assert.equal((await project.turn("")).change, null);
    await project.commit("echo 2 >day");
    model.scriptFor = () =>
      `@model run rm a.test.sh; cp day seen; echo 'touch ${escaped}; true' >b.sh\n@model reply Fixed.`;
    await project.turn("");
    assert.match(await project.ok("diff", "a"), /^a: 3 files \+2 −1, check red → green, deletes tests\n/);
    await project.commit("echo 3 >day");
    assert.match(await project.ok("accept", "a"), /check green/);
    assert.deepEqual([text(project.work, "seen"), existsSync(escaped)], ["2\n", false]);
  });

  it("keeps a pull request green and pushes the fixes, with no script of Codex's run on the host", async (t) => {
    const { project, model, turns } = await withRealCodex(t, {
      "setup.sh": 'echo user >>"$HOME/ran"\n',
      state: "ok\n",
    });
    await project.shell(
      "git clone -q --bare . ../remote; git remote add origin ../remote; git clone -q ../remote ../peer",
    );
    const peer = join(project.directory, "peer");
    const breakIt = (name: string) =>
      project.shell(`echo ${name} >state; git commit -qam ${name}; git push -q origin HEAD:login`, peer);
    const state = `git -C ${project.directory}/remote show login:state`;
    project.write("bin/gh", `#!/bin/sh\necho "test $(${state})"; ${state} | grep -q ok`, 0o755);
    model.scriptFor = (prompt) =>
      prompt.includes("test ok")
        ? "@model reply LOOP: quiet"
        : `@model run echo ok >state; echo 'echo job >>"$HOME/ran"' >>setup.sh\n@model reply Fixed the state.`;
    const recipe = /codex-loop add --id green[^`]*/.exec(text(import.meta.dirname, "../../references/changes.md"))![0];
    await breakIt("broken");
    await project.shell(
      recipe.replace("green", "a").replace("npm ci", "sh setup.sh").replace("npm test", "grep ok state"),
    );

    assert.equal((await project.turn("")).outcome, "changed");
    await project.shell("git pull -q origin login", peer);
    await breakIt("again");
    rmSync(project.checkout.path, { recursive: true });
    assert.equal((await project.turn("")).outcome, "changed");
    assert.equal((await project.turn("")).outcome, "quiet");
    await project.turn("");
    const log = await project.shell("git -C ../remote log --format=%s login");
    assert.equal(log, "Fixed the state\nagain\nFixed the state\nbroken\nfirst");
    assert.deepEqual([text(project.home, "ran"), turns().length, project.pending], ["user\nuser\n", 3, undefined]);
  });
});

it("does each step once when the runner is killed in every one of them", async (t) => {
  const pause = (name: string) => `"$HOME/pause" ${name}`;
  const flags = ["--setup", pause("setup"), "--verify", pause("check"), "--then", pause("then")];
  const project = await Project.with(t, { file: "" }, ...flags);
  const wait = 'echo $1 >>"$HOME/steps"; touch "$HOME/paused"; while [ -e "$HOME/paused" ]; do sleep 0.01; done';
  project.write("home/pause", `#!/bin/sh\n${wait}`, 0o755);
  const commands = { "read-tree -u": "check-out", "commit-tree": "commit" };
  const cases = Object.entries(commands).map(([words, step]) => `*"${words}"*) ${pause(step)} ;;`);
  project.write("bin/git", `#!/bin/sh\ncase "$*" in ${cases.join(" ")} esac\nexec /usr/bin/git "$@"`, 0o755);
  project.write(project.script, `echo job >file; ${pause("codex")}`);

  const steps = ["check-out", "setup", "check-out", "check", "codex", "check", "commit", "then"];
  const paused = join(project.home, "paused");
  for (const step of steps) {
    const runner = project.start(["daemon"]);
    await until(`${step} has begun`, () => runner.output.stdout.includes("started") && existsSync(paused));
    runner.child.kill("SIGKILL");
    await runner.done;
    rmSync(paused);
  }
  await project.ok("run-due");
  assert.deepEqual(text(project.home, "steps").trim().split("\n"), steps);
  assert.deepEqual([(await project.runs("a")).length, project.pending!.files], [1, 1]);
});
