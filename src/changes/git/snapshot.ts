// How a folder of the user's looked before something edited it. The index and the objects are our own, so their repository is only read.
import { accessSync, constants, cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { tolerating } from "../../base/errors.ts";
import { shellWord } from "../../base/text.ts";
import { makeDirectory, PRIVATE_FILE, UNREADABLE } from "../../system/files.ts";
import { isInRepository, realPath } from "../../system/paths.ts";
import type { ChangedFile } from "../../task/change.ts";
import { changedFiles } from "./commits.ts";
import { changedSince, stampFiles, type Stamps } from "./file-stamps.ts";
import { findRepository, Git, type Repository } from "./git.ts";
import { pathBytes, pathList, pathsIn, readable, statsOf, writeTree } from "./tree-files.ts";

const MANIFEST = "snapshot.json";
/** The limits hold for what has to be copied. A file that is as the user's Git has it costs nothing. */
const LIMITS = { fileBytes: 50 * 2 ** 20, totalBytes: 500 * 2 ** 20, files: 20_000 };
const IGNORED_OUTSIDE_GIT = ["node_modules/", ".venv/", "__pycache__/", ".DS_Store"];

export interface SnapshotRequest {
  directory: string;
  /** The folder that holds the snapshot. */
  store: string;
  env: NodeJS.ProcessEnv;
  /** Absolute paths that are of no interest. */
  skipped: readonly string[];
}

interface Scope {
  repository: Repository;
  skipped: string[];
  /** The files and folders that have no copy, because they are ignored, unreadable or over the limits. */
  uncopied: string[];
}

interface Manifest extends Scope {
  tree: string;
  stamps: Stamps;
}

export interface Comparison {
  /** The folder that the paths start from. */
  top: string;
  /** The edits that the patch holds. */
  files: ChangedFile[];
  /** The files that have changed and have no copy. */
  uncopied: string[];
  /** False when a file that has no copy may have changed unseen. */
  isComplete: boolean;
  /** The trees before and after, which `git` can read until the snapshot is dropped, and the task's folder in them. */
  trees: { git: Git; before: string; after: string; folder: string };
}

export async function takeSnapshot({ directory, store, env, skipped }: SnapshotRequest): Promise<void> {
  dropSnapshot(store);
  makeDirectory(join(store, "objects/info"));
  const repository = await (isInRepository(directory) ? borrowRepository : makeRepository)(directory, store, env);
  const inTop = (path: string) => Buffer.from(relative(repository.top, path)).toString("latin1");
  const scope = { repository, skipped: skipped.map(inTop), uncopied: [] };
  const git = gitFor(repository, store, env);
  await revealHidden(git, repository);
  const { uncopied } = await copyFiles(git, scope);
  const stamps = stampFiles(repository.top, uncopied);
  const manifest: Manifest = { ...scope, uncopied, stamps, tree: await writeTree(git) };
  writeFileSync(join(store, "next"), JSON.stringify(manifest));
  renameSync(join(store, "next"), join(store, MANIFEST));
}

export function hasSnapshot(store: string): boolean {
  return existsSync(join(store, MANIFEST));
}

export function dropSnapshot(store: string): void {
  rmSync(store, { recursive: true, force: true });
}

/** Finds what has changed since the snapshot, and writes any edits to the file `patch`. Undefined when none was taken. */
export async function compareWithSnapshot(
  store: string,
  patch: string,
  env: NodeJS.ProcessEnv,
): Promise<Comparison | undefined> {
  if (!hasSnapshot(store)) return undefined;
  const before = JSON.parse(readFileSync(join(store, MANIFEST), "utf8")) as Manifest;
  const { top } = before.repository;
  const git = gitFor(before.repository, store, env);
  // An earlier comparison that was killed has left its lock, and perhaps its work in the index.
  rmSync(join(store, "index.lock"), { force: true });
  const isRepeated = existsSync(join(store, "compared"));
  writeFileSync(join(store, "compared"), "");
  const { uncopied, hasCopied } = await copyFiles(git, before, true);
  const tree = hasCopied || isRepeated ? await writeTree(git) : before.tree;
  const files = tree === before.tree ? [] : await changedFiles(git, before.tree, tree);
  if (files.length > 0) {
    writeFileSync(patch, "", { mode: PRIVATE_FILE });
    await git.text(["diff-tree", "-p", "--binary", `--output=${patch}`, before.tree, tree]);
  }
  const changed = changedSince(top, before.stamps, uncopied).map(readable);
  const trees = { git, before: before.tree, after: tree, folder: before.repository.subdirectory };
  return { top, files, uncopied: changed, isComplete: before.stamps.isComplete, trees };
}

/** The command that takes back the edits of a patch from `compareWithSnapshot`. It also works outside Git. */
export function undoCommand(top: string, patch: string): string {
  return `git -C ${shellWord(top)} apply -R --whitespace=nowarn ${shellWord(patch)}`;
}

async function borrowRepository(directory: string, store: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  const repository = await findRepository(new Git(directory, env));
  writeFileSync(join(store, "objects/info/alternates"), `${join(repository.commonDirectory, "objects")}\n`);
  const index = join(repository.gitDirectory, "index");
  // Git compares the index's time with each file's, to know which it has to read.
  if (existsSync(index)) cpSync(index, join(store, "index"), { preserveTimestamps: true });
  return repository;
}

async function makeRepository(directory: string, store: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  await new Git(store, env).text(["init", "--quiet", "--bare", "--template="]);
  makeDirectory(join(store, "info"));
  writeFileSync(join(store, "info/exclude"), IGNORED_OUTSIDE_GIT.join("\n"));
  return { top: realPath(directory), gitDirectory: store, commonDirectory: store, subdirectory: "" };
}

function gitFor({ top, gitDirectory }: Repository, store: string, env: NodeJS.ProcessEnv): Git {
  const own = { GIT_INDEX_FILE: join(store, "index"), GIT_OBJECT_DIRECTORY: join(store, "objects") };
  return new Git(top, env).inTree(top, gitDirectory, { ...own, GIT_LITERAL_PATHSPECS: "1" });
}

/** Makes Git look at what it would pass over: submodules, and files that the user has told it to assume unchanged. */
async function revealHidden(git: Git, { subdirectory }: Repository): Promise<void> {
  const { output } = await git.onFiles(["ls-files", "--stage", "-v", "-z", "--", subdirectory || "."]);
  const hidden = pathsIn(output)
    .filter((line) => /^([a-zS]|. 160000) /.test(line))
    .map((line) => line.slice(line.indexOf("\t") + 1))
    .filter((path) => statsOf(git, path));
  const submodules = hidden.filter((path) => statsOf(git, path)!.isDirectory());
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) await updateIndex(git, [flag], hidden);
  await updateIndex(git, ["--force-remove"], submodules);
}

/** Brings the index up to the files. Once a snapshot `isTaken`, a file that it has a copy of is followed at any size. */
async function copyFiles(git: Git, scope: Scope, isTaken = false) {
  const [isSkipped, hadNoCopy] = [isUnder(scope.skipped), isUnder(scope.uncopied)];
  const listed = (await listFiles(git, scope.repository)).filter(({ path }) => !isSkipped(path));
  const files = listed
    .map((file) => ({ ...file, stats: statsOf(git, file.path) }))
    .toSorted((first, second) => (first.stats?.size ?? 0) - (second.stats?.size ?? 0));
  const [copied, gone, uncopied]: [string[], string[], string[]] = [[], [], []];
  let bytes = 0;
  for (const { path, state, stats } of files) {
    const size = stats?.size ?? 0;
    const fits = size <= LIMITS.fileBytes && bytes + size <= LIMITS.totalBytes && copied.length < LIMITS.files;
    // A file that has only stopped being ignored must not look new, or taking the edits back would delete it.
    if (state === "!" || hadNoCopy(path)) uncopied.push(path);
    else if (!stats?.isFile() && !stats?.isSymbolicLink()) gone.push(path);
    else if ((fits || (isTaken && state !== "?")) && (stats.isSymbolicLink() || isReadable(git, path))) {
      copied.push(path);
      bytes += size;
    } else {
      uncopied.push(path);
      if (!isTaken) gone.push(path);
    }
  }
  await updateIndex(git, ["--force-remove"], gone);
  await updateIndex(git, ["--add", "--remove", "--replace"], copied);
  return { uncopied, hasCopied: gone.length + copied.length > 0 };
}

/**
 * The files that differ from the index, each with the letter that `git status` has for it. A nested repository counts
 * as a plain folder, so nothing in its `.git` is obeyed. Git enters such a folder once the index has a file in it.
 */
async function listFiles(git: Git, repository: Repository, entered = new Set<string>()) {
  const flags = ["--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames"];
  const args = ["status", ...flags, "--ignore-submodules=all", "--", repository.subdirectory || "."];
  const lines = pathsIn((await git.onFiles(args)).output).filter((line) => line[1] !== " ");
  const nested = lines.flatMap((line) => (/^\?\? .*\/$/s.test(line) && !entered.has(line) ? line : []));
  if (nested.length === 0) return lines.map((line) => ({ state: line[1]!, path: line.slice(3).replace(/\/$/, "") }));
  const empty = await git.text(["hash-object", "--stdin"]);
  const entries = nested.map((line) => `100644 ${empty}\t${line.slice(3)}.codex-loop-placeholder`);
  await git.onFiles(["update-index", "-z", "--index-info"], { input: pathList(entries) });
  return listFiles(git, repository, new Set([...entered, ...nested]));
}

async function updateIndex(git: Git, flags: string[], paths: string[]): Promise<void> {
  const args = ["-c", "core.looseCompression=0", "update-index", ...flags, "-z", "--stdin"];
  if (paths.length > 0) await git.onFiles(args, { input: pathList(paths) });
}

function isReadable(git: Git, path: string): boolean {
  return tolerating(UNREADABLE, () => accessSync(pathBytes(git, path), constants.R_OK) ?? true) ?? false;
}

function isUnder(roots: readonly string[]): (path: string) => boolean {
  const known = new Set(roots);
  const test = (path: string): boolean => known.has(path) || (path.includes("/") && test(dirname(path)));
  return test;
}
