// From the files that Codex has written to a Git tree.
import type { Branch } from "./branch.ts";
import type { Git } from "./git.ts";
import { editedSubmodules, isLocalLink, LARGEST_FILE_BYTES, needingFilters, waitingFolder } from "./left-out.ts";
import { findMoves } from "./moves.ts";
import { type Found, type Stamps, stampOf, survey } from "./survey.ts";
import { foldersAbove, pathList, statsOf, writeTree } from "./tree-files.ts";
import { isMovable, type LeftOut, type WhyLeftOut } from "./why-left-out.ts";

/** What the state root knows of a worktree's files. */
export interface FilesRecord {
  /** Where the worktree was made, by which state root, and for which repository. */
  location?: { root: string; path: string; repository: string };
  /** What the worktree was given. An untracked file may be a secret or a dependency, and stays out even when Codex edits it. */
  fromSetup?: Stamps;
  /** The paths in `fromSetup` that `.worktreeinclude` asked for. */
  included?: string[];
  fromCheck?: Stamps;
  /** The committed versions that take the place of left-out files while those are set aside. */
  standIns?: Stamps;
  /** The left-out paths that have not been set aside. */
  inWorktree?: string[];
}

export interface Staged {
  tree: string;
  /** The files that were set aside earlier are among these. */
  leftOut: LeftOut;
  inWorktree: string[];
  /** The left-out paths that the index has. */
  tracked: string[];
  /** The caches that only Codex has made. */
  caches: string[];
}

/** Brings the index up to the files that Codex has written and that a commit can hold. */
export async function stageChange(branch: Branch, git: Git): Promise<Staged> {
  const { place, record } = branch;
  const { fromSetup = {}, fromCheck = {}, standIns = {} } = record ?? {};
  const isAsLeft = ({ path, stamp }: Found) => [fromSetup[path], fromCheck[path], standIns[path]].includes(stamp);
  const found = await survey(git);
  const whyGiven = givenFiles(found, record ?? {});
  const changed = found.filter((file) => !isAsLeft(file));
  const caches = new Set(changed.filter((file) => file.isCache && (file.stamp === "cache" || !whyGiven(file))));
  const written = changed.filter((file) => !caches.has(file));

  const plain = written.flatMap(({ path, stats, isIgnored }) => (stats?.isFile() && !isIgnored ? path : []));
  const filtered = await needingFilters(git, plain);
  const leftOut = await editedSubmodules(git);
  for (const file of written) {
    const { path, stats } = file;
    const reason =
      whyGiven(file) ||
      // A kill can come between setting a tracked file aside and putting its stand-in there. That is no deletion.
      (!stats &&
        statsOf(waitingFolder(place.path), path) &&
        !Object.hasOwn(standIns, path) &&
        record?.leftOut?.[path]) ||
      (stats?.isSymbolicLink() && isLocalLink(place, path) && "link") ||
      (file.isIgnored && "ignored") ||
      (path.endsWith("/") && "repository") ||
      (Object.hasOwn(filtered, path) && filtered[path]) ||
      ((stats?.size ?? 0) > LARGEST_FILE_BYTES && "size");
    if (reason) leftOut[path] = reason;
  }
  const { whole, halves } = await findMoves(git, written, leftOut);
  for (const path of whole.keys()) delete leftOut[path];
  for (const path of halves) leftOut[path] = "half-of-move";

  const isLeftOut = ({ path }: Found) => Object.hasOwn(leftOut, path);
  await updateIndex(
    git,
    written.filter((file) => !isLeftOut(file) && !whole.has(file.path)),
  );
  await addBlobs(git, whole);
  const waiting = Object.entries(record?.leftOut ?? {}).filter(([path, reason]) =>
    reason === "half-of-move" ? Object.hasOwn(standIns, path) : statsOf(waitingFolder(place.path), path),
  );
  return {
    tree: await writeTree(git),
    leftOut: { ...Object.fromEntries(waiting), ...leftOut },
    inWorktree: Object.keys(leftOut).filter((path) => leftOut[path] !== "half-of-move"),
    tracked: written
      .filter((file) => file.isTracked && isLeftOut(file) && isMovable(leftOut[file.path]!))
      .map(({ path }) => path),
    caches: [...caches].map(({ path }) => path),
  };
}

/** Gives a function that says whether an untracked file came with the worktree, also under another name or ignore rule. */
function givenFiles(found: readonly Found[], { fromSetup = {}, included = [] }: FilesRecord) {
  const present = new Set(found.map(({ path }) => path));
  const missing = new Map(
    Object.keys(fromSetup).flatMap((path) => (present.has(path) ? [] : [[fromSetup[path]!, path]])),
  );
  return ({ path, isTracked, isCache, stats }: Found): WhyLeftOut | undefined => {
    if (isTracked) return undefined;
    const names = [path, ...foldersAbove(path).map((folder) => `${folder}/`)];
    const origin =
      names.find((name) => Object.hasOwn(fromSetup, name)) ?? (isCache ? undefined : missing.get(stampOf(stats)));
    if (origin === undefined) return undefined;
    return included.includes(origin) ? "included" : "setup";
  };
}

async function updateIndex(git: Git, files: readonly Found[]): Promise<void> {
  const update = async (flags: string[], areFiles: boolean) => {
    const chosen = files.filter(({ stats }) => Boolean(stats?.isFile() || stats?.isSymbolicLink()) === areFiles);
    const input = pathList(chosen.map(({ path }) => path));
    if (chosen.length > 0) await git.onFiles(["update-index", ...flags, "-z", "--stdin"], { input });
  };
  // A path that is gone, or is now a directory or behind a link, must leave before what replaces it can come.
  await update(["--force-remove"], false);
  await update(["--add", "--replace"], true);
}

async function addBlobs(git: Git, blobs: ReadonlyMap<string, string>): Promise<void> {
  const modeOf = (path: string) => (statsOf(git, path)!.mode & 0o100 ? "100755" : "100644");
  const input = pathList([...blobs].map(([path, blob]) => `${modeOf(path)} ${blob}\t${path}`));
  if (blobs.size > 0) await git.onFiles(["update-index", "--add", "--replace", "-z", "--index-info"], { input });
}
