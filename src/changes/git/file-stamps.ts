// Files that a snapshot does not copy. Their sizes and times still tell whether they were changed.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import { UNREADABLE } from "../../system/files.ts";
import { isCache } from "./caches.ts";
import { foldersAbove, pathBytes } from "./tree-files.ts";

const MOST_ENTRIES = 20_000;

export interface Stamps {
  files: Record<string, string>;
  /** False when there were too many files to look at all of them. */
  isComplete: boolean;
}

/** Stamps each of `paths`, and the files in those that are folders, the shallowest first. Caches are left out. */
export function stampFiles(cwd: string, paths: readonly string[]): Stamps {
  const isInCache = (path: string) => foldersAbove(path).some((folder) => isCache({ cwd }, `${folder}/`));
  const queue = paths.filter((path) => !isInCache(path));
  const files: [string, string][] = [];
  for (let next = 0; next < Math.min(queue.length, MOST_ENTRIES); next++) {
    const path = queue[next]!;
    const stats = look(cwd, path);
    if (isCache({ cwd }, stats?.isDirectory() ? `${path}/` : path)) continue;
    if (!stats?.isDirectory()) files.push([path, stampOf(stats)]);
    else for (const name of namesIn(cwd, path)) if (name !== ".git") queue.push(`${path}/${name}`);
  }
  return { files: Object.fromEntries(files), isComplete: queue.length <= MOST_ENTRIES };
}

/** The files that were added, edited or deleted since `before`. `paths` are those that would be stamped now. */
export function changedSince(cwd: string, before: Stamps, paths: readonly string[]): string[] {
  const edited = Object.keys(before.files).filter((path) => stampOf(look(cwd, path)) !== before.files[path]);
  const now = before.isComplete ? Object.keys(stampFiles(cwd, paths).files) : [];
  return [...edited, ...now.filter((path) => !Object.hasOwn(before.files, path))];
}

function look(cwd: string, path: string): Stats | undefined {
  return tolerating(UNREADABLE, () => lstatSync(pathBytes({ cwd }, path)));
}

function namesIn(cwd: string, folder: string): string[] {
  return tolerating(UNREADABLE, () => readdirSync(pathBytes({ cwd }, folder), "latin1")) ?? [];
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size}:${stats.mtimeMs}` : "gone";
}
