// How long the commands for review and set-up take, on a real repository, against a bare Node process.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { Store } from "../../src/store/store.ts";
import { addQuestion, addRun } from "../inbox/night.ts";
import { Queue, range } from "../queue/queue.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { ENTRY } from "../support/scratch.ts";
import { type Figure, type Section, type Timed, timesBareNode } from "./measure.ts";
import { withOwner } from "./owner.ts";
import { idleLoops, seedOurs } from "./seed.ts";

const USUAL = { loops: 10, pending: 3, files: 100, editedFiles: 5, taskFiles: 5, events: 50, words: 20 };
type Size = typeof USUAL;
const TENFOLD = Object.fromEntries(Object.entries(USUAL).map(([name, count]) => [name, count * 10])) as Size;
const ROUNDS = 5;
/** The stopwatch's warm-ups use up a change each too. */
const USED_UP = ROUNDS + 2;

const command = (words: string): Timed => ({ args: [ENTRY, ...words.split(" ")] });

async function addChanges(user: Queue, ids: string[], { editedFiles, events }: Size): Promise<void> {
  for (const id of ids) {
    const edit = `mkdir ${id}; for n in $(seq ${editedFiles}); do seq 20 >${id}/$n.txt; done`;
    await user.enqueue(id, `!${edit}; for n in $(seq ${events}); do tool; done`);
  }
  await user.ok("workflow", "work", "--worktree", "--concurrency=2");
}

/** Loops with 100 past runs each, of which one has a question and the rest a finding. */
async function seed(user: Queue, size: Size): Promise<void> {
  const files = range(size.files).map((n) => [`d${n % 20}/f${n}.txt`, `line of file ${n}\n`.repeat(60)]);
  const taskFiles = range(size.taskFiles).map((n) => [
    `.codex/loops/job-${n}.md`,
    "---\nwhen: weekdays 9:00\nread-only: true\non-change: git log -10 --oneline\n---\nReview the latest commits.\n",
  ]);
  await user.commitFiles(Object.fromEntries([...files, ...taskFiles]));
  const loops = idleLoops(user, size.loops);
  cpSync(seedOurs(user, "seeded", loops, size.loops * 100), user.root, { recursive: true });
  new Store(user.root).update((draft) => {
    addQuestion(user, draft, "t_0", "Which rounding mode do you want?");
    for (const { id } of loops.slice(1)) addRun(user, draft, id, { outcome: "reported", reply: "test_login fails" });
  });
  // A user's first `add` leaves the compiled form of the program that other commands start from.
  await user.ok("add", "--at=2099-01-01T00:00Z", "--prompt=hi");
}

async function ratiosAt(user: Queue, size: Size): Promise<[string, number][]> {
  const time = async (commands: Record<string, Timed>) => {
    const ratios = await timesBareNode(user, Object.values(commands), ROUNDS);
    return Object.keys(commands).map((name, index): [string, number] => [name, ratios[index]!]);
  };
  const changes = range(Math.max(size.pending, 2 * USED_UP)).map((n) => `${n % 2 ? "a" : "b"}${(n - 1) >> 1}`);
  await seed(user, size);
  await addChanges(user, changes.slice(0, size.pending), size);
  const restore = { from: join(user.directory, "saved.json"), to: join(user.root, "tasks.json") };
  cpSync(restore.to, restore.from);
  const repeatable = await time({
    // Each round begins by undoing the last one's `reply` and `apply`.
    inbox: { ...command("inbox"), restore },
    "inbox --html": command("inbox --html ../inbox.html"),
    "review, of the whole inbox": command("review"),
    "review, of one change": command("review a0"),
    "completion, of a command": command("complete-words -- re"),
    "completion, of a flag": command("complete-words -- do --ver"),
    "completion, of a task id": command("complete-words -- logs t"),
    diff: command("diff a0"),
    "logs --json": command("logs a0 --json"),
    "parse-loop": command(`parse-loop every weekday at 9 ${"summarise issues ".repeat(size.words / 2).trim()}`),
    reply: command("reply t_0 Round half to even"),
    "apply, of new files": command("apply"),
    "apply, with nothing to do": command("apply"),
  });

  await addChanges(user, changes.slice(size.pending), size);
  const reviewing = await time({
    "accept, with no check": command("accept a{round}"),
    discard: command("discard b{round}"),
  });

  await useRealCodex(user, { asInstalled: true });
  trust(user);
  await user.ok("cancel", "t_0");
  const starting = await time({
    "start, which asks Codex for the sandbox and starts a daemon": command("start in 2h check CI"),
    "start, beside a daemon": command("start in 2h check CI"),
    "start --verify, which also tries the sandbox": command("start in 2h check CI --verify true"),
    "daemon stop": command("daemon stop"),
  });
  return [...repeatable, ...reviewing, ...starting];
}

export const newerCommands: Section = async () => {
  const figures: Figure[] = [];
  for (const [name, size] of Object.entries({ usual: USUAL, tenfold: TENFOLD })) {
    for (const [words, value] of await withOwner((owner) => ratiosAt(new Queue(owner), size)))
      figures.push({ measure: `${words}; ${name}`, value, unit: "× bare Node" });
  }
  return figures;
};
