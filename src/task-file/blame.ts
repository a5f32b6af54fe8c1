import { Refusal } from "../base/errors.ts";
import { shortPath } from "./folder.ts";
import { refusalAt } from "./front-matter.ts";
import { SCHEDULE_KEYS, type TaskFile } from "./task-file.ts";

/** Gives a refusal that was worded for flags the file and line of the key that it is about. */
export function blaming<T>({ path, settings }: TaskFile, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const culprit =
      settings.find(({ key }) => key === error.flag) ?? settings.find(({ key }) => SCHEDULE_KEYS.includes(key));
    throw refusalAt(culprit?.place ?? shortPath(path), error.message);
  }
}
