// Reading a repository's own files, for the commands that would otherwise spend a third of their time on starting Git.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { tolerating } from "../base/errors.ts";
import { isDirectory, readTextIfPresent } from "./files.ts";
import { findUpwards } from "./paths.ts";

export function gitDirectoryOf(workspace: string): string | undefined {
  const marker = isDirectory(workspace) ? findUpwards(workspace, ".git") : undefined;
  if (marker === undefined || isDirectory(marker)) return marker;
  const link = readGitFile(marker)?.replace(/^gitdir: /, "");
  return link && resolve(dirname(marker), link);
}

export function readGitFile(...path: string[]): string | undefined {
  return tolerating(["EACCES", "ENOTDIR", "EISDIR"], () => readTextIfPresent(join(...path)))?.trim();
}

/** A new object has a file of its own. Whether an older one is in a pack, only Git can tell. */
export function hasLooseObject(gitDirectory: string, id: string): boolean {
  return existsSync(join(gitDirectory, "objects", id.slice(0, 2), id.slice(2)));
}

/** A branch's commit, if the branch has a file of its own, as it does after each move. Otherwise only Git can tell. */
export function looseBranchTip(gitDirectory: string, ref: string): string | undefined {
  const tip = ref.startsWith("refs/heads/") ? readGitFile(gitDirectory, ref) : undefined;
  return tip && /^[\da-f]{40,}$/.test(tip) ? tip : undefined;
}
