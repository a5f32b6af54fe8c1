// Taking back what an `accept` wrote into the user's checkout, when it did not get as far as the commit.
import { existsSync, readFileSync, readlinkSync, rmdirSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal, tolerating } from "../../base/errors.ts";
import { shellWord } from "../../base/text.ts";
import { SECOND } from "../../schedule/duration.ts";
import { identify, isRunning, pidOf } from "../../system/identity.ts";
import { elapsed, sleep } from "../../system/time.ts";
import type { Branch } from "./branch.ts";
import { type TouchedPath, touchedPaths, uncommitted } from "./checkout.ts";
import type { Git } from "./git.ts";
import type { Landing } from "./record.ts";
import { pathBytes, pathList, pathsIn, readable, statsOf } from "./tree-files.ts";

const PATIENCE_MS = 30 * SECOND;

/** Runs a Git command that writes the user's checkout. It does nothing until the record names its process. */
export async function moveCheckout(branch: Branch, git: Git, move: Omit<Landing, "git">, args: string[]) {
  await git.withFilters(args, {
    env: { GIT_REFLOG_ACTION: `codex-loop accept ${branch.place.taskId}` },
    beforeStart: (pid) => branch.write({ landing: { ...move, git: identify(pid) } }),
  });
}

/** Waits for the Git of an earlier `accept`, and takes back whatever it left half done. Says whether there was one. */
export async function settleEarlierLanding(branch: Branch): Promise<boolean> {
  const { git, record } = branch;
  const landing = record?.landing;
  if (!landing) return false;
  for (const since = elapsed(); isRunning(landing.git); await sleep(20)) {
    if (elapsed() - since > PATIENCE_MS)
      throw new Refusal(
        `the Git of an earlier accept (process ${pidOf(landing.git)}) is still at work. Try again later.`,
      );
  }
  if ((await git.findCommit("HEAD")) === landing.from) await putBack(branch, await writtenBy(git, landing));
  branch.write({ landing: undefined });
  return true;
}

/** Makes these paths as HEAD has them. The files go first, which makes room on a full disk. */
export async function putBack({ git, place }: Branch, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const lock = join(place.repository.gitDirectory, "index.lock");
  // The lock does not say whose it is, so only the user may remove it.
  if (existsSync(lock)) {
    throw new Refusal(
      `Git was cut off while it landed the change, and may have left some of its files in ${git.cwd}. If no Git is at work there, run this and try again: rm ${shellWord(lock)}`,
    );
  }
  for (const path of paths.filter((name) => statsOf(git, name)?.isDirectory() === false)) {
    unlinkSync(pathBytes(git, path));
    removeEmptyFolders(git, dirname(path));
  }
  const withPaths = async (list: string[], ...args: string[]) => {
    if (list.length > 0) await git.withFilters(["--literal-pathspecs", ...args], { input: pathList(list) });
  };
  const states = await uncommitted(git);
  const staged = paths.filter((path) => /^[^ ]/.test(states.get(path) ?? ""));
  await withPaths(staged, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul");
  const deleted = new Set(pathsIn(await git.withFilters(["ls-files", "--deleted", "-z"])));
  const missing = paths.filter((path) => deleted.has(path));
  await withPaths(missing, "checkout-index", "-z", "--stdin");
  await git.succeeds(["update-index", "-q", "--refresh"]);
}

/** The folder that the user's shell is in stays, as it does under Git. */
function removeEmptyFolders(git: Git, deepest: string): void {
  for (let folder = deepest; folder !== "." && join(git.cwd, folder) !== process.cwd(); folder = dirname(folder))
    tolerating(["ENOTEMPTY", "EEXIST"], () => rmdirSync(pathBytes(git, folder)));
}

/** A file that is missing, or is the change's version or the start of it, is Git's doing. Any other may be the user's. */
async function writtenBy(git: Git, { from, to }: Landing): Promise<string[]> {
  const states = await uncommitted(git);
  const written: string[] = [];
  for (const file of await touchedPaths(git, from, to)) {
    const isThere = statsOf(git, file.path)?.isDirectory() === false;
    const hasChanged = states.has(file.path) || (file.action === "adds" && isThere);
    if (hasChanged && (!isThere || (await isStartOfNewVersion(git, file)))) written.push(file.path);
  }
  return written;
}

async function isStartOfNewVersion(git: Git, { path, action, object, isSubmodule }: TouchedPath): Promise<boolean> {
  if (action === "deletes" || isSubmodule) return false;
  const file = pathBytes(git, path);
  const found = statsOf(git, path)?.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  const whole = await git.withFilters(["cat-file", "--filters", `--path=${readable(path)}`, object]);
  return whole.subarray(0, found.length).equals(found);
}
