import { join } from "node:path";
import { absolutePath, homeDirectory } from "../system/paths.ts";

/** Holds the task's id in the environment of everything that a task starts. */
export const TASK_ID_VARIABLE = "CODEX_LOOP_JOB";

/** This marks a daemon that `start` brought up. Such a daemon has the environment of one project's shell, by chance. */
export const STARTED_BY_START = "CODEX_LOOP_STARTED_BY_START";

/** What Codex sets for the commands of one conversation. */
const THREAD_VARIABLES =
  /^CODEX_(THREAD_ID|SESSION_ID|TOOL_CALL_ID|VERSION|CI|PERMISSION_PROFILE|PLUGIN_METRICS_OUTPUT|(SANDBOX|APPLY_PATCH_|MANAGED_).*)$/;

/** A conversation's own proxy is gone when the conversation is. */
const OF_ITS_PROXY = /PROXY|^CODEX_NETWORK_/i;

export function codexHome(env = process.env): string {
  return env.CODEX_HOME ? absolutePath(env.CODEX_HOME) : join(homeDirectory(), ".codex");
}

/** This process's environment, less the calling Codex thread's variables and any variable that holds a secret. */
export function cleanEnvironment(secrets: readonly string[] = []): NodeJS.ProcessEnv {
  const isKept = ([name, value = ""]: [string, string | undefined]) =>
    !THREAD_VARIABLES.test(name) &&
    !(process.env.CODEX_NETWORK_PROXY_ACTIVE && OF_ITS_PROXY.test(name)) &&
    !secrets.some((secret) => value.includes(secret));
  return Object.fromEntries(Object.entries(process.env).filter(isKept));
}
