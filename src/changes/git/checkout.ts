// What `accept` must know of the user's checkout before it writes there.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { someOf } from "../../task/change.ts";
import type { Git, Repository } from "./git.ts";
import { pathBytes, pathsIn, readable, statsOf } from "./tree-files.ts";

/** The files that Git keeps while a command waits to be continued. The first that exists names the command. */
const UNFINISHED = {
  "rebase-apply/applying": "git am",
  "rebase-apply": "git rebase",
  "rebase-merge": "git rebase",
  MERGE_HEAD: "git merge",
  CHERRY_PICK_HEAD: "git cherry-pick",
  REVERT_HEAD: "git revert",
  sequencer: "git cherry-pick or git revert",
};

const MOST_NAMED = 200;

/** A path that differs between two trees. */
export interface TouchedPath {
  path: string;
  action: "adds" | "edits" | "deletes";
  /** The object that the second tree has there. */
  object: string;
  isSubmodule: boolean;
}

export function requireNothingUnfinished({ gitDirectory }: Repository): void {
  const command = Object.entries(UNFINISHED).find(([file]) => existsSync(join(gitDirectory, file)))?.[1];
  if (command) throw new Refusal(`a ${command} is in progress. Finish or abort it, then accept again.`);
}

export async function touchedPaths(git: Git, from: string, to: string): Promise<TouchedPath[]> {
  const output = await git.withFilters(["diff-tree", "-r", "-z", "--no-renames", from, to]);
  return [...output.toString("latin1").matchAll(/:(\d+) (\d+) \w+ (\w+) (\w)\0([^\0]*)\0/g)].map(
    ([, oldMode, newMode, object = "", letter, path = ""]) => ({
      path,
      action: letter === "A" ? "adds" : letter === "D" ? "deletes" : "edits",
      object,
      isSubmodule: oldMode === "160000" || newMode === "160000",
    }),
  );
}

/** The paths that differ from HEAD, each with the two letters of `git status`: one for the index and one for the file. */
export async function uncommitted(
  git: Git,
  untracked: "no" | "all" = "no",
  only: string[] = [],
): Promise<Map<string, string>> {
  const flags = ["--porcelain", "-z", `--untracked-files=${untracked}`, "--no-renames", "--ignore-submodules=all"];
  const output = await git.withFilters([
    "--no-optional-locks",
    "--literal-pathspecs",
    "status",
    ...flags,
    "--",
    ...only,
  ]);
  return new Map(pathsIn(output).map((line) => [line.slice(3), line.slice(0, 2)]));
}

/** Once this has passed, whatever appears at a touched path is Git's doing and may be taken back. */
export async function requireNothingInTheWay(git: Git, touched: readonly TouchedPath[]): Promise<void> {
  // A command line holds only so many paths, and only such as are text.
  const canBeNamed = touched.length <= MOST_NAMED && touched.every(({ path }) => /^[ -~]+$/.test(path));
  const states = await uncommitted(git, "no", canBeNamed ? touched.map(({ path }) => path) : []);
  const deleted = new Set(touched.flatMap(({ path, action }) => (action === "deletes" ? path : [])));
  const inTheWay = touched.flatMap(({ path, action, isSubmodule }) => {
    if (states.has(path)) return path;
    return action === "adds" && !isSubmodule ? filesInPlaceOf(git, path).filter((file) => !deleted.has(file)) : [];
  });
  if (inTheWay.length > 0)
    throw new Refusal(
      `your uncommitted edits to ${someOf([...new Set(inTheWay)].map(readable))} are in the way. Commit, stash or move them, then accept again.`,
    );
}

/** The files, ignored ones among them, that would have to go for a new file at `path`. */
function filesInPlaceOf(git: Git, path: string): string[] {
  const stats = statsOf(git, path);
  if (stats?.isDirectory())
    return readdirSync(pathBytes(git, path), "latin1").flatMap((name) => filesInPlaceOf(git, `${path}/${name}`));
  const parents = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  return stats ? [path] : parents.filter((parent) => statsOf(git, parent)?.isDirectory() === false);
}
