// From the files of a tree that a job has written to a Git tree.
import type { Stats } from "node:fs";
import type { Git } from "./git.ts";
import { editedSubmodules, type LeftOut, needingFilters, whyLeftOut } from "./left-out.ts";
import { type DirtyFile, dirtyFiles, pathList, statsOf } from "./tree-files.ts";

/** Files that are not the job's work, by path, each with its size and time as it was left. */
export type Leftovers = Record<string, string>;

export async function findLeftovers(git: Git): Promise<Leftovers> {
  return Object.fromEntries((await dirtyFiles(git)).map(({ path }) => [path, stampOf(statsOf(git, path))]));
}

/** What the state root knows of a worktree's files. */
export interface FilesRecord {
  /** Where the worktree was made, by which state root, and for which repository. */
  location?: { root: string; path: string; repository: string };
  /** An untracked one may be a secret or a dependency, and stays out even when the job edits it. */
  fromSetup?: Leftovers;
  fromCheck?: Leftovers;
}

/** Brings the index up to the files. A tree that is only measured may hold what no commit should. */
export async function stage(git: Git, use: "commit" | "measure", known: FilesRecord = {}, under = ".") {
  const { fromSetup = {}, fromCheck = {} } = known;
  const dirty = (await dirtyFiles(git, under))
    .map((file) => ({ ...file, stats: statsOf(git, file.path) }))
    .filter(({ path, stats }) => ![fromSetup[path], fromCheck[path]].includes(stampOf(stats)));
  const written = dirty.flatMap(({ path, stats }) => (stats?.isFile() ? path : []));
  const leftOut: LeftOut =
    use === "commit" ? { ...(await needingFilters(git, written)), ...(await editedSubmodules(git)) } : {};
  for (const file of dirty) {
    const reason = whyLeftOut(file, file.stats, Object.hasOwn(fromSetup, file.path));
    if (reason) leftOut[file.path] = reason;
  }
  const paths = dirty.filter(({ path }) => !Object.hasOwn(leftOut, path));
  // A path that is gone, or is now a directory or behind a link, must leave before what replaces it can come.
  const isFile = ({ stats }: (typeof paths)[number]) => stats?.isFile() || stats?.isSymbolicLink();
  const update = async (flags: string[], files: DirtyFile[]) => {
    const input = pathList(files.map(({ path }) => path));
    if (files.length > 0) await git.onFiles(["update-index", ...flags, "-z", "--stdin"], { input });
  };
  await update(
    ["--force-remove"],
    paths.filter((file) => !isFile(file)),
  );
  await update(["--add", "--replace"], paths.filter(isFile));
  return { tree: (await git.onFiles(["write-tree"])).output.toString().trim(), leftOut };
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size} ${stats.mtimeMs}` : "gone";
}
