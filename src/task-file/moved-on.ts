// Whether folders that were applied still say what their tasks do.
import { basename, dirname } from "node:path";
import { errorCode, Refusal } from "../base/errors.ts";
import type { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";
import { isEnded } from "../task/task.ts";
import { type Folder, folderAt, listTaskFiles } from "./folder.ts";
import { isMadeBy, taskOf } from "./ownership.ts";
import { readTaskFile } from "./task-file.ts";

interface MovedOn {
  folder: Folder;
  /** Such as "review.md changed". */
  differences: string[];
}

export function foldersThatMovedOn(store: Store): MovedOn[] {
  const draft = store.view();
  const folders: Folder[] = [];
  for (const task of draft.state.tasks) {
    const { file, cwd } = task.spec;
    if (file && !isEnded(task) && !folders.some((folder) => isMadeBy(folder, task)))
      folders.push(folderAt(dirname(file.path), cwd));
  }
  return folders
    .map((folder) => ({ folder, differences: unlessUnreadable(() => compare(draft, folder)) ?? ["it cannot be read"] }))
    .filter(({ differences }) => differences.length > 0);
}

function compare(draft: Draft, folder: Folder): string[] {
  const files = (listTaskFiles(folder) ?? []).map((path) => {
    const hash = unlessUnreadable(() => readTaskFile(path, folder.project).hash) ?? "";
    return { path, hash, task: taskOf(draft, folder, { path, hash }) };
  });
  const gone = draft.state.tasks.filter(
    (task) => isMadeBy(folder, task) && !isEnded(task) && !files.some((file) => file.task?.id === task.id),
  );
  return [
    ...files.flatMap(({ path, hash, task }) => {
      if (!task || task.status.reason?.code === "file-removed") return `${basename(path)} is new`;
      return task.spec.file?.hash === hash ? [] : `${basename(path)} changed`;
    }),
    ...gone.map(({ spec }) => `${basename(spec.file!.path)} is gone`),
  ];
}

/** `apply` says what is wrong with a file. `status` must work whatever a repository holds. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal || errorCode(error) !== undefined) return undefined;
    throw error;
  }
}
