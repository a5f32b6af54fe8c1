// The directories in which Codex may write.
import { SECOND } from "../schedule/duration.ts";
import { absolutePath, realDirectory } from "../system/paths.ts";
import { elapsed } from "../system/time.ts";

const realWorkspaces = new Map<string, string>();
let forgetAt = 0;

/** Each pass and each run needs the real paths of all tasks' directories, so the disk is asked only every few seconds. */
export function realWorkspace(cwd: string): string {
  if (elapsed() >= forgetAt) {
    realWorkspaces.clear();
    forgetAt = elapsed() + 5 * SECOND;
  }
  return realWorkspaces.get(cwd) ?? realWorkspaces.set(cwd, realDirectory(cwd)).get(cwd)!;
}

/** CODEX_LOOP_WORKTREE_ROOT, which turns worktrees on for every task. */
export function sharedWorktreeRoot(): string | undefined {
  const setting = process.env.CODEX_LOOP_WORKTREE_ROOT;
  return setting ? absolutePath(setting) : undefined;
}
