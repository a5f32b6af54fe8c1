import { simpleCommands } from "../base/shell-words.ts";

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

/** The programs that a command calls by name, and that `sh` would not find. */
export function missingPrograms(command: string): string[] {
  // A name before a bracket is a function of the command's own, or a pattern of a `case`.
  const names = simpleCommands(command)
    .map(([program]) => program!)
    .filter((name) => /^[a-z][\w.+-]*$/i.test(name) && !command.includes(`${name}(`) && !command.includes(`${name})`));
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const script = 'for name; do command -v "$name" >/dev/null || echo "$name"; done';
  const { stdout } = spawnSync("/bin/sh", ["-c", script, "sh", ...new Set(names)], { encoding: "utf8" });
  return stdout.split("\n").filter(Boolean);
}

/**
 * Runs `argv` with its stdout and stderr in one real pipe, and exits with its status. What Node calls a pipe is a socket,
 * to which a Node program in Codex's sandbox silently prints nothing. A child that keeps the pipe open delays no exit.
 */
export function throughPipe(argv: readonly string[]): string[] {
  // Descriptor 3 is the real output, 4 carries the status, and 5 keeps the pipe for a reader in the background.
  const producer = '{ "$@" 2>&1 3>&- 4>&-; echo $? >&4; }';
  const copier = "{ exec 5<&0; command -p cat <&5 >&3 4>&- & }";
  return [
    "/bin/sh",
    "-c",
    `exec 3>&1; status=$({ ${producer} | ${copier}; } 4>&1); exit "\${status:-1}"`,
    "sh",
    ...argv,
  ];
}
