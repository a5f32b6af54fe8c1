import { readFileSync, statSync } from "node:fs";
import { errorCode, errorMessage, Refusal, tolerating, UsageError } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { isObject, isString } from "../base/shape.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import { decodeText } from "../system/files.ts";
import { KEY_NAMES, type KeyName, keyOf } from "./keys.ts";

/** The JSON values that one file sets. Each has been checked, except for `env:` references, which are read on use. */
export interface ConfigFile {
  path: string;
  values: Map<KeyName, unknown>;
}

type Owner = "user" | "project";

const EXAMPLE = `It should look like {"scheduler": {"timezone": "Europe/Paris"}}.`;

/** The variable that an `env:NAME` value refers to. */
export function referencedVariable(value: unknown): string | undefined {
  return isString(value) ? /^env:(.*)$/is.exec(value.trim())?.[1]?.trim() : undefined;
}

export function parseKeyName(typed: string, place: string): KeyName {
  const wanted = typed.trim().toLowerCase();
  const name = KEY_NAMES.find((known) => known === wanted);
  if (name) return name;
  const inSection = KEY_NAMES.find((known) => known.endsWith(`.${wanted.split(".").at(-1)}`));
  const nearest = inSection ? ` Did you mean ${inSection}?` : didYouMean(typed, KEY_NAMES);
  // What follows a colon or an equals sign is a value, typed in the key's place.
  const shown = quoted(redact(typed).replace(/(?<=[:=]).+/s, "…"));
  throw new UsageError(`${shown} ${place}is not a config key.${nearest || ` The keys are ${KEY_NAMES.join(", ")}.`}`);
}

/** A number that changes when the file does, or undefined if there is no file. An unreadable file is refused. */
export function configVersion(path: string): number | undefined {
  try {
    return tolerating(["ENOTDIR"], () => statSync(path, { throwIfNoEntry: false })?.ctimeMs);
  } catch (error) {
    throw new Refusal(
      `The config file ${path} cannot be read: ${errorMessage(error)}. Check its directory's permissions.`,
    );
  }
}

export function readConfigFile(path: string, owner: Owner): ConfigFile {
  // A repository can make it a link to a device or a pipe, which might never end.
  if (owner === "project" && !statSync(path).isFile()) throw new Refusal(`${path} is not a regular file. Remove it.`);
  try {
    const values = [...readEntries(path)].filter(([, value]) => value !== null);
    for (const [name, value] of values) checkValue(name, value, owner, `${name} in ${path}`);
    return { path, values: new Map(values) };
  } catch (error) {
    // The file is wrong, not the command line.
    throw error instanceof UsageError ? new Refusal(error.message) : error;
  }
}

/** Every key in the file with its value as written, unchecked. */
export function readEntries(path: string): Map<KeyName, unknown> {
  const entries = new Map<KeyName, unknown>();
  for (const [typed, value] of flatten(readJsonObject(path), path)) {
    const name = parseKeyName(typed, `in ${path} `);
    if (entries.has(name)) throw setTwice(name, path);
    entries.set(name, value);
  }
  return entries;
}

export function checkValue(name: KeyName, value: unknown, owner: Owner, label: string): void {
  const key = keyOf(name);
  const isReference = referencedVariable(value) !== undefined;
  if (owner === "project" && (!key.project || isReference)) {
    const what = key.project ? "cannot be an env: reference" : "cannot be set";
    throw new Refusal(
      `${label} ${what} by a project, since a cloned repository could supply it. Remove it there and use: codex-loop config set ${name} VALUE`,
    );
  }
  if (!isReference) key.read(value, label);
  // `env:$TOKEN`, expanded by a shell, has the secret where the name belongs.
  if ([value].flat().some((word) => !/^[A-Za-z_]\w*$/.test(referencedVariable(word) ?? "none"))) {
    throw new UsageError(`${label} must have a variable's name after env:, with no $, such as "env:TG_BOT_TOKEN".`);
  }
}

function setTwice(name: string, path: string): Refusal {
  return new Refusal(`${quoted(redact(name))} is set twice in ${path}. Keep one of them, or merge them.`);
}

function readJsonObject(path: string): Record<string, unknown> {
  let text = "";
  let parsed: unknown;
  try {
    text = decodeText(readFileSync(path));
    parsed = text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new Refusal(`The config file ${path} ${whyUnreadable(error, text)}`);
  }
  if (!isObject(parsed)) throw new Refusal(`The config file ${path} does not hold a JSON object. ${EXAMPLE}`);
  const repeated = repeatedKey(text);
  if (repeated !== undefined) throw setTwice(repeated, path);
  return parsed;
}

function whyUnreadable(error: unknown, text: string): string {
  const code = errorCode(error);
  if (code === "ENOENT") return "does not exist. Check the path, or create it with: codex-loop config init";
  if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") return "is not UTF-8 text. Save it as UTF-8.";
  if (!(error instanceof SyntaxError)) return `cannot be read: ${errorMessage(error)}`;
  // V8's own message quotes the text around the fault, which may be a secret.
  const position = / at position (\d+)/.exec(error.message)?.[1];
  const line = position === undefined ? "" : ` at line ${text.slice(0, Number(position)).split("\n").length}`;
  return `is not JSON${line}. Use straight double quotes, and no comments or trailing commas. ${EXAMPLE}`;
}

/** `JSON.parse` keeps only the last of two equal keys, so a section pasted below its twin would undo that one. */
function repeatedKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  for (const [token, key] of json.matchAll(/[{}]|"((?:[^"\\]|\\.)*)"(?:\s*:)?/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (token.endsWith(":")) {
      if (open.at(-1)!.has(key!)) return key;
      open.at(-1)!.add(key!);
    }
  }
  return undefined;
}

function flatten(top: Record<string, unknown>, path: string): [string, unknown][] {
  return Object.entries(top).flatMap(([typed, value]): [string, unknown][] => {
    const outer = typed.trim().toLowerCase();
    const member = KEY_NAMES.find((name) => name.startsWith(`${outer}.`));
    if (member && value === null) return [];
    if (member && !isObject(value)) {
      throw new Refusal(`${outer} in ${path} must be an object of keys, such as ${member}. ${EXAMPLE}`);
    }
    if (!isObject(value) || KEY_NAMES.includes(outer as KeyName)) return [[typed, value]];
    return Object.entries(value).map(([inner, setting]) => [`${typed.trim()}.${inner.trim()}`, setting]);
  });
}
