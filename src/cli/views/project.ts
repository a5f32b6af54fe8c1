import { basename } from "node:path";
import { oneLine } from "../../base/text.ts";
import { projectTop, realDirectory } from "../../system/paths.ts";

const NAME_LIMIT = 24;
const projects = new Map<string, string>();

/** The real path of the top of a directory's repository, or of the directory itself when it is in none. */
export function projectOf(cwd: string): string {
  const known = projects.get(cwd);
  if (known !== undefined) return known;
  const real = realDirectory(cwd);
  const project = projectTop(real);
  projects.set(cwd, project);
  return project;
}

/** A short name for each directory's project, or undefined when they all belong to one. */
export function projectNames(workspaces: readonly string[]): Map<string, string> | undefined {
  if (workspaces.every((cwd) => cwd === workspaces[0])) return undefined;
  const distinct = [...new Set(workspaces)];
  const tops = new Set(distinct.map(projectOf));
  if (tops.size <= 1) return undefined;
  const uses = new Map<string, number>();
  for (const top of tops) uses.set(basename(top), (uses.get(basename(top)) ?? 0) + 1);
  const nameOf = (top: string) =>
    top
      .split("/")
      .slice(uses.get(basename(top)) === 1 ? -1 : -2)
      .join("/") || top;
  return new Map(distinct.map((cwd) => [cwd, oneLine(nameOf(projectOf(cwd)), NAME_LIMIT)]));
}
