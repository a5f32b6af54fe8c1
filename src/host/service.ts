// What installing a service comes to, whichever manager keeps it going.
import { Refusal } from "../base/errors.ts";
import { oneLine, quoted, shellWord } from "../base/text.ts";
import { MINUTE } from "../schedule/duration.ts";
import { runOnHost } from "../system/host-command.ts";
import { findExecutable } from "../system/paths.ts";

export interface ServiceCommand {
  argv: string[];
  environment: Record<string, string>;
}

export interface ServiceFile {
  path: string;
  text: string;
}

export interface ServiceManager {
  /** Every file that an install may have written. */
  paths: string[];
  /** Loads the files, starts the service unless it is running, and has it start at each login. */
  start(files: readonly ServiceFile[]): Promise<void>;
  /** The reverse, while the files are still there. */
  stop(paths: readonly string[]): Promise<void>;
  /** Tells the manager that the files are gone. */
  forget?(): Promise<void>;
}

/** Neither a unit nor a property list can carry every control character. */
export function requireWritable({ argv, environment }: ServiceCommand): void {
  const text = [...argv, ...Object.values(environment)].find((value) => /\p{Cc}/u.test(value));
  if (text === undefined) return;
  throw new Refusal(`${quoted(text)} holds a control character, which a service file cannot. Use a path without one.`);
}

/** Runs systemctl or launchctl. */
export async function control(program: string, ...args: string[]): Promise<void> {
  const path = findExecutable(program);
  if (path === undefined) throw new Refusal(`${program} was not found on PATH`);
  const { exitCode, problem, stderr } = await runOnHost({
    argv: [path, ...args],
    cwd: "/",
    env: process.env,
    timeoutMs: 2 * MINUTE,
  });
  if (exitCode === 0) return;
  const why = problem ?? (oneLine(stderr) || `exit status ${exitCode}`);
  throw new Refusal(`${[program, ...args].map(shellWord).join(" ")} failed (${why})`);
}
