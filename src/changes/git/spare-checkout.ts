// A short-lived checkout of a commit that is about to be made, in which the user's hooks find their tools.
import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Git } from "./git.ts";
import { pathsIn, readable, statsOf } from "./tree-files.ts";

/** The checkout has `parent` as its HEAD, and `tree` staged. */
export async function inSpareCheckout<T>(
  git: Git,
  path: string,
  { parent, tree }: { parent: string; tree: string },
  use: (spare: Git) => Promise<T>,
): Promise<T> {
  // The flag --force reuses the entry that a killed accept has left.
  await git.onFiles(["worktree", "add", "--quiet", "--force", "--no-checkout", "--detach", path, parent]);
  try {
    const spare = new Git(path, git.command([]).env);
    await spare.withFilters(["read-tree", "--reset", "-u", tree]);
    await lendIgnoredFiles(git, spare);
    return await use(spare);
  } finally {
    rmSync(path, { recursive: true, force: true });
    await git.succeeds(["worktree", "remove", "--force", path]);
  }
}

/** Dependencies and husky's own scripts are ignored files. Each folder is a real one, since `name/` ignores no link. */
async function lendIgnoredFiles(from: Git, to: Git): Promise<void> {
  const ignored = await from.withFilters([
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
  ]);
  const lend = (path: string) => {
    // Git does not read a .gitignore that is a link.
    (basename(path) === ".gitignore" ? cpSync : symlinkSync)(join(from.cwd, path), join(to.cwd, path));
  };
  for (const entry of pathsIn(ignored)) {
    const name = entry.replace(/\/$/, "");
    if (statsOf(to, name) || !statsOf(to, dirname(name))?.isDirectory()) continue;
    const path = readable(name);
    if (name === entry) lend(path);
    else {
      mkdirSync(join(to.cwd, path));
      for (const child of readdirSync(join(from.cwd, path))) lend(join(path, child));
    }
  }
}
