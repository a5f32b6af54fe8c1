// An editable install makes Python import the user's checkout, so a check in a worktree would test the wrong files.
import { statSync } from "node:fs";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { tolerating } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { dig, tryParseJson } from "../base/shape.ts";
import { isDirectory, namesIn, readEdge, UNREADABLE } from "../system/files.ts";
import { realDirectory } from "../system/paths.ts";

/** What PYTHONPATH must be for `worktree` to stand in for the checkout `top`. Undefined when it can stay. */
export function pythonPathFor(env: NodeJS.ProcessEnv, top: string, worktree: string): string | undefined {
  const given = env.PYTHONPATH?.split(delimiter) ?? [];
  const prefix = env.VIRTUAL_ENV ?? env.CONDA_PREFIX;
  const prefixes = prefix === undefined ? [".venv", "venv"].map((name) => join(top, name)) : [prefix];
  const inCheckout = [...given, ...prefixes.flatMap(editableFolders)]
    .filter((path) => isAbsolute(path))
    .map(realDirectory)
    .filter((path) => isWithin(path, top) && !prefixes.some((installed) => isWithin(path, realDirectory(installed))));
  const twins = inCheckout.map((path) => join(worktree, relative(top, path)));
  return twins.length === 0 ? undefined : [...new Set([...twins, ...given])].join(delimiter);
}

/** Most installers list the folder in a `.pth` file. The others leave only the project's address (PEP 610). */
function editableFolders(prefix: string): string[] {
  const paths = sitePackages(prefix).flatMap((site) => namesIn(site).map((name) => join(site, name)));
  const listed = paths.filter((path) => path.endsWith(".pth")).flatMap((path) => startOf(path).split(/\r?\n/));
  const projects = paths
    .filter((path) => path.endsWith(".dist-info"))
    .map((path) => tryParseJson(startOf(join(path, "direct_url.json"))))
    .flatMap((origin) => (dig(origin, "dir_info", "editable") ? String(dig(origin, "url")) : []))
    .flatMap((url) => (url.startsWith("file:///") ? fileURLToPath(url) : []));
  return [...listed, ...projects.filter((project) => !listed.some((folder) => isWithin(folder, project)))];
}

export function sitePackages(prefix: string): string[] {
  return namesIn(join(prefix, "lib"))
    .map((python) => join(prefix, "lib", python, "site-packages"))
    .filter(isDirectory);
}

/** Codex may have put a named pipe at `path`, which would never open. */
export function startOf(path: string): string {
  return tolerating(UNREADABLE, () => (statSync(path).isFile() ? readEdge(path, "start", 16 * 1024) : "")) ?? "";
}
