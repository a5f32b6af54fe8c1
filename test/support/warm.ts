// A Node process that stays up and runs the bundle for one command line after another.
import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";

/** A command leaves open the descriptors that its exit would close. */
const CALLS_PER_PROCESS = 200;
/** Starting a child copies the parent's page tables, which is most of what a command that calls Git costs. */
const SMALL_HEAP = ["--max-semi-space-size=1", "--single-threaded", "--no-opt", "--no-flush-bytecode"];

export interface Call {
  argv: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  /** The process gets SIGKILL when the command has started this many children. */
  diesAtChild?: number;
}

export interface Answer {
  /** Null when the process was killed. */
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export class WarmProcess {
  isBusy = false;
  readonly #args: string[];
  #child: ChildProcess | undefined;
  #calls = 0;

  /** `entry` is the scripts/loop.mjs of this or another release. */
  constructor(entry: string, standInForNode = process.execPath) {
    this.#args = [...SMALL_HEAP, join(import.meta.dirname, "warm-host.mjs"), entry, standInForNode];
  }

  async call(call: Call): Promise<Answer> {
    if (++this.#calls % CALLS_PER_PROCESS === 0) this.end();
    const child = (this.#child ??= spawn(process.execPath, this.#args, {
      env: {},
      stdio: ["ignore", "ignore", 2, "ipc"],
    }));
    this.#setBusy(child, true);
    const answer = await new Promise<Answer>((resolve) => {
      const onExit = (code: number | null, signal: NodeJS.Signals | null) => {
        this.#child = undefined;
        resolve({ code, signal, stdout: "", stderr: "" });
      };
      child.once("exit", onExit).once("message", ({ isSpent, ...message }: Answer & { isSpent: boolean }) => {
        child.off("exit", onExit);
        if (isSpent) this.end();
        resolve({ ...message, signal: null });
      });
      child.send(call);
    });
    this.#setBusy(child, false);
    return answer;
  }

  end(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  /** An idle process does not keep the tests from ending, and ends with them. */
  #setBusy(child: ChildProcess, isBusy: boolean): void {
    this.isBusy = isBusy;
    for (const handle of [child, child.channel]) handle?.[isBusy ? "ref" : "unref"]();
  }
}
