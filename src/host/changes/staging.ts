// From the files of a tree that a job has written to a Git tree.
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { tolerating } from "../../base/errors.ts";
import { type Git, isTrue } from "../git.ts";

const MADE_BY_SETUP = "made by --setup";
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

/** Brings the index up to the files. A tree that is only measured may hold what no commit should. */
export async function stage(git: Git, use: "commit" | "measure", known: NotTheJobs = {}, under = ".") {
  const { fromSetup = {}, fromCheck = {} } = known;
  const dirty = (await dirtyFiles(git, under))
    .map((file) => ({ ...file, stats: statsOf(git, file.path) }))
    .filter(({ path, stats }) => ![fromSetup[path], fromCheck[path]].includes(stampOf(stats)));
  const written = dirty.flatMap(({ path, stats }) => (stats?.isFile() ? path : []));
  const leftOut: LeftOut =
    use === "commit" ? { ...(await needingFilters(git, written)), ...(await editedSubmodules(git)) } : {};
  for (const file of dirty) {
    const reason = whyLeftOut(file, file.stats, Object.hasOwn(fromSetup, file.path));
    if (reason) leftOut[file.path] = reason;
  }
  const paths = dirty.filter(({ path }) => !Object.hasOwn(leftOut, path));
  // A path that is gone, or is now a directory or behind a link, must leave before what replaces it can come.
  const isFile = ({ stats }: (typeof paths)[number]) => stats?.isFile() || stats?.isSymbolicLink();
  const update = async (flags: string[], files: DirtyFile[]) => {
    const input = pathList(files.map(({ path }) => path));
    if (files.length > 0) await git.onFiles(["update-index", ...flags, "-z", "--stdin"], { input });
  };
  await update(
    ["--force-remove"],
    paths.filter((file) => !isFile(file)),
  );
  await update(["--add", "--replace"], paths.filter(isFile));
  return { tree: (await git.onFiles(["write-tree"])).output.toString().trim(), leftOut };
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

/** Each is asked through the Git directory that set-up made for it, since the job can rewrite its own `.git`. */
async function editedSubmodules(git: Git): Promise<LeftOut> {
  if (!existsSync(join(git.cwd, ".gitmodules"))) return {};
  const modules = await git.text(["rev-parse", "--path-format=absolute", "--git-path", "modules"]);
  const { output } = await git.onFiles(["ls-files", "--stage", "-z"]);
  const declared = ["config", "-z", "--blob", "HEAD:.gitmodules", "--get-regexp", String.raw`^submodule\..*\.path$`];
  const entries = (await git.text(declared, { allow: [1, 128] })).matchAll(/submodule\.(.*)\.path\n([^\0]*)/g);
  const names = new Map([...entries].flatMap(([, name, path]) => (name!.includes("..") ? [] : [[path!, name!]])));
  const edited: LeftOut = {};
  for (const [, path = ""] of output.toString("latin1").matchAll(/(?<=^|\0)160000 [^\t]*\t([^\0]*)/g)) {
    if (!statsOf(git, path)?.isDirectory()) continue;
    const [folder, own] = [join(git.cwd, readable(path)), join(modules, names.get(readable(path)) ?? readable(path))];
    const isEdited = existsSync(join(own, "HEAD"))
      ? (await dirtyFiles(git.inTree(folder, own), ".", "HEAD")).length > 0
      : !existsSync(modules) && readdirSync(folder).length > 0;
    if (isEdited) edited[path] = "edits in a submodule";
  }
  return edited;
}

/** For Git's `-z --stdin`. */
export function pathList(paths: readonly string[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
}

function whyLeftOut({ path, isTracked }: DirtyFile, stats: Stats | undefined, isFromSetup: boolean) {
  if (isFromSetup && !isTracked) return MADE_BY_SETUP;
  if (path.endsWith("/")) return "a repository of its own";
  return stats && stats.size > LARGEST_FILE_BYTES ? "over 10 MB" : undefined;
}

/** Undefined for a path that is gone, or that now leads through a link. */
export function statsOf(git: Pick<Git, "cwd">, path: string): Stats | undefined {
  const look = (end: number) => tolerating(["ENOENT", "ENOTDIR"], () => lstatSync(pathBytes(git, path.slice(0, end))));
  const leadsStraight = [...path.matchAll(/\//g)].every(({ index }) => look(index)?.isDirectory());
  return leadsStraight ? look(path.length) : undefined;
}

export function pathBytes({ cwd }: Pick<Git, "cwd">, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${cwd}/`), Buffer.from(path, "latin1")]);
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size} ${stats.mtimeMs}` : "gone";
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

export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}
