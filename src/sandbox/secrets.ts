// The one list of secret values that must not leave. It is read from its sources each time, and never stored.
import { spawnSync } from "node:child_process";
import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { type Secret, secretsAmong, type SecretSource, valuesOf } from "../base/secret-values.ts";
import { isString } from "../base/shape.ts";
import { MINUTE, SECOND } from "../schedule/duration.ts";
import type { Store } from "../store/store.ts";
import { namesIn, UNREADABLE } from "../system/files.ts";
import { projectTop } from "../system/paths.ts";
import { elapsed } from "../system/time.ts";
import type { Task } from "../task/task.ts";
import { readDotenvFile } from "./dotenv.ts";
import { hostEnvironment } from "./writable.ts";

const ENV_FILE = /^\.env(?!.*(example|sample|template))/;
/** Git lists an untracked directory, such as node_modules, without entering it, and runs no program of the repository's. */
const LIST_UNTRACKED = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--directory"];
/** The most files and folders that a small checkout has. */
const SMALL_CHECKOUT = 2000;

const listings = new Map<string, { version: string; until: number; files: string[] }>();
const dotenvFiles = new WeakMap<readonly Task[], string[]>();

/** The secrets of every task's `--dotenv` file, of the untracked `.env*` files in the checkout, and of this process. */
export function knownSecrets({ spec }: Task, store: Store): Secret[] {
  const dotenvs = new Set([spec.dotenv ?? [], everyDotenv(store)].flat());
  return [
    ...[...dotenvs].flatMap((path) => secretsInFile(path, "dotenv")),
    ...envFilesAround(spec.cwd, store).flatMap((path) => secretsInFile(path, "project")),
    ...secretsAmong(process.env, "process"),
  ];
}

export function secretValues(task: Task, store: Store): string[] {
  return valuesOf(knownSecrets(task, store));
}

/** A file that has gone, or that is no text, has nothing to give away. A named pipe would never open. */
function secretsInFile(path: string, source: SecretSource): Secret[] {
  try {
    return statSync(path).isFile() ? secretsAmong(readDotenvFile(path).variables, source) : [];
  } catch {
    return [];
  }
}

function everyDotenv(store: Store): string[] {
  const { tasks } = store.read();
  if (!dotenvFiles.has(tasks))
    dotenvFiles.set(tasks, [...new Set(tasks.map(({ spec }) => spec.dotenv))].filter(isString));
  return dotenvFiles.get(tasks)!;
}

/** A listing serves for a minute, unless a file comes or goes in the task's directory or at the top of its checkout. */
function envFilesAround(cwd: string, store: Store): string[] {
  const top = projectTop(cwd);
  const version = [top, cwd].map((path) => tolerating(UNREADABLE, () => statSync(path).mtimeMs)).join();
  const known = listings.get(cwd);
  if (known?.version === version && elapsed() < known.until) return known.files;
  const paths = mayHoldEnvFile([top, cwd]) ? untrackedPaths(top, cwd, store) : [];
  const files = paths.filter((path) => ENV_FILE.test(basename(path)));
  listings.set(cwd, { version, until: elapsed() + MINUTE, files });
  return files;
}

/** A small checkout is read in less time than Git takes to start. One that is larger, or cannot be read, is left to Git. */
function mayHoldEnvFile(tops: string[]): boolean {
  const folders = new Set(tops);
  let entries = 0;
  for (const folder of folders) {
    let listing: Dirent[];
    try {
      listing = readdirSync(folder, { withFileTypes: true });
    } catch {
      return true;
    }
    if ((entries += listing.length) > SMALL_CHECKOUT || listing.some(({ name }) => ENV_FILE.test(name))) return true;
    for (const entry of listing)
      if (entry.isDirectory() && entry.name !== ".git") folders.add(join(folder, entry.name));
  }
  return false;
}

function untrackedPaths(top: string, cwd: string, store: Store): string[] {
  const env = hostEnvironment({ PATH: process.env.PATH, HOME: process.env.HOME }, store);
  const options = { cwd: top, env, encoding: "utf8", timeout: 5 * SECOND, maxBuffer: Infinity } as const;
  const { status, stdout } = spawnSync("git", LIST_UNTRACKED, options);
  return status === 0
    ? stdout.split("\0").map((path) => join(top, path))
    : [top, cwd].flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
}
