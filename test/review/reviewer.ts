// A person at a terminal, who reads each question before they answer it.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../src/base/text.ts";
import type { Scratch, Started } from "../support/scratch.ts";
import { withoutColour } from "../support/terminal.ts";
import { until } from "../support/until.ts";

const QUESTION = /\?\s\[[a-z,]+\] $|go back\): $/;

export class Reviewer {
  readonly #keys: number;
  readonly #started: Started;
  #read = 0;

  constructor(scratch: Scratch, args: string[], env: Record<string, string> = {}) {
    const pipe = join(scratch.directory, randomUUID());
    execFileSync("mkfifo", [pipe]);
    this.#keys = openSync(pipe, "r+");
    scratch.after(() => closeSync(this.#keys));
    const command = `stty cols 80 rows 40; exec codex-loop ${args.map(shellWord).join(" ")}`;
    this.#started = scratch.spawn("sh", ["-c", 'exec script -qefc "$0" /dev/null <"$1"', command, pipe], {
      env: { TERM: "xterm", SHELL: "/bin/sh", GIT_PAGER: "cat", ...env },
    });
  }

  /** All that has been shown, with its colours. */
  get screen(): string {
    return this.#started.output.stdout;
  }

  get #unread(): string {
    return withoutColour(this.screen).slice(this.#read);
  }

  /** All that has been shown since the last question, up to the next one. */
  async sees(): Promise<string> {
    await until("a question is asked", () => QUESTION.test(this.#unread));
    const shown = this.#unread;
    this.#read += shown.length;
    return shown;
  }

  types(keys: string): void {
    writeSync(this.#keys, keys);
  }

  answers(keys: string): Promise<string> {
    this.types(keys);
    return this.sees();
  }

  async endsWith(keys: string): Promise<{ code: number | null; shown: string }> {
    this.types(keys);
    const { code } = await this.#started.done;
    return { code, shown: this.#unread };
  }
}
