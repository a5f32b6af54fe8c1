// Earlier releases made linked worktrees, each with an entry under `.git/worktrees` in the user's repository.
import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { tolerating } from "../../base/errors.ts";
import { isDirectory, readTextIfPresent } from "../../system/files.ts";
import type { Place } from "./branch.ts";

/** The entry that belongs to the worktree, found without reading anything in the worktree. */
export function linkedEntryOf(place: Place): string | undefined {
  return isDirectory(place.path) ? entriesOf(place).find(({ tree }) => tree === place.path)?.entry : undefined;
}

/** Removes the worktree's entry, and any that it left behind at a path that is gone. */
export function removeLinkedEntries(place: Place): void {
  const own = entriesOf(place).filter(({ tree }) => tree === undefined || tree === place.path || !existsSync(tree));
  for (const { entry } of own) rmSync(entry, { recursive: true, force: true });
  if (own[0]) tolerating(["ENOTEMPTY", "EEXIST", "ENOENT"], () => rmdirSync(dirname(own[0]!.entry)));
}

function entriesOf({ repository, path }: Place): { entry: string; tree: string | undefined }[] {
  const all = join(repository.commonDirectory, "worktrees");
  const names = tolerating(["ENOENT"], () => readdirSync(all)) ?? [];
  return names
    .filter((name) => name.startsWith(basename(path)))
    .map((name) => {
      const link = readTextIfPresent(join(all, name, "gitdir"))?.trim();
      return { entry: join(all, name), tree: link ? dirname(resolve(all, name, link)) : undefined };
    });
}
