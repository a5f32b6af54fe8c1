// The files of a work tree, by the names that Git gives them.
import { lstatSync, type Stats } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import { Git } from "./git.ts";

export interface DirtyFile {
  /** One character to a byte, since a file's name need not be UTF-8. */
  path: string;
  isTracked: boolean;
}

/** The files that differ from `what`. Git enters no nested repository, and lists it as `name/`. */
export async function dirtyFiles(git: Git, under = ".", what: "index" | "HEAD" = "index"): Promise<DirtyFile[]> {
  const flags = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const { output } = await git.onFiles(["--literal-pathspecs", "status", ...flags, "--", under]);
  return pathsIn(output)
    .filter((line) => line[1] !== " " || what === "HEAD")
    .map((line) => ({ path: line.slice(3), isTracked: line[1] !== "?" }));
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
export function statsOf(git: Pick<Git, "cwd">, path: string): Stats | undefined {
  const look = (end: number) => tolerating(["ENOENT", "ENOTDIR"], () => lstatSync(pathBytes(git, path.slice(0, end))));
  const leadsStraight = [...path.matchAll(/\//g)].every(({ index }) => look(index)?.isDirectory());
  return leadsStraight ? look(path.length) : undefined;
}

export function pathBytes({ cwd }: Pick<Git, "cwd">, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${cwd}/`), Buffer.from(path, "latin1")]);
}

export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}
