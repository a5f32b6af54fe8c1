// The files of a work tree, by the names that Git gives them.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import { UNREADABLE } from "../../system/files.ts";
import type { Git } from "./git.ts";

/** A directory to which paths are relative. */
export type Tree = Pick<Git, "cwd">;

export interface DirtyFile {
  /** One character to a byte, since a file's name need not be UTF-8. */
  path: string;
  isTracked: boolean;
}

/** The files that differ from `what`. Git enters no nested repository, and lists it as `name/`. */
export async function dirtyFiles(git: Git, under = ".", what: "index" | "HEAD" = "index"): Promise<DirtyFile[]> {
  return (await statusLines(git, ["--", under]))
    .filter((line) => line[1] !== " " || what === "HEAD")
    .map((line) => ({ path: line.slice(3), isTracked: line[1] !== "?" }));
}

/** Each line has two letters for the file's state, a space and its path. */
export async function statusLines(git: Git, more: readonly string[]): Promise<string[]> {
  const flags = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  return pathsIn((await git.onFiles(["--literal-pathspecs", "status", ...flags, ...more])).output);
}

/** The id of each file's blob in the index, by path. */
export async function indexedBlobs(git: Git): Promise<Map<string, string>> {
  const entries = pathsIn((await git.onFiles(["ls-files", "--stage", "-z"])).output);
  return new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(" ")[1]!]));
}

/** The tree that the index holds. */
export async function writeTree(git: Git): Promise<string> {
  return (await git.onFiles(["write-tree"])).output.toString().trim();
}

/** Writes these files as the index has them, over whatever is there. */
export async function restoreFromIndex(git: Git, paths: readonly string[]): Promise<void> {
  if (paths.length > 0)
    await git.onFiles(["checkout-index", "--force", "--index", "-z", "--stdin"], { input: pathList(paths) });
}

/** For Git's `-z --stdin`. */
export function pathList(paths: readonly string[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
}

/** From Git's `-z`. */
export function pathsIn(output: Buffer): string[] {
  return output.toString("latin1").split("\0").filter(Boolean);
}

/** Undefined for a path that is gone, or that now leads through a link. */
export function statsOf(tree: Tree, path: string): Stats | undefined {
  const look = (part: string) => tolerating(UNREADABLE, () => lstatSync(pathBytes(tree, part)));
  return foldersAbove(path).every((folder) => look(folder)?.isDirectory()) ? look(path) : undefined;
}

/** `a` and `a/b` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

export function namesIn(tree: Tree, folder: string): string[] {
  return (tolerating(UNREADABLE, () => readdirSync(pathBytes(tree, folder), "latin1")) ?? []).toSorted();
}

export function pathBytes({ cwd }: Tree, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${cwd}/`), Buffer.from(path, "latin1")]);
}

export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}
