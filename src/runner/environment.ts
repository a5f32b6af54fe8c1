// The environment of what a task starts. Programs that run outside the sandbox get another PATH than the job does.
import { readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { parseEnv } from "node:util";
import { errorMessage, Refusal } from "../base/errors.ts";
import { cleanEnvironment, codexHome, JOB_MARKER, STARTED_BY_START } from "../codex/environment.ts";
import type { Config } from "../config/config.ts";
import { isToolchain, markOf, readShell, writableRoots } from "../store/environments.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";
import { decodeText, isDirectory } from "../system/files.ts";
import { findExecutable, homeDirectory } from "../system/paths.ts";
import { type Task, workspaceOf } from "../task/task.ts";
import { realDirectory, sharedWorktreeRoot } from "./world.ts";

/** They belong to the user or the machine, and to no project. */
const OF_THE_MACHINE =
  /^(HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|CODEX_LOOP_\w+|__CF_USER_TEXT_ENCODING)$/;
/** All that a task from before shells were recorded gets beyond those. */
const LOGIN_OR_PROXY = /^(CODEX_HOME|PATH|(CODEX|OPENAI)_\w+|\w+_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS)$/i;
/** They can make a program load code from the workspace. */
const FOR_THE_JOB_ALONE = ["PATH", "NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "LD_PRELOAD", "LD_LIBRARY_PATH"];
/** Codex keeps these read-only at the top of a workspace. */
const PROTECTED = [".codex", ".git", ".agents"];
/** A shorter value is an ordinary word, such as `true`. */
const SHORTEST_SECRET = 8;

export interface Environment {
  /** For Codex, Git and our own steps. */
  host: NodeJS.ProcessEnv;
  /** What the job, its checks and the user's own commands get over that. */
  job: Record<string, string>;
}

export function environmentOf(task: Task, store: Store, config: Config): Environment {
  const shell = readShell(store.root, task.spec.shell);
  const runner = cleanEnvironment(config.secrets());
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
    [JOB_MARKER]: task.id,
    CODEX_LOOP_WORKSPACE: task.spec.cwd,
    CODEX_LOOP_BASE: task.spec.base,
    CODEX_LOOP_STATE_ROOT: store.root,
  };
  // A runner that the user started keeps giving its programs, which matters where the task's own are gone, as in CI.
  all.PATH = joinPaths([all.PATH, isByChance ? undefined : runner.PATH]);
  const job = Object.fromEntries(FOR_THE_JOB_ALONE.flatMap((name) => (all[name] ? [[name, all[name]]] : [])));
  const withheld = Object.fromEntries(FOR_THE_JOB_ALONE.map((name) => [name, undefined]));
  const host = hostEnvironment({ ...all, ...withheld, PATH: joinPaths([runner.PATH, all.PATH]) }, store, task);
  return { host, job };
}

export function isOfTheMachine(name: string): boolean {
  return OF_THE_MACHINE.test(name);
}

export function codexHomeOf(task: Task, store: Store, config: Config): string {
  return codexHome(environmentOf({ ...task, spec: { ...task.spec, dotenv: undefined } }, store, config).host);
}

function joinPaths(paths: (string | undefined)[]): string {
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].join(delimiter);
}

function temporaryDirectories(): string[] {
  return ["/tmp", process.env.TMPDIR || "/tmp"];
}

function isInside(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => path === directory || path.startsWith(`${directory}/`));
}

const withRealPaths = (paths: Iterable<string>) => [...new Set(paths)].flatMap((path) => [path, realDirectory(path)]);

/** A workspace that holds the home directory is left out: its job can write the user's profile anyway, and `doctor` says so. */
function workspacesOf(store: Store, task: Task | undefined): string[] {
  const tasks = [...store.read().tasks, ...(task ? [task] : [])].filter(({ spec }) => spec.to === undefined);
  const others = [join(store.root, LAYOUT.worktrees), sharedWorktreeRoot() ?? [], writableRoots(store.root)].flat();
  const paths = withRealPaths([...tasks.map(({ spec }) => spec.cwd), ...others]);
  return paths.filter((path) => path !== "/" && !isInside(homeDirectory(), [path]));
}

/** `env` with no PATH entry that a job can write. `task` is one that may not be stored yet. */
export function hostEnvironment(env: NodeJS.ProcessEnv, store: Store, task?: Task): NodeJS.ProcessEnv {
  const writable = [...workspacesOf(store, task), ...withRealPaths(temporaryDirectories())];
  // Codex from npm is a Node script.
  const entries = joinPaths([env.PATH, dirname(process.execPath), "/usr/bin:/bin"]).split(delimiter);
  const isSafe = (entry: string) =>
    isAbsolute(entry) && !isInside(join(entry), writable) && !isInside(realDirectory(entry), writable);
  return { ...env, PATH: entries.filter(isSafe).join(delimiter) };
}

/** A Codex that the user keeps in a temporary directory counts where there is no other. One in a workspace never does. */
export function findCodex(wanted: string, host: NodeJS.ProcessEnv, runnerPath = process.env.PATH): string | undefined {
  const temporary = runnerPath
    ?.split(delimiter)
    .filter((entry) => isInside(entry, temporaryDirectories()) && !/\/(node_modules|\.?venv)\//.test(entry));
  return findExecutable(wanted, host.PATH) ?? findExecutable(wanted, temporary?.join(delimiter) ?? "");
}

/** Whether a job that can write `directory` can write the file at `path`. */
export function canJobWrite(directory: string, path: string): boolean {
  const [first = ""] = relative(realDirectory(directory), path).split("/");
  return first !== ".." && !PROTECTED.includes(first);
}

/** Masking a plain word, as in NODE_ENV=production, would spoil every reply and log that uses it. */
function mayBeSecret(name: string, value: string): boolean {
  return (
    value.length >= SHORTEST_SECRET &&
    (!/^[a-z]{1,15}$/i.test(value) || /KEY|TOKEN|SECRET|PASS|PW|AUTH|CRED/i.test(name))
  );
}

/** The values of `--dotenv`, for masking. A file that has gone has none to give away. */
export function dotenvSecrets(task: Task, store: Store): string[] {
  try {
    return Object.entries(readDotenv(task, store)).flatMap(([name, value]) => (mayBeSecret(name, value) ? value : []));
  } catch {
    return [];
  }
}

/** Its variables reach the host, so a file that the job could write is refused. */
export function readDotenv(task: Pick<Task, "spec">, store: Store): Record<string, string> {
  const { dotenv: path, cwd } = task.spec;
  if (path === undefined) return {};
  let [text, real] = ["", path];
  try {
    [text, real] = [decodeText(readFileSync(path)), realpathSync(path)];
  } catch (error) {
    throw new Refusal(
      `--dotenv ${path} cannot be read as UTF-8 text (${errorMessage(error)}). Restore it, or name another file.`,
    );
  }
  const { place, writes } = workspaceOf(task);
  const own = place === "checkout" ? cwd : join(store.root, LAYOUT.worktrees);
  const writable = writes ? [own, ...temporaryDirectories(), ...writableRoots(store.root)] : [];
  const link = join(realDirectory(dirname(path)), relative(dirname(path), path));
  const open = writable.find((directory) => canJobWrite(directory, real) || canJobWrite(directory, link));
  if (open === undefined) return parseEnv(text.replaceAll("\r\n", "\n")) as Record<string, string>;
  throw new Refusal(
    `--dotenv ${path} is inside ${open}, where the job could rewrite it and so run code on the host. Move it out of there or under .codex/, or use --worktree or --read-only.`,
  );
}
