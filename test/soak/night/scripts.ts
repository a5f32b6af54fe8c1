// The scripts that play Codex and the host steps. Each writes what it did into a diary outside the state root.
import { readFileSync } from "node:fs";
import type { Scratch } from "../../support/scratch.ts";

/** So that Git takes long enough over a checkout for a kill to fall into it. */
const FILES_IN_A_CHANGE = 30;

/** `busy` meets a transient fault before its first tool call, and `cut-off` after its work is done. */
export type Ending = "plain" | "quiet" | "fails" | "busy" | "cut-off";

/** One result that a task was asked for. Unless it is quiet, it leaves a folder of its name. */
export interface Round {
  name: string;
  taskId: string;
  ending: Ending;
  /** A `discard` was tried while its change may have been pending. */
  mayBeDiscarded?: true;
  /** Its task has a check and a schedule, so the work of a turn that fails is dropped. */
  isDropped?: boolean;
}

export function filesOf({ name, ending }: Round): string[] {
  return ending === "quiet" ? [] : Array.from({ length: FILES_IN_A_CHANGE }, (_, index) => `${name}/${index}`);
}

export class Scripts {
  readonly #scratch: Scratch;
  readonly #diary: string;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
    this.#diary = scratch.write("diary", "");
  }

  #note(words: string): string {
    return `echo "${words}" >>${this.#diary}`;
  }

  /** Its parent is the step of one run, whose arguments name that run, or an `accept`. */
  get setup(): string {
    const note = this.#note("setup $(ps -ww -o args= -p $PPID)");
    return `if test -e deps; then ${this.#note("set-up-again $PWD")}; fi; ${note}; touch deps`;
  }

  get thenRun(): string {
    return this.#note("then $(basename $CODEX_LOOP_REPLY_FILE .last.txt)");
  }

  /** For a task with `--after-task`. It finds the reply that it was given in its own prompt, and looks for that round's folder. */
  follower(id: string): string {
    const reply = `$(sed -n '/^\`\`\`$/{n;p;q;}' $call.prompt)`;
    const look = `test $given = ok -o -d $(echo $given | tr -d '()') || ${this.#note("not-checked-out $given")}`;
    return `!tool; given=${reply}; ${look}; ${this.#note(`followed ${id} $given`)}; reply "followed $given"`;
  }

  /** Writes the task's script for its next result, and gives the prompt that runs it. */
  script(round: Round): string {
    const { name, taskId, ending } = round;
    const begin = `tool; test -e deps || ${this.#note(`not-set-up ${name}`)}; ${this.#note(`worked ${name}`)}`;
    const work = `${begin}; mkdir -p ${name}; for file in ${filesOf(round).join(" ")}; do echo ${name} >$file; done`;
    const plain = `${work}; reply "(${name})"`;
    const tried = `${this.#scratch.folder("tried")}/${name}`;
    const script = {
      plain,
      quiet: `${begin}; reply "LOOP: quiet"`,
      fails: `${work}; fail "(${name.replaceAll("-", " ")} broke)"`,
      busy: `test -e ${tried} || { touch ${tried}; fail "Selected model is at capacity"; }; ${plain}`,
      "cut-off": `${work}; fail "stream disconnected before completion"`,
    }[ending];
    return `!. ${this.#scratch.write(`scripts/${taskId}`, script)}`;
  }

  /** What follows `word` on each of the diary's lines that begin with it. */
  entries(word: string): string[] {
    const lines = readFileSync(this.#diary, "utf8").split("\n");
    return lines.filter((line) => line.startsWith(`${word} `)).map((line) => line.slice(word.length + 1));
  }
}
