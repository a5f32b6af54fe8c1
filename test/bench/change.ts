// A worktree, its commit and `accept` on a large repository, against the Git commands that a person would type.
import assert from "node:assert/strict";
import { Queue } from "../queue/queue.ts";
import { percentile, type Section } from "./measure.ts";

const FILES = 20_000;
const ROUNDS = 5;
/** Git reads every file again until the second of its checkout has passed, and no model answers as fast as that. */
const THINKING_MS = 1000;
const EDIT = `sleep ${THINKING_MS / 1000}; echo more >>d0/f0.txt; echo new >new.txt`;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function commitManyFiles(queue: Queue): Promise<void> {
  await queue.commitFiles({ ".gitignore": "" });
  for (let n = 0; n < FILES; n++) queue.write(`work/d${n % 200}/f${n}.txt`, `line of file ${n}\n`.repeat(60));
  await queue.shell("git config gc.auto 0; git add .; git commit -qm files; git repack -adq");
}

export const change: Section = async () => {
  let cleanUp: () => unknown = () => {};
  const queue = new Queue({ after: (given) => (cleanUp = given) });
  try {
    await commitManyFiles(queue);
    const elsewhere = queue.workspace("elsewhere");
    const run = async (id: string, ...flags: string[]) => {
      await queue.enqueue(id, `!${EDIT}`, ...flags);
      await queue.shell("sync");
      return timed(() => queue.ok("workflow", "work"));
    };
    const [ours, bare]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      // What a run costs with no worktree is taken off.
      ours.push(
        (await run(`tree${round}`, "--worktree")) - (await run(`plain${round}`, "--read-only", "--cwd", elsewhere)),
      );
      assert.equal(queue.store.require(`tree${round}`).status.change?.pending?.files, 2);
      const byHand = `git worktree add -q ../bare${round}; cd ../bare${round}; ${EDIT}; git add -A; git commit -qm x`;
      await queue.shell("sync");
      bare.push((await timed(() => queue.shell(byHand))) - THINKING_MS);
    }
    const [own, git] = [percentile(ours, 0.5), percentile(bare, 0.5)];
    return [
      { measure: "Worktree and commit, 20,000 files", value: own, unit: "ms" },
      { measure: "The same, against bare Git", value: own / git, unit: "×", target: 1.3 },
    ];
  } finally {
    await cleanUp();
  }
};

export const accept: Section = async () => {
  let cleanUp: () => unknown = () => {};
  const queue = new Queue({ after: (given) => (cleanUp = given) });
  try {
    await commitManyFiles(queue);
    const [ours, picks, starts]: [number[], number[], number[]] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      await queue.enqueue(`item${round}`, `!${EDIT}; echo ${round} >new.txt`);
      await queue.ok("workflow", "work");
      const { commit } = queue.store.require(`item${round}`).status.change!.pending!;
      // The base moves, so that both have to merge.
      const settle = "sleep 1; git status --short; sync";
      await queue.shell(`echo ${round} >>d1/f1.txt; git commit -qam mine; ${settle}`);
      picks.push(await timed(() => queue.shell(`git cherry-pick ${commit}`)));
      await queue.shell(`git reset -q --hard HEAD^; ${settle}`);
      starts.push(await timed(() => queue.spawn(process.execPath, ["-e", "0"]).done));
      ours.push(await timed(() => queue.ok("accept", `item${round}`)));
    }
    const [own, pick, start] = [percentile(ours, 0.5), percentile(picks, 0.5), percentile(starts, 0.5)];
    return [
      { measure: "`accept` with no check, 20,000 files", value: own, unit: "ms" },
      { measure: "`git cherry-pick`", value: pick, unit: "ms" },
      { measure: "`accept` less Node's start, against that", value: (own - start) / pick, unit: "×" },
      {
        measure: "`accept`, against that and Node's start together",
        value: own / (pick + start),
        unit: "×",
        target: 3,
      },
    ];
  } finally {
    await cleanUp();
  }
};
