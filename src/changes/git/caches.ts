// Which files are caches: tools make them again, so they are neither kept nor listed.
import { statsOf, type Tree } from "./tree-files.ts";

/** No project means to commit these, so they are caches even where it does not ignore them. */
const LITTER = /(^|\/)(__pycache__\/|\.DS_Store$|\.(pytest|mypy|ruff)_cache\/)/;
const TOOL_FILES = /(^|\/)(\.eslintcache|\.coverage|[^/]*\.(pyc|tsbuildinfo))$/;
const TOOL_FOLDERS =
  /(^|\/)(\.(cache|gradle|hypothesis|next|nox|nuxt|nyc_output|parcel-cache|svelte-kit|tox|turbo|vite|vite-temp|vitest)|[^/]*\.egg-info)\/$/;
const BUILD_FOLDERS = /(^|\/)(build|coverage|dist|out|target)\//;

export function isLitter(path: string): boolean {
  return LITTER.test(path);
}

/** The path of an ignored file, or of an ignored folder with its closing slash. */
export function isCache(tree: Tree, path: string): boolean {
  if (isLitter(path) || TOOL_FILES.test(path) || TOOL_FOLDERS.test(path)) return true;
  // Cargo and others mark their folders with this file.
  return holdsPackages(tree, path) || (path.endsWith("/") && statsOf(tree, `${path}CACHEDIR.TAG`) !== undefined);
}

/** Installed packages are the one kind of cache whose content decides what a check does. */
export function holdsPackages(tree: Tree, path: string): boolean {
  return path.endsWith("/") && (/(^|\/)node_modules\/$/.test(path) || statsOf(tree, `${path}pyvenv.cfg`) !== undefined);
}

/** Such a file is probably built from others, but a report may lie there too, so it is no cache by its name alone. */
export function isInBuildFolder(path: string): boolean {
  return BUILD_FOLDERS.test(path);
}

/** Tools keep these inside a folder of packages, and write them whenever they run. */
export function isScratchOfPackages(name: string): boolean {
  return name === "__pycache__" || name === ".tmp" || TOOL_FOLDERS.test(`${name}/`) || TOOL_FILES.test(name);
}
