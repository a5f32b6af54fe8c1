// What projects other than a plain npm one bring with them.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { describe, it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { needs } from "../support/needs.ts";
import { userWithProject } from "../support/project-user.ts";

async function changeOf(queue: Queue, script: string, ...flags: string[]): Promise<string> {
  await queue.enqueue("a", `!${script}`);
  await queue.ok("workflow", "work", "--worktree", ...flags);
  return queue.ok("diff", "a");
}

describe("a task in a worktree", { concurrency: 3 }, () => {
  it("is checked on its own code, not on an editable install of the checkout", needs("python3"), async (t) => {
    const user = await userWithProject(t);
    await user.commitFiles({ "src/calc.py": "ANSWER = 41\n", ".gitignore": ".venv\n__pycache__\n" });
    await user.shell(
      `python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; echo ${user.work}/src >calc.pth`,
    );
    Object.assign(user.env, { VIRTUAL_ENV: `${user.work}/.venv`, PATH: `${user.work}/.venv/bin:${user.env.PATH}` });
    const check = "python -c 'import calc; assert calc.ANSWER == 420'";
    const flags = ["--worktree", "--verify", check, "--then", 'echo "[$PYTHONPATH]" >../then'];
    await user.addOnce("a", "@model run echo 'ANSWER = 420' >src/calc.py", ...flags);
    await user.ok("run-due");
    assert.deepEqual(
      [(await user.lastRun("a")).check, await user.shell("cat ../then")],
      [{ before: 1, after: 0 }, "[]"],
    );
    await user.commitFiles({ other: "the base moves" });
    assert.match(await user.ok("accept", "a"), /check green/);
  });

  it("hears where to look when the sandbox denies its check a write", async (t) => {
    const user = await userWithProject(t);
    await user.addOnce("a", "go", "--worktree", "--verify", "seq 20; mkdir ~/cache");
    await user.run("run-due");
    assert.match((await user.lastRun("a")).reason, /sandbox denied it a write\. See "Toolchains" in .*worktrees\.md/);
    assert.match(await user.ok("logs", "a"), /… 11 earlier lines in \/\S+\.verify\.txt/);
  });

  it("has its edits in a submodule named, and runs nothing that it puts there", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n" });
    const git = "git -c protocol.file.allow=always -c user.name=a -c user.email=a@example.com";
    await queue.shell(
      `git clone -q . ../lib && ${git} submodule -q add --name other ${queue.directory}/lib lib && ${git} commit -qm lib`,
    );
    const plant = `rm lib/.git; git init -q lib; git -C lib config core.fsmonitor 'touch ${queue.directory}/escaped'`;
    const diff = await changeOf(
      queue,
      `echo x >>file; echo two >lib/file; ${plant}`,
      "--setup",
      `${git} submodule update --init`,
    );
    assert.match(diff, /1 file \+1 −0, edits what set-up installed, left out lib \(edits in a submodule\)/);
    assert.doesNotMatch(await queue.shell("ls .."), /escaped/);
  });

  it("commits no file that needs a required filter, as one of LFS or git-crypt does", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ ".gitattributes": "*.key filter=crypt\n" });
    await queue.shell("git config filter.crypt.clean rev; git config filter.crypt.required true");
    const diff = await changeOf(queue, "echo x >file; echo in-the-clear >new.key");
    assert.match(diff, /1 file \+1 −0, left out new\.key \(needs Git's crypt filter\)/);
    assert.doesNotMatch(diff, /in-the-clear/);
  });

  it("that resolves a conflict commits nothing that its check writes to the base's files", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n", report: "old\n" });
    await queue.addDue("a", "!echo codex >file", "--worktree", "--verify", "echo ran >>report");
    await queue.runNext("a");
    await queue.shell("echo user >file; echo new >report; git commit -qam conflict");
    assert.equal((await queue.runNext("a")).code, 0);
    assert.doesNotMatch(await queue.ok("diff", "a"), /report/);
  });

  it("whose project was renamed uses no attempt, and each command says how to repair that", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n" });
    await changeOf(queue, "echo x >>file");
    await queue.enqueue("b", "x");
    renameSync(queue.work, `${queue.work}-renamed`);
    for (const words of [
      ["accept", "a"],
      ["workflow", "work"],
    ])
      assert.match((await queue.start(words, { cwd: queue.home }).done).stderr, /edit [ab] --workspace DIR/);
    assert.equal(queue.store.require("b").status.streak?.attempts, undefined);
  });

  it("commits its files as a check that formats them has left them, and nothing else of the check's", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n" });
    const format = "test ! -e new || echo formatted >new; echo touched >>file; date >report; rm -f removed";
    assert.match(
      await changeOf(queue, "echo raw >new; echo kept >removed", "--verify", format),
      /2 files \+2 −0[^]*^\+formatted$/m,
    );
  });
});
