// Reading keys and lines from the terminal. Undefined always means that the user has left, by Ctrl-C or end of input.
import { createInterface } from "node:readline";
import { isatty } from "node:tty";
import { STOP_SIGNALS } from "../../system/signals.ts";
import { isTerminal, write } from "../terminal.ts";

/** Nobody reads a screen this fast, so a key that comes sooner was meant for an earlier one. */
const QUIET_MS = 300;
/** The lines of one paste arrive closer together than this. */
const PASTE_MS = 50;
const CTRL_C = "\x03";
/** Ctrl-D, and the NUL that Linux makes of one that was typed before the terminal was raw. */
const END_OF_INPUT = /[\x00\x04]/;

export function canAsk(): boolean {
  return isTerminal(1) && isatty(0);
}

export class Keyboard {
  readonly #interrupt = new AbortController();

  /** A signal ends the questions and not the process, so that a step under way can finish or undo itself. */
  constructor() {
    for (const name of STOP_SIGNALS) process.on(name, () => this.#interrupt.abort());
  }

  get wasInterrupted(): boolean {
    return this.#interrupt.signal.aborted;
  }

  /** One key in lower case, or "" for anything else, such as an arrow key or a paste. Keys typed ahead are dropped. */
  async key(question: string): Promise<string | undefined> {
    process.stdin.setRawMode(true);
    try {
      for (let early; early !== "";) if ((early = await this.#input(QUIET_MS)) === undefined) return undefined;
      write(1, `${question} `);
      const typed = await this.#input();
      const key = typed && (/^([!-~])[\r\n]?$/.exec(typed)?.[1]?.toLowerCase() ?? "");
      write(1, `${key ?? ""}\n`);
      return key;
    } finally {
      process.stdin.setRawMode(false);
    }
  }

  /** A line, or all the lines of a paste. */
  line(question: string): Promise<string | undefined> {
    const reader = createInterface({ input: process.stdin, output: process.stdout, signal: this.#interrupt.signal });
    const lines: string[] = [];
    let pause: NodeJS.Timeout | undefined;
    return new Promise((resolve) => {
      reader.on("line", (line) => {
        lines.push(line);
        clearTimeout(pause);
        pause = setTimeout(() => {
          resolve([...lines, reader.line].join("\n").trim());
          reader.close();
        }, PASTE_MS);
      });
      reader.on("SIGINT", () => this.#interrupt.abort());
      reader.on("close", () => resolve(undefined));
      reader.setPrompt(`${question} `);
      reader.prompt();
    });
  }

  /** What the terminal sends next, or "" when it sends nothing in time. */
  #input(timeoutMs?: number): Promise<string | undefined> {
    const { stdin } = process;
    const { signal } = this.#interrupt;
    if (signal.aborted || stdin.readableEnded || stdin.destroyed) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const finish = (typed: string | undefined) => {
        clearTimeout(timer);
        stdin.off("data", take).off("end", leave).off("error", leave).pause();
        signal.removeEventListener("abort", leave);
        resolve(typed);
      };
      const leave = () => finish(undefined);
      const take = (bytes: Buffer) => {
        const typed = bytes.toString();
        if (typed.includes(CTRL_C)) this.#interrupt.abort();
        else finish(END_OF_INPUT.test(typed) ? undefined : typed);
      };
      const timer = timeoutMs === undefined ? undefined : setTimeout(finish, timeoutMs, "");
      signal.addEventListener("abort", leave);
      stdin.on("data", take).on("end", leave).on("error", leave).resume();
    });
  }
}
