// `.worktreeinclude` lists, in the syntax of `.gitignore`, the ignored files of the checkout that a new worktree needs.
import { constants, copyFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerating } from "../../base/errors.ts";
import { readTextIfPresent, UNREADABLE } from "../../system/files.ts";
import type { Git } from "./git.ts";
import { foldersAbove, pathBytes, pathList, pathsIn, statsOf, type Tree } from "./tree-files.ts";

const LIST = ".worktreeinclude";

/** `checkout` is Git at the top of the user's checkout. */
async function includedFiles(checkout: Git): Promise<string[]> {
  const patterns = readTextIfPresent(join(checkout.cwd, LIST));
  if (patterns === undefined) return [];
  const listed = await checkout.onFiles(["ls-files", "-z", "--others", "--ignored", `--exclude-from=${LIST}`]);
  // A pattern such as `.env` is not meant for the files of installed packages.
  const isMeant = (path: string) => patterns.includes("node_modules") || !/(^|\/)node_modules\//.test(path);
  const input = pathList(
    pathsIn(listed.output)
      .filter(isMeant)
      .map((path) => `./${path}`),
  );
  const ignored = await checkout.onFiles(["check-ignore", "-z", "--stdin"], { input, allow: [1] });
  const isFile = (path: string) =>
    tolerating([...UNREADABLE, "ELOOP"], () => statSync(pathBytes(checkout, path)).isFile());
  return pathsIn(ignored.output)
    .map((path) => path.slice("./".length))
    .filter(isFile);
}

/** Gives the paths that it copied. It replaces nothing that the commit has, and follows none of its links. */
export async function copyIncluded(checkout: Git, worktree: Tree): Promise<string[]> {
  const isFree = (path: string) =>
    !statsOf(worktree, path) && foldersAbove(path).every((folder) => statsOf(worktree, folder)?.isDirectory() ?? true);
  const paths = (await includedFiles(checkout)).filter(isFree);
  for (const path of paths) {
    mkdirSync(pathBytes(worktree, dirname(path)), { recursive: true });
    copyFileSync(pathBytes(checkout, path), pathBytes(worktree, path), constants.COPYFILE_FICLONE);
  }
  return paths;
}
