import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { Config } from "../config/config.ts";
import { HOUR } from "../schedule/duration.ts";
import { LAYOUT } from "../store/root.ts";
import { Store } from "../store/store.ts";
import { elapsed } from "../system/time.ts";
import { isEnded, type Task } from "../task/task.ts";

export interface Tidying {
  store: Store;
  config: () => Config;
  warn: (message: string) => void;
}

/** Tidies worktrees in the background: all of them once an hour, and a task's as soon as it ends with nothing pending. */
export class Tidier {
  readonly #options: Tidying;
  readonly #stop = new AbortController();
  #seen = new Set<string>();
  #sweptAt = -Infinity;
  #work = Promise.resolve();

  constructor(options: Tidying) {
    this.#options = options;
  }

  keepInStep(tasks: readonly Task[]): void {
    const spent = tasks.filter(
      (task) => task.status.change?.worktree && isEnded(task) && !task.status.run && !task.status.change?.pending,
    );
    const fresh = spent.filter(({ id }) => !this.#seen.has(id));
    this.#seen = new Set(spent.map(({ id }) => id));
    if (elapsed() - this.#sweptAt >= HOUR) {
      this.#sweptAt = elapsed();
      const hasAny =
        tasks.some(({ status }) => status.change?.worktree) ||
        existsSync(join(this.#options.store.root, LAYOUT.worktrees));
      if (hasAny) this.#tidy();
    } else if (fresh.length > 0) this.#tidy(fresh);
  }

  /** What is cut short is taken up by the next runner. */
  async finish(completely: boolean): Promise<void> {
    if (!completely) this.#stop.abort();
    await this.#work;
  }

  #tidy(tasks?: readonly Task[]): void {
    this.#work = this.#work
      .then(async () => (await import("./tidy.ts")).tidyWorktrees(this.#options, tasks, this.#stop.signal))
      .catch((error: unknown) => this.#options.warn(`worktrees could not be tidied: ${errorMessage(error)}`));
  }
}
