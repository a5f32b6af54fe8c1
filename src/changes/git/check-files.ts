// Keeps what a check sees, and what it writes, apart from Codex's change. Each function is safe to repeat after a kill.
import { rmSync } from "node:fs";
import type { Branch } from "./branch.ts";
import { holdsPackages, isInBuildFolder } from "./caches.ts";
import { removeEmptyFolders } from "./empty-folders.ts";
import { dropWaiting, setAside } from "./kept.ts";
import { stageChange } from "./staging.ts";
import { type Found, type Stamps, stampOf, stampsOf, survey } from "./survey.ts";
import { pathBytes, pathsIn, readable, restoreFromIndex, statsOf } from "./tree-files.ts";
import { isMovable } from "./why-left-out.ts";
import { enter } from "./worktree.ts";

export interface BeforeCheck {
  /** The names of what Codex made and the check will not see. */
  hidden: string[];
  /** The left-out paths as the check finds them. */
  stamps: Stamps;
  /** Codex's work, as it is staged. */
  tree: string;
}

/** Stages Codex's work, and takes from the worktree all that Codex made and the commit will lack. */
export async function prepareForCheck(branch: Branch): Promise<BeforeCheck> {
  const files = enter(branch);
  const staged = await stageChange(branch, files);
  const { leftOut, caches } = staged;
  await setAside(branch, files, staged);
  const packages = caches.filter((path) => holdsPackages(files, path));
  for (const path of caches) rmSync(pathBytes(files, path), { recursive: true, force: true });
  const paths = Object.keys(leftOut);
  const isHidden = (path: string) => isMovable(leftOut[path]!) && leftOut[path] !== "half-of-move";
  const hidden = [...paths.filter(isHidden), ...packages];
  const workspace = Buffer.from(branch.place.repository.subdirectory).toString("latin1");
  const emptied = await removeEmptyFolders(files, branch.record?.setupFolders ?? [], workspace);
  const wasEmpty = (folder: string) => ![...hidden, ...caches].some((path) => path.startsWith(folder));
  return {
    tree: staged.tree,
    hidden: [...hidden, ...emptied.filter(wasEmpty)].map(readable),
    stamps: Object.fromEntries(paths.map((path) => [path, stampOf(statsOf(files, path))])),
  };
}

/** Records what a check has made, and undoes its edits. One that `hasPassed` may have formatted Codex's work, and is green for those files as they are now. */
export async function disownCheckOutput(branch: Branch, before?: BeforeCheck, hasPassed = false): Promise<void> {
  const { fromSetup = {}, startTree = branch.ref } = branch.record ?? {};
  const leftOut = { ...branch.record?.leftOut };
  const files = enter(branch);
  const found = (await survey(files)).filter(({ path, stamp }) => fromSetup[path] !== stamp);
  // The check has built these anew, which shows that Codex's were only an earlier build.
  const rebuilt = found.flatMap(({ path, stamp, isIgnored }) =>
    isIgnored && isInBuildFolder(path) && !path.endsWith("/") && (before?.stamps[path] ?? stamp) !== stamp ? path : [],
  );
  dropWaiting(branch.place.path, rebuilt);
  for (const path of rebuilt) delete leftOut[path];
  const inWorktree = branch.record?.inWorktree?.filter((path) => Object.hasOwn(leftOut, path));
  const mayHaveFormatted = hasPassed && found.some(({ isTracked }) => isTracked);
  const staged = mayHaveFormatted && (await files.onFiles(["diff-index", "--cached", "--name-only", "-z", startTree]));
  const work = new Set(staged ? pathsIn(staged.output) : []);
  const own = found.filter(({ path, stats }) =>
    Object.hasOwn(leftOut, path) ? isMovable(leftOut[path]!) : !(work.has(path) && stats?.isFile()),
  );
  // An edit to a tracked file is no cache: the next check could pass on it while the commit lacks it.
  const isUndone = ({ path, isTracked }: Found) =>
    isTracked && !Object.hasOwn(leftOut, path) && !Object.hasOwn(fromSetup, path);
  const undone = own.filter(isUndone).map(({ path }) => path);
  await restoreFromIndex(files, undone);
  branch.write({ fromCheck: stampsOf(own.filter((file) => !isUndone(file))), leftOut, inWorktree });
}
