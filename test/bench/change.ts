// A worktree and its commit on a large repository, against the Git commands that a person would type.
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

export const change: Section = async () => {
  let cleanUp: () => unknown = () => {};
  const queue = new Queue({ after: (given) => (cleanUp = given) });
  try {
    const files = Array.from({ length: FILES }, (_, n) => [`d${n % 200}/f${n}.txt`, `line of file ${n}\n`.repeat(60)]);
    await queue.commitFiles({ ".gitignore": "" });
    for (const [name, content] of files) queue.write(`work/${name}`, content!);
    await queue.shell("git config gc.auto 0; git add .; git commit -qm files; git repack -adq");
    const elsewhere = queue.workspace("elsewhere");
    const run = async (id: string, ...flags: string[]) => {
      await queue.enqueue(id, `!${EDIT}`, ...flags);
      await queue.shell("sync");
      return timed(() => queue.ok("workflow", "work"));
    };
    const [ours, bare]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      // What a run costs with no worktree is taken off.
      ours.push((await run(`tree${round}`, "--worktree")) - (await run(`plain${round}`, "--cwd", elsewhere)));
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
