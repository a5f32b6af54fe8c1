// Private mounts and PID namespaces, which most Linux systems give to any user.
import assert from "node:assert/strict";
import { needs } from "./needs.ts";
import { ENTRY, type Scratch, type Started } from "./scratch.ts";
import { until } from "./until.ts";

export const LINUX_ONLY = needs("user namespaces");

/** As in a container or Codex's sandbox: it shares the files, and neither side sees the other's processes. */
export function startInPidNamespace(scratch: Scratch, command: string[]): Started {
  return scratch.spawn("unshare", ["--map-root-user", "--pid", "--kill-child", "--mount-proc", ...command]);
}

export function codexLoop(...args: string[]): string[] {
  return [process.execPath, ENTRY, ...args];
}

export interface PrivateMount {
  start: (...args: string[]) => Started;
  /** The path by which this process reaches a file as the commands see it. */
  reach: (path: string) => string;
}

/** Runs `mount` with these arguments where only the commands started through the result see it. */
export async function mountPrivately(scratch: Scratch, ...mountArguments: string[]): Promise<PrivateMount> {
  // Codex takes itself for root in there, and could not use the folders that the real root's Codex has left.
  const hide = `for folder in /tmp/codex-*-0; do [ -O "$folder" ] || [ ! -d "$folder" ] || mount -t tmpfs -o mode=700 tmpfs "$folder"; done`;
  const script = `${hide}; mount "$@" && echo mounted && exec sleep 600`;
  const keeper = scratch.spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", script, "sh", ...mountArguments]);
  await until("mount has answered", () => keeper.output.stdout || keeper.output.stderr);
  assert.equal(keeper.output.stdout, "mounted\n", `No private mount: ${keeper.output.stderr}`);
  const enter = [`--target=${keeper.pid}`, "--user", "--mount", "--preserve-credentials", "--wd"];
  return {
    start: (...args) => scratch.spawn("nsenter", [...enter, ...codexLoop(...args)]),
    reach: (path) => `/proc/${keeper.pid}/root${path}`,
  };
}
