// Reads one task file. It may come from anybody's repository, so it can name nothing outside its project.
import { createHash } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage, Refusal, tolerating, UsageError } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { didYouMean } from "../base/suggest.ts";
import { oneLine, quoted } from "../base/text.ts";
import { inManual } from "../host/program.ts";
import { decodeText, readInput } from "../system/files.ts";
import { absolutePath } from "../system/paths.ts";
import { shortPath } from "./folder.ts";
import { parseFrontMatter, refusalAt, type Setting } from "./front-matter.ts";
import { recipeNames } from "./recipe-names.ts";

export interface TaskFile {
  path: string;
  /** The file's own keys, in lower case, and those that it inherits from a recipe. The prompt is one of the settings. */
  settings: Setting[];
  /** A hash of the settings, so that comments and line ends do not count. */
  hash: string;
}

export const SCHEDULE_KEYS = ["interval", "when", "cron", "at", "after-task"];
const PATH_KEYS = ["cwd", "dotenv", "plan"];
const OTHER_SPELLINGS = new Map([["workspace", "cwd"]]);
const LARGEST_FILE = 288 * 1024;

export function readTaskFile(path: string, project: string): TaskFile {
  const name = oneLine(shortPath(path), 1000);
  const { settings: written, body } = parseFrontMatter(readText(path, name), name);
  const own = written.map((setting) => resolved(setting, project));
  if (body !== "") own.unshift({ key: "prompt", value: body, place: name });
  const repeated = own.find(({ key }, index) => own.findIndex((other) => other.key === key) < index);
  if (repeated) throw refusalAt(repeated.place, `The ${repeated.key} is given twice. Keep one.`);

  const recipe = own.find(({ key }) => key === "recipe");
  const inherited = recipe ? readTaskFile(recipePath(String(recipe.value), recipe.place), project).settings : [];
  const settings = [
    ...notOverridden(inherited, new Set(own.map(({ key }) => key))),
    ...own.filter((setting) => setting !== recipe),
  ];
  const meaning = settings.map(({ key, value }) => JSON.stringify([key, value])).sort();
  return { path, settings, hash: createHash("sha256").update(meaning.join()).digest("base64url") };
}

/** A schedule is replaced as a whole. */
export function notOverridden(settings: readonly Setting[], given: ReadonlySet<string>): Setting[] {
  const isRetimed = SCHEDULE_KEYS.some((key) => given.has(key));
  const hasNoTimeOfDay = given.has("interval") || given.has("after-task");
  const replaced = isRetimed ? [...SCHEDULE_KEYS, "next-run-at", ...(hasNoTimeOfDay ? ["tz"] : [])] : [];
  return settings.filter(({ key }) => !given.has(key) && !replaced.includes(key));
}

/** A name is looked up only among the recipes that come with this program. */
export function recipePath(typed: string, place: string): string {
  const names = recipeNames();
  const name = names.find((known) => known === typed.trim().toLowerCase());
  if (name) return join(inManual("recipes"), `${name}.md`);
  throw new UsageError(
    `${place}: There is no recipe ${quoted(typed)}.${didYouMean(typed, names)} The recipes are ${names.join(", ")}.`,
  );
}

/** The workspace or file that a setting names, which must be in the project once links are followed. */
export function pathInProject({ key, value, place }: Setting, project: string): string {
  const path = absolutePath(String(value), project);
  const real = tolerating(["ENOENT", "ENOTDIR", "ELOOP", "EACCES", "ENAMETOOLONG"], () => realpathSync(path));
  if (!isWithin(real ?? path, project))
    throw refusalAt(place, `${key} leads out of the project, which a task file may not. Name a path in ${project}.`);
  if (real === undefined) throw refusalAt(place, `${path} was not found. Paths start at the top of the project.`);
  if (key === "cwd" ? statSync(real).isDirectory() : statSync(real).isFile()) return real;
  throw refusalAt(place, `${key} must name a ${key === "cwd" ? "directory" : "regular file"}, and ${path} is not one.`);
}

export function isPathKey(key: string): boolean {
  return PATH_KEYS.includes(key);
}

/** Gives a setting its usual key, and replaces a `prompt-file` with that file's text. */
function resolved(written: Setting, project: string): Setting {
  const lowerCase = written.key.toLowerCase();
  const setting = { ...written, key: OTHER_SPELLINGS.get(lowerCase) ?? lowerCase };
  const { key, value, place } = setting;
  if (key === "no-memory" && typeof value === "boolean") return { key: "memory", value: !value, place };
  if (key !== "prompt-file") return setting;
  const text = readText(pathInProject(setting, project), place);
  return { key: "prompt", value: text.replaceAll("\r\n", "\n").trim(), place };
}

function readText(path: string, place: string): string {
  let problem = "The file is past the limit of 288 KiB. Put the long part in a file that the prompt names.";
  try {
    // Opening a named pipe would wait for ever.
    if (!statSync(path).isFile()) throw refusalAt(place, "This is not a regular file. Put the file itself here.");
    const bytes = readInput(path, LARGEST_FILE);
    if (bytes) return decodeText(bytes);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    problem =
      errorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? "The file is not UTF-8 text. Save it as UTF-8."
        : `The file cannot be read (${errorMessage(error)}). Check the path.`;
  }
  throw refusalAt(place, problem);
}
