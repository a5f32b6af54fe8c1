// The program under test, as two processes that stay up: one for what the user types, and one for the steps of a run.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { constants, openSync, writeFileSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Scratch } from "../../support/scratch.ts";

/** A command leaves open the descriptors that its exit would close. */
const CALLS_PER_PROCESS = 200;
/** Starting a child copies the parent's page tables, which is most of what a history costs. */
const SMALL_HEAP = ["--max-semi-space-size=1", "--single-threaded", "--no-opt"];

export interface Answer {
  /** Null when the process was killed. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Which process gets SIGKILL, and how many children it has started by then. */
export interface Kill {
  target: "command" | "steps";
  atChild: number;
}

class Host {
  readonly #start: () => ChildProcess;
  readonly #cwd: string;
  #child: ChildProcess | undefined;
  #calls = 0;

  constructor(scratch: Scratch, entry: string, standInForNode: string) {
    const args = [...SMALL_HEAP, join(import.meta.dirname, "host.mjs"), entry, standInForNode];
    this.#start = () => spawn(process.execPath, args, { env: scratch.env, stdio: ["ignore", 1, 2, "ipc"] });
    this.#cwd = scratch.work;
  }

  call(argv: string[], diesAtChild?: number): Promise<Answer> {
    if (++this.#calls % CALLS_PER_PROCESS === 0) this.end();
    const child = (this.#child ??= this.#start());
    return new Promise((resolve) => {
      const onExit = () => {
        this.#child = undefined;
        resolve({ code: null, stdout: "", stderr: "" });
      };
      child.once("exit", onExit).once("message", (answer: Answer) => {
        child.off("exit", onExit);
        resolve(answer);
      });
      child.send({ argv, cwd: this.#cwd, diesAtChild });
    });
  }

  end(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }
}

export class Program {
  kills = 0;
  readonly #commands: Host;
  readonly #steps: Host;
  readonly #requests: Socket;
  #stepsDieIn: number | undefined;

  /** `entry` is the scripts/loop.mjs of this or another release. */
  constructor(scratch: Scratch, entry: string) {
    const [requests, replies, output] = ["requests", "replies", "output"].map((name) => join(scratch.directory, name));
    execFileSync("mkfifo", [requests!, replies!]);
    // A run's wrapper starts this in place of Node, and it hands the command line over.
    const relay = `#!/bin/sh\nshift; echo "$*" >${requests}; read -r code <${replies}; cat ${output}; exit $code\n`;
    const standInForNode = scratch.write("relay", relay, 0o755);
    this.#commands = new Host(scratch, entry, standInForNode);
    this.#steps = new Host(scratch, entry, standInForNode);
    this.#requests = new Socket({ fd: openSync(requests!, constants.O_RDWR), writable: false });
    const replying = openSync(replies!, constants.O_RDWR);
    createInterface(this.#requests).on("line", async (line) => {
      const { code, stdout, stderr } = await this.#steps.call(line.split(" "), this.#stepsDieIn);
      if (code === null) this.kills++;
      writeFileSync(output!, stdout + stderr);
      writeSync(replying, `${code ?? 137}\n`);
    });
  }

  async run(argv: string[], kill?: Kill): Promise<Answer> {
    this.#stepsDieIn = kill?.target === "steps" ? kill.atChild : undefined;
    const answer = await this.#commands.call(argv, kill?.target === "command" ? kill.atChild : undefined);
    if (answer.code === null) this.kills++;
    return answer;
  }

  end(): void {
    this.#commands.end();
    this.#steps.end();
    this.#requests.destroy();
  }
}
