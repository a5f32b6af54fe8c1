// What the host runs or reads on trust, where a job that edits its directory in place could rewrite it.
import { basename, delimiter, isAbsolute } from "node:path";
import { simpleCommands } from "../base/shell-words.ts";
import { entryScript, nodeBinary } from "../host/program.ts";
import { readShell } from "../store/environments.ts";
import { absolutePath } from "../system/paths.ts";
import { hostCommandsOf, isClosed, type Task } from "../task/task.ts";
import type { CodexSetting } from "./context.ts";
import { canJobWrite } from "./writable.ts";

/** They run code that lies in the directory where they are called. */
const PROJECT_TOOLS =
  /^(npm|npx|pnpm|yarn|bunx?|deno|make|just|task|rake|bundle|uvx?|poetry|pytest|tox|cargo|go|mvn|gradle|dotnet|composer|mix)$/;
const INTERPRETERS = /^((ba|da|z)?sh|source|\.|node|tsx|python[\d.]*|ruby|perl|php)$/;
const WORKSPACE_VARIABLE = /^\$\{?(PWD|CODEX_LOOP_WORKSPACE)\}?(?=\/)/;

/** Which of our own files a job in `directory` can write, if any. */
export function ownFileIn(directory: string, { store, config }: CodexSetting): string | undefined {
  const paths = {
    "the state root": store.root,
    "your config": config.user.path,
    "codex-loop itself": entryScript(),
    Node: nodeBinary(),
  };
  const [name, path] = Object.entries(paths).find(([, own]) => canJobWrite(directory, own)) ?? [];
  return name && `${name} (${path})`;
}

/** Why `writer` must not edit its checkout on account of one of `others`, with the fix. */
export function whyOthersForbidEdits(writer: Task, others: readonly Task[], root: string): string | undefined {
  const { cwd, inPlace } = writer.spec;
  const seen = new Set<string>();
  for (const other of others) {
    const { id, spec } = other;
    const commands = inPlace || spec.inPlace ? [] : hostCommandsOf(spec);
    if ((commands.length === 0 && spec.dotenv === undefined) || id === writer.id || isClosed(other)) continue;
    // Many tasks are alike, as a queue's items are.
    if (seen.size === seen.add(JSON.stringify([commands, spec.dotenv, spec.cwd, spec.shell])).size) continue;
    if (spec.dotenv !== undefined && canJobWrite(cwd, spec.dotenv))
      return `The job is read-only, since it could rewrite the --dotenv file of ${id}. If it must edit, give it --worktree, or move ${spec.dotenv} under .codex/.`;
    const path = commands.length === 0 ? [] : (readShell(root, spec.shell)?.toolchain.PATH?.split(delimiter) ?? []);
    const code = [...commands.flatMap((command) => codeRunBy(command, spec.cwd)), ...path.filter(isAbsolute)];
    const exposed = code.find((place) => canJobWrite(cwd, place));
    if (exposed !== undefined)
      return `The job is read-only, since it could rewrite what ${id} runs on the host from ${exposed}. If it must edit, give it --worktree, or --in-place to accept that.`;
  }
  return undefined;
}

/** The files and directories from which a command plainly takes code. What a program loads unasked is not seen. */
function codeRunBy(command: string, cwd: string): string[] {
  const resolved = (word: string) => {
    const path = word.replace(WORKSPACE_VARIABLE, ".").replace(/^\$\{?HOME\}?(?=\/)/, "~");
    return path.includes("$") ? [] : [absolutePath(path, cwd)];
  };
  return simpleCommands(command).flatMap(([program = "", ...args]) => {
    const name = basename(program);
    const own = program.includes("/") ? resolved(program) : [];
    if (PROJECT_TOOLS.test(name) || (name.startsWith("python") && args.includes("-m"))) return [...own, cwd];
    // Code that is given in the command itself has more than a path's characters.
    const script = INTERPRETERS.test(name) ? args.find((word) => !word.startsWith("-")) : undefined;
    const isFile = script !== undefined && !args.includes("-c") && !/[(;<>]/.test(script);
    return isFile ? [...own, ...resolved(script)] : own;
  });
}
