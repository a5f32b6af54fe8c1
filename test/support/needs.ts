// What a test needs of the machine beyond Node and Git.
import { spawnSync } from "node:child_process";

/** Where a Scratch finds the system's programs. */
const PATH = "/usr/bin:/bin";

const succeeds = (script: string) =>
  spawnSync("/bin/sh", ["-c", script], { env: { PATH }, stdio: "ignore" }).status === 0;

/** Each is a shell command that succeeds where the need is met. Any other need is a program's name. */
const PROBES: Record<string, string> = {
  // macOS has a `script` with other flags, and a `python3` that may only offer to install one.
  script: "script -qec true /dev/null",
  python3: "python3 -c ''",
  "user namespaces": "command -v nsenter && unshare --map-root-user --pid --fork --mount-proc mount -t tmpfs none /mnt",
  "/dev/full": "test -c /dev/full",
};

/**
 * Options for a test, which skip it and say why where `what` is lacking. Under `.ci/run` that is an error instead.
 * It is for what `needs` cannot look for.
 */
export function skipUnless(isThere: unknown, what: string): { skip: string | false } {
  if (isThere) return { skip: false };
  if (process.env.CODEX_LOOP_TEST_ALL) throw new Error(`No test may be skipped here, and one needs ${what}`);
  return { skip: `skipped: it needs ${what}` };
}

/** `test("…", needs("jq"), …)` */
export function needs(...names: string[]): { skip: string | false } {
  const lacking = names.filter((name) => !succeeds(PROBES[name] ?? `command -v ${name}`));
  return skipUnless(lacking.length === 0, lacking.join(" and "));
}
