import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { errorCode, errorMessage } from "../base/errors.ts";
import { formatDuration } from "../schedule/duration.ts";
import { endProcessTree } from "./process-tree.ts";
import { after, afterAwake } from "./time.ts";

interface HostCommand {
  argv: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal?: AbortSignal;
  input?: string | Buffer;
  /** Sees all of stdout; the result keeps only its start. */
  onOutput?: (chunk: Buffer) => void;
  /** This is called before the command gets its input. */
  onSpawn?: (pid: number) => void;
}

/** `problem` is set, and `exitCode` null, when the command could not start or did not end by itself. */
export interface HostResult {
  exitCode: number | null;
  problem?: string;
  cannotStart?: true;
  stdout: string;
  stderr: string;
  stdoutCut: boolean;
}

const KEPT_BYTES = 16 * 1024;
/** How long a background child may keep the pipes open after the command has exited. */
export const LINGER_MS = 1000;

/** Runs a command outside any sandbox, without a shell, and ends it with its children at the timeout. */
export async function runOnHost(command: HostCommand): Promise<HostResult> {
  const { argv, cwd, env } = command;
  const [program = "", ...args] = argv;
  const child = spawn(program, args, { cwd, env, detached: true });
  if (child.pid !== undefined) {
    try {
      command.onSpawn?.(child.pid);
    } catch (error) {
      child.stdin.destroy();
      throw error;
    }
    return watch(child, child.pid, command);
  }
  const [error] = await once(child, "error");
  const why = errorCode(error) === "ENOENT" ? `${program} or ${cwd} was not found` : errorMessage(error);
  const problem = `could not start: ${why}`;
  return { exitCode: null, problem, cannotStart: true, stdout: "", stderr: "", stdoutCut: false };
}

function watch(
  child: ChildProcessWithoutNullStreams,
  pid: number,
  { timeoutMs, signal, input, onOutput }: HostCommand,
): Promise<HostResult> {
  return new Promise((resolve) => {
    const stdout = new Excerpt();
    const stderr = new Excerpt();
    let problem: string | undefined;
    let ending: Promise<void> | undefined;

    const end = async () => {
      await endProcessTree(pid, 500);
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const stop = (why?: string) => {
      problem ??= why;
      ending ??= end();
    };
    const onAbort = () => stop("was stopped");
    let cancelTimer = afterAwake(timeoutMs, () => stop(`timed out after ${formatDuration(timeoutMs)}`));
    signal?.addEventListener("abort", onAbort);
    if (signal?.aborted) onAbort();

    child.stdin.on("error", () => {}).end(input);
    child.stderr.on("data", (chunk: Buffer) => stderr.add(chunk));
    child.stdout.on("data", (chunk: Buffer) => {
      stdout.add(chunk);
      onOutput?.(chunk);
    });
    child.on("exit", () => {
      cancelTimer();
      cancelTimer = after(LINGER_MS, stop);
    });
    child.on("close", async (code, killedBy) => {
      cancelTimer();
      signal?.removeEventListener("abort", onAbort);
      if (killedBy) problem ??= `was killed by ${killedBy}`;
      await ending;
      const exitCode = problem === undefined ? code : null;
      resolve({ exitCode, problem, stdout: stdout.text(), stderr: stderr.text(), stdoutCut: stdout.size > KEPT_BYTES });
    });
  });
}

class Excerpt {
  readonly #chunks: Buffer[] = [];
  size = 0;

  add(chunk: Buffer): void {
    if (this.size < KEPT_BYTES) this.#chunks.push(chunk);
    this.size += chunk.length;
  }

  text(): string {
    return Buffer.concat(this.#chunks).toString("utf8", 0, KEPT_BYTES);
  }
}
