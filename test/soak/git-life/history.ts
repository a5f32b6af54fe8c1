// One history: the user's Git life, with runs, tidies, kills, accepts and discards in between.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "../../support/scratch.ts";
import type { Random } from "../random.ts";
import { addLine, removeLines, resolveConflicts, USER_BRANCHES, USER_SUBJECT, userMove } from "./moves.ts";
import * as oracle from "./oracle.ts";
import type { Answer } from "../../support/warm.ts";
import type { Kill, Program } from "./program.ts";

/** About how many children each process starts. A kill comes just before one of them. */
const CHILDREN = { run: 45, tidy: 20, accept: 24, discard: 12 };
const REMOVABLE = ["u-bug", "u-old", "u-three-4"];

export interface ModelTask {
  id: string;
  base: string;
  work: oracle.Work;
}

/** All that a history carries from one step to the next, beside the files. */
export interface Model {
  tasks: ModelTask[];
  words: number;
  log: string[];
}

export interface Stage {
  scratch: Scratch;
  program: Program;
  count: (what: string) => void;
}

/** What the user's repository holds. `own` is all that only the user may change. */
interface Sight {
  own: string;
  checkedOut: string | undefined;
  taskBranches: string[];
  lines: (branch: string) => oracle.Lines;
}

export class History {
  readonly model: Model;
  readonly #stage: Stage;
  readonly #random: Random;
  #sight: Sight | undefined;

  constructor(stage: Stage, model: Model, random: Random) {
    this.model = model;
    this.#stage = stage;
    this.#random = random;
  }

  get #task(): ModelTask {
    return this.#random.pick(this.model.tasks);
  }

  /** The user does a few things with Git, and then something happens to a task. */
  async step(): Promise<void> {
    const random = this.#random;
    await this.#useGit(1 + random.below(3));
    const roll = random.below(100);
    if (roll < 55) await this.run(this.#task, { kill: this.#kill("run"), resolves: random.percent(70) });
    else if (roll < 75) await this.#tidy();
    else if (roll < 92) await this.#accept(this.#task, this.#kill("accept"));
    else await this.#discard(this.#task);
  }

  /** The user reads a change, or goes back to its base and takes it, which one more run must make possible. */
  async finish(): Promise<void> {
    const task = this.#task;
    if (this.#random.percent(50)) {
      await this.#diff(task);
      return;
    }
    await this.#shell(`git bisect reset; git add -A; git switch -qf ${task.base}`, `switch to ${task.base}`);
    if (await this.#accept(task)) return;
    await this.run(task, { resolves: true });
    if (!(await this.#accept(task))) throw new oracle.Problem("a change cannot be accepted", task.id);
  }

  async run(task: ModelTask, { kill, resolves }: { kill?: Kill; resolves: boolean }): Promise<void> {
    const { scratch, count } = this.#stage;
    const { id, work } = task;
    const word = `${id}${++this.model.words}`;
    const target = this.#random.percent(25) ? this.#random.pick(REMOVABLE) : "none";
    const [told, met] = [join(scratch.directory, "told"), join(scratch.directory, "met")];
    const turn = `tool; reply "Add ${word}"
      if grep -q '^<<<<<<< ' *; then : >${met}; ${resolves ? `${resolveConflicts(work.written)}; ${removeLines(work.removed)}` : "return"}; fi
      ${addLine(this.#random, word)}; echo ${word} >${told}
      if grep -qx ${target} *; then ${removeLines([target])}; echo ${target} >>${told}; fi`;
    scratch.write(`${id}.sh`, turn);
    for (const file of [told, met]) rmSync(file, { force: true });
    await this.#stage.program.run(["run-now", id]);
    const { stdout, stderr } = await this.#untilDone(["run-due", "--json"], kill);
    if (stdout === "") throw new oracle.Problem("run-due failed", stderr);
    const [written, removed] = existsSync(told) ? readFileSync(told, "utf8").trim().split("\n") : [];
    if (written) work.written.push(written);
    if (removed) work.removed.push(removed);
    const record = JSON.parse(stdout).runs.at(-1);
    this.model.log.push(`  ${id} wrote ${written}, removed ${removed}: ${record?.status} ${record?.reason ?? ""}`);
    count(`runs that ${record?.status === "succeeded" ? "succeeded" : "were killed or left a conflict"}`);
    if (existsSync(met)) count("runs that met a conflict");
    if (record?.status === "succeeded")
      oracle.requireNone("a dropped commit is on the branch", await this.#dropped(task));
    else if (resolves && !kill) throw new oracle.Problem("a run failed", record?.reason);
  }

  async #tidy(): Promise<void> {
    await this.#untilDone(["run-due"], this.#kill("tidy"));
    this.#stage.count("tidies");
  }

  async #discard(task: ModelTask): Promise<void> {
    await this.#untilDone(["discard", task.id], this.#kill("discard"));
    task.work = oracle.noWork();
    this.#stage.count("discards");
  }

  /** Undefined when no change waits. */
  async #diff(task: ModelTask): Promise<oracle.Shown | undefined> {
    const { stdout, stderr } = await this.#untilDone(["diff", task.id, "--json"]);
    if (stdout === "") throw new oracle.Problem("diff failed", stderr);
    const { pending, diff } = JSON.parse(stdout);
    const shown = oracle.shownBy(diff);
    oracle.checkChange(task.work, shown);
    this.#stage.count("diffs");
    return pending ? shown : undefined;
  }

  /** Says whether nothing waits afterwards. */
  async #accept(task: ModelTask, kill?: Kill): Promise<boolean> {
    const shown = await this.#diff(task);
    if (!shown) return true;
    const dropped = await this.#dropped(task);
    const [before, filesBefore] = [await this.#look(), this.#linesInCheckout()];
    const first = await this.#call(["accept", task.id], kill);
    const { code } = first.code === null ? await this.#call(["accept", task.id]) : first;
    this.#sight = undefined;
    const after = await this.#look();
    if (code !== 0 && after.own === before.own) {
      this.#stage.count("accepts that were refused");
      return false;
    }
    const landedOn = before.checkedOut ?? task.base;
    oracle.checkLanding(before.lines(landedOn), after.lines(landedOn), shown);
    oracle.checkLanding(filesBefore, this.#linesInCheckout(), shown);
    if (landedOn !== task.base) throw new oracle.Problem("accept landed beside the base", landedOn);
    if (code !== 0 && first.code !== null) throw new oracle.Problem("a refused accept changed something", task.id);
    oracle.checkLandedWhole(task.work, after.lines(task.base));
    // A change that conflicts keeps its old base until a run resolves that. One that could land had no conflict.
    oracle.requireNone("a dropped commit is on the branch", dropped);
    task.work = oracle.noWork();
    this.#stage.count("accepts that landed");
    return true;
  }

  async #useGit(moves: number): Promise<void> {
    const { taskBranches } = await this.#look();
    const chosen = Array.from({ length: moves }, () => userMove(this.#random, `u${++this.model.words}`, taskBranches));
    const script = chosen.map(([, move]) => `(${move})`).join("\n");
    await this.#shell(script, script);
    for (const _ of chosen) this.#stage.count("Git moves of the user's");
  }

  #kill(during: keyof typeof CHILDREN): Kill | undefined {
    const random = this.#random;
    if (!random.percent(25)) return undefined;
    return { target: during === "run" ? "steps" : "command", atChild: random.below(CHILDREN[during]) };
  }

  /** Runs a command, again if it is killed. It may change nothing of the user's. */
  async #untilDone(argv: string[], kill?: Kill): Promise<Answer> {
    const before = await this.#look();
    const first = await this.#call(argv, kill);
    const answer = first.code === null ? await this.#call(argv) : first;
    this.#sight = undefined;
    const { own } = await this.#look();
    if (own !== before.own) throw new oracle.Problem("the user's checkout or branches changed", argv.join(" "));
    return answer;
  }

  async #call(argv: string[], kill?: Kill): Promise<Answer> {
    const answer = await this.#stage.program.run(argv, kill);
    const killed = kill ? `, ${kill.target} killed at child ${kill.atChild}` : "";
    this.model.log.push(`codex-loop ${argv.join(" ")}${killed}: ${answer.code} ${answer.stderr.trim()}`);
    if (answer.code === null && !kill) throw new oracle.Problem("a command crashed", argv.join(" "));
    return answer;
  }

  /** The user's commits that the task's branch holds and its base does not. A branch that they are on cannot be moved. */
  async #dropped({ id, base }: ModelTask): Promise<string[]> {
    const { taskBranches, checkedOut } = await this.#look();
    const branch = taskBranches.find((name) => name.startsWith(`codex-loop/${id}-`));
    if (branch === undefined || branch === checkedOut) return [];
    const subjects = await this.#read(`git log --format=%s ${branch} ^${base}`);
    return subjects.split("\n").filter((subject) => subject.startsWith(USER_SUBJECT));
  }

  async #look(): Promise<Sight> {
    if (this.#sight) return this.#sight;
    const { work } = this.#stage.scratch;
    const text = await this.#read(`git show-ref --head --heads; git grep . ${USER_BRANCHES.join(" ")} --`);
    const refs = [...text.matchAll(/^\w+ (?:refs\/heads\/)?(\S+)$/gm)];
    const names = refs.map(([, name]) => name!);
    const head = readFileSync(join(work, ".git/HEAD"), "utf8");
    const lines = (branch: string) =>
      new Set([...text.matchAll(new RegExp(`^${branch}:[^:]+:(.*)`, "gm"))].map(([, line]) => line!));
    for (const task of this.model.tasks) oracle.noteBase(task.work, lines(task.base));
    const usersRefs = refs.filter(([, name]) => !name!.startsWith("codex-loop/")).map(([line]) => line);
    return (this.#sight = {
      own: [head, ...usersRefs, ...this.#linesInCheckout()].join("\n"),
      checkedOut: /refs\/heads\/(.*)/.exec(head)?.[1],
      taskBranches: names.filter((name) => name.startsWith("codex-loop/")),
      lines,
    });
  }

  #linesInCheckout(): oracle.Lines {
    const { work } = this.#stage.scratch;
    const files = readdirSync(work).filter((name) => !name.startsWith("."));
    return new Set(files.flatMap((name) => readFileSync(join(work, name), "utf8").split("\n").filter(Boolean)));
  }

  async #shell(script: string, description: string): Promise<void> {
    this.model.log.push(description);
    this.#sight = undefined;
    await this.#read(script);
  }

  async #read(script: string): Promise<string> {
    return (await this.#stage.scratch.spawn("/bin/sh", ["-c", script]).done).stdout;
  }
}
