import { createHash } from "node:crypto";
import { oneLine } from "../base/text.ts";
import { MINUTE } from "../schedule/duration.ts";
import { type HostResult, runOnHost } from "../system/host-command.ts";
import { CANNOT_RUN } from "../system/shell.ts";
import { asData } from "../task/prompt.ts";
import type { Task } from "../task/task.ts";
import { NotStarted } from "./context.ts";

const LONGEST_GATE = 5 * MINUTE;

export interface OpenGates {
  /** The sections that follow the prompt. */
  output: string[];
  baseline?: string;
}

/** Throws when a gate is closed, and in another way when it is broken, so that it cannot pass for a quiet day. */
export async function checkGates(
  { spec, status }: Task,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<OpenGates> {
  const timeoutMs = Math.min(spec.timeoutMs ?? Infinity, LONGEST_GATE);
  const closed = new NotStarted({ cause: "gate-closed", reason: null });
  const run = (command: string, onOutput?: (chunk: Buffer) => void) =>
    runOnHost({ argv: ["/bin/sh", "-c", command], cwd: spec.cwd, env, timeoutMs, signal, onOutput });
  const gates: OpenGates = { output: [] };

  if (spec.if !== undefined) {
    const result = await run(spec.if);
    if (result.exitCode === null || CANNOT_RUN.includes(result.exitCode)) throw broken("--if", result);
    if (result.exitCode !== 0) throw closed;
    gates.output.push(...section("--if", result));
  }
  if (spec.onChange !== undefined) {
    const hash = createHash("sha256");
    const result = await run(spec.onChange, (chunk) => hash.update(chunk));
    if (result.exitCode !== 0) throw broken("--on-change", result);
    gates.baseline = hash.digest("base64url");
    if (gates.baseline === status.baseline) throw closed;
    gates.output.push(...section("--on-change", result));
  }
  return gates;
}

function broken(flag: string, { exitCode, problem, stderr }: HostResult): NotStarted {
  const detail = oneLine(stderr.trim().split("\n").at(-1) ?? "");
  const reason = `the ${flag} command ${problem ?? `exited with status ${exitCode}`}${detail && `: ${detail}`}`;
  return new NotStarted({ cause: "gate-broke", reason });
}

function section(flag: string, { stdout, stdoutCut }: HostResult): string[] {
  if (stdout.trim() === "") return [];
  return [
    asData(`This is the output of the task's ${flag} command${stdoutCut ? ", cut to its first 16 KiB" : ""}.`, stdout),
  ];
}
