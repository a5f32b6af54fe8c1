// What the word under the cursor can be, from the command table and the placeholders in each command's help.
import { KEY_NAMES } from "../../config/keys.ts";
import { recipeNames } from "../../task-file/recipe-names.ts";
import { isClosed, type Task } from "../../task/task.ts";
import { findFlag, looksLikeFlag } from "../arguments.ts";
import { takeName } from "../command-name.ts";
import { type Flags, GLOBAL_FLAGS } from "../command.ts";
import { Session } from "../session.ts";
import { COMMANDS } from "../table.ts";

type Candidate = [word: string, description: string];
type Candidates = Candidate[] | "files";

const hasChange = ({ status }: Task) => status.change?.pending !== undefined;

/** The tasks that a command can do something with. Any other command is offered all of them. */
const TAKES: Record<string, (task: Task) => boolean> = {
  accept: hasChange,
  diff: hasChange,
  discard: hasChange,
  cancel: (task) => !isClosed(task),
  pause: ({ status }) => status.phase === "active",
  resume: ({ status }) => status.phase !== "active",
};

/** `before` has the finished words after the program's name, and `current` the one that is being typed. */
export async function candidatesFor(before: readonly string[], current: string): Promise<Candidates> {
  const all = await everyCandidate(before, current);
  return all === "files" ? all : all.filter(([word]) => word.toLowerCase().startsWith(current.toLowerCase()));
}

async function everyCandidate(before: readonly string[], current: string): Promise<Candidates> {
  const isHelp = before[0] === "help";
  const { name, tokens } = takeName(isHelp ? before.slice(1) : before);
  if (isHelp) return [...nextWordsOf(name), ...(name === "" ? bare(["--all"]) : [])];
  const command = await COMMANDS.find((entry) => entry.name === name)?.load();
  const flags: Flags = { ...command?.flags, ...GLOBAL_FLAGS };
  if (tokens.includes("--")) return "files";
  const { given, words, awaited } = readSoFar(tokens, flags);
  const ids = () => taskIds(new Session(given), name).filter(([id]) => !words.includes(id));

  if (awaited) return valuesOf(awaited, flags[awaited]!.value!, ids);
  if (current.startsWith("-")) {
    const typed = current.split("=")[0]!;
    const [flag, { value } = { value: undefined }] = findFlag(flags, typed) ?? [];
    if (typed === current || !flag || !value) return flagsLeft(flags, given);
    const values = valuesOf(flag, value, ids);
    return values === "files" ? values : values.map(([word, about]) => [`${typed}=${word}`, about]);
  }
  const subcommands = words.length === 0 ? nextWordsOf(name) : [];
  const placeholder = /^\[?([\w|]+)(…?)/.exec(command?.usage ?? "");
  if (!placeholder || (words.length > 0 && !placeholder[2])) return subcommands;
  const values = placeholder[1] === "ID" ? ids() : valuesOf("", placeholder[1]!, ids);
  return values === "files" ? values : [...subcommands, ...values];
}

/** A line that is being typed may be wrong or unfinished, so nothing is refused. `awaited` is a flag with no value yet. */
function readSoFar(tokens: readonly string[], flags: Flags) {
  const given: Record<string, string> = {};
  const words: string[] = [];
  let awaited: string | undefined;
  for (const token of tokens) {
    const [typed = "", ...attached] = token.split("=");
    const [name, flag] = findFlag(flags, typed) ?? [];
    if (awaited) given[awaited] = token;
    else if (name) given[name] = attached.join("=");
    else if (!looksLikeFlag(token)) words.push(token);
    awaited = !awaited && flag?.value && attached.length === 0 ? name : undefined;
  }
  return { given, words, awaited };
}

function nextWordsOf(name: string): Candidate[] {
  const start = name && `${name} `;
  const next = new Map<string, string>(name === "" ? [["help", "show help"]] : []);
  for (const entry of COMMANDS.filter((other) => other.name.startsWith(start))) {
    const [word = "", more] = entry.name.slice(start.length).split(" ");
    if (more === undefined || !next.has(word)) next.set(word, more === undefined ? entry.summary : "");
  }
  return [...next];
}

function flagsLeft(flags: Flags, given: Record<string, string>): Candidate[] {
  return Object.entries(flags)
    .filter(([name, { hidden, repeats }]) => !hidden && (repeats || !(name in given)))
    .map(([name, { help }]) => [`--${name}`, help]);
}

function valuesOf(flag: string, placeholder: string, ids: () => Candidate[]): Candidates {
  if (flag === "task" || flag === "after-task") return ids();
  if (flag === "recipe") return bare(recipeNames());
  if (placeholder === "KEY") return bare(KEY_NAMES);
  if (/^(FILE|DIR|PATH|GLOB)\b/.test(placeholder)) return "files";
  return bare(placeholder.split("|").filter((choice) => /^[a-z]+$/.test(choice)));
}

function taskIds({ store }: Session, command: string): Candidate[] {
  const tasks = store.read().tasks.filter(TAKES[command] ?? (() => true));
  return tasks.map(({ id, spec }) => [id, spec.prompt]);
}

function bare(words: readonly string[]): Candidate[] {
  return words.map((word) => [word, ""]);
}
