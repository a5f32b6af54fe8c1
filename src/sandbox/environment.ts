// The environment of what a task starts. Programs that run outside the sandbox get another PATH than Codex's commands do.
import { cleanEnvironment, TASK_ID_VARIABLE, STARTED_BY_START } from "../codex/environment.ts";
import type { Config } from "../config/config.ts";
import { isToolchain, markOf, readShell } from "../store/environments.ts";
import type { Store } from "../store/store.ts";
import { isDirectory } from "../system/files.ts";
import { baseOf } from "../task/base.ts";
import type { Task } from "../task/task.ts";
import { readDotenv } from "./dotenv.ts";
import { hostEnvironment, joinPaths } from "./writable.ts";

/** These variables belong to the user or the machine, and to no project. */
const OF_THE_MACHINE =
  /^(HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|CODEX_LOOP_\w+|__CF_USER_TEXT_ENCODING)$/;
/** These variables are all that a task with no recorded shell gets beyond those of the machine. */
const LOGIN_OR_PROXY = /^(CODEX_HOME|PATH|(CODEX|OPENAI)_\w+|\w+_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS)$/i;
/** These variables can make a program load code from the checkout. */
const FOR_THE_TASK_ALONE = ["PATH", "NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "LD_PRELOAD", "LD_LIBRARY_PATH"];
export interface Environment {
  /** The environment of Codex's own process, Git and our steps. */
  host: NodeJS.ProcessEnv;
  /** What Codex's commands, the checks and the user's own commands get over that. */
  task: Record<string, string>;
}

export function environmentOf(task: Task, store: Store, config: Config): Environment {
  const runner = cleanEnvironment(config.secrets());
  const all = variablesOf(task, store, runner);
  const own = Object.fromEntries(FOR_THE_TASK_ALONE.flatMap((name) => (all[name] ? [[name, all[name]]] : [])));
  const withheld = Object.fromEntries(FOR_THE_TASK_ALONE.map((name) => [name, undefined]));
  const host = hostEnvironment({ ...all, ...withheld, PATH: joinPaths([runner.PATH, all.PATH]) }, store, task);
  return { host, task: own };
}

/** All that a task gets from the runner, the shell that added it and `--dotenv`. */
function variablesOf(task: Task, store: Store, runner: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const shell = readShell(store.root, task.spec.shell);
  const isByChance = runner[STARTED_BY_START] !== undefined;
  const isMeantForIt = ([name, value = ""]: [string, string | undefined]) =>
    !isByChance ||
    isOfTheMachine(name) ||
    (shell ? !isToolchain(name) && shell.marks[name] === markOf(name, value) : LOGIN_OR_PROXY.test(name));
  const toolchain = Object.entries(shell?.toolchain ?? {}).filter(
    ([name, value]) => name !== "CODEX_HOME" || isDirectory(value),
  );
  const dotenv = readDotenv(task, store);
  const all: NodeJS.ProcessEnv = {
    ...Object.fromEntries([...Object.entries(runner).filter(isMeantForIt), ...toolchain]),
    [STARTED_BY_START]: undefined,
    ...dotenv,
    [TASK_ID_VARIABLE]: task.id,
    CODEX_LOOP_WORKSPACE: task.spec.cwd,
    CODEX_LOOP_BASE: task.spec.base && baseOf(task),
    CODEX_LOOP_STATE_ROOT: store.root,
  };
  // A runner that the user started keeps giving its programs, which matters where the task's own are gone, as in CI.
  all.PATH = joinPaths([all.PATH, isByChance ? undefined : runner.PATH]);
  return all;
}

export function isOfTheMachine(name: string): boolean {
  return OF_THE_MACHINE.test(name);
}

/** The environment of Git and Codex outside a run. They need nothing from `--dotenv`, so a file that has gone does not stop them. */
export function hostEnvironmentOf(task: Task, { store, config }: { store: Store; config: Config }): NodeJS.ProcessEnv {
  return environmentOf({ ...task, spec: { ...task.spec, dotenv: undefined } }, store, config).host;
}
