// The hooks and MCP servers of the user's Codex config. Codex runs them on the host, in the directory where it works.
import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { isWithin } from "../base/paths.ts";
import { dig, entriesAt, isString, listOf } from "../base/shape.ts";
import { absolutePath, realPath } from "../system/paths.ts";

export interface HostProgram {
  /** What the user knows it by, such as `the MCP server docs`. */
  title: string;
  words: string[];
  /** Where it starts, if that is not Codex's own directory. */
  cwd?: string;
}

export interface Hook extends HostProgram {
  /** Codex records that the user has approved a hook as its hash under its key, which starts with the path of its file. */
  key: string;
  hash: string;
}

/** The hooks that Codex would run, from the answer to `hooks/list`. */
export function hooksIn(answer: unknown): Hook[] {
  const all = entriesAt(answer, "data")
    .flatMap(([, entry]) => entriesAt(entry, "hooks"))
    .map(
      ([, hook]) =>
        (name: string) =>
          dig(hook, name),
    );
  return all
    .filter((field) => field("enabled") === true && ["trusted", "managed"].includes(String(field("trustStatus"))))
    .map((field) => {
      const command = field("command");
      return {
        title: `the hook \`${String(command)}\``,
        words: isString(command) ? command.replace(/["']/g, "").split(/[\s;&|<>=]+/) : [],
        key: String(field("key")),
        hash: String(field("currentHash")),
      };
    });
}

/** The MCP servers that are programs, and the `notify` program, from the answer to `config/read`. */
export function serversIn(config: unknown): HostProgram[] {
  const servers = entriesAt(config, "mcp_servers").flatMap(([name, server]) => {
    const [command, args, cwd] = ["command", "args", "cwd"].map((field) => dig(server, field));
    if (!isString(command) || dig(server, "enabled") === false) return [];
    const words = [command, ...(listOf(isString)(args) ? args : [])];
    return { title: `the MCP server ${name}`, words, cwd: isString(cwd) ? cwd : undefined };
  });
  const notify = dig(config, "notify");
  return [...servers, ...(listOf(isString)(notify) ? [{ title: "the notify program", words: notify }] : [])];
}

/**
 * This is advice, and decides nothing. A tool such as `npx` or `make` takes its files from where it starts, so a
 * program is cleared only when it has a script of its own elsewhere and names nothing in the tree.
 * `edited` is the checkout where Codex writes that itself, and undefined where it writes a copy.
 */
export function mayRunTreeFiles({ words, cwd = "." }: HostProgram, workspace: string, edited?: string): boolean {
  const paths = words.filter(Boolean).map((word) => word.replace(/^\$\{?HOME\}?\//, "~/"));
  const isFixed = (word: string) => isAbsolute(word) || word.startsWith("~/");
  const isEdited = (word: string) => edited !== undefined && isWithin(realPath(absolutePath(word)), edited);
  const fixed = paths.filter(isFixed).filter((word) => existsSync(absolutePath(word)));
  if (fixed.some(isEdited)) return true;
  if (paths.length === 0 || (isFixed(cwd) && !isEdited(cwd))) return false;
  const namesTree = (word: string) => /\$\(|`|\$\{?PWD/.test(word) || existsSync(resolve(workspace, cwd, word));
  const hasOwnScript = fixed.some((word) => !dirname(word).endsWith("bin") && statSync(absolutePath(word)).isFile());
  return !hasOwnScript || paths.some((word) => !isFixed(word) && namesTree(word));
}
