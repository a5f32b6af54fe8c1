// A user with a repository of their own, who asks for changes and accepts or discards them under fire.
import { setTimeout as sleep } from "node:timers/promises";
import { isEnded, isItem, type Task } from "../../../src/task/task.ts";
import type { Result, Scratch } from "../../support/scratch.ts";
import type { Random } from "../random.ts";
import type { Checkout } from "./checkout.ts";
import { type Ending, filesOf, type Scripts, type Round } from "./scripts.ts";

const ROUNDS_IN_FLIGHT = 2;
const FAR_AHEAD = "2099-01-01T00:00:00Z";
const ENDINGS: Ending[] = ["plain", "plain", "plain", "plain", "quiet", "fails", "busy", "cut-off"];
/** A runner tidies worktrees, and an earlier review that was killed may have done the work. */
const FAIR_REFUSAL = /is working on its change|it has no pending change/;

export interface Desk {
  scratch: Scratch;
  scripts: Scripts;
  underFire: (args: string[]) => Promise<Result>;
  complain: (problem: string) => void;
}

export class Reviewer {
  readonly rounds: Round[] = [];
  readonly checkout: Checkout;
  /** By the id of the task that each follows. */
  readonly followers = new Map<string, string>();
  readonly reviews = { accept: 0, discard: 0, killed: 0 };
  readonly #checkedLoops = new Set<string>();
  readonly #name: string;
  readonly #random: Random;
  readonly #desk: Desk;

  constructor(name: string, checkout: Checkout, random: Random, desk: Desk) {
    this.#name = name;
    this.checkout = checkout;
    this.#random = random;
    this.#desk = desk;
  }

  #tasks(): Task[] {
    const ids = new Set(this.rounds.map(({ taskId }) => taskId));
    return [...ids].map((id) => this.#desk.scratch.store.require(id));
  }

  async step(): Promise<void> {
    const random = this.#random;
    const tasks = this.#tasks();
    const resting = tasks.filter((task) => !hasWork(task));
    const toReview = resting.filter(({ status }) => status.change?.pending);
    if (toReview.length > 0 && random.percent(75))
      return this.#review(random.percent(85) ? "accept" : "discard", random.pick(toReview).id);
    if (tasks.filter((task) => hasWork(task) && !task.status.next?.retry).length >= ROUNDS_IN_FLIGHT) return sleep(100);
    if (random.percent(15)) return this.checkout.moveBase();
    const loops = resting.filter((task) => !isEnded(task)).slice(-3);
    if (loops.length > 0 && random.percent(65)) return this.#runAgain(random.pick(loops).id);
    return this.add(random.percent(70) ? "loop" : "item");
  }

  /** Defining tasks is not under fire here, so that the results that are due are known exactly. */
  async add(kind: "loop" | "item"): Promise<void> {
    const { scratch, scripts } = this.#desk;
    const id = `${this.#name}-${kind}-${this.rounds.length}`;
    const check = this.#random.percent(40) ? ["--verify", "test -e deps"] : [];
    const flags = ["--id", id, "--cwd", this.checkout.path, "--worktree", ...check];
    flags.push("--setup", scripts.setup, "--then", scripts.thenRun);
    if (kind === "item") {
      const prompt = this.#newRound(id, this.#random.pick(["plain", "plain", "busy", "cut-off"]));
      await scratch.ok("workflow", "enqueue", ...flags, "--prompt", prompt);
      return;
    }
    if (check.length > 0) this.#checkedLoops.add(id);
    const prompt = this.#newRound(id, this.rounds.length === 0 ? "plain" : this.#random.pick(ENDINGS));
    await scratch.ok("add", "--interval", "1d", "--next-run-at", FAR_AHEAD, ...flags, "--prompt", prompt);
    const follower = `after-${id}`;
    this.followers.set(id, follower);
    const following = ["--after-task", id, "--cwd", this.checkout.path];
    await scratch.ok("add", "--id", follower, ...following, "--prompt", scripts.follower(follower));
    await scratch.ok("run-now", id);
  }

  async #runAgain(id: string): Promise<void> {
    this.#newRound(id, this.#random.pick(ENDINGS));
    await this.#desk.scratch.ok("run-now", id);
  }

  #newRound(taskId: string, ending: Ending): string {
    const isDropped = ending === "fails" && this.#checkedLoops.has(taskId);
    const round = { name: `${this.#name}-round-${this.rounds.length}`, taskId, ending, isDropped };
    this.rounds.push(round);
    return this.#desk.scripts.script(round);
  }

  async #review(verb: "accept" | "discard", id: string): Promise<void> {
    const { complain } = this.#desk;
    const rounds = this.rounds.filter(({ taskId }) => taskId === id);
    if (verb === "discard") for (const round of rounds) round.mayBeDiscarded = true;
    const { code, signal, stderr } = await this.#desk.underFire([verb, id]);
    if (code === 0) this.reviews[verb]++;
    else if (signal === "SIGKILL") this.reviews.killed++;
    else if (!FAIR_REFUSAL.test(stderr)) complain(`error: ${verb} said ${stderr.trim()}`);
    // At once, while a Git of the killed one may still be at work.
    if (signal === "SIGKILL" && this.#random.percent(50)) return this.#review(verb, id);

    const amiss = await this.checkout.halfMerged();
    if (amiss) {
      complain(`half-merged: after ${verb} ${id}, the checkout has ${amiss}`);
      await this.checkout.shell("rm -f .git/*.lock; git reset -q --hard; git clean -qfd; echo my edit >mine");
    }
    if (code !== 0 || verb !== "accept") return;
    const landed = await this.checkout.filesUnder("refs/heads/main");
    for (const round of rounds.filter(({ mayBeDiscarded, isDropped }) => !mayBeDiscarded && !isDropped))
      if (!filesOf(round).every((file) => landed.has(file)))
        complain(`lost change: accept ${id} left out ${round.name}`);
  }

  /** Undisturbed, once all work is done. */
  async acceptTheRest(): Promise<void> {
    const { scratch, complain } = this.#desk;
    for (const { id } of this.#tasks().filter(({ status }) => status.change?.pending)) {
      const { code, stderr } = await scratch.run("accept", id);
      if (code !== 0) complain(`error: an undisturbed accept said ${stderr.trim()}`);
    }
  }
}

/** A run of the task is in flight or still to come. */
export function hasWork(task: Task): boolean {
  const { run, next, unread } = task.status;
  return Boolean(run || (!isEnded(task) && (next?.requestedAt || next?.retry || unread?.replies || isItem(task))));
}
