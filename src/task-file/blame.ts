import { Refusal } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { shortPath } from "./folder.ts";
import { refusalAt } from "./front-matter.ts";
import { SCHEDULE_KEYS, type TaskFile } from "./task-file.ts";

/** Gives a refusal that was worded for flags the file and line of the key that it is about. */
export function blaming<T>({ path, settings }: TaskFile, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { message } = error;
    const flag = /--([a-z-]+)/.exec(message)?.[1];
    const culprit =
      settings.find(({ key }) => key === flag) ??
      settings.find(({ value }) => message.includes(quoted(String(value)))) ??
      settings.find(({ key }) => key === "prompt" && message.startsWith("The prompt")) ??
      settings.find(({ key }) => SCHEDULE_KEYS.includes(key));
    throw refusalAt(culprit?.place ?? shortPath(path), message);
  }
}
