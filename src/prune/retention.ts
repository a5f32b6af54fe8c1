import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { isNumber, isString, optional, recordOf, shape, tryParseJson } from "../base/shape.ts";
import type { Config } from "../config/config.ts";
import { DAY, HOUR, SECOND } from "../schedule/duration.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { after, elapsed } from "../system/time.ts";
import { dayOf } from "../task/ledger.ts";

/** How long quiet runs are kept when `retention.days` is not set. */
const QUIET_DAYS = 7;
/** How long the Codex sessions of the other runs are kept then. Their logs, which hold the results, stay. */
const SESSION_DAYS = 30;
/** A ref may be all that is left of a change, so it stays as long as Git keeps a reflog, whatever `retention.days` is. */
const LEAST_REF_DAYS = 90;
/** `run-due` holds the runner's lock while it waits, and a lock that is silent for longer counts as stalled. */
const LONGEST_WAIT_MS = 20 * SECOND;

const POSITION = { offset: isNumber, inUse: recordOf(isString) };
/** The sweep of sessions trails that of quiet runs, so it has a position of its own. */
const isStamp = shape({ day: isString, rule: isString, ...POSITION, sessions: optional(shape(POSITION)) });

/** Sweeps in the background, once a day however often runners come and go. */
export class Retention {
  readonly #store: Store;
  readonly #config: () => Config;
  readonly #warn: (message: string) => void;
  readonly #codexBinary: string | undefined;
  #stop: AbortController | undefined;
  #checkedAt = -Infinity;
  #work: Promise<unknown> | undefined;

  constructor(store: Store, config: () => Config, warn: (message: string) => void, codexBinary?: string) {
    this.#store = store;
    this.#config = config;
    this.#warn = warn;
    this.#codexBinary = codexBinary;
  }

  applyIfDue(): void {
    if (elapsed() - this.#checkedAt < HOUR || this.#work) return;
    this.#checkedAt = elapsed();
    this.#work = this.#apply()
      .catch((error: unknown) => this.#warn(`Old runs could not be pruned: ${errorMessage(error)}`))
      .finally(() => (this.#work = this.#stop = undefined));
  }

  /** What is cut short is taken up by the next runner. */
  async finish(patiently: boolean): Promise<void> {
    if (!this.#stop) return;
    const cancel = after(patiently ? LONGEST_WAIT_MS : 0, () => this.#stop?.abort());
    await this.#work;
    cancel();
  }

  async #apply(): Promise<void> {
    const [store, config] = [this.#store, this.#config()];
    const days = config.get("retention.days");
    // A `--now` in the future must not delete what is recent.
    const now = Math.min(store.clock(), Date.now());
    const path = join(store.root, LAYOUT.retentionStamp);
    const today = { day: dayOf(now), rule: String(days ?? "quiet") };
    const stored = tryParseJson(readTextIfPresent(path) ?? "null");
    const last = isStamp(stored) && stored.rule === today.rule ? stored : undefined;
    if (last?.day === today.day || !existsSync(join(store.root, LAYOUT.runs))) return;
    const { signal } = (this.#stop = new AbortController());
    const [{ sweep }, { pruneKeptRefs }] = await Promise.all([import("./sweep.ts"), import("./kept-refs.ts")]);
    const olderThan = (age: number) => {
      return { store, config, codexBinary: this.#codexBinary, signal, cutoff: Math.max(0, now - age * DAY) };
    };
    const start = { offset: 0, inUse: {} };
    const only = days === undefined ? "quiet" : undefined;
    const runs = await sweep({ ...olderThan(days ?? QUIET_DAYS), only, position: last ?? start });
    const sessions =
      only && (await sweep({ ...olderThan(SESSION_DAYS), only: "sessions", position: last?.sessions ?? start }));
    const refProblems = await pruneKeptRefs(olderThan(Math.max(days ?? 0, LEAST_REF_DAYS)));
    if (signal.aborted) return;
    for (const problem of new Set([runs.problem, sessions?.problem, ...refProblems])) if (problem) this.#warn(problem);
    const stamp = { ...runs.position, sessions: sessions?.position, ...today };
    writeFileSync(path, `${JSON.stringify(stamp)}\n`, { mode: PRIVATE_FILE });
  }
}
