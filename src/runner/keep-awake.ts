// Keeps the machine from idling to sleep while a runner has Codex at work.
import { type ChildProcess, spawn } from "node:child_process";
import { errorMessage } from "../base/errors.ts";
import { hostEnvironment } from "../sandbox/writable.ts";
import { SECOND } from "../schedule/duration.ts";
import type { RunnerOptions } from "./context.ts";

/** Work must last this long to keep the machine awake, and a pause as long to let it sleep. So no run waits for either. */
const SETTLING_MS = SECOND;
/** An inhibitor lasts as long as its command. This one reads a pipe from the runner, which closes however that ends. */
const UNTIL_PIPE_CLOSES = "cat";

const systemdInhibit = (what: string) => [
  "systemd-inhibit",
  `--what=${what}`,
  "--who=codex-loop",
  "--why=Codex is at work",
];
/** Some desktops heed only a lock on sleep, but systemd may refuse that one outside a local session. */
const INHIBITORS =
  process.platform === "darwin" ? [["caffeinate", "-i"]] : [systemdInhibit("idle:sleep"), systemdInhibit("idle")];

export class KeepAwake {
  readonly #options: RunnerOptions;
  #isWanted = false;
  #isSettledOn = false;
  #timer: NodeJS.Timeout | undefined;
  #inhibitor: ChildProcess | undefined;

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  get isWanted(): boolean {
    return this.#isWanted;
  }

  want(isWanted: boolean): void {
    if (isWanted === this.#isWanted) return;
    this.#isWanted = isWanted;
    clearTimeout(this.#timer);
    if (isWanted === this.#isSettledOn) return;
    this.#timer = setTimeout(() => (isWanted ? this.#hold(INHIBITORS) : this.release()), SETTLING_MS);
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#inhibitor?.stdin?.destroy();
    this.#inhibitor = undefined;
    this.#isWanted = this.#isSettledOn = false;
  }

  /** Containers and servers often have no inhibitor that works. They do not sleep either, so that gets no warning. */
  #hold([first = [], ...others]: readonly string[][]): void {
    this.#isSettledOn = true;
    const [program, ...args] = first;
    if (program === undefined) return;
    try {
      // The inhibitor gets a session of its own, so it has no terminal to ask for a password on.
      const child = spawn(program, [...args, UNTIL_PIPE_CLOSES], {
        cwd: "/",
        env: hostEnvironment(process.env, this.#options.store),
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      });
      this.#inhibitor = child
        .on("error", () => {})
        .on("exit", () => {
          if (this.#inhibitor === child) this.#hold(others);
        });
    } catch (error) {
      this.#options.warn(`The machine cannot be kept awake: ${errorMessage(error)}`);
    }
  }
}
