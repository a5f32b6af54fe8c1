// The Git that moves the user's checkout outlives `accept`, but not a reboot or a kill of its own.
import { existsSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal, tolerating } from "../../base/errors.ts";
import { shellWord } from "../../base/text.ts";
import { SECOND } from "../../schedule/duration.ts";
import { identify, isRunning, pidOf } from "../../system/identity.ts";
import { elapsed, sleep } from "../../system/time.ts";
import type { GitOptions } from "./git.ts";
import { type Branch, type Landing, recordStem } from "./branch.ts";
import { dirtyFiles, pathBytes, pathList, pathsIn, statsOf } from "./tree-files.ts";

const PATIENCE_MS = 30 * SECOND;

/** Runs a Git command on the user's checkout, which does nothing until the record names its process. */
export function moveCheckout(branch: Branch, move: Omit<Landing, "git">, args: string[], options?: GitOptions) {
  const beforeStart = (pid: number) => branch.write({ landing: { ...move, git: identify(pid) } });
  return branch.git.onFiles(args, { ...options, beforeStart });
}

/** Waits for the Git of an earlier `accept`, and takes back whatever it left half done. Says whether there was one. */
export async function settleEarlierLanding(branch: Branch): Promise<boolean> {
  const landing = branch.record?.landing;
  if (!landing) return false;
  for (const since = elapsed(); isRunning(landing.git); await sleep(20)) {
    if (elapsed() - since > PATIENCE_MS)
      throw new Refusal(
        `the Git of an earlier accept (process ${pidOf(landing.git)}) is still at work. Try again later.`,
      );
  }
  if ((await branch.git.findCommit("HEAD")) === landing.from) await takeBack(branch, landing);
  branch.write({ landing: undefined });
  return true;
}

/** Only a file that is missing, empty or just as the change has it counts as Git's doing. Any other may be the user's. */
async function takeBack(branch: Branch, landing: Landing): Promise<void> {
  const { git, place } = branch;
  const lock = join(place.repository.gitDirectory, "index.lock");
  // Nothing tells whose it is.
  if (existsSync(lock)) {
    throw new Refusal(
      `Git was cut off while it landed the change, and may have left some of its files in ${git.cwd}. If no Git is at work there, run this and try again: rm ${shellWord(lock)}`,
    );
  }
  const unlike = await filesUnlike(branch, landing.to);
  const isBlank = (path: string) => !statsOf(git, path)?.size;
  const isWritten = (path: string) => !unlike.has(path) || isBlank(path);
  const touched = async (kinds: string) => {
    const flags = ["-r", "-z", "--no-renames", "--name-only", `--diff-filter=${kinds}`];
    const { output } = await git.onFiles(["diff-tree", ...flags, landing.from, landing.to]);
    return pathsIn(output);
  };
  const onPaths = async (paths: string[], ...args: string[]) => {
    const input = pathList(paths);
    if (paths.length > 0) await moveCheckout(branch, landing, ["--literal-pathspecs", ...args], { input });
  };

  const added = (await touched("A")).filter(isWritten);
  await onPaths(added, "update-index", "--force-remove", "-z", "--stdin");
  for (const path of added.filter((name) => statsOf(git, name)?.isDirectory() === false)) {
    unlinkSync(pathBytes(git, path));
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder))
      tolerating(["ENOTEMPTY", "EEXIST"], () => rmdirSync(pathBytes(git, folder)));
  }
  const replaced = [...(await touched("MT")).filter(isWritten), ...(await touched("D")).filter(isBlank)];
  await onPaths(replaced, "checkout", "--quiet", landing.from, "--pathspec-from-file=-", "--pathspec-file-nul");
}

async function filesUnlike({ git, place }: Branch, commit: string): Promise<Set<string>> {
  const index = `${recordStem(place.root, place)}.index`;
  rmSync(`${index}.lock`, { force: true });
  const files = git.inTree(git.cwd, place.repository.gitDirectory, { GIT_INDEX_FILE: index });
  await files.onFiles(["read-tree", commit]);
  const unlike = await dirtyFiles(files);
  rmSync(index);
  return new Set(unlike.map(({ path }) => path));
}
