import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Queue } from "../queue/queue.ts";
import { inMinutes } from "../support/project-user.ts";
import type { Owner } from "../support/scratch.ts";

const MAKES_A_FILE = "!tool; echo made >made; reply 'Made it'";
const READS_THE_FILE = `follow\n!tool; reply "sees $(cat made)"`;

async function project(owner: Owner): Promise<Queue> {
  const queue = new Queue(owner);
  await queue.commitFiles({ file: "one\n" });
  return queue;
}

const followerPrompts = (queue: Queue) =>
  queue.calls().flatMap(({ prompt }) => (prompt.startsWith("follow") ? prompt : []));
const addFollower = (queue: Queue, prompt: string, ...flags: string[]) =>
  queue.ok("add", "--id", "child", "--after-task", "parent", "--prompt", prompt, ...flags);

describe("a follower and its parent's change", { concurrency: true }, () => {
  test("a task that follows a worktree task waits for accept, and then has the change", async (t) => {
    const queue = await project(t);
    await queue.addDue("parent", MAKES_A_FILE, "--worktree", "--max-runs", "1");
    await addFollower(queue, READS_THE_FILE, "--worktree");
    await queue.ok("run-due");
    assert.deepEqual(followerPrompts(queue), []);
    assert.match(await queue.ok("inbox"), /child will run once it is accepted/);
    // The commit that lands need not be the one that was shown.
    await queue.ok("accept", "parent");
    await queue.shell("echo tidied >made; git commit -qa --amend --no-edit");
    await queue.ok("run-due");
    assert.match(await queue.ok("inbox"), /child +sees tidied/);
  });

  test("a reply whose change is discarded starts no run", async (t) => {
    const queue = await project(t);
    await queue.addDue("parent", MAKES_A_FILE, "--worktree", "--max-runs", "1");
    await addFollower(queue, READS_THE_FILE);
    for (const command of [["run-due"], ["discard", "parent"], ["run-due"]]) await queue.ok(...command);
    assert.deepEqual(followerPrompts(queue), []);
    assert.match((await queue.json("show", "child")).reason, /parent, whose change was discarded/);
  });

  test("with an older branch checked out, an item has the accepted change or waits for it", async (t) => {
    const queue = await project(t);
    await queue.shell("git branch older");
    await queue.enqueue("parent", MAKES_A_FILE);
    const flagsOf = { copy: [], reader: ["--read-only"], "on-older": ["--base", "older"] };
    for (const [id, flags] of Object.entries(flagsOf))
      await queue.enqueue(id, READS_THE_FILE, "--after-task", "parent", ...flags);
    await queue.drain();
    await queue.ok("accept", "parent");
    await queue.shell("git switch -q older");
    const { status, completed } = await queue.drain();
    assert.deepEqual([status, completed], ["blocked", ["copy"]]);
    const inbox = await queue.ok("inbox");
    assert.match(inbox, /copy +.*sees made/);
    assert.match(inbox, /reader +it waits for the change of parent, which is not checked out/);
    assert.match(inbox, /on-older +it waits for the change of parent, which its base, older, lacks.* resume on-older/);

    await queue.shell("git switch -q main");
    await queue.ok("resume", "on-older");
    assert.deepEqual((await queue.drain()).completed.sort(), ["on-older", "reader"]);
  });

  test("an item whose parent changed nothing waits for a person", async (t) => {
    const queue = await project(t);
    await queue.enqueue("parent", "!tool; reply 'I could not do this'");
    await queue.enqueue("child", READS_THE_FILE, "--after-task", "parent");
    const { status, completed, stderr } = await queue.drain();
    assert.deepEqual([status, completed], ["blocked", ["parent"]]);
    assert.match(stderr, /child: it waits for parent, which ended without changing anything/);
    assert.match(await queue.ok("inbox"), /NEEDS YOU\n +child .* resume child\n[^]*no changes: I could not do this/);

    await queue.workflow("retry", "parent");
    assert.deepEqual((await queue.drain()).completed, ["parent"]);
    await queue.ok("resume", "child");
    assert.deepEqual((await queue.drain()).completed, ["child"]);
    assert.match(followerPrompts(queue)[0]!, /```\nI could not do this\n```/);
  });
});

describe("a follower and its parent's reply", { concurrency: true }, () => {
  test("a set-up that fails does not use the reply up", async (t) => {
    const queue = await project(t);
    await queue.addDue("parent", "!tool; reply 'three errors'", "--max-runs", "1");
    await addFollower(queue, "follow", "--worktree", "--setup", `test -e ${queue.directory}/fixed`);
    await queue.run("run-due");
    assert.equal((await queue.json("runs", "child")).length, 1);
    queue.write("fixed", "");
    await queue.ok("run-due", "--now", inMinutes(2));
    assert.match(followerPrompts(queue).join(), /```\nthree errors\n```/);
    assert.equal((await queue.json("show", "child")).nextRunAt, null);
  });

  test("a block keeps the reply for resume, and the answer to it uses the reply up", async (t) => {
    const queue = new Queue(t);
    await queue.addDue("parent", "!tool; reply 'three errors'", "--max-runs", "1");
    await addFollower(queue, "follow\n!tool; reply 'LOOP: blocked Which one?'");
    await queue.run("run-due");
    await queue.ok("resume", "child");
    await queue.run("run-due");
    assert.deepEqual(
      followerPrompts(queue).map((prompt) => prompt.includes("\nthree errors\n")),
      [true, true],
    );
    await queue.ok("reply", "child", "the first");
    await queue.ok("run-due");
    const { status, nextRunAt } = await queue.json("show", "child");
    assert.deepEqual([status, nextRunAt, queue.calls().length], ["active", null, 4]);
  });

  test("a reply of 20 KiB arrives whole, and a far longer one is cut with a mark", async (t) => {
    const queue = new Queue(t);
    const replies = [20, 200].map((size) => `start ${"é, ".repeat(size * 256)}end`);
    await queue.addDue("parent", `!tool; reply "$(cat ../said)"`);
    await addFollower(queue, "follow");
    for (const reply of replies) {
      queue.write("said", reply);
      await queue.runNext("parent");
    }
    const [whole, cut] = followerPrompts(queue) as [string, string];
    assert.ok(whole.includes(`\n${replies[0]}\n`));
    assert.match(cut, /\nstart [é, ]+\n\[… .* left out\. The whole reply is in \S+\.last\.txt\]\n[é, ]+end\n/);
  });
});
