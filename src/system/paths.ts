import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isDirectory } from "./files.ts";

export function homeDirectory(): string {
  return process.env.HOME || process.getBuiltinModule("node:os").homedir();
}

/** An absolute path, with the `~` that a shell leaves alone in quotes and after `=`. */
export function absolutePath(path: string, base = "."): string {
  return path === "~" || path.startsWith("~/") ? join(homeDirectory(), path.slice(1)) : resolve(base, path);
}

/** The XDG standard has a relative value ignored. */
export function xdgDirectory(variable: string, underHome: string): string {
  const value = process.env[variable];
  return value && isAbsolute(value) ? value : join(homeDirectory(), underHome);
}

/** The nearest `relative` that exists in `directory` or one of its parents. */
export function findUpwards(directory: string, relative: string): string | undefined {
  const candidate = join(directory, relative);
  if (existsSync(candidate)) return candidate;
  return dirname(directory) === directory ? undefined : findUpwards(dirname(directory), relative);
}

/** Relative PATH entries are ignored, so a checkout can never supply the program. */
export function findExecutable(name: string, searched = process.env.PATH ?? ""): string | undefined {
  const directories = searched.split(delimiter).filter((directory) => isAbsolute(directory));
  const candidates = name.includes("/") ? [absolutePath(name)] : directories.map((directory) => join(directory, name));
  return candidates.find((path) => {
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export function repositoryTop(directory: string): string | undefined {
  const marker = findUpwards(directory, ".git");
  return marker && dirname(marker);
}

/** Two paths to one directory must count as one. */
export function realDirectory(path: string): string {
  return isDirectory(path) ? realpathSync.native(path) : path;
}

export function isInRepository(directory: string): boolean {
  return repositoryTop(directory) !== undefined;
}

export function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

/** The path with every link followed, as far as it exists. */
export function realPath(path: string): string {
  const existing = nearestExisting(path);
  return join(realpathSync.native(existing), relative(existing, path));
}

/** The top of the repository around a directory, or the directory itself when it is in none. */
export function projectTop(directory: string): string {
  return repositoryTop(directory) ?? directory;
}
