// The program under test, as two processes that stay up: one for what the user types, and one for the steps of a run.
import { execFileSync } from "node:child_process";
import { constants, openSync, writeFileSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Scratch } from "../../support/scratch.ts";
import { type Answer, WarmProcess } from "../../support/warm.ts";

/** Which process gets SIGKILL, and how many children it has started by then. */
export interface Kill {
  target: "command" | "steps";
  atChild: number;
}

export class Program {
  kills = 0;
  readonly #commands: WarmProcess;
  readonly #steps: WarmProcess;
  readonly #where: { cwd: string; env: Scratch["env"] };
  readonly #requests: Socket;
  #stepsDieIn: number | undefined;

  /** `entry` is the scripts/loop.mjs of this or another release. */
  constructor(scratch: Scratch, entry: string) {
    const [requests, replies, output] = ["requests", "replies", "output"].map((name) => join(scratch.directory, name));
    execFileSync("mkfifo", [requests!, replies!]);
    // A run's wrapper starts this in place of Node, and it hands the command line over.
    const relay = `#!/bin/sh\nshift; echo "$*" >${requests}; read -r code <${replies}; cat ${output}; exit $code\n`;
    const standInForNode = scratch.write("relay", relay, 0o755);
    this.#where = { cwd: scratch.work, env: scratch.env };
    this.#commands = new WarmProcess(entry, standInForNode);
    this.#steps = new WarmProcess(entry, standInForNode);
    this.#requests = new Socket({ fd: openSync(requests!, constants.O_RDWR), writable: false });
    const replying = openSync(replies!, constants.O_RDWR);
    createInterface(this.#requests).on("line", async (line) => {
      const { code, stdout, stderr } = await this.#steps.call({
        argv: line.split(" "),
        ...this.#where,
        diesAtChild: this.#stepsDieIn,
      });
      if (code === null) this.kills++;
      writeFileSync(output!, stdout + stderr);
      writeSync(replying, `${code ?? 137}\n`);
    });
  }

  async run(argv: string[], kill?: Kill): Promise<Answer> {
    this.#stepsDieIn = kill?.target === "steps" ? kill.atChild : undefined;
    const diesAtChild = kill?.target === "command" ? kill.atChild : undefined;
    const answer = await this.#commands.call({ argv, ...this.#where, diesAtChild });
    if (answer.code === null) this.kills++;
    return answer;
  }

  end(): void {
    this.#commands.end();
    this.#steps.end();
    this.#requests.destroy();
  }
}
