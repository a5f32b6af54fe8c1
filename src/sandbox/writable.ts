// Where Codex can write. No program that runs on the host is looked for there.
import { lstatSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { tolerating } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { writableRoots } from "../store/environments.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";
import { UNREADABLE } from "../system/files.ts";
import { findExecutable, homeDirectory, realDirectory, realPath } from "../system/paths.ts";
import type { Task } from "../task/task.ts";
import { realWorkspace, sharedWorktreeRoot } from "./places.ts";

/** Codex keeps these read-only at the top of the directory where it works. */
const PROTECTED = [".codex", ".git", ".agents"];

export function joinPaths(paths: (string | undefined)[]): string {
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].join(delimiter);
}

export function temporaryDirectories(): string[] {
  return ["/tmp", resolve(process.env.TMPDIR || "/tmp")];
}

function isWithinAny(path: string, directories: ReadonlySet<string>): boolean {
  return directories.has(path) || (dirname(path) !== path && isWithinAny(dirname(path), directories));
}

/** A task's directory that holds the home directory is left out: Codex can write the user's shell profile there anyway, and `doctor` says so. */
function writableDirectories(store: Store, task: Task | undefined): Set<string> {
  const workspaces = new Set<string>();
  for (const { spec } of store.read().tasks) if (spec.to === undefined) workspaces.add(spec.cwd);
  if (task && task.spec.to === undefined) workspaces.add(task.spec.cwd);
  const others = [join(store.root, LAYOUT.worktrees), sharedWorktreeRoot() ?? [], writableRoots(store.root)].flat();
  const home = homeDirectory();
  return new Set([
    ...[...workspaces, ...others]
      .flatMap((path) => [path, realWorkspace(path)])
      .filter((path) => !isWithin(home, path)),
    ...temporaryDirectories().flatMap((path) => [path, realDirectory(path)]),
  ]);
}

/** `env` with no PATH entry that Codex can write. `task` is one that may not be stored yet. */
export function hostEnvironment(env: NodeJS.ProcessEnv, store: Store, task?: Task): NodeJS.ProcessEnv {
  const writable = writableDirectories(store, task);
  // Codex from npm is a Node script.
  const entries = joinPaths([env.PATH, dirname(process.execPath), "/usr/bin:/bin"]).split(delimiter);
  const isSafe = (entry: string) =>
    isAbsolute(entry) && !isWithinAny(resolve(entry), writable) && !isWithinAny(realDirectory(entry), writable);
  return { ...env, PATH: entries.filter(isSafe).join(delimiter) };
}

/** A Codex that the user keeps in a temporary directory counts where there is no other. One in a checkout never does. */
export function findCodex(wanted: string, host: NodeJS.ProcessEnv, runnerPath = process.env.PATH): string | undefined {
  const temporary = runnerPath
    ?.split(delimiter)
    .filter(
      (entry) => isWithinAny(entry, new Set(temporaryDirectories())) && !/\/(node_modules|\.?venv)\//.test(entry),
    );
  return findExecutable(wanted, host.PATH) ?? findExecutable(wanted, temporary?.join(delimiter) ?? "");
}

/** Whether Codex, if it can write `directory`, can write the file at `path`, or replace a link on the way to it. */
export function canCodexWrite(directory: string, path: string): boolean {
  const top = realDirectory(directory);
  return [realPath(path), ...linksTo(path)].some((place) => {
    const [first = ""] = relative(top, place).split("/");
    return first !== ".." && !PROTECTED.includes(first);
  });
}

/** Where each link among a path's parts lies. */
function linksTo(path: string): string[] {
  const parent = dirname(path);
  if (parent === path) return [];
  const isLink = tolerating([...UNREADABLE, "ELOOP", "ENAMETOOLONG"], () => lstatSync(path).isSymbolicLink());
  return [...(isLink ? [join(realPath(parent), basename(path))] : []), ...linksTo(parent)];
}
