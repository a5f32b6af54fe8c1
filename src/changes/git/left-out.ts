// Codex's files that no commit can hold: which they are, and what the user is told of them.
import { readdirSync, readlinkSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin } from "../../base/paths.ts";
import { realDirectory } from "../../system/paths.ts";
import type { Warning } from "../../task/warnings.ts";
import type { Place } from "./branch.ts";
import { type Git, isTrue } from "./git.ts";
import type { BranchRecord } from "./record.ts";
import { pathBytes, pathList, readable, statsOf, type Tree } from "./tree-files.ts";
import { describeWhy, isMovable, type LeftOut, type WhyLeftOut } from "./why-left-out.ts";

export const LARGEST_FILE_BYTES = 10 * 1024 * 1024;
/** A folder with more left-out files than this is named in their place. */
const MOST_NAMED_IN_FOLDER = 3;
const MOST_PATHS_STORED = 20;

/** Left-out files wait here whenever Codex is not at work, so that no check sees them and no new worktree costs them. */
export function waitingFolder(worktree: string): Tree {
  return { cwd: `${worktree}.left-out` };
}

/** Whether a link climbs out of the worktree, or names the checkout, the worktree or a temporary file by its absolute path. */
export function isLocalLink({ path: worktree, repository }: Place, path: string): boolean {
  const written = readlinkSync(pathBytes({ cwd: worktree }, path), "utf8");
  const target = resolve(worktree, dirname(readable(path)), written);
  if (!isAbsolute(written)) return !isWithin(target, worktree);
  const localFolders = [repository.top, dirname(worktree), "/tmp", tmpdir()];
  return [target, realDirectory(target)].some((end) => localFolders.some((folder) => isWithin(end, folder)));
}

/** No filter is run here, and without theirs an LFS file would be committed whole and a git-crypt file in the clear. */
export async function needingFilters(git: Git, paths: readonly string[]): Promise<LeftOut> {
  const config = await git.config();
  const isRequired = (filter: string) => isTrue(config.get(`filter.${filter}.required`));
  if (paths.length === 0 || ![...config.keys()].some((key) => key.endsWith(".required"))) return {};
  // The index has the attributes from before Codex.
  const { output } = await git.onFiles(["check-attr", "--cached", "-z", "--stdin", "filter"], {
    input: pathList(paths),
  });
  const answers = [...output.toString("latin1").matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
  return Object.fromEntries(
    answers.flatMap(([, path, filter]) => (isRequired(filter!) ? [[path!, `filter:${filter}` as const]] : [])),
  );
}

/** Each submodule's files are compared with the index that set-up made for it. Nothing else of its repository is read. */
export async function editedSubmodules(git: Git): Promise<LeftOut> {
  if (!statsOf(git, ".gitmodules")) return {};
  const { output } = await git.onFiles(["ls-files", "--stage", "-z"]);
  const declared = ["config", "-z", "--blob", ":.gitmodules", "--get-regexp", String.raw`^submodule\..*\.path$`];
  const entries = (await git.text(declared, { allow: [1, 128] })).matchAll(/submodule\.(.*)\.path\n([^\0]*)/g);
  const names = new Map([...entries].flatMap(([, name, path]) => (name!.includes("..") ? [] : [[path!, name!]])));
  const edited: LeftOut = {};
  for (const [, path = ""] of output.toString("latin1").matchAll(/(?<=^|\0)160000 [^\t]*\t([^\0]*)/g)) {
    if (!statsOf(git, path)?.isDirectory()) continue;
    const folder = join(git.cwd, readable(path));
    const index = join(git.cwd, ".git/modules", names.get(readable(path)) ?? readable(path), "index");
    const isEdited = statSync(index, { throwIfNoEntry: false })?.isFile()
      ? await differsFromIndex(git, folder, index)
      : readdirSync(folder).length > 0;
    if (isEdited) edited[path] = "submodule";
  }
  return edited;
}

async function differsFromIndex(git: Git, folder: string, index: string): Promise<boolean> {
  const list = ["-C", folder, "ls-files", "--modified", "--others", "--exclude-standard"];
  return (await git.onFiles(list, { env: { GIT_WORK_TREE: folder, GIT_INDEX_FILE: index } })).output.length > 0;
}

export function listLeftOut(leftOut: LeftOut = {}): string[] {
  const groups = new Map<string, string[]>();
  for (const [path, reason] of Object.entries(leftOut)) {
    const group = `${readable(path).replace(/\/.*/s, "/…")} (${describeWhy(reason)})`;
    if (!groups.has(group)) groups.set(group, []);
    groups.get(group)!.push(`${readable(path)} (${describeWhy(reason)})`);
  }
  return [...groups].flatMap(([group, files]) => (files.length > MOST_NAMED_IN_FOLDER ? group : files));
}

export function leftOutWarnings(leftOut: LeftOut = {}): Warning[] {
  const having = (wanted: (reason: WhyLeftOut) => boolean) =>
    Object.keys(leftOut)
      .flatMap((path) => (wanted(leftOut[path]!) ? readable(path) : []))
      .slice(0, MOST_PATHS_STORED);
  return [
    { code: "edits-setup" as const, paths: having((reason) => !isMovable(reason)) },
    { code: "half-of-move" as const, paths: having((reason) => reason === "half-of-move") },
  ].filter(({ paths }) => paths.length > 0);
}

/** Whether a check in the worktree may have seen a file of Codex's that no commit holds. */
export function holdsLeftOut(worktree: string, record: BranchRecord | undefined): boolean {
  return leftOutInWorktree(worktree, record).length > 0;
}

/** Earlier releases set nothing aside, so their records have no `inWorktree`. */
export function leftOutInWorktree(worktree: string, record: BranchRecord | undefined): string[] {
  return (record?.inWorktree ?? Object.keys(record?.leftOut ?? {})).filter((path) => statsOf({ cwd: worktree }, path));
}
