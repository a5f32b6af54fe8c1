// Starting a runner that is not this process: a detached daemon now, or a service later.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { cleanEnvironment, STARTED_BY_START } from "../codex/environment.ts";
import { entryScript } from "../host/program.ts";
import { isRegistryOff } from "../store/registry.ts";
import { LAYOUT } from "../store/root.ts";
import { absolutePath } from "../system/paths.ts";
import { requireOutsideSandbox } from "../system/sandbox.ts";

const PATH_VARIABLES = [
  "CODEX_HOME",
  "CODEX_LOOP_CONFIG",
  "CODEX_LOOP_WORKTREE_ROOT",
  "CODEX_LOOP_RUN_LOG",
  "XDG_CONFIG_HOME",
];
/** Codex sets these for its commands, so inside a thread they are not the user's own. */
const TERMINAL_VARIABLES = ["NO_COLOR", "COLORTERM", "TERM", "PAGER", "GIT_PAGER", "GH_PAGER", "LC_ALL", "LC_CTYPE"];

export interface Scope {
  root: string;
  configFlag: string | undefined;
}

/** The settings that name a path, made absolute for a process that runs in another directory. */
export function pathVariables(): Record<string, string> {
  const entries = PATH_VARIABLES.flatMap((name) => {
    const value = process.env[name]?.trim();
    const isOff = name === "CODEX_LOOP_RUN_LOG" && isRegistryOff();
    return value ? [[name, isOff ? value : absolutePath(value)]] : [];
  });
  return Object.fromEntries(entries);
}

/** Node's arguments for a runner with this root and `--config`. */
export function runnerCommand({ root, configFlag }: Scope, verb: "daemon" | "run-due"): string[] {
  const config = configFlag === undefined ? [] : ["--config", absolutePath(configFlag)];
  return [entryScript(), verb, "--state-root", root, ...config];
}

/** The sandbox ends every process of a command when that command returns. */
export function requireDaemonCanOutlive(): void {
  requireOutsideSandbox("leave a daemon running");
}

/** Starts a daemon that outlives this command, and waits until it says that it is up or why it is not. */
export async function detachDaemon(scope: Scope, daemonArguments: readonly string[], byChance = false) {
  const logPath = join(scope.root, LAYOUT.daemonLog);
  const env: NodeJS.ProcessEnv = {
    ...cleanEnvironment(),
    ...pathVariables(),
    [STARTED_BY_START]: byChance ? "1" : undefined,
  };
  if (process.env.CODEX_THREAD_ID) for (const name of TERMINAL_VARIABLES) delete env[name];
  const args = [...runnerCommand(scope, "daemon"), "--log-file", logPath, ...daemonArguments];
  // The daemon runs from /, so that it keeps no project directory in use.
  const child = spawn(process.execPath, args, { cwd: "/", env, detached: true, stdio: ["ignore", "pipe", "pipe"] });

  let complaint = "";
  child.stderr.on("data", (chunk: Buffer) => (complaint += chunk.toString()));
  const isUp = await Promise.race([
    once(child.stdout, "data").then(() => true),
    once(child, "close").then(() => false),
  ]);
  if (!isUp) throw new Refusal(complaint.replace(/^error: /, "").trim() || `The daemon exited at once. See ${logPath}`);
  child.stdout.destroy();
  child.stderr.destroy();
  child.unref();
  return { pid: child.pid!, logPath };
}
