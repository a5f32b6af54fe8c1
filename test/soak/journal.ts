// Codex's own account of its starts and ends, kept outside the state root by the script in every prompt.
import { readFileSync, statSync } from "node:fs";
import type { Scratch } from "../support/scratch.ts";

export interface Start {
  taskId: string;
  runId: string;
  directory: string;
  exitCode: number;
  /** Positions in the journal, which order events without a clock. A run that was cancelled has no end. */
  startedAt: number;
  endedAt?: number;
}

export class Journal {
  readonly #path: string;

  constructor(scratch: Scratch) {
    this.#path = scratch.write("journal", "");
  }

  prompt(label: string, exitCode: number, seconds: number): string {
    const note = (event: string) => `echo "${event} $last $PWD ${exitCode}" >>${this.#path}`;
    return `${label}\n!tool; ${note("start")}; ${seconds ? `sleep ${seconds}; ` : ""}${note("end")}${exitCode ? `; exit ${exitCode}` : ""}`;
  }

  position(): number {
    return statSync(this.#path).size;
  }

  starts(): Start[] {
    const starts: Start[] = [];
    const lines = readFileSync(this.#path, "utf8").matchAll(/^(start|end) \S+\/(\S+)\/(\S+)\.last\.txt (\S+) (\d+)$/gm);
    for (const { 1: event, 2: taskId = "", 3: runId = "", 4: directory = "", 5: code, index } of lines) {
      if (event === "start") starts.push({ taskId, runId, directory, exitCode: Number(code), startedAt: index });
      else starts.findLast((start) => start.runId === runId)!.endedAt = index;
    }
    return starts;
  }
}
