// A command of a step, which stays in the run's process tree so that a stop ends it.
import { spawn } from "node:child_process";
import { exitStatusOf } from "../system/child.ts";
import { LINGER_MS } from "../system/host-command.ts";
import { throughPipes } from "../system/shell.ts";
import { sleep } from "../system/time.ts";

export interface CommandSetting {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onOutput: (chunk: Buffer) => void;
  /** Without it, stderr is part of the output. */
  onStderr?: (chunk: Buffer) => void;
}

export async function runCommand(argv: readonly string[], setting: CommandSetting): Promise<number> {
  const { cwd, env, signal, onOutput, onStderr } = setting;
  const [shell = "", ...args] = throughPipes(argv, onStderr ? "apart" : "merged");
  const child = spawn(shell, args, { cwd, env, stdio: ["ignore", "pipe", onStderr ? "pipe" : "ignore"] });
  const drained = new AbortController();
  child.on("close", () => drained.abort());
  child.stdout!.on("data", onOutput);
  if (onStderr) child.stderr!.on("data", onStderr);
  const exitCode = await exitStatusOf(child, signal);
  await sleep(LINGER_MS, drained.signal);
  child.stdout!.destroy();
  child.stderr?.destroy();
  return exitCode;
}
