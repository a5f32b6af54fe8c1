import { elapsed, sleep } from "../system/time.ts";

/** Why a run is stopped. `left` ends nothing: another runner has taken over. */
export type StopCause = "cancelled" | "interrupted" | "left";

/** What a runner is doing about one task, from the first look to the settled run. A task has at most one. */
export class Activity {
  readonly #stop = new AbortController();
  #news = new AbortController();
  /** The id is set once the run is claimed or adopted. */
  runId: string | undefined;
  /** A run that this runner starts counts towards `--max-runs`. An adopted run does not. */
  countsAsRun = false;
  /** The pool from which the run takes one of the `--concurrency` slots. */
  slot: "tasks" | "items" | undefined;
  readsMeter = false;
  readonly begunAt = elapsed();
  /** The directory that is reserved for the run to write to. */
  directory: string | undefined;

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get stopCause(): StopCause | undefined {
    return this.signal.reason;
  }

  get hasNews(): boolean {
    return this.#news.signal.aborted;
  }

  stop(cause: StopCause): void {
    if (this.signal.aborted) return;
    this.#stop.abort(cause);
    this.notify();
  }

  /** Something that the activity waits for may have happened. */
  notify(): void {
    this.#news.abort();
  }

  /** Waits for up to `ms`, and says whether there was news. Any that came since the last wait counts. */
  async waitForNews(ms: number): Promise<boolean> {
    await sleep(ms, this.#news.signal);
    const { hasNews } = this;
    if (hasNews) this.#news = new AbortController();
    return hasNews;
  }
}
