// An editable install makes Python import the user's checkout, so a check in a worktree would test the wrong files.
import { readdirSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { tolerating } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { dig, tryParseJson } from "../base/shape.ts";
import { readEdge, UNREADABLE } from "../system/files.ts";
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
  const namesIn = (folder: string) => tolerating(UNREADABLE, () => readdirSync(folder)) ?? [];
  // A job may have put a named pipe there, which would never open.
  const read = (path: string) =>
    tolerating(UNREADABLE, () => (statSync(path).isFile() ? readEdge(path, "start", 16 * 1024) : "")) ?? "";
  const sites = namesIn(join(prefix, "lib")).map((python) => join(prefix, "lib", python, "site-packages"));
  const paths = sites.flatMap((site) => namesIn(site).map((name) => join(site, name)));
  const listed = paths.filter((path) => path.endsWith(".pth")).flatMap((path) => read(path).split(/\r?\n/));
  const projects = paths
    .filter((path) => path.endsWith(".dist-info"))
    .map((path) => tryParseJson(read(join(path, "direct_url.json"))))
    .flatMap((origin) => (dig(origin, "dir_info", "editable") ? String(dig(origin, "url")) : []))
    .flatMap((url) => (url.startsWith("file:///") ? fileURLToPath(url) : []));
  return [...listed, ...projects.filter((project) => !listed.some((folder) => isWithin(folder, project)))];
}
