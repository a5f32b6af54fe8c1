// An index can tell Git to pass over a file, which would hide an edit from us or a file from a check.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "./branch.ts";
import type { Git } from "./git.ts";
import { pathList, pathsIn, restoreFromIndex, statsOf } from "./tree-files.ts";

/** Makes Git look again at the files that are there and are marked assume-unchanged or skip-worktree. */
export async function watchEveryFile(git: Git): Promise<void> {
  const marked = (await markedPaths(git, /^[a-zS]/)).filter((path) => statsOf(git, path));
  if (marked.length === 0) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
    await git.onFiles(["update-index", flag, "-z", "--stdin"], { input: pathList(marked) });
}

/** A worktree is as sparse as the user's checkout, and also has each file in which `tree` differs from the base. */
export async function checkOutChangedFiles(git: Git, { repository, base }: Place, tree: string): Promise<void> {
  if (!existsSync(join(repository.gitDirectory, "info/sparse-checkout"))) return;
  const changed = new Set(pathsIn((await git.onFiles(["diff-tree", "-r", "-z", "--name-only", base, tree])).output));
  const missing = (await markedPaths(git, /^S/)).filter((path) => changed.has(path));
  await git.onFiles(["update-index", "--no-skip-worktree", "-z", "--stdin"], { input: pathList(missing) });
  await restoreFromIndex(git, missing);
}

async function markedPaths(git: Git, mark: RegExp): Promise<string[]> {
  const lines = pathsIn((await git.onFiles(["ls-files", "-v", "-z"])).output);
  return lines.flatMap((line) => (mark.test(line) ? line.slice(2) : []));
}
