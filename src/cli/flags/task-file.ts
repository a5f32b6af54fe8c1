// From a task file's keys to the flags that they stand for.
import { didYouMean } from "../../base/suggest.ts";
import { quoted } from "../../base/text.ts";
import { refusalAt, type Setting } from "../../task-file/front-matter.ts";
import { isPathKey, pathInProject } from "../../task-file/task-file.ts";
import type { Flags } from "../command.ts";
import { TASK_FLAGS } from "./task.ts";
import { TIMING_FLAGS } from "./timing.ts";

const KEYS: Flags = { ...TIMING_FLAGS, ...TASK_FLAGS };

/** Keys that people bring from the files of other schedulers. */
const FOREIGN_KEYS: [keys: string[], advice: string][] = [
  [["id", "name", "title"], "The file's name is the task's id. Remove this line."],
  [
    ["schedule", "rrule", "every"],
    "Give the schedule to when, as in when: weekdays 9:00. It takes cron and RRULEs too.",
  ],
  [["description"], "Put # before this line to keep it as a comment."],
  [["timezone"], "Write tz."],
];

export function flagsOf(settings: readonly Setting[], project: string): Record<string, string | true> {
  const flags = settings.map((setting) => [setting.key, flagValue(setting, project)]);
  return Object.fromEntries(flags.filter(([, value]) => value !== false));
}

function flagValue(setting: Setting, project: string): string | boolean {
  const { key, value, place } = setting;
  const advice = FOREIGN_KEYS.find(([keys]) => keys.includes(key))?.[1];
  if (advice) throw refusalAt(place, `A task file has no key ${key}. ${advice}`);
  if (!Object.hasOwn(KEYS, key)) {
    const hint = didYouMean(key, Object.keys(KEYS)) || " The keys are the task flags in: codex-loop add --help";
    throw refusalAt(place, `Unknown key ${quoted(key)}.${hint}`);
  }
  const placeholder = KEYS[key]!.value;
  if (placeholder === undefined && typeof value !== "boolean")
    throw refusalAt(place, `${key} is a switch. Write true or false, without quotes.`);
  if (placeholder !== undefined && typeof value === "boolean")
    throw refusalAt(
      place,
      `${key} takes ${placeholder}, and is not a switch. Remove the line, or put the word in quotes.`,
    );
  return isPathKey(key) ? pathInProject(setting, project) : value;
}
