// Starts commands, kills or stops them, and counts the signals that landed.
import { processInfo } from "../../src/system/process-table.ts";
import type { Result, Scratch } from "../support/scratch.ts";
import type { Random } from "./random.ts";
import { startWired, type Trip, TRIPPED, type Wiring } from "./tripwire.ts";

/** Both sides of the time after which a stopped holder is evicted, and of a worker's lease. */
const STOP_LENGTHS_MS = [10, 60, 200, 400];
const WATCH_MS = 15;

export interface Exposure {
  /** Each trip comes fewer than this many steps after the last. */
  steps: number;
  mostStops: number;
  killChance: number;
  /** The aim puts the kill at a step that chance would seldom hit. */
  aim?: Pick<Trip, "only" | "skip">;
  /** A signal from outside, which can land between any two instructions. */
  timer?: { signal: Trip["signal"]; afterMs: number };
}

export function exposure(random: Random, plan: Pick<Exposure, "steps" | "killChance"> & Partial<Exposure>): Exposure {
  const timer = { signal: random.pick(["SIGKILL", "SIGSTOP"]), afterMs: 40 + random.below(600) };
  return { mostStops: 1, timer: random.percent(10) ? timer : undefined, ...plan };
}

/** A runner exits with 1 when a run has failed, so what it says is the sign of trouble. */
export function isUnexpected({ stderr }: Result): boolean {
  return /(warning|error):(?! busy)/i.test(stderr);
}

export class Chaos {
  readonly landed = { SIGKILL: 0, SIGSTOP: 0, inTransactions: 0 };
  processes = 0;
  readonly #scratch: Scratch;
  readonly #wiring: Wiring;

  constructor(scratch: Scratch, wiring: Wiring) {
    this.#scratch = scratch;
    this.#wiring = wiring;
  }

  get signals(): number {
    return this.landed.SIGKILL + this.landed.SIGSTOP;
  }

  async run(args: string[], random: Random, { steps, mostStops, killChance, timer, aim }: Exposure): Promise<Result> {
    const trip = (signal: Trip["signal"]) => ({ signal, skip: random.below(steps) });
    const trips = Array.from({ length: random.below(mostStops + 1) }, () => trip("SIGSTOP"));
    if (random.percent(killChance)) trips.push({ ...trip("SIGKILL"), ...aim });
    const stopLengths = Array.from({ length: mostStops + 1 }, () => random.pick(STOP_LENGTHS_MS));

    const { child, pid, done } = startWired(this.#scratch, args, trips, this.#wiring);
    this.processes++;
    const alarm = timer && setTimeout(() => child.kill(timer.signal), timer.afterMs);
    let continueAt: number | undefined;
    const watch = setInterval(() => {
      if (continueAt === undefined && processInfo(pid)?.stopped) {
        this.landed.SIGSTOP++;
        continueAt = performance.now() + (stopLengths.pop() ?? 0);
      } else if (performance.now() >= (continueAt ?? Infinity)) {
        continueAt = undefined;
        child.kill("SIGCONT");
      }
    }, WATCH_MS);
    const result = await done;
    clearTimeout(alarm);
    clearInterval(watch);

    if (result.signal === "SIGKILL") this.landed.SIGKILL++;
    this.landed.inTransactions += [...result.stderr.matchAll(TRIPPED)].filter((line) => line[2] === "in").length;
    return { ...result, stderr: result.stderr.replaceAll(TRIPPED, "") };
  }
}
