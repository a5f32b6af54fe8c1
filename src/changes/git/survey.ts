// All that a worktree holds beyond its index, ignored files included, with stamps that tell later who has written what.
import { createHash } from "node:crypto";
import { lstatSync, type Stats } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import { holdsPackages, isCache, isLitter, isScratchOfPackages } from "./caches.ts";
import type { Git } from "./git.ts";
import { type DirtyFile, namesIn, pathBytes, statsOf, statusLines, type Tree } from "./tree-files.ts";

/** A cache that is a folder, and a nested repository, are one entry each, whose path ends with a slash. */
export interface Found extends DirtyFile {
  isIgnored: boolean;
  isCache: boolean;
  stats: Stats | undefined;
  stamp: string;
}

/** Stamps by path. */
export type Stamps = Record<string, string>;

export async function survey(git: Git): Promise<Found[]> {
  const lines = await statusLines(git, ["--ignored=matching"]);
  return lines.flatMap((line) => {
    const [state, path] = [line[1], line.slice(3)];
    if (state === " ") return [];
    if (state === "!") return ignoredUnder(git, path);
    const isTracked = state !== "?";
    return found(git, path, { isTracked, isIgnored: false, isCache: !isTracked && isLitter(path) });
  });
}

export function stampsOf(files: readonly Found[]): Stamps {
  return Object.fromEntries(files.map(({ path, stamp }) => [path, stamp]));
}

export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size} ${stats.mtimeMs}` : "gone";
}

function ignoredUnder(tree: Tree, path: string): Found[] {
  const kind = { isTracked: false, isIgnored: true, isCache: isCache(tree, path) };
  if (kind.isCache || !path.endsWith("/") || statsOf(tree, `${path}.git`)) return [found(tree, path, kind)];
  return namesIn(tree, path).flatMap((name) =>
    ignoredUnder(tree, statsOf(tree, path + name)?.isDirectory() ? `${path}${name}/` : path + name),
  );
}

function found(tree: Tree, path: string, kind: Pick<Found, "isTracked" | "isIgnored" | "isCache">): Found {
  const stats = statsOf(tree, path);
  const stamp = !kind.isCache ? stampOf(stats) : holdsPackages(tree, path) ? stampOfPackages(tree, path) : "cache";
  return { path, ...kind, stats, stamp };
}

function stampOfPackages(tree: Tree, top: string): string {
  const hash = createHash("sha256");
  const visit = (folder: string) => {
    for (const name of namesIn(tree, folder).filter((entry) => !isScratchOfPackages(entry))) {
      const stats = tolerating(["ENOENT", "EACCES"], () => lstatSync(pathBytes(tree, folder + name)));
      if (stats?.isDirectory()) visit(`${folder}${name}/`);
      else hash.update(`${folder}${name}\0${stampOf(stats)}\0`);
    }
  };
  visit(top);
  return hash.digest("hex");
}
