// From the files of a tree that a job has written to a Git tree.
import { lstatSync, type Stats } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import type { Git } from "../git.ts";

const LARGEST_FILE_BYTES = 10 * 1024 * 1024;

/** Files that are not the job's work, by path, each with its size and time as it was left. */
export type Leftovers = Record<string, string>;

export interface DirtyFile {
  /** One character to a byte, since a file's name need not be UTF-8. */
  path: string;
  isTracked: boolean;
}

/** Files of the job's that no commit takes, by path, each with the reason. */
export type LeftOut = Record<string, string>;

/** The files that differ from `what`. Git enters no nested repository, and lists it as `name/`. */
export async function dirtyFiles(git: Git, under = ".", what: "index" | "HEAD" = "index"): Promise<DirtyFile[]> {
  const flags = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const { output } = await git.onFiles(["--literal-pathspecs", "status", ...flags, "--", under]);
  return output
    .toString("latin1")
    .split("\0")
    .filter((line) => line !== "" && (line[1] !== " " || what === "HEAD"))
    .map((line) => ({ path: line.slice(3), isTracked: line[1] !== "?" }));
}

export async function findLeftovers(git: Git): Promise<Leftovers> {
  return Object.fromEntries((await dirtyFiles(git)).map(({ path }) => [path, stampOf(statsOf(git, path))]));
}

export interface NotTheJobs {
  /** An untracked one may be a secret or a dependency, and stays out even when the job edits it. */
  fromSetup?: Leftovers;
  fromCheck?: Leftovers;
}

/** Brings the index up to the files. */
export async function stage(git: Git, { fromSetup = {}, fromCheck = {} }: NotTheJobs = {}, under = ".") {
  const leftOut: LeftOut = {};
  const paths = (await dirtyFiles(git, under)).flatMap((file) => {
    const stats = statsOf(git, file.path);
    if ([fromSetup[file.path], fromCheck[file.path]].includes(stampOf(stats))) return [];
    const reason = whyLeftOut(file, stats, Object.hasOwn(fromSetup, file.path));
    if (reason) leftOut[file.path] = reason;
    return reason ? [] : { ...file, stats };
  });
  // A path that is gone, or is now a directory or behind a link, must leave before what replaces it can come.
  const isFile = ({ stats }: (typeof paths)[number]) => stats?.isFile() || stats?.isSymbolicLink();
  const update = async (flags: string[], files: DirtyFile[]) => {
    const input = Buffer.from(files.map(({ path }) => `${path}\0`).join(""), "latin1");
    if (files.length > 0) await git.onFiles(["update-index", ...flags, "-z", "--stdin"], { input });
  };
  await update(
    ["--force-remove"],
    paths.filter((file) => !isFile(file)),
  );
  await update(["--add", "--replace"], paths.filter(isFile));
  return { tree: (await git.onFiles(["write-tree"])).output.toString().trim(), leftOut };
}

function whyLeftOut({ path, isTracked }: DirtyFile, stats: Stats | undefined, isFromSetup: boolean) {
  if (isFromSetup && !isTracked) return "made by --setup";
  if (path.endsWith("/")) return "a repository of its own";
  return stats && stats.size > LARGEST_FILE_BYTES ? "over 10 MB" : undefined;
}

/** Undefined for a path that is gone, or that now leads through a link. */
export function statsOf(git: Git, path: string): Stats | undefined {
  const look = (end: number) => tolerating(["ENOENT", "ENOTDIR"], () => lstatSync(pathBytes(git, path.slice(0, end))));
  const leadsStraight = [...path.matchAll(/\//g)].every(({ index }) => look(index)?.isDirectory());
  return leadsStraight ? look(path.length) : undefined;
}

export function pathBytes({ cwd }: Git, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${cwd}/`), Buffer.from(path, "latin1")]);
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size} ${stats.mtimeMs}` : "gone";
}

export function listLeftOut(leftOut: LeftOut = {}): string[] {
  return Object.entries(leftOut).map(([path, reason]) => `${readable(path)} (${reason})`);
}

export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}
