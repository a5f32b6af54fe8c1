// Removes the folders that keep left-out files, once their worktree is gone.
import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sharedWorktreeRoot } from "../sandbox/places.ts";
import { LAYOUT } from "../store/root.ts";
import { namesIn } from "../system/files.ts";

const KEPT_FOLDER = /^(?<worktree>[\w-]+-[\da-f]{10})\.(?<kind>left-out|kept-\w+)$/;

/** The folders under a state root, or under CODEX_LOOP_WORKTREE_ROOT, that no task is using. */
export function idleKeptFolders(root: string): string[] {
  return [join(root, LAYOUT.worktrees), sharedWorktreeRoot() ?? []].flat().flatMap((parent) =>
    namesIn(parent).flatMap((name) => {
      const { worktree, kind } = KEPT_FOLDER.exec(name)?.groups ?? {};
      if (worktree === undefined) return [];
      return kind === "left-out" && existsSync(join(parent, worktree)) ? [] : join(parent, name);
    }),
  );
}

/** Gives the number of folders that were last added to before `cutoff`. */
export function pruneKeptFolders(root: string, cutoff: number, dryRun = false): number {
  const old = idleKeptFolders(root).filter(
    (path) => (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? cutoff) < cutoff,
  );
  if (!dryRun) for (const path of old) rmSync(path, { recursive: true, force: true });
  return old.length;
}
