/** What `sh` exits with for a command that it cannot run or find. */
export const NOT_FOUND = 127;
export const CANNOT_RUN = [126, NOT_FOUND];

/** What `sh` says of a command that it cannot parse. Nothing is run. */
export function syntaxErrorIn(command: string): string | undefined {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stderr } = spawnSync("/bin/sh", ["-n", "-c", command], {
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  return status ? stderr : undefined;
}

/** The program that a command starts with, if `sh` would not find it. It serves a hint, and decides nothing. */
export function missingProgram(command: string): string | undefined {
  const name = /^\s*([a-z][\w.+-]*)(\s+[^\s(]|\s*$)/i.exec(command)?.[1];
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return name && spawnSync("/bin/sh", ["-c", 'command -v "$1"', "sh", name]).status !== 0 ? name : undefined;
}

/**
 * Runs `argv` with real pipes for its output, and exits with its status. What Node calls a pipe is a socket, which cannot
 * be opened as /dev/stdout, and to which a Node program in Codex's sandbox silently prints nothing. A child that keeps a
 * pipe open delays no exit.
 */
export function throughPipes(argv: readonly string[], stderr: "merged" | "apart"): string[] {
  // Descriptor 3 is the real stdout, 4 carries the status, 5 keeps a pipe for its reader, and 6 passes stdout on.
  const run = (streams: string) => `{ "$@" </dev/null ${streams} 3>&- 4>&- 6>&-; echo $? >&4; }`;
  const copyTo = (target: 2 | 3) => `{ exec 5<&0; command -p cat <&5 >&${target} 4>&- 6>&- & }`;
  const producer = stderr === "merged" ? run("2>&1") : `{ ${run("2>&1 >&6")} | ${copyTo(2)}; } 6>&1`;
  const script = `exec 3>&1; status=$({ ${producer} | ${copyTo(3)}; } 4>&1); exit "\${status:-1}"`;
  return ["/bin/sh", "-c", script, "sh", ...argv];
}

/** The signal, if any, that `sh` reports with this status. A reader that has had enough is no fault. */
export function signalBehind(exitCode: number): string | undefined {
  const signals = Object.entries(process.getBuiltinModule("node:os").constants.signals);
  return signals.find(([name, number]) => number === exitCode - 128 && name !== "SIGPIPE")?.[0];
}
