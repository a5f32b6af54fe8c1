// Where this program is, for the files and processes that must start it again later.
import { dirname, join } from "node:path";

/** The real path of scripts/loop.mjs, whose `import.meta` the bundle is given. */
export function entryScript(): string {
  return import.meta.filename;
}

/** Homebrew removes a Cellar folder at each upgrade, but keeps its opt link. */
export function nodeBinary(): string {
  return process.execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
}

/** The folder that holds scripts/, references/ and SKILL.md. */
export function installFolder(): string {
  return dirname(dirname(entryScript()));
}

/** The path of a page or folder of the manual, which comes with every install. */
export function inManual(name: string): string {
  return join(installFolder(), "references", name);
}
