// The files in which two trees differ, and taking some of those differences back. Nothing here touches a work tree.
import type { Git } from "./git.ts";
import { readable } from "./tree-files.ts";
import { withEntries } from "./trees.ts";

export interface Difference {
  path: string;
  /** The file's blobs. One is undefined where that tree has no such file. */
  before?: string;
  after?: string;
  /** The line for `update-index` that makes the file what it was, with one character to a byte. */
  entry: string;
}

/** A file that was renamed counts as one deleted and one added. */
export async function differences(git: Git, from: string, to: string, pathspecs: readonly string[] = []) {
  const { output } = await git.onFiles([
    "diff-tree",
    "-r",
    "-z",
    "--raw",
    "--no-renames",
    from,
    to,
    "--",
    ...pathspecs,
  ]);
  const present = (object = "") => (/[^0]/.test(object) ? object : undefined);
  return [...output.toString("latin1").matchAll(/:(\d+) \d+ (\w+) (\w+) \w+\0([^\0]*)\0/g)].map(
    ([, mode, before, after, path]): Difference => ({
      path: readable(path!),
      before: present(before),
      after: present(after),
      entry: `${mode} ${before}\t${path}`,
    }),
  );
}

export function withoutDifferences(git: Git, tree: string, undone: readonly Difference[]): Promise<string> {
  return withEntries(
    git,
    tree,
    undone.map(({ entry }) => entry),
  );
}
