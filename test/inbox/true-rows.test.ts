import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { describe, test } from "node:test";
import { Queue } from "../queue/queue.ts";
import { useRealCodex } from "../support/real-codex.ts";
import { ENTRY, LONG_AGO } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const idsIn = (rows: { taskId: string }[]) => rows.map(({ taskId }) => taskId).sort();

describe("the inbox is true when it is read", { concurrency: true }, () => {
  test("a change that was merged and pulled is not ready, in any view and with no runner", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ list: "a\nb\nc\nd\ne\nf\ng\n" });
    const edits = {
      merged: "echo 1 >merged",
      squashed: "echo 2 >squashed",
      reworked: "echo first | cat - list >new; mv new list",
      waits: "echo last >>list",
    };
    for (const [id, edit] of Object.entries(edits)) await queue.enqueue(id, `!tool; ${edit}`);
    await queue.drain("--concurrency", "4");
    const branch = (id: string) => queue.store.require(id).status.change!.worktree!.branch;
    await queue.shell(`git clone -q . ../upstream; cd ../upstream
      git merge -q --no-ff -m merge origin/${branch("merged")}; echo later >merged; git commit -qam later
      sed s/d/D/ list >new; mv new list; git commit -qam other
      for name in ${branch("squashed")} ${branch("reworked")}; do git merge -q --squash origin/$name; git commit -qm squash; done
      sed s/first/1st/ list >new; mv new list; git commit -qam rework
      cd ../work; git pull -q ../upstream main`);

    const written = async () => [queue.stateText(), await queue.shell("git count-objects")];
    const before = await written();
    assert.deepEqual(idsIn((await queue.json("inbox")).ready), ["waits"]);
    assert.match(await queue.ok("status"), /^1 ready:/m);
    assert.doesNotMatch(await queue.ok("list"), /merged|squashed|reworked/);
    await queue.ok("inbox", "--html", "../page.html");
    assert.doesNotMatch(await queue.shell("cat ../page.html"), /accept (merged|squashed|reworked)/);
    assert.deepEqual(await written(), before);
    assert.match(await queue.ok("diff"), /^\+last$/m);
  });

  test("a change whose branch cannot be read counts as waiting", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n" });
    await queue.enqueue("waits", "!tool; touch new");
    await queue.drain();
    await queue.shell("rm .git/refs/heads/main; ln -s main .git/refs/heads/main");
    assert.deepEqual(idsIn((await queue.json("inbox")).ready), ["waits"]);
  });

  test("a merged change is not ready inside Codex's read-only sandbox either", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n" });
    for (const id of ["merged", "waits"]) await queue.enqueue(id, `!tool; echo x >${id}`);
    await queue.drain("--concurrency", "2");
    const { branch } = queue.store.require("merged").status.change!.worktree!;
    await queue.shell(`git merge -q --squash ${branch}; git commit -qm x`);
    await useRealCodex(queue);
    const inbox = await queue.shell(
      `codex sandbox -c 'sandbox_mode="read-only"' -- ${process.execPath} ${ENTRY} inbox`,
    );
    assert.match(inbox, /READY\n +waits /);
    assert.doesNotMatch(inbox, /merged/);
  });

  test("a task file's pending change stays its task's when the project has moved", async (t) => {
    const queue = new Queue(t);
    const keys = `interval: 5m\nnext-run-at: ${LONG_AGO}\nworktree: true`;
    await queue.commitFiles({ ".codex/loops/deps.md": `---\n${keys}\n---\n!tool; echo new >made\n` });
    await queue.ok("apply");
    await queue.ok("run-due");
    const cwd = `${queue.work}-moved`;
    renameSync(queue.work, cwd);
    const json = async (...args: string[]) => JSON.parse((await queue.start(["--json", ...args], { cwd }).done).stdout);
    assert.deepEqual(await json("apply"), { added: [], updated: ["deps"], removed: [], unchanged: [] });
    assert.deepEqual(idsIn((await json("inbox", "--here")).ready), ["deps"]);
    assert.equal((await json("accept", "deps"))[0].status, "accepted");
    assert.equal(await queue.shell("cat made", cwd), "new");
  });

  test("a blocked item whose change is discarded needs nobody", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n" });
    await queue.enqueue("asks", "!tool; echo two >file; reply 'LOOP: blocked Which mode?'");
    await queue.drain();
    assert.deepEqual(idsIn((await queue.json("inbox")).needsYou), ["asks"]);
    await queue.ok("discard", "asks");
    assert.match(await queue.ok("inbox"), /^Nothing waits for you/);
    assert.equal((await queue.item("asks")).status, "cancelled");
  });

  test("an item is not ready while a further attempt is running", async (t) => {
    const queue = new Queue(t);
    await queue.commitFiles({ file: "one\n" });
    await queue.enqueue(
      "busy",
      "!tool; if [ -e tried ]; then hold; : >fixed; fi; : >tried",
      "--verify",
      "test -e fixed",
    );
    const worker = queue.drain();
    await until("the second attempt has begun", () => queue.calls().length === 2);
    assert.deepEqual((await queue.json("inbox")).ready, []);
    queue.release();
    await worker;
    assert.deepEqual(idsIn((await queue.json("inbox")).ready), ["busy"]);
  });
});
