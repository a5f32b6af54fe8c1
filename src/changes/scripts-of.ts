// The files that a command runs. This is a guess from its text, so it only widens what is put back or protected.
import { posix } from "node:path";
import { dig, isString, tryParseJson } from "../base/shape.ts";

/** Gives the text of a tracked file, by its path from the top of the repository. */
export type ReadFile = (path: string) => Promise<string | undefined>;

const TOKEN = /#[^\n]*|&&|\|\||\d*[<>]+&?|[;&|\n()]|(?:\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|[^\s;&|()<>'"\\])+/g;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;
/** Words that stand before the program, with their flags and numbers. */
const PREFIX =
  /^(\w+=.*|-.*|[\d.]+[smh]?|[!{]|if|then|else|do|exec|env|time|timeout|nice|command|cross-env|npx|bunx|c8|nyc|uv|poetry|pipenv|pdm|bundle|run)$/s;
const SHELL = /^((ba|da|z|k)?sh|source|\.)$/;
const INTERPRETER = /^(node|tsx|ts-node|deno|bun|python[\d.]*|pypy3?|ruby|perl|php|lua|Rscript|julia|elixir|go)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
/** With one of these an interpreter runs no file, or only reads it. */
const RUNS_NO_FILE = /^(-[cenpl]|--check|--eval|--print|check|lint|fmt|build|vet)$/;
const TAKES_VALUE = /^(-[rWXI]|--require|--import|--loader|-[a-z]*o)$/;
const NAMED_AS_CHECK =
  /(^|[/._-])(tests?|specs?|checks?|verify|validate|lint|ci|bench(marks?)?|perf|measure|eval(uate)?|score|smoke)([/._-]|$)/i;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|dist)\//;
const ENTRY_POINT = /(^|\/)(main|index|app|cli|server)(\.\w+)?$/;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

interface Call {
  words: string[];
  /** Something else reads what it prints, so it may be the program under test. */
  isExamined: boolean;
}

/**
 * The tracked files that `command` runs when it starts in `folder`, with the manifests through which it finds them.
 * The code under work is none of them: not a file that is only an argument, and not a program whose output is examined.
 */
export async function scriptsOf(command: string, folder: string, read: ReadFile): Promise<string[]> {
  const search = new Search(read);
  await search.follow(command, folder, false);
  return [...search.found];
}

class Search {
  readonly found = new Set<string>();
  readonly #followed = new Set<string>();
  readonly #read: ReadFile;

  constructor(read: ReadFile) {
    this.#read = async (path) => (/^\.\.?(\/|$)|\/$/.test(path) ? undefined : read(path));
  }

  async follow(command: string, start: string, isInner: boolean): Promise<void> {
    const key = `${start}\0${command}`;
    if (this.#followed.has(key)) return;
    this.#followed.add(key);
    let folder = start;
    for (const { words, isExamined } of callsIn(command)) {
      const [program, ...args] = words.slice(words.findIndex((word) => !PREFIX.test(word)));
      if (program === "cd") folder = posix.join(folder, args[0] ?? "");
      else if (program) await this.#call(program, args, folder, isInner || isExamined);
    }
  }

  async #call(program: string, args: string[], folder: string, isInner: boolean): Promise<void> {
    const name = posix.basename(program);
    if (PACKAGE_MANAGER.test(name)) await this.#packageScript(args, folder, isInner);
    if (name === "make") return this.#makeTargets(args, folder);
    if (!SHELL.test(name) && !INTERPRETER.test(name))
      return program.includes("/") ? this.#script(program, folder, isInner) : undefined;
    for (let index = 0; index < args.length; index++) {
      const [word, next = ""] = [args[index]!, args[index + 1]];
      if (SHELL.test(name) && /^-[a-z]*c$/.test(word)) return this.follow(next, folder, isInner);
      if (SHELL.test(name) ? word === "-n" : RUNS_NO_FILE.test(word)) return;
      if (word === "-m") {
        for (const end of [".py", "/__main__.py"]) await this.#script(next.replaceAll(".", "/") + end, folder, isInner);
        return;
      }
      if (TAKES_VALUE.test(word)) await this.#script(args[++index] ?? "", folder, true);
      else if (!/^(-|run$)/.test(word)) return this.#script(word, folder, isInner);
    }
  }

  /** A script that another one starts is as likely to be the program under test, so only its name can speak for it. */
  async #script(word: string, folder: string, isInner: boolean): Promise<void> {
    const path = posix.join(folder, word);
    const isSource = SOURCE_FOLDER.test(word);
    const isNamed = NAMED_AS_CHECK.test(isSource ? posix.basename(word) : word);
    if (posix.isAbsolute(word) || (!isNamed && (isInner || isSource || ENTRY_POINT.test(word)))) return;
    const text = await this.#take(path);
    if (text && (/\.(ba)?sh$/.test(path) || /^#!.*\b(ba|da|z)?sh\b/.test(text))) await this.follow(text, folder, true);
  }

  async #packageScript(args: string[], folder: string, isInner: boolean): Promise<void> {
    const [first, ...rest] = args.filter((word) => !/^(-.*|run|run-script)$/.test(word));
    if (first === "exec" && rest[0]) return this.#call(rest[0], rest.slice(1), folder, isInner);
    const name = first === "t" ? "test" : first;
    const path = posix.join(folder, "package.json");
    const manifest = tryParseJson((await this.#read(path))?.replace(/^\uFEFF/, "") ?? "");
    const scripts = ["pre", "", "post"].map((when) => dig(manifest, "scripts", `${when}${name}`)).filter(isString);
    if (scripts.length > 0) this.found.add(path);
    for (const script of scripts) await this.follow(script, folder, isInner);
  }

  async #makeTargets(args: string[], start: string): Promise<void> {
    const valueOf = (flag: string) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
    const [folder, named] = [posix.join(start, valueOf("-C") ?? ""), valueOf("-f")];
    for (const name of named ? [named] : MAKEFILES) {
      const text = (await this.#take(posix.join(folder, name)))?.replaceAll("\r\n", "\n") ?? "";
      const rules = [...text.matchAll(/^(\w[^:=\n]*):(?!=)(.*)\n((?:\t.*\n?)*)/gm)].map(([, names, needs, recipe]) => ({
        names: names!.trim().split(/\s+/),
        needs: needs!.trim().split(/\s+/),
        recipe: recipe!.replace(/^\t[@+-]*/gm, ""),
      }));
      const asked = rules.flatMap(({ names }) => names).filter((target) => args.includes(target));
      // A set's iterator also visits what is added on the way.
      const targets = new Set(asked.length > 0 ? asked : rules[0]?.names);
      for (const target of targets)
        for (const { needs, recipe } of rules.filter(({ names }) => names.includes(target))) {
          for (const need of needs) targets.add(need);
          await this.follow(recipe, folder, true);
        }
    }
  }

  async #take(path: string): Promise<string | undefined> {
    const text = await this.#read(path);
    if (text !== undefined) this.found.add(path);
    return text;
  }
}

function callsIn(command: string): Call[] {
  const calls: Call[] = [{ words: [], isExamined: false }];
  let isTarget = false;
  const outer = command.replace(/\\\r?\n/g, " ").replace(SUBSTITUTION, "_");
  for (const token of outer.match(TOKEN) ?? []) {
    const call = calls.at(-1)!;
    const isRedirection = /^\d*[<>]/.test(token);
    if (token === "|" || /^1?>+$/.test(token)) call.isExamined = true;
    if (/^[;&|\n()]/.test(token)) calls.push({ words: [], isExamined: false });
    else if (!isRedirection && !isTarget && !token.startsWith("#"))
      call.words.push(token.replace(/'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\([^])/g, "$1$2$3"));
    isTarget = isRedirection;
  }
  const inner = [...command.matchAll(SUBSTITUTION)].flatMap(([, first, second]) => callsIn(first ?? second!));
  return [...calls, ...inner.map(({ words }) => ({ words, isExamined: true }))];
}
