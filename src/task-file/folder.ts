// A folder of task files, and the project that it belongs to.
import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { Refusal, tolerating } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { quoted } from "../base/text.ts";
import { isDirectory } from "../system/files.ts";
import { absolutePath, projectTop, realPath, repositoryTop } from "../system/paths.ts";
import { TASK_ID } from "../task/id.ts";

export const USUAL_FOLDER = ".codex/loops";
const MOST_FILES = 500;

/** Both are real paths. */
export interface Folder {
  path: string;
  project: string;
}

export function shortPath(path: string): string {
  return isWithin(path, process.cwd()) ? relative(process.cwd(), path) || "." : path;
}

/** A folder that lies in no project serves the one that `workspace` is in. */
export function folderAt(path: string, workspace: string): Folder {
  const owner = path.endsWith(`/${USUAL_FOLDER}`) ? dirname(dirname(path)) : repositoryTop(path);
  return { path, project: owner ?? projectTop(workspace) };
}

/** `typed` is the folder, or a project that has the usual one. The folder may be gone, as Git drops an empty one. */
export function chooseFolder(typed: string | undefined): Folder {
  const here = process.cwd();
  if (typed === undefined) return usualFolder(projectTop(here));
  const path = absolutePath(typed);
  if (path.endsWith(`/${USUAL_FOLDER}`)) return usualFolder(dirname(dirname(path)));
  const isProject = isDirectory(join(path, USUAL_FOLDER)) || repositoryTop(path) === path;
  return isProject ? usualFolder(path) : folderAt(realPath(path), here);
}

function usualFolder(top: string): Folder {
  const project = realPath(top);
  const path = join(project, USUAL_FOLDER);
  if (realPath(path) === path) return { path, project };
  throw new Refusal(`${path} is a link, and may lead to files that Codex can write. Make it a real folder.`);
}

export function nameOf(path: string): string {
  return basename(path).slice(0, -".md".length);
}

/** The paths of its task files, or undefined when the folder is gone. */
export function listTaskFiles({ path }: Folder): string[] | undefined {
  if (!isDirectory(path) && tolerating(["ENOENT"], () => realpathSync(path)))
    throw new Refusal(
      `${path} is not a folder. Name the folder of task files, or use a single file with: codex-loop add --recipe FILE`,
    );
  const entries = tolerating(["ENOENT"], () => readdirSync(path, { withFileTypes: true }))?.filter(
    ({ name }) => /^[^.].*\.md$/is.test(name) && name.toLowerCase() !== "readme.md",
  );
  if (entries && entries.length > MOST_FILES)
    throw new Refusal(`${path} is past the limit of ${MOST_FILES} task files. Use the queue for that much work.`);
  const seen = new Set<string>();
  return entries
    ?.map((entry) => {
      const refusal = (problem: string) => new Refusal(`${quoted(entry.name)} in ${shortPath(path)} ${problem}`);
      if (!entry.isFile()) throw refusal("is a link or not a regular file. Put the file itself there.");
      if (!TASK_ID.test(nameOf(entry.name)))
        throw refusal("cannot name a task. Use up to 64 letters, digits, dots, dashes and underscores before .md.");
      if (seen.has(entry.name.toLowerCase())) throw refusal("differs from another file only in case. Rename one.");
      seen.add(entry.name.toLowerCase());
      return join(path, entry.name);
    })
    .sort();
}
