import { simpleCommands } from "../base/shell-words.ts";

/** What `sh` exits with for a command that it cannot run or find. */
export const CANNOT_RUN = [126, 127];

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
