// The little that is read from Codex's config files themselves, because Codex cannot be asked for it.
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { codexHome } from "../codex/environment.ts";
import type { Codex } from "../codex/private-server.ts";
import { namesIn, readTextIfPresent, UNREADABLE } from "../system/files.ts";

const MANAGED_FILES = ["/etc/codex/requirements.toml", "/etc/codex/managed_config.toml"];

function configFolders(env: NodeJS.ProcessEnv, directory: string): string[] {
  const folders = [codexHome(env), "/etc/codex", join(directory, ".codex")];
  for (let inner = directory; inner !== dirname(inner); inner = dirname(inner))
    folders.push(join(dirname(inner), ".codex"));
  return folders;
}

/** A text that changes whenever a file behind Codex's policy for the directory does. */
export function configVersion({ binary, env }: Codex, directory: string): string {
  const configs = configFolders(env, directory).flatMap((folder) => [
    join(folder, "config.toml"),
    join(folder, "hooks.json"),
  ]);
  const files = [binary, ...MANAGED_FILES, ...configs];
  return files.map((path) => tolerating(UNREADABLE, () => statSync(path, { throwIfNoEntry: false })?.ctimeMs)).join();
}

/** Whether `--sandbox read-only` could drop a profile's deny rules, or be dropped itself by managed settings. */
export function mayHaveProfile(env: NodeJS.ProcessEnv, directory: string): boolean {
  const read = (folder: string) => tolerating(UNREADABLE, () => readTextIfPresent(join(folder, "config.toml"))) ?? "";
  return (
    MANAGED_FILES.some(existsSync) ||
    configFolders(env, directory).some((folder) => /^\s*default_permissions\s*=/m.test(read(folder)))
  );
}

export interface SavedRules {
  allow: boolean;
  /** A file with a rule that forbids something. */
  forbiddingFile: string | undefined;
}

/** What the user's saved rules do. A rule that names no decision allows, and its command then has no sandbox. */
export function savedRules(env: NodeJS.ProcessEnv, directory: string): SavedRules {
  const files = configFolders(env, directory).flatMap((folder) => {
    const rules = join(folder, "rules");
    return existsSync(rules)
      ? namesIn(rules)
          .filter((name) => name.endsWith(".rules"))
          .map((name) => join(rules, name))
      : [];
  });
  const rulesIn = (path: string) =>
    (tolerating(UNREADABLE, () => readTextIfPresent(path)) ?? "")
      .replace(/^\s*#.*/gm, "")
      .split(/\b(?:prefix|network)_rule\b/)
      .slice(1);
  const restricts = (rule: string) => /^[^)]*\bdecision\s*=\s*["'](forbidden|prompt)["']/.test(rule);
  const decisions = files.map((path) => ({ path, restricting: rulesIn(path).map(restricts) }));
  return {
    allow: decisions.some(({ restricting }) => restricting.includes(false)),
    forbiddingFile: decisions.find(({ restricting }) => restricting.includes(true))?.path,
  };
}
