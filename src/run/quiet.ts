// While one run measures, the other runs of its state root pause between their steps.
// Every wait has a limit, and a dead holder holds nothing, so no run can be stuck here.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { MINUTE } from "../schedule/duration.ts";
import { evict, Lock, type LockOwner, lockOwner, sweepStaging } from "../store/lock.ts";
import { LAYOUT } from "../store/root.ts";
import { Store } from "../store/store.ts";
import { isRunning } from "../system/identity.ts";
import { elapsed, sleep } from "../system/time.ts";
import { addNotes } from "./facts.ts";
import type { PlannedRun, RunPlan } from "./run-plan.ts";

const POLL_MS = 100;
const LONGEST_WAIT_MS = 15 * MINUTE;
/** Waiting counts towards a run's timeout, so it may take only this much of it. */
const SHARE_OF_TIMEOUT = 1 / 4;
/** The mark of any run that has stopped waiting. No task has this id. */
const WENT_ON = "went on";

class LockTaken extends Error {}

export class Quiet {
  readonly #plan: RunPlan;
  readonly #signal: AbortSignal;
  readonly #path: string;
  #patienceMs: number;

  constructor({ plan, run }: PlannedRun, signal: AbortSignal) {
    this.#plan = plan;
    this.#signal = signal;
    this.#path = join(plan.root, LAYOUT.measureLock);
    // A person waits for `accept`.
    this.#patienceMs = plan.merged ? 0 : Math.min(LONGEST_WAIT_MS, (run.timeout?.ms ?? Infinity) * SHARE_OF_TIMEOUT);
  }

  /** Returns once no other run measures. */
  async giveWay(): Promise<void> {
    if (!(await this.#waitUntil(() => !this.#pausesForHolder()))) this.#tellHolder();
  }

  /** Runs `measure` once every other run has paused or ended. */
  async alone<T>(measure: () => Promise<T>): Promise<T> {
    let lock: Lock | undefined;
    try {
      const holdsLock = () => !this.#pausesForHolder() && (lock = this.#tryLock()) !== undefined;
      const isAlone = (await this.#waitUntil(holdsLock)) && (await this.#waitForOthers(lock!));
      if (!lock) this.#tellHolder();
      const measured = await measure();
      if (!isAlone || existsSync(markOf(lock!, WENT_ON)))
        addNotes(this.#plan.stem, ["it was measured while another run was at work"]);
      return measured;
    } finally {
      lock?.release();
    }
  }

  #tryLock(): Lock | undefined {
    sweepStaging(this.#path);
    try {
      return Lock.acquire(this.#path, "measure", () => {
        throw new LockTaken();
      });
    } catch (error) {
      if (error instanceof LockTaken) return undefined;
      throw error;
    }
  }

  /** Whether another run holds the lock. If so, this one leaves a mark in the holder's entry to say that it has paused. */
  #pausesForHolder(): boolean {
    const holder = lockOwner(this.#path);
    if (!holder) return false;
    if (!isRunning(holder.identity) || holder.liveness === "dead") return (evict(holder.entry), false);
    leaveMark(holder, this.#plan.task.id);
    return true;
  }

  #tellHolder(): void {
    const holder = lockOwner(this.#path);
    if (holder) leaveMark(holder, WENT_ON);
  }

  /** A run that starts later finds the lock before its first step. */
  #waitForOthers(lock: Lock): Promise<boolean> {
    const others = new Store(this.#plan.root)
      .read()
      .tasks.flatMap(({ id, status: { run } }) =>
        id !== this.#plan.task.id && run?.kind === "exec" ? { id, wrapper: run.wrapper } : [],
      );
    return this.#waitUntil(() =>
      others.every(({ id, wrapper }) => existsSync(markOf(lock, id)) || !isRunning(wrapper)),
    );
  }

  async #waitUntil(isMet: () => boolean): Promise<boolean> {
    while (!isMet()) {
      if (this.#patienceMs <= 0 || this.#signal.aborted) return false;
      const from = elapsed();
      await sleep(POLL_MS, this.#signal);
      this.#patienceMs -= elapsed() - from;
    }
    return true;
  }
}

function markOf({ entry }: Pick<LockOwner, "entry">, name: string): string {
  return join(entry, name);
}

function leaveMark(holder: LockOwner, name: string): void {
  tolerating(["ENOENT"], () => writeFileSync(markOf(holder, name), ""));
}
