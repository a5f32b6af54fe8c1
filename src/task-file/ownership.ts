// Which tasks a folder has made, and the id that each of its files has or gets.
import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import { isWithin } from "../base/paths.ts";
import type { Draft } from "../store/draft.ts";
import { isDirectory } from "../system/files.ts";
import type { Task } from "../task/task.ts";
import { type Folder, nameOf } from "./folder.ts";
import type { TaskFile } from "./task-file.ts";

/** A folder outside the project may serve several projects, and each has its own tasks. */
export function isMadeBy({ path, project }: Folder, { spec: { file, cwd } }: Task): boolean {
  return file !== undefined && dirname(file.path) === path && (isWithin(path, project) || isWithin(cwd, project));
}

/** The ids that a file's task may have, best first. They depend only on paths, so a task is found again even in the archive. */
export function possibleIds(folder: Folder, filePath: string): string[] {
  const name = nameOf(filePath);
  const project = basename(folder.project).replace(/[^\w.-]+/g, "-");
  const digest = createHash("sha256").update(`${folder.project}\0${folder.path}\0${name.toLowerCase()}`).digest("hex");
  return [name, `${name}-${project}`.slice(0, 64), `${name.slice(0, 55)}-${digest.slice(0, 8)}`];
}

/** The task that a file has made, in whatever phase. It follows an unchanged file when the project has moved. */
export function taskOf(draft: Draft, folder: Folder, { path, hash }: Pick<TaskFile, "path" | "hash">) {
  const namesakes = [...draft.state.tasks, ...possibleIds(folder, path).flatMap((id) => draft.find(id) ?? [])].filter(
    ({ spec: { file } }) => file && basename(file.path).toLowerCase() === basename(path).toLowerCase(),
  );
  return (
    namesakes.find((task) => isMadeBy(folder, task)) ??
    namesakes.find(({ spec }) => spec.file?.hash === hash && !isDirectory(spec.cwd))
  );
}
