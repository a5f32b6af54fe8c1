// Where a host command plainly takes code from. What a program loads unasked, such as a Git hook, is not seen.
import { basename } from "node:path";
import { simpleCommands } from "../base/shell-words.ts";
import { absolutePath } from "../system/paths.ts";

const PROJECT_TOOLS =
  /^(npm|npx|pnpm|yarn|bunx?|deno|make|just|task|rake|bundle|uvx?|poetry|pytest|tox|cargo|go|mvn|gradle|dotnet|composer|mix)$/;
const SHELLS = /^(ba|da|z)?sh$/;
const INTERPRETERS = /^(source|\.|node|tsx|python[\d.]*|ruby|perl|php)$/;

export interface CodeSource {
  path: string;
  /** A tool is called there, and may run anything below it. */
  isProject?: true;
}

/** `cwd` is undefined for `--setup`, whose directory no job has been in. */
export function codeRunBy(command: string, workspace: string, cwd: string | undefined): CodeSource[] {
  const resolved = (word: string) => {
    const path = word
      .replace(/^\$\{?CODEX_LOOP_WORKSPACE\}?(?=\/|$)/, () => workspace)
      .replace(/^\$\{?PWD\}?(?=\/|$)/, ".")
      .replace(/^\$\{?HOME\}?(?=\/|$)/, "~");
    return /[$*]/.test(path) || (cwd === undefined && !/^[/~]/.test(path)) ? undefined : absolutePath(path, cwd);
  };
  const file = (word: string | undefined): CodeSource[] => {
    const path = word && resolved(word);
    return path ? [{ path }] : [];
  };
  const outer: (string | undefined)[] = [];
  return simpleCommands(command).flatMap(([program = "", ...args]) => {
    const name = basename(program);
    if (program === "(") outer.push(cwd);
    if (program === ")" && outer.length > 0) cwd = outer.pop();
    if (name === "cd") cwd = resolved(args.at(-1) ?? "~");
    const own = program.includes("/") ? file(program) : [];
    const isShell = SHELLS.test(name);
    const { options, operand } = firstOperand(args);
    const has = (letters: RegExp) => options.some((option) => letters.test(option));
    if (PROJECT_TOOLS.test(name) || (name.startsWith("python") && has(/^-\w*m$/)))
      return cwd === undefined ? own : [...own, { path: cwd, isProject: true }];
    if (isShell && has(/^-\w*c\w*$/)) return [...own, ...codeRunBy(operand ?? "", workspace, cwd)];
    const isInline = operand === "-" || (!isShell && has(/^(-\w*[cepEr]|--eval|--print)$/));
    return (isShell || INTERPRETERS.test(name)) && !isInline ? [...own, ...file(operand)] : own;
  });
}

function firstOperand(args: readonly string[]): { options: string[]; operand: string | undefined } {
  const isOperand = (word: string, index: number) => !/^-./.test(word) && !/^-(\w*o|[WX])$/.test(args[index - 1] ?? "");
  const position = args.findIndex(isOperand);
  return { options: args.slice(0, position < 0 ? undefined : position), operand: args[position] };
}
