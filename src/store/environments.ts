// What is kept of the shell that added a task. Many tasks share one, so each is a file that is named for its content.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { shortHash } from "../base/hash.ts";
import { type Checked, isString, listOf, recordOf, shape, tryParseJson } from "../base/shape.ts";
import { makeDirectory, readTextIfPresent, replaceDurably } from "../system/files.ts";
import { LAYOUT } from "./root.ts";

/** These variables say where programs are, and hold no secret. */
const TOOLCHAIN =
  /^(PATH|CODEX_HOME|VIRTUAL_ENV|CONDA_(PREFIX|DEFAULT_ENV|EXE)|NVM_(DIR|BIN|INC)|(PY|RB|NOD)ENV_(ROOT|VERSION)|(PYTHON|NODE_|GO|GEM_)PATH|GO(ROOT|BIN)|(JAVA|GEM|CARGO|RUSTUP|VOLTA|PNPM|ANDROID|MAVEN|GRADLE)_HOME|RUSTUP_TOOLCHAIN|BUN_INSTALL|DENO_DIR|DOTNET_ROOT|SDKMAN_DIR|FNM_DIR|(ASDF|MISE)_DATA_DIR|DEVELOPER_DIR|SDKROOT)$/;
/** These variables describe one terminal or one Codex conversation, and mean nothing to a run. */
const OF_THE_MOMENT =
  /^(_.*|PWD|OLDPWD|SHLVL|(COLOR)?TERM.*|I?TERM_.*|TMUX.*|STY|WINDOWID|SSH_(TTY|CLIENT|CONNECTION)|GPG_TTY|XDG_SESSION_.*|XPC_.*|VSCODE_.*|KITTY_.*|WEZTERM_.*|GNOME_TERMINAL_.*|DIRENV_.*|VIRTUAL_ENV_PROMPT|PS1|LS_?COLORS|NO_COLOR|(GIT_|GH_)?PAGER|LC_(ALL|CTYPE|TERMINAL.*)|CODEX_LOOP_.*|npm_.*|INIT_CWD)$/;

export const isShell = shape({
  toolchain: recordOf(isString),
  /** For each other variable, 24 bits of a checksum: enough to tell two values apart, and too few to give one away. */
  marks: recordOf(isString),
});

export type Shell = Checked<typeof isShell>;

export function isToolchain(name: string): boolean {
  return TOOLCHAIN.test(name);
}

export function markOf(name: string, value: string): string {
  return (shortHash(`${name}=${value}`) & 0xffffff).toString(36);
}

export function describeShell(env: NodeJS.ProcessEnv): Shell {
  const variables = Object.keys(env)
    .sort()
    .flatMap((name) => (env[name] && !OF_THE_MOMENT.test(name) ? [[name, env[name]] as const] : []));
  return {
    toolchain: Object.fromEntries(variables.filter(([name]) => isToolchain(name))),
    marks: Object.fromEntries(
      variables.flatMap(([name, value]) => (isToolchain(name) ? [] : [[name, markOf(name, value)]])),
    ),
  };
}

export function shellName(shell: Shell): string {
  const text = JSON.stringify(shell);
  return `${shortHash(text).toString(36)}-${text.length.toString(36)}`;
}

function write(root: string, name: string, value: unknown, temporary?: string): void {
  const path = join(root, LAYOUT.environments, `${name}.json`);
  makeDirectory(join(root, LAYOUT.environments));
  replaceDurably(path, temporary ?? `${path}.${process.pid}`, JSON.stringify(value));
}

function read(root: string, name: string): unknown {
  return tryParseJson(readTextIfPresent(join(root, LAYOUT.environments, `${name}.json`)) ?? "");
}

export function storeShell(root: string, shell: Shell, temporary: string): void {
  const name = shellName(shell);
  if (!existsSync(join(root, LAYOUT.environments, `${name}.json`))) write(root, name, shell, temporary);
}

export function readShell(root: string, name: string | undefined): Shell | undefined {
  const shell = name === undefined ? undefined : read(root, name);
  return isShell(shell) ? shell : undefined;
}

/** The directories beside its own that Codex has let some task write to. */
export function writableRoots(root: string): string[] {
  const roots = read(root, "writable");
  return listOf(isString)(roots) ? roots : [];
}

export function noteWritableRoots(root: string, roots: readonly string[]): void {
  const known = roots.length === 0 ? [] : writableRoots(root);
  if (roots.some((path) => !known.includes(path))) write(root, "writable", [...new Set([...known, ...roots])]);
}
