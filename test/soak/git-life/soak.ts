// Plays seeded histories of a user's Git life around two tasks, and has an oracle judge every change and every accept.
// Histories come in families: each member goes on from where an earlier one stood before its last accept. So histories
// get long while each costs only a few steps, and a family's number is enough to play it again.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { ENTRY, type Owner, Scratch } from "../../support/scratch.ts";
import { Random } from "../random.ts";
import { History, type Model, type Stage } from "./history.ts";
import { FIRST_COMMITS } from "./moves.ts";
import { noWork, Problem } from "./oracle.ts";
import { Program } from "./program.ts";

export const FAMILY_SIZE = 10;
const GIT_CONFIG = `[user]\nname = User\nemail = user@example.com\n[core]\nfsync = none\n[maintenance]\nauto = false\n`;

export interface GitLifeOptions {
  /** The number of the first family. */
  seed: number;
  histories: number;
  entry?: string;
  stop: AbortSignal;
}

export interface GitLifeResult {
  /** Each is a line that starts with its kind, and then the steps that led to it. */
  problems: string[];
  counts: Record<string, number>;
}

export async function soakGitLife(owner: Owner, options: GitLifeOptions): Promise<GitLifeResult> {
  const { seed, histories, entry = ENTRY, stop } = options;
  const result: GitLifeResult = { problems: [], counts: {} };
  const count = (what: string, more = 1) => void (result.counts[what] = (result.counts[what] ?? 0) + more);
  const families = Math.ceil(histories / FAMILY_SIZE);
  let started = 0;
  const lane = async () => {
    const scratch = new Scratch(owner);
    scratch.write("home/.gitconfig", GIT_CONFIG);
    const program = new Program(scratch, entry);
    try {
      while (started < families && !stop.aborted)
        result.problems.push(
          ...(await playFamily({ scratch, program, count }, seed + started++, Math.min(histories, FAMILY_SIZE))),
        );
    } finally {
      program.end();
    }
    count("kills", program.kills);
  };
  await Promise.all(Array.from({ length: Math.min(families, availableParallelism()) }, lane));
  return result;
}

async function playFamily(stage: Stage, seed: number, size: number): Promise<string[]> {
  const { scratch } = stage;
  const random = new Random(seed, seed);
  const shell = (script: string) => scratch.spawn("/bin/sh", ["-ec", script], { cwd: scratch.directory }).done;
  const saved: Model[] = [];
  const save = (model: Model) => shell(`tar -cf ${saved.push(structuredClone(model)) - 1}.tar work home/.local`);
  const problems: string[] = [];

  await shell(`rm -rf work home/.local calls/*; mkdir work; cd work; ${FIRST_COMMITS}`);
  const bases = { a: "main", b: random.pick(["main", "feature"]) };
  const tasks = Object.entries(bases).map(([id, base]) => ({ id, base, work: noWork() }));
  const start: Model = { tasks, words: 0, log: [`b is added on ${bases.b}`] };
  for (const task of tasks) {
    await shell(`cd work; git switch -q ${task.base}`);
    const prompt = `!. ${join(scratch.directory, `${task.id}.sh`)}`;
    await stage.program.run(["add", "--id", task.id, "--interval", "30d", "--worktree", "--prompt", prompt]);
    await new History(stage, start, random).run(task, { resolves: true });
  }
  await save(start);

  for (let member = 1; member <= size; member++) {
    const parent = Math.max(0, saved.length - 1 - random.below(2));
    await shell(`rm -rf work home/.local; tar -xf ${parent}.tar`);
    const history = new History(stage, structuredClone(saved[parent]!), random);
    try {
      await history.step();
      await save(history.model);
      await history.finish();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      problems.push([`${error.message} (--seed ${seed}, history ${member})`, ...history.model.log].join("\n"));
    }
    stage.count("histories");
  }
  return problems;
}
