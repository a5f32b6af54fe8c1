// A user who adds and changes tasks of their own, one command at a time, and remembers what was acknowledged.
import { LONG_AGO, type Result } from "../support/scratch.ts";
import type { Journal } from "./journal.ts";
import type { Random } from "./random.ts";

export const MAX_ATTEMPTS = 2;
const TASKS_IN_HAND = 4;

/** A command that was killed may or may not have taken effect, so a field can have several right values. */
export interface Expectation {
  id: string;
  kind: "loop" | "once" | "item";
  acknowledged: boolean;
  prompts: string[];
  /** Only a loop's status is the user's alone to change. */
  statuses: string[];
  /** How many times `run-now` was tried. */
  requests: number;
  /** The journal's position before the last acknowledged `run-now`, unless a pause or cancel may have withdrawn it. */
  runDueAfter?: number;
  mayBeCancelled?: true;
  /** When `cancel` said that it had cancelled the task. */
  cancelledAt?: number;
}

export interface Shown {
  id: string;
  status: string;
  prompt: string;
}

export interface Desk {
  journal: Journal;
  directories: string[];
  run(args: string[]): Promise<Result>;
  complain(problem: string): void;
}

export function lostChange(task: Expectation, shown: Shown | undefined): string | undefined {
  if (!shown) return task.acknowledged ? `lost change: ${task.id} was added and is gone` : undefined;
  if (!task.prompts.includes(shown.prompt)) return `lost change: ${task.id} has an older prompt than its last edit`;
  const statuses = task.cancelledAt ? ["cancelled"] : task.kind === "loop" ? task.statuses : [shown.status];
  if (statuses.includes(shown.status)) return undefined;
  return `lost change: ${task.id} is ${shown.status}, not ${statuses.join(" or ")}`;
}

export class Writer {
  readonly tasks: Expectation[] = [];
  acknowledged = 0;
  readonly #name: string;
  readonly #random: Random;
  readonly #desk: Desk;
  #prompts = 0;

  constructor(name: string, random: Random, desk: Desk) {
    this.#name = name;
    this.#random = random;
    this.#desk = desk;
  }

  step(): Promise<void> {
    const random = this.#random;
    const inHand = (kind: string) =>
      this.tasks.filter((task) => task.kind === kind && task.acknowledged && !task.mayBeCancelled);
    const loops = inHand("loop").slice(-TASKS_IN_HAND);
    if (loops.length === 0) return this.#add("loop");
    if (random.percent(45)) return this.#add(random.pick(["loop", "once", "item"]));
    const loop = random.pick(loops);
    const verb = random.pick(["edit", "edit", "run-now", "run-now", "pause", "resume", "cancel"]);
    if (verb === "edit") return this.#edit(loop);
    if (verb === "run-now") return this.#runNow(loop);
    if (verb !== "cancel") return this.#setStatus(loop, verb, verb === "pause" ? "paused" : "active");
    // The newest task is the likeliest to have a run in flight.
    return this.#cancel(inHand(random.pick(["loop", "once", "item"])).at(-1) ?? loop);
  }

  async #add(kind: Expectation["kind"]): Promise<void> {
    const id = `${this.#name}-${kind}-${this.tasks.length}`;
    const prompt = this.#newPrompt();
    const task: Expectation = { id, kind, acknowledged: false, prompts: [prompt], statuses: ["active"], requests: 0 };
    this.tasks.push(task);
    const command = {
      loop: ["add", "--interval", "1d", "--next-run-at", LONG_AGO],
      once: ["add", "--when", "in 1s"],
      item: ["workflow", "enqueue", "--max-attempts", String(MAX_ATTEMPTS)],
    }[kind];
    const directory = this.#random.pick(this.#desk.directories);
    const reply = await this.#send([...command, "--id", id, "--cwd", directory, "--in-place", "--prompt", prompt]);
    task.acknowledged = reply !== undefined;
  }

  async #edit(task: Expectation): Promise<void> {
    const prompt = this.#newPrompt();
    task.prompts.push(prompt);
    const shown = await this.#send<Shown>(["edit", task.id, "--prompt", prompt]);
    if (shown) this.#compare(task, shown);
  }

  async #setStatus(task: Expectation, verb: string, status: string): Promise<void> {
    task.statuses.push(status);
    if (verb === "pause") task.runDueAfter = undefined;
    const shown = await this.#send<Shown>([verb, task.id]);
    if (shown) this.#compare(task, shown);
  }

  async #runNow(task: Expectation): Promise<void> {
    const position = this.#desk.journal.position();
    task.requests++;
    const shown = await this.#send<Shown>(["run-now", task.id]);
    if (!shown) return;
    task.runDueAfter = position;
    this.#compare(task, shown);
  }

  async #cancel(task: Expectation): Promise<void> {
    task.mayBeCancelled = true;
    task.runDueAfter = undefined;
    task.statuses.push("cancelled");
    const [shown] = (await this.#send<Shown[]>(["cancel", task.id])) ?? [];
    if (!shown) return;
    this.#compare(task, shown);
    if (shown.status === "cancelled") task.cancelledAt = Date.now();
  }

  /** Each reply shows the whole task, so a lost change is seen before a later one can cover it up. */
  #compare(task: Expectation, shown: Shown): void {
    const problem = lostChange(task, shown);
    if (problem) this.#desk.complain(problem);
    task.prompts = [shown.prompt];
    task.statuses = [shown.status];
  }

  /** The reply, or undefined when the command did not acknowledge the change. */
  async #send<Reply>(args: string[]): Promise<Reply | undefined> {
    const { code, signal, stdout, stderr } = await this.#desk.run(["--json", ...args]);
    if (code !== 0) {
      if (signal !== "SIGKILL") this.#desk.complain(`error: ${args.slice(0, 2).join(" ")} said ${stderr.trim()}`);
      return undefined;
    }
    this.acknowledged++;
    return JSON.parse(stdout);
  }

  #newPrompt(): string {
    const exitCode = this.#random.percent(60) ? 0 : 1 + this.#random.below(100);
    return this.#desk.journal.prompt(`prompt ${++this.#prompts}`, exitCode, this.#random.pick([0, 0, 0.1, 0.5]));
  }
}
