// Where jobs can write, and finding the programs that run on the host anywhere but there.
import { basename, delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { isWithin } from "../base/paths.ts";
import { writableRoots } from "../store/environments.ts";
import { LAYOUT } from "../store/root.ts";
import { Store } from "../store/store.ts";
import { findExecutable, homeDirectory, realDirectory, realPath } from "../system/paths.ts";
import type { Task } from "../task/task.ts";
import { sharedWorktreeRoot } from "./world.ts";

/** Codex keeps these read-only at the top of a workspace. */
const PROTECTED = [".codex", ".git", ".agents"];

export function joinPaths(paths: (string | undefined)[]): string {
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].join(delimiter);
}

export function temporaryDirectories(): string[] {
  return ["/tmp", process.env.TMPDIR || "/tmp"];
}

function isWithinAny(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => isWithin(path, directory));
}

const withRealPaths = (paths: Iterable<string>) => [...new Set(paths)].flatMap((path) => [path, realDirectory(path)]);

/** A workspace that holds the home directory is left out: its job can write the user's profile anyway, and `doctor` says so. */
function workspacesOf(store: Store, task: Task | undefined): string[] {
  const tasks = [...store.read().tasks, ...(task ? [task] : [])].filter(({ spec }) => spec.to === undefined);
  const others = [join(store.root, LAYOUT.worktrees), sharedWorktreeRoot() ?? [], writableRoots(store.root)].flat();
  const paths = withRealPaths([...tasks.map(({ spec }) => spec.cwd), ...others]);
  return paths.filter((path) => path !== "/" && !isWithin(homeDirectory(), path));
}

/** `env` with no PATH entry that a job can write. `task` is one that may not be stored yet. */
export function hostEnvironment(env: NodeJS.ProcessEnv, store: Store, task?: Task): NodeJS.ProcessEnv {
  const writable = [...workspacesOf(store, task), ...withRealPaths(temporaryDirectories())];
  // Codex from npm is a Node script.
  const entries = joinPaths([env.PATH, dirname(process.execPath), "/usr/bin:/bin"]).split(delimiter);
  const isSafe = (entry: string) =>
    isAbsolute(entry) && !isWithinAny(join(entry), writable) && !isWithinAny(realDirectory(entry), writable);
  return { ...env, PATH: entries.filter(isSafe).join(delimiter) };
}

/** A Codex that the user keeps in a temporary directory counts where there is no other. One in a workspace never does. */
export function findCodex(wanted: string, host: NodeJS.ProcessEnv, runnerPath = process.env.PATH): string | undefined {
  const temporary = runnerPath
    ?.split(delimiter)
    .filter((entry) => isWithinAny(entry, temporaryDirectories()) && !/\/(node_modules|\.?venv)\//.test(entry));
  return findExecutable(wanted, host.PATH) ?? findExecutable(wanted, temporary?.join(delimiter) ?? "");
}

/** Whether a job that can write `directory` can write the file at `path`, or replace the link that leads to it. */
export function canJobWrite(directory: string, path: string): boolean {
  const top = realDirectory(directory);
  return [realPath(path), join(realPath(dirname(path)), basename(path))].some((place) => {
    const [first = ""] = relative(top, place).split("/");
    return first !== ".." && !PROTECTED.includes(first);
  });
}
