// Lends an open worktree to another tree, so that a command can be tried on that with all that set-up installed.
import { rmSync } from "node:fs";
import type { Branch } from "./branch.ts";
import { disownCheckOutput, prepareForCheck } from "./check-files.ts";
import type { Git } from "./git.ts";
import { pathBytes, pathsIn, statsOf } from "./tree-files.ts";
import { checkOut, enter } from "./worktree.ts";

/**
 * Gives the worktree the files of `tree` for as long as `action` takes. Nothing that `action` writes counts as Codex's,
 * so it runs its command bare. Codex's left-out files stay set aside afterwards, as they do after a check.
 */
export async function withOtherFiles<T>(branch: Branch, tree: string, action: () => Promise<T>): Promise<T> {
  const own = (await prepareForCheck(branch)).tree;
  // From here on a kill leaves files that are not Codex's, and whoever commits next restores Codex's first.
  branch.write({ displaced: { tree: own, by: tree } });
  try {
    await swap(enter(branch), own, tree);
    return await action();
  } finally {
    await restoreDisplaced(branch);
  }
}

/** Puts Codex's work back, if another tree has its place. It is safe to repeat after a kill. */
export async function restoreDisplaced(branch: Branch): Promise<void> {
  const { displaced } = branch.record ?? {};
  if (!displaced) return;
  const files = enter(branch);
  // A checkout that was killed has written files which the index lacks, and Git removes only those that it knows.
  await checkOut(files, displaced.by);
  await swap(files, displaced.by, displaced.tree);
  await disownCheckOutput(branch);
  branch.write({ displaced: undefined });
}

async function swap(files: Git, from: string, to: string): Promise<void> {
  await checkOut(files, to);
  // Python knows a source by its size and its time in whole seconds, and would run what it compiled from the other.
  const { output } = await files.onFiles(["diff-tree", "-r", "-z", "--name-only", from, to, "--", "*.py"]);
  for (const cache of new Set(pathsIn(output).map((path) => path.replace(/[^/]*$/, "__pycache__"))))
    if (statsOf(files, cache)?.isDirectory()) rmSync(pathBytes(files, cache), { recursive: true });
}
