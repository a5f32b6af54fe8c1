// Build caches that the user's own builds read are never Codex's to write, so Codex and the checks get their own.
import { lstatSync, mkdirSync } from "node:fs";
import { basename, isAbsolute, join, resolve } from "node:path";
import { tolerating } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { PRIVATE_DIRECTORY, readTextIfPresent, UNREADABLE } from "../system/files.ts";
import { findUpwards, homeDirectory } from "../system/paths.ts";

/** Each of these tools fails where it cannot write its cache. */
const CACHE_VARIABLES = { GOCACHE: "go", GOLANGCI_LINT_CACHE: "golangci-lint", UV_CACHE_DIR: "uv" };

/**
 * The variables for a set-up. Installers would hard-link their cache's files into the worktree, where an edit changes
 * both.
 */
export function copyingInstalls(directory: string): Record<string, string> {
  // pnpm before 11 reads npm's variables, and npm warns of one that it does not know.
  const usesPnpm = ["pnpm-lock.yaml", "pnpm-workspace.yaml"].some((name) => findUpwards(directory, name));
  return {
    ...(usesPnpm && { npm_config_package_import_method: "clone-or-copy" }),
    pnpm_config_package_import_method: "clone-or-copy",
    UV_LINK_MODE: "copy",
    YARN_NM_MODE: "classic",
  };
}

/**
 * The variables that move each cache to the temporary directory, which the sandbox may write already.
 * A cache that the user has put where Codex can write stays there. `directory` is where the commands run.
 */
export function cacheVariables(
  env: NodeJS.ProcessEnv,
  directory: string,
  cwd: string,
  writableRoots: readonly string[],
) {
  const temporary = resolve(env.TMPDIR || "/tmp");
  const isWritable = (path: string | undefined) =>
    path !== undefined && [temporary, "/tmp", ...writableRoots].some((root) => isWithin(path, root));
  const caches = ownFolderIn(temporary);
  const moved = Object.entries(CACHE_VARIABLES).flatMap(([name, tool]) =>
    isWritable(env[name]) ? [] : [[name, join(caches, tool)] as const],
  );
  if (findUpwards(cwd, "Cargo.toml") === undefined) return Object.fromEntries(moved);
  // Cargo judges freshness by file times, so two worktrees must never share a target directory.
  const target = sharesCargoTarget(env) && join(caches, "cargo", basename(directory));
  // A wrapper such as sccache writes the user's cache through a server.
  return { ...Object.fromEntries(moved), RUSTC_WRAPPER: "", ...(target && { CARGO_TARGET_DIR: target }) };
}

/** Another user may have taken the name first, and could then plant build results. */
function ownFolderIn(temporary: string): string {
  const uid = process.getuid!();
  for (let count = 1; ; count++) {
    const path = join(temporary, `codex-loop-caches-${uid}${count === 1 ? "" : `-${count}`}`);
    tolerating([...UNREADABLE, "EEXIST", "EROFS", "EPERM", "ENOSPC"], () => mkdirSync(path, PRIVATE_DIRECTORY));
    const stats = tolerating(UNREADABLE, () => lstatSync(path, { throwIfNoEntry: false }));
    if (!stats || (stats.isDirectory() && stats.uid === uid)) return path;
  }
}

function sharesCargoTarget(env: NodeJS.ProcessEnv): boolean {
  const named = env.CARGO_TARGET_DIR ?? env.CARGO_BUILD_TARGET_DIR;
  if (named !== undefined) return isAbsolute(named);
  const config = join(env.CARGO_HOME ?? join(homeDirectory(), ".cargo"), "config.toml");
  return /^\s*(build\.)?target-dir\s*=/m.test(tolerating(UNREADABLE, () => readTextIfPresent(config)) ?? "");
}
