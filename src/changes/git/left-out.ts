// The job's files that no commit can hold: which they are, and where they go.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Git, isTrue } from "./git.ts";
import { type DirtyFile, pathBytes, pathList, readable, statsOf } from "./tree-files.ts";

const MADE_BY_SETUP = "made by --setup";
const LARGEST_FILE_BYTES = 10 * 1024 * 1024;

/** Files of the job's that no commit takes, by path, each with the reason. */
export type LeftOut = Record<string, string>;

export function whyLeftOut({ path, isTracked }: DirtyFile, stats: Stats | undefined, isFromSetup: boolean) {
  if (isFromSetup && !isTracked) return MADE_BY_SETUP;
  if (path.endsWith("/")) return "a repository of its own";
  return stats && stats.size > LARGEST_FILE_BYTES ? "over 10 MB" : undefined;
}

/** No filter is run here, and without theirs an LFS file would be committed whole and a git-crypt file in the clear. */
export async function needingFilters(git: Git, paths: readonly string[]): Promise<LeftOut> {
  const config = await git.config();
  const isRequired = (filter: string) => isTrue(config.get(`filter.${filter}.required`));
  if (paths.length === 0 || ![...config.keys()].some((key) => key.endsWith(".required"))) return {};
  // The index has the attributes from before the job.
  const { output } = await git.onFiles(["check-attr", "--cached", "-z", "--stdin", "filter"], {
    input: pathList(paths),
  });
  const answers = [...output.toString("latin1").matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
  return Object.fromEntries(
    answers.flatMap(([, path, filter]) => (isRequired(filter!) ? [[path!, `needs Git's ${filter} filter`]] : [])),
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
    if (isEdited) edited[path] = "edits in a submodule";
  }
  return edited;
}

async function differsFromIndex(git: Git, folder: string, index: string): Promise<boolean> {
  const list = ["-C", folder, "ls-files", "--modified", "--others", "--exclude-standard"];
  return (await git.onFiles(list, { env: { GIT_WORK_TREE: folder, GIT_INDEX_FILE: index } })).output.length > 0;
}

/** Moves the job's files that no commit holds out of a worktree that is about to go. Gives their folder, if it has any. */
export function setAside(worktree: string, leftOut: LeftOut = {}): string | undefined {
  const [from, to] = [{ cwd: worktree }, { cwd: `${worktree}.left-out` }];
  const paths = Object.keys(leftOut)
    .filter((path) => leftOut[path] !== MADE_BY_SETUP)
    .map((path) => path.replace(/\/$/, ""))
    .filter((path) => statsOf(from, path));
  for (const path of paths) {
    // What an earlier run left there may be a link, which must not lead the move elsewhere.
    const parts = path.split("/").map((_, index, all) => all.slice(0, index + 1).join("/"));
    const inTheWay = parts.find((part) => part === path || statsOf(to, part)?.isDirectory() === false)!;
    rmSync(pathBytes(to, inTheWay), { recursive: true, force: true });
    mkdirSync(pathBytes(to, dirname(path)), { recursive: true });
    renameSync(pathBytes(from, path), pathBytes(to, path));
  }
  return paths.length > 0 ? to.cwd : undefined;
}

export function listLeftOut(leftOut: LeftOut = {}): string[] {
  return Object.entries(leftOut).map(([path, reason]) => `${readable(path)} (${reason})`);
}

/** Whether the worktree still has a file of the job's that no commit holds. */
export function holdsLeftOut(path: string, record: { leftOut?: LeftOut } | undefined): boolean {
  return Object.keys(record?.leftOut ?? {}).some((file) => existsSync(join(path, readable(file))));
}
