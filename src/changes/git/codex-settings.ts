// A copy has its checkout's trust, so Codex obeys the `.codex` folders in it. What they hold must be the user's own.
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerating } from "../../base/errors.ts";
import { namesIn, UNREADABLE } from "../../system/files.ts";
import type { Place } from "./branch.ts";
import { lastTrustedCommit } from "./unreviewed.ts";
import type { Git } from "./git.ts";

const FILES = ["config.toml", "hooks.json"];
const FOLDERS = ["rules", "hooks", "agents"];

/** The first such file that is, or is missing, neither as in the checkout nor as in the last commit that the user has reviewed. */
export async function foreignSetting(git: Git, { path, repository, base }: Place): Promise<string | undefined> {
  const { top, subdirectory } = repository;
  const files = new Set([path, top].flatMap((tree) => settingsIn(tree, join(subdirectory, "."))));
  const differing = [...files].filter((file) => contentOf(join(path, file)) !== contentOf(join(top, file)));
  if (differing.length === 0) return undefined;
  const reviewed = await lastTrustedCommit(git, base);
  for (const file of differing) {
    const { exitCode, output } = await git.onFiles(["cat-file", "blob", `${reviewed}:${file}`], { allow: [128] });
    if (contentOf(join(path, file)) !== (exitCode === 0 ? output.toString() : undefined)) return file;
  }
  return undefined;
}

/** Codex reads a `.codex` folder at each level from where it works up to the top of the tree. */
function settingsIn(tree: string, directory: string): string[] {
  const inFolders = FOLDERS.flatMap((folder) =>
    namesIn(join(tree, directory, ".codex", folder)).map((name) => join(folder, name)),
  );
  const own = [...FILES, ...inFolders].map((file) => join(directory, ".codex", file));
  return directory === "." ? own : [...own, ...settingsIn(tree, dirname(directory))];
}

/** Links are followed, as Codex follows them. */
function contentOf(path: string): string | undefined {
  return tolerating([...UNREADABLE, "ELOOP"], () => (statSync(path).isFile() ? readFileSync(path, "utf8") : undefined));
}
