// Programs that `accept` runs as the user would: with their settings, their hooks and their terminal.
import { spawn } from "node:child_process";
import { Refusal } from "../../base/errors.ts";
import { exitStatusOf } from "../../system/child.ts";
import { LINGER_MS } from "../../system/host-command.ts";
import { findExecutable } from "../../system/paths.ts";
import { sleep } from "../../system/time.ts";
import type { Git } from "./git.ts";

const LINES_SHOWN = 30;

export interface UserCommand {
  input?: string;
  env?: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Gets what the program prints on stderr, as it comes. */
  echo?: (text: string) => void;
}

export interface Ended {
  exitCode: number;
  stdout: string;
  /** What it printed on stderr, unless that was echoed. */
  said: string;
}

/** The program runs where `git` does. It stays in this process's session, where it can ask for a passphrase. */
export async function runAsUser(git: Git, [name = "", ...args]: string[], command: UserCommand): Promise<Ended> {
  const { cwd, env } = git.command([]);
  const program = findExecutable(name, env.PATH);
  if (program === undefined) throw new Refusal(`${name} is not on PATH`);
  const child = spawn(program, args, { cwd, env: { ...env, ...command.env } });
  const ended = { stdout: "", said: "" };
  const drained = new AbortController();
  child.on("close", () => drained.abort());
  child.stdin.on("error", () => {}).end(command.input);
  child.stdout.setEncoding("utf8").on("data", (text: string) => (ended.stdout += text));
  child.stderr.setEncoding("utf8").on("data", command.echo ?? ((text: string) => (ended.said += text)));
  const exitCode = await exitStatusOf(child, command.signal);
  // An agent that the program has started may keep the pipes open.
  await sleep(LINGER_MS, drained.signal);
  child.stdout.destroy();
  child.stderr.destroy();
  if (exitCode !== 0) requireNotStopped(command.signal);
  return { ...ended, exitCode };
}

/** The output of a program that must succeed. `failure` says what it means when it does not. */
export async function outputAsUser(git: Git, argv: string[], command: UserCommand, failure: string): Promise<string> {
  const { exitCode, stdout, said } = await runAsUser(git, argv, command);
  if (exitCode !== 0) throw refusalQuoting(failure, `${stdout}${said}`);
  return stdout.trim();
}

/** A refusal that ends with the last lines of a program's output. */
export function refusalQuoting(sentence: string, output: string): Refusal {
  return new Refusal([sentence, ...output.trim().split("\n").slice(-LINES_SHOWN)].join("\n  ").trim());
}

export function requireNotStopped(signal: AbortSignal): void {
  if (signal.aborted) throw new Refusal("accept was stopped.");
}
