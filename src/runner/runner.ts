// What `daemon`, `run-due` and `workflow work` share: a pass whenever the state, the clock or a run moves.
import { errorMessage } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import { HEARTBEAT_MS } from "../store/runner-lock.ts";
import type { State } from "../store/tasks-file.ts";
import { elapsed } from "../system/time.ts";
import type { Hold } from "../task/hold.ts";
import type { Task } from "../task/task.ts";
import { Activities, type Recheck } from "./activities.ts";
import type { Activity, StopCause } from "./activity.ts";
import type { RunnerOptions } from "./context.ts";
import { KeepAwake } from "./keep-awake.ts";
import { PassTimer } from "./pass-timer.ts";
import { makePass, type PassResult } from "./pass.ts";
import { createServices, type Services } from "./services.ts";

/** The kernel may stretch a long sleep by a thousandth, so the last stretch before a due time is slept separately. */
const FINAL_APPROACH_MS = 20;
const NOTHING_AHEAD: PassResult = { nextAt: Infinity, waitEndsAt: Infinity };

export interface RunnerResult {
  /** Errors that were warned about and kept some work from being done. */
  errors: number;
  /** What kept due tasks from starting when the runner ended. */
  heldBy: Hold | undefined;
}

export class Runner {
  readonly #services: Services;
  readonly #activities: Activities;
  readonly #keepAwake: KeepAwake;
  readonly #timer = new PassTimer(() => this.#tick());
  readonly #errors = { count: 0, last: "" };
  /** `run-due` serves what was due when it began, or it might never end. */
  readonly #dueBy: number;
  #mode: "serving" | "draining" | "halted" = "serving";
  /** What the last pass saw and found. Without `state`, the next tick makes another. */
  #last: PassResult & { state?: State; config?: Config } = NOTHING_AHEAD;
  #finish: (() => void) | undefined;

  constructor(options: RunnerOptions) {
    this.#dueBy = options.once && !options.worker ? options.store.clock() : Infinity;
    this.#activities = new Activities(options.once);
    this.#keepAwake = new KeepAwake(options);
    this.#services = createServices(options, {
      notify: (taskId) => (this.#activities.notify(taskId) ? this.#passSoon() : undefined),
      isLeaving: () => options.once || this.#mode !== "serving",
    });
  }

  async run(): Promise<RunnerResult> {
    await new Promise<void>((resolve) => {
      this.#finish = resolve;
      this.#tick();
    });
    this.#timer.close();
    this.#keepAwake.release();
    await this.#services.close();
    return { errors: this.#errors.count, heldBy: this.#last.heldBy };
  }

  /** Starts nothing more, and ends once the runs in flight have. */
  drain(): void {
    if (this.#mode === "serving") this.#mode = "draining";
    for (const activity of this.#activities.going.values()) activity.notify();
    this.#passSoon();
  }

  halt(cause: StopCause): void {
    this.#mode = "halted";
    for (const activity of this.#activities.going.values()) activity.stop(cause);
    this.drain();
  }

  #passSoon(): void {
    this.#last = { ...this.#last, state: undefined };
    this.#timer.soon();
  }

  #tick(): void {
    const { store, once, pollMs, onPass, warn } = this.#services;
    const { going } = this.#activities;
    this.#timer.cancel();
    if (!this.#finish) return;
    // Watching starts before reading, so that no change falls between the two.
    if (!once) this.#timer.watch(store.root, warn);
    try {
      onPass?.();
      const state = store.read();
      this.#passIfNeeded(state);
      this.#keepAwake.want(this.#isAtWork(state) && this.#services.config().get("scheduler.keep_awake"));
    } catch (error) {
      this.#last = NOTHING_AHEAD;
      if (going.size === 0) this.#keepAwake.want(false);
      this.#warn(errorMessage(error));
    }

    const { nextAt, waitEndsAt } = this.#last;
    if (going.size === 0 && (this.#mode !== "serving" || (once && waitEndsAt === Infinity))) {
      this.#finish();
      this.#finish = undefined;
      return;
    }
    if (this.#timer.watch(store.root, warn)) this.#timer.soon();
    const untilDue = once ? Infinity : nextAt - store.clock();
    const approach = untilDue > 5 * FINAL_APPROACH_MS ? untilDue - FINAL_APPROACH_MS : untilDue;
    this.#timer.after(Math.min(approach, waitEndsAt - elapsed(), pollMs, HEARTBEAT_MS));
  }

  #passIfNeeded(state: State): void {
    const [services, activities, last] = [this.#services, this.#activities, this.#last];
    const isTime = services.store.clock() >= last.nextAt || elapsed() >= last.waitEndsAt;
    if (state === last.state && !isTime && (!last.config || last.config === services.config())) return;
    if (this.#mode === "halted") return void (this.#last = NOTHING_AHEAD);
    const mayStart = this.#mode === "serving";
    const result = makePass({
      services,
      activities,
      state,
      dueBy: this.#dueBy,
      mayStart,
      begin: this.#begin.bind(this),
    });
    this.#last = { ...result, state, config: result.hasWaiting ? services.config() : undefined };
  }

  /** A gate or a look at the meter is no work of Codex's, but it counts between two runs that follow each other. */
  #isAtWork({ tasks }: State): boolean {
    const { going } = this.#activities;
    if ([...going.values()].some(({ slot, runId }) => slot ?? runId)) return true;
    return this.#keepAwake.isWanted && tasks.some(({ id, spec }) => going.has(id) && !spec.wake);
  }

  #begin({ id }: Task, activity: Activity, work: Promise<Recheck>): void {
    const { pollMs, maxRuns = Infinity } = this.#services;
    this.#activities.going.set(id, activity);
    const failed = (error: unknown): Recheck => {
      this.#warn(`${id}: ${errorMessage(error)}`);
      activity.runId = undefined;
      return { when: "after-error", ms: Math.max(pollMs, 1000) };
    };
    void work.catch(failed).then((recheck) => {
      this.#activities.end(id, recheck);
      if (this.#activities.finishedRuns >= maxRuns) this.drain();
      this.#passSoon();
    });
  }

  #warn(message: string): void {
    this.#errors.count++;
    if (message !== this.#errors.last) this.#services.warn(message);
    this.#errors.last = message;
  }
}
