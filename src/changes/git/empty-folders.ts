// Git commits no empty folder, so a check must not see one that Codex made.
import { rmSync } from "node:fs";
import type { Git } from "./git.ts";
import { namesIn, pathBytes, pathsIn, statsOf, type Tree } from "./tree-files.ts";

/** The topmost folders that hold no tracked file, each with its closing slash. */
export async function untrackedFolders(git: Git): Promise<string[]> {
  const { output } = await git.onFiles(["ls-files", "--others", "--directory", "-z"]);
  return pathsIn(output).filter((path) => path.endsWith("/"));
}

/** Removes the folders that hold no file at any depth, and gives their paths. Set-up's stay, and so does the workspace. */
export async function removeEmptyFolders(git: Git, fromSetup: readonly string[], workspace: string): Promise<string[]> {
  const isSpared = (folder: string) =>
    workspace.startsWith(folder) || fromSetup.some((other) => other.startsWith(folder) || folder.startsWith(other));
  const empty = (await untrackedFolders(git)).filter((folder) => !isSpared(folder) && holdsNoFile(git, folder));
  for (const folder of empty) rmSync(pathBytes(git, folder), { recursive: true });
  return empty;
}

function holdsNoFile(tree: Tree, folder: string): boolean {
  const isEmptyFolder = (path: string) => statsOf(tree, path)?.isDirectory() && holdsNoFile(tree, `${path}/`);
  return namesIn(tree, folder).every((name) => isEmptyFolder(folder + name));
}
